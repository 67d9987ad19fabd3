package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"heeler/internal/client/registry"
	"heeler/internal/policy"
	"heeler/internal/version"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print Heeler's version", RunE: a.version}
}

func (a *app) version(*cobra.Command, []string) error {
	return a.show(struct {
		Version      string   `json:"version"`
		PolicyFormat int      `json:"policy_format"`
		Clients      []string `json:"clients"`
		Platform     string   `json:"platform"`
	}{version.Current, policy.Format, registry.Names(), runtime.GOOS + "/" + runtime.GOARCH}, func() { a.printf("heeler %s\n", version.Current) })
}
