package cli

import (
	"os"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/project/audit"
)

func (a *app) selfInstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "self-install",
		Short: "Copy this binary to ~/.local/bin, where hooks always look",
		Long:  "Use it when Heeler is a project's dependency, or not on your client's PATH. A later release there is kept.",
		RunE: func(*cobra.Command, []string) error {
			placed, err := audit.SelfInstall(client.NewWorkstation("", "", os.Getenv))
			if err != nil {
				return err
			}
			return a.show(placed, func() {
				if placed.Copied {
					a.printf("Copied Heeler %s to %s.\n", placed.Version, placed.Path)
				} else {
					a.printf("%s is Heeler %s, and was kept.\n", placed.Path, placed.Version)
				}
				if placed.HooksRun != placed.Path {
					a.printf("Hooks with this PATH run %s, which they find first.\n", placed.HooksRun)
				}
			})
		},
	}
}

// warnIfUnreachable follows a command that has switched hooks on.
func (a *app) warnIfUnreachable() {
	if audit.GuardBinary(client.NewWorkstation("", "", os.Getenv)) == "" {
		a.printf("A hook would not find heeler here. %s\n", audit.InstallFix)
	}
}
