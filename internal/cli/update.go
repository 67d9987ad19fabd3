package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/project/audit"
	"heeler/internal/project/install"
)

func (a *app) updateCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Fetch the remote policies that this one extends, and sync",
		Long: "Fetches each git+URL@REF#FILE in extends through git, copies it with its rules, skills and agents into\n" +
			policy.RemoteDir + ", records the commit and the hashes, and syncs. It names what the new revision loosens.\n" +
			"No other command uses the network. If the result does not load, the old copies stay.",
		RunE: func(cmd *cobra.Command, _ []string) error { return a.update(cmd.Context(), dryRun) },
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "fetch, print a diff of the copies and change nothing")
	return cmd
}

func (a *app) update(ctx context.Context, dryRun bool) error {
	w, err := here()
	if err != nil {
		return err
	}
	u, err := project.PlanUpdate(ctx, w.Root, a.interactive())
	if err != nil {
		return err
	}
	copies := &install.Plan{Changes: u.Changes}
	result := syncResult{Changes: changes(copies), Sources: u.Sources, Findings: audit.Updated(u)}
	if a.format == "text" {
		a.fetched(u)
	}
	if dryRun {
		result.Diff = copies.Diff()
		return a.synced(nil, result)
	}
	var p *project.Project
	var sync *project.Sync
	if err := u.Apply(func() (err error) {
		if p, err = project.Open(w.Root); err != nil {
			return err
		}
		if sync, err = p.Plan(false); err != nil {
			return err
		}
		if edits := handEdits(sync.Plan, false); len(edits) > 0 {
			return a.synced(p, syncResult{Findings: edits})
		}
		return sync.Refusal()
	}); err != nil {
		return err
	}
	result.Findings = append(result.Findings, asWarnings(slices.DeleteFunc(audit.Instructions(p, a.now), func(f finding.Finding) bool { return f.Severity != finding.Error }))...)
	return a.apply(p, w, sync, result)
}

func (a *app) fetched(u *project.Update) {
	if len(u.Sources) == 0 {
		a.printf("The policy extends nothing remote.\n")
	}
	for _, now := range u.Sources {
		a.printf("%s is commit %.12s", now.Remote, now.Commit)
		for _, before := range u.Before {
			if before.URL == now.URL && before.Commit != now.Commit {
				a.printf("; the copy was of %s, %.12s", before.Ref, before.Commit)
			}
		}
		a.printf(".\n")
	}
}
