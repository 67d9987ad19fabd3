package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/guard/inforce"
	"heeler/internal/project"
	"heeler/internal/project/audit"
	"heeler/internal/project/install"
	"heeler/internal/settings"
)

// trusted is one client's part of the JSON of trust and uninstall.
type trusted struct {
	Client  string   `json:"client"`
	Changes []change `json:"changes"`
	Notes   []string `json:"notes"`
	// Error says why this client was not served.
	Error string `json:"error,omitempty"`
}

func (a *app) trustCommand() *cobra.Command {
	var yes, projectOnly, undo bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Switch protection on for this repository and its worktrees, on this workstation",
		Long: "Shows, then writes, what each client needs in your own settings: trust in the project and in Heeler's\n" +
			"hooks, a user-level hook, and the absolute sandbox paths that keep a start in a subfolder protected.\n" +
			"It also shows and records what the policy loosens of a personal or machine policy, and keeps a copy that\n" +
			"guards the checkout on an older commit, in a sparse clone and during a conflicted merge.",
		RunE: func(*cobra.Command, []string) error {
			if projectOnly && undo {
				return usageError{errors.New("give --undo or --project-only, not both")}
			}
			if undo {
				return a.distrust(yes)
			}
			consent, err := planConsent(projectOnly)
			if err != nil {
				return err
			}
			return a.trust(consent, consent.Changing(), yes, false, consent.Apply)
		},
	}
	yesFlag(cmd, &yes)
	cmd.Flags().BoolVar(&projectOnly, "project-only", false, "write only the trust itself: no user-level hook, no sandbox paths")
	cmd.Flags().BoolVar(&undo, "undo", false, "remove what trust wrote for this repository, and for checkouts that are gone")
	return cmd
}

func planConsent(projectOnly bool) (*project.Consent, error) {
	dir, err := workingDir()
	if err != nil {
		return nil, err
	}
	in := inforce.At(dir, os.Getenv)
	if root := inforce.LeftOut(dir); root != "" {
		in, err = in.WithCommitted(root)
	} else if len(in.Roots) == 0 {
		_, err = here()
	}
	if err != nil {
		return nil, err
	}
	w := client.NewWorkstation(in.Roots[0], dir, os.Getenv)
	w.ProjectOnly = projectOnly
	return project.PlanConsent(in, w)
}

func (a *app) distrust(yes bool) error {
	w, err := hereOrLeft()
	if err != nil {
		return err
	}
	withdrawal, err := project.Distrust(w)
	if err != nil {
		return err
	}
	consent := &project.Consent{Plans: withdrawal.Plans}
	return a.trust(consent, withdrawal.Changing(), yes || !consent.Changing(), true, withdrawal.Apply)
}

// hereOrLeft is here, for the commands that clean up after a policy has gone.
func hereOrLeft() (*client.Workstation, error) {
	dir, err := workingDir()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, project.LockFile)); err != nil {
		if _, w, err := guarded(); err == nil {
			return w, nil
		}
	}
	return client.NewWorkstation(dir, dir, os.Getenv), nil
}

func (a *app) trust(consent *project.Consent, changing, yes, undo bool, apply func() error) error {
	plans := consent.Plans
	var loosens []loosened
	for _, source := range consent.Sources {
		loosens = append(loosens, client.If(len(source.Loosens) > 0, loosened{source.File, source.Loosens})...)
	}
	if a.format == "text" {
		a.showTrust(plans)
		a.showLoosened(loosens...)
	}
	var err error
	if changing {
		err = a.confirm(yes, "Change your settings as shown?")
	}
	var served []string
	if err == nil {
		err = apply()
		served = servedDespite(plans)
	}
	if (err == nil || served != nil) && !undo {
		rememberCheckout()
		a.firstCheckpoint()
	}
	switch {
	case a.format == "json":
		return cmp.Or(a.json(struct {
			Applied  bool       `json:"applied"`
			Clients  []trusted  `json:"clients"`
			Loosened []loosened `json:"loosened,omitempty"`
		}{err == nil, trustResults(plans), loosens}), err)
	case err != nil:
		if served != nil {
			a.printf("Done for %s, but not for every client.\n", strings.Join(served, ", "))
		}
		return err
	case !changing:
		a.printf("Nothing to change.\n")
	case !undo && len(plans) == 0:
		a.printf("Done. It counts for as long as the policy says so.\n")
	case undo:
		a.printf("Done. This repository's entries are gone from your settings.\n")
	default:
		a.printf("Done. `heeler doctor` confirms it, and `heeler trust --undo` takes it back.\n")
	}
	if !undo {
		a.warnIfUnreachable()
	}
	return nil
}

// servedDespite names the clients whose plans were applied although another's failed.
func servedDespite(plans []*project.TrustPlan) (names []string) {
	for _, plan := range plans {
		names = append(names, client.If(plan.Err == nil, plan.Client)...)
	}
	return client.If(len(names) < len(plans), names...)
}

func trustResults(plans []*project.TrustPlan) []trusted {
	results := []trusted{}
	for _, plan := range plans {
		t := trusted{Client: plan.Client, Changes: changes(plan.Plan), Notes: list(plan.Notes)}
		if plan.Err != nil {
			t.Error = plan.Err.Error()
		}
		for i := range t.Changes {
			t.Changes[i].Path = filepath.Join(plan.Dir, t.Changes[i].Path)
		}
		for _, folder := range plan.Make {
			t.Changes = append(t.Changes, change{folder.Path, "create"})
		}
		for _, path := range plan.Unmake {
			t.Changes = append(t.Changes, change{path, "delete"})
		}
		results = append(results, t)
	}
	return results
}

// showTrust lists entries instead of printing a diff, whose context lines could
// show a token from the user's settings.
func (a *app) showTrust(plans []*project.TrustPlan) {
	for _, plan := range plans {
		for _, c := range plan.Changes {
			a.printf("%s: %s\n", plan.Client, filepath.Join(plan.Dir, c.Path))
			why := ""
			for _, s := range plan.Statuses {
				if s.Entry.Path != c.Path || s.State == install.Current {
					continue
				}
				if s.Entry.Why != why && s.Entry.Why != "" {
					why = s.Entry.Why
					a.label(dim, "  # "+why+"\n")
				}
				a.printf("  %s\n", entryLine(s))
			}
		}
		for _, folder := range plan.Make {
			a.printf("%s: %s\n", plan.Client, folder.Path)
			a.label(dim, "  # "+folder.Why+"\n")
			a.printf("  + an empty folder\n")
		}
		for _, path := range plan.Unmake {
			a.printf("%s: %s\n  - the folder, if it is empty\n", plan.Client, path)
		}
		for _, note := range plan.Notes {
			a.label(yellow, "note")
			a.printf("  %s: %s\n", plan.Client, note)
		}
	}
}

func entryLine(s install.Status) string {
	var key []string
	for _, part := range s.Entry.Key {
		if strings.ContainsAny(part, `./\:~ `) {
			part = `"` + part + `"`
		}
		key = append(key, part)
	}
	name := cmp.Or(strings.Join(key, "."), "the file")
	switch {
	case s.State == install.Obsolete || s.Entry.Value == nil && s.Entry.Text == "":
		return "- " + name
	case s.Entry.Sign != "":
		return "+ " + name + ": runs `" + s.Entry.Sign + "`"
	case s.Entry.Value == nil:
		return "+ " + name
	case s.State == install.Conflict:
		return "+ " + name + " = " + settings.JSON(s.Entry.Value) + ", in place of " + audit.Theirs(s)
	}
	return "+ " + name + " = " + settings.JSON(s.Entry.Value)
}
