package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"heeler/internal/finding"
	"heeler/internal/project"
)

type uninstallResult struct {
	Applied  bool              `json:"applied"`
	Changes  []change          `json:"changes"`
	Kept     []string          `json:"kept"`
	Clients  []trusted         `json:"clients"`
	Findings []finding.Finding `json:"findings"`
	// Checkpoints is left out where there are none.
	Checkpoints *leftCheckpoints `json:"checkpoints,omitempty"`
}

type uninstallFlags struct{ yes, dryRun, force, purge, checkpoints, user bool }

func (a *app) uninstallCommand() *cobra.Command {
	var f uninstallFlags
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Take Heeler's entries out again",
		Long: "Gives the clients' files their original bytes back, keeps your later edits, and removes this repository's\n" +
			"trust. A policy that you have edited stays, as do your rules, skills and agents, unless you add --purge.",
		RunE: func(*cobra.Command, []string) error { return a.uninstall(f) },
	}
	yesFlag(cmd, &f.yes)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&f.force, "force", false, "also remove entries of Heeler's that were edited by hand")
	cmd.Flags().BoolVar(&f.purge, "purge", false, "also delete the policy, your rules, skills and agents, and the checkpoints")
	cmd.Flags().BoolVar(&f.checkpoints, "checkpoints", false, "also delete the checkpoints of heeler undo")
	cmd.Flags().BoolVar(&f.user, "user", false, "take back what init --user did, instead")
	cmd.MarkFlagsMutuallyExclusive("user", "checkpoints")
	return cmd
}

func (a *app) uninstall(f uninstallFlags) error {
	if f.user {
		return a.uninstallUser(f)
	}
	w, err := hereOrLeft()
	if err != nil {
		return err
	}
	removal, err := project.Uninstall(w.Root, f.force, f.purge)
	if err != nil {
		return err
	}
	withdrawal, err := removal.Distrust(w)
	if err != nil {
		return err
	}
	plans := withdrawal.Plans
	r := uninstallResult{Changes: changes(removal.Plan), Kept: list(removal.Kept), Clients: trustResults(plans), Findings: list(handEdits(removal.Plan, f.force))}
	for _, path := range removal.Deleted {
		r.Changes = append(r.Changes, change{path, "delete"})
	}
	for i := range r.Findings {
		r.Findings[i].Fix = "Copy out what you want to keep, then run `heeler uninstall --force`."
	}
	for _, note := range removal.Notes {
		r.Findings = append(r.Findings, finding.New(finding.Notice, "lock-damaged", "%s", note).At(project.LockFile, 0))
	}
	if a.format == "text" {
		a.changed(r.Changes)
		a.showTrust(plans)
		a.findings(r.Findings)
	}
	if err = outcome(r.Findings); err == nil && !f.dryRun {
		err = a.remove(removal, withdrawal, f.yes || len(r.Changes) == 0)
		r.Applied = err == nil
	}
	left, stuck := a.offerCheckpoints(w.Root, f, r.Applied)
	r.Checkpoints, err = left, cmp.Or(err, stuck)
	switch {
	case a.format == "json":
		return cmp.Or(a.json(r), err)
	case r.Applied && len(r.Changes) == 0:
		a.printf("Heeler has no entries in %s.\n", w.Root)
	case r.Applied:
		a.printf("Heeler is uninstalled from %s.\n", w.Root)
	case finding.Failed(r.Findings) || f.dryRun:
		a.printf("Nothing was changed.\n")
	}
	if r.Applied && len(r.Kept) > 0 {
		a.printf("Kept, because you wrote it: %s. --purge deletes that too.\n", strings.Join(r.Kept, ", "))
	}
	return err
}

func (a *app) remove(removal *project.Removal, withdrawal *project.Withdrawal, yes bool) error {
	if err := a.confirm(yes, "Uninstall as shown?"); err != nil {
		return err
	}
	// Trust goes first: its plan reads the files that the removal changes.
	return errors.Join(withdrawal.Apply(), removal.Apply())
}
