package cli

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/guard/confine"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
	"heeler/internal/project"
)

func (a *app) exportCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use:   "export CLIENT",
		Short: "Print the policy as a client's organisation-level file",
		Long: "Prints a file for you to deploy with your device management. It needs no trust, and locks out the flags\n" +
			"that bypass protection. Where it goes, and what it cannot carry, is said on stderr. It is made from the\n" +
			"repository's policy or, outside one, from the machine's or your own.\n" +
			"With apparmor for CLIENT, prints the profile that confinement needs on Ubuntu.",
		Example: "  heeler export codex > requirements.toml\n  heeler export copilot --policy machine.toml --to package/",
		RunE:    func(_ *cobra.Command, args []string) error { return a.export(args[0], from, to) },
	}
	cmd.Flags().StringVar(&from, "policy", "", "make it from this machine policy `FILE`, which is to be deployed with it")
	cmd.Flags().StringVar(&to, "to", "", "write it, and the files that go with it, into `DIR`")
	return cmd
}

// exported returns the project whose policy is exported.
func exported(file string) (*project.Project, error) {
	kind := policy.Machine
	dir, err := workingDir()
	if err != nil {
		return nil, err
	}
	if file == "" {
		places := inforce.PlacesOf(os.Getenv)
		if _, err := project.Find(dir); err == nil || places.Machine+places.Personal == "" {
			p, _, err := open()
			return p, err
		}
		if file = places.Machine; file == "" {
			kind, file = policy.Personal, places.Personal
		}
	} else if _, err := os.Stat(file); err != nil {
		return nil, fmt.Errorf("cannot use --policy %s: %s", file, fsys.Cause(err))
	}
	pol, err := policy.LoadOuter(kind, fsys.Resolve(file), dir)
	if err != nil {
		return nil, err
	}
	p, err := project.Bare(pol, nil)
	if kind == policy.Machine && pol.OnMissing == policy.Block && !pol.Observe {
		p.Outside = client.BlockOutside
	}
	return p, err
}

func (a *app) export(name, from, to string) error {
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
	p, err := exported(from)
	if err != nil {
		return err
	}
	export := pack.Managed.Export(&p.Project)
	advice, err := saveExport(export, to)
	switch {
	case err != nil:
		return err
	case a.format == "json":
		return a.json(export)
	case to == "":
		_, err = fmt.Fprint(a.out, export.Text)
	}
	newPrinter(os.Stderr).printf("%s\n", strings.Join(append(advice, export.Notes...), "\n"))
	return err
}

// saveExport writes the files into dir, if one is given, and says where each goes.
func saveExport(export client.Export, dir string) (advice []string, err error) {
	for i, file := range append([]client.ManagedFile{export.ManagedFile}, export.Beside...) {
		name, place := filepath.Join(dir, path.Base(file.Places["linux"])), file.Places[runtime.GOOS]
		switch {
		case dir != "":
			if err := fsys.WriteFile(name, []byte(file.Text), 0o644); err != nil {
				return nil, fmt.Errorf("cannot write %s: %s; name a folder that you may write to", name, fsys.Cause(err))
			}
			advice = append(advice, fmt.Sprintf("Deploy %s as %s.", name, place))
		case i == 0:
			advice = append(advice, fmt.Sprintf("Deploy this as %s.", place))
		default:
			advice = append(advice, fmt.Sprintf("It goes with %s, which --to DIR writes too.", place))
		}
	}
	return advice, nil
}
