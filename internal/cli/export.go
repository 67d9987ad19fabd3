package cli

import (
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"heeler/internal/client/registry"
	"heeler/internal/guard/confine"
)

func (a *app) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export CLIENT",
		Short: "Print the policy as a client's organisation-level file",
		Long: "Prints a file for you to deploy with your device management. It needs no trust, and locks out the flags\n" +
			"that bypass protection. Where it goes, and what it cannot carry, is said on stderr.\n" +
			"With apparmor for CLIENT, prints the profile that confinement needs on Ubuntu.",
		Example: "  heeler export codex > requirements.toml",
		RunE:    func(_ *cobra.Command, args []string) error { return a.export(args[0]) },
	}
}

func (a *app) export(name string) error {
	if name == "apparmor" {
		binary, err := os.Executable()
		if err == nil {
			_, err = fmt.Fprint(a.out, confine.AppArmorProfile(binary))
		}
		return err
	}
	pack, err := registry.Find(name)
	if err != nil {
		return err
	}
	if pack.Managed == nil {
		return fmt.Errorf("there is no organisation-level file for %s; commit what `heeler sync` generates, and gate it with `heeler check`", name)
	}
	p, _, err := open()
	if err != nil {
		return err
	}
	export := pack.Managed.Export(&p.Project)
	if a.format == "json" {
		return a.json(export)
	}
	if _, err := fmt.Fprint(a.out, export.Text); err != nil {
		return err
	}
	notes := newPrinter(os.Stderr)
	notes.printf("Deploy this as %s.\n", export.Places[runtime.GOOS])
	for _, note := range export.Notes {
		notes.printf("%s\n", note)
	}
	return nil
}
