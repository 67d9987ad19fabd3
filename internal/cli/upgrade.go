package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/project/install"
)

// versionChange is what upgrade adds to the JSON of a sync.
type versionChange struct {
	From     int             `json:"from"`
	To       int             `json:"to"`
	Verdicts []policy.Change `json:"verdicts"`
	Notes    []string        `json:"notes"`
}

func (a *app) upgradeCommand() *cobra.Command {
	var yes, dryRun bool
	cmd := &cobra.Command{
		Use:   "upgrade",
		Short: "Move the policy to the newest version",
		Long: "Shows what becomes looser and what stricter, then changes the version in the policy, keeps the rest of\n" +
			"its text, and syncs. An exception to a rule that has moved is copied to the new rule.",
		RunE: func(*cobra.Command, []string) error { return a.upgrade(yes, dryRun) },
	}
	yesFlag(cmd, &yes)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "also print a diff, and change nothing")
	return cmd
}

func (a *app) upgrade(yes, dryRun bool) error {
	p, w, err := open()
	if err != nil {
		return err
	}
	result := syncResult{Upgrade: &versionChange{p.Policy.Version, policy.Format, []policy.Change{}, []string{}}}
	if p.Policy.Version == policy.Format {
		if a.format == "json" {
			return a.synced(p, result)
		}
		a.printf("The policy is version %d already, the newest.\n", policy.Format)
		return nil
	}
	// Without a state folder, or with a damaged one, no grant is in force.
	s, _ := store()
	grants, _ := s.Grants(a.now)
	u, err := p.Upgrade(grants)
	if err != nil {
		return err
	}
	result.Upgrade.Verdicts, result.Upgrade.Notes = list(u.Changes), list(u.Notes)
	if a.format == "text" {
		a.showUpgrade(u, p.Policy.Version)
	}
	edit := &install.Plan{Changes: []install.Change{{Path: policy.File, Before: u.Before, After: u.After}}}
	result.Changes = changes(edit)
	if result.Findings = handEdits(u.Sync.Plan, false); len(result.Findings) > 0 {
		result.Changes = nil
		return a.synced(p, result)
	}
	if dryRun {
		result.Changes, result.Diff = append(result.Changes, changes(u.Sync.Plan)...), edit.Diff()+u.Sync.Diff()
		return a.synced(p, result)
	}
	if err := a.confirm(yes, "Upgrade as shown?"); err != nil {
		return err
	}
	if err := u.WritePolicy(); err != nil {
		return err
	}
	return a.apply(u.Project, w, u.Sync, result)
}

func (a *app) showUpgrade(u *project.Upgrade, from int) {
	a.printf("From version %d to version %d. Teammates and CI then need this release of Heeler, or a later one.\n", from, policy.Format)
	for _, part := range []struct {
		title  string
		looser bool
	}{{"Looser", true}, {"Stricter", false}} {
		var rows [][]string
		for _, c := range slices.DeleteFunc(slices.Clone(u.Changes), func(c policy.Change) bool { return c.Looser != part.looser }) {
			rows = append(rows, []string{"", c.Rule, c.Text})
		}
		if len(rows) > 0 {
			a.printf("\n%s:\n", part.title)
			a.table(rows)
		}
	}
	a.printf("\nNew, after `heeler trust` and a restart of the client:\n")
	a.table([][]string{
		{"", "checkpoints", "`heeler undo` brings back what an agent did to the working tree"},
		{"", "confinement", "on Linux, commands see decoys of secret files; [sandbox] reveal names those that need the real ones"},
		{"", "redaction", "secret values are replaced in what the model is shown"},
		{"", "restoring", "a protected file that a script changes is put back"},
	})
	for _, note := range u.Notes {
		a.printf("\n%s\n", note)
	}
	a.printf("\n")
}
