package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/project/audit"
	"heeler/internal/project/install"
)

// syncResult is the JSON of init and sync.
type syncResult struct {
	Applied  bool              `json:"applied"`
	Changes  []change          `json:"changes"`
	Diff     string            `json:"diff,omitempty"`
	Budgets  []project.Budget  `json:"budgets"`
	Findings []finding.Finding `json:"findings"`
	Next     []string          `json:"next"`
	Sources  []policy.Copy     `json:"sources,omitempty"`
	Upgrade  *versionChange    `json:"upgrade,omitempty"`
	// Exceptions holds the tables that except adds.
	Exceptions []string `json:"exceptions,omitempty"`

	// clashes is what init announced before it wrote.
	clashes []finding.Finding
}

type change struct {
	Path   string `json:"path"`
	Action string `json:"action"`
}

func changes(plan *install.Plan) []change {
	all := []change{}
	for _, c := range plan.Changes {
		action := "update"
		if c.Before == nil {
			action = "create"
		} else if c.After == nil {
			action = "delete"
		}
		all = append(all, change{c.Path, action})
	}
	return all
}

// changed lists the changes, with the many files of one folder on one line.
func (a *app) changed(all []change) {
	area := func(c change) change { return change{project.Area(c.Path), c.Action} }
	counts := map[change]int{}
	for _, c := range all {
		counts[area(c)]++
	}
	for _, c := range all {
		switch n := counts[area(c)]; {
		case n > 4:
			a.printf("  %s %s (%d files)\n", c.Action, area(c).Path, n)
			counts[area(c)] = 0
		case n > 0:
			a.printf("  %s %s\n", c.Action, c.Path)
		}
	}
}

func (a *app) syncCommand() *cobra.Command {
	var dryRun, force bool
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Bring the generated files up to the policy",
		Long: "Merges Heeler's entries into each client's files and leaves the rest of them as they are. An entry of\n" +
			"Heeler's that was edited by hand stops it (exit 1). A setting of yours that conflicts is reported and left.",
		RunE: func(*cobra.Command, []string) error {
			p, w, err := open()
			if err != nil {
				return err
			}
			sync, err := p.Plan(force)
			if err == nil {
				err = sync.Refusal()
			}
			if err != nil {
				return err
			}
			if dryRun {
				return a.dryRun(p, sync)
			}
			return a.apply(p, w, sync, syncResult{})
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print a diff and change nothing")
	cmd.Flags().BoolVar(&force, "force", false, "replace hand edits, and set conflicting settings aside until uninstall")
	return cmd
}

func handEdits(plan *install.Plan, forced bool) []finding.Finding {
	var findings []finding.Finding
	for _, s := range plan.Statuses {
		if s.State == install.Edited && !forced {
			findings = append(findings, audit.HandEdit(s))
		}
	}
	return findings
}

// leftOver returns the obstacles as warnings: they fail check, not the sync.
func leftOver(p *project.Project, sync *project.Sync) []finding.Finding {
	return asWarnings(audit.Obstacles(p, sync))
}

func asWarnings(findings []finding.Finding) []finding.Finding {
	for i := range findings {
		if findings[i].Severity == finding.Error {
			findings[i].Severity = finding.Warning
		}
	}
	return findings
}

// remarks returns what the plan does that the user might not expect.
func remarks(sync *project.Sync) []finding.Finding {
	var findings []finding.Finding
	for _, note := range append([]string{sync.Recovered}, sync.Notes...) {
		if note != "" {
			findings = append(findings, finding.New(finding.Notice, "lock-damaged", "%s", note).At(project.LockFile, 0))
		}
	}
	for _, s := range sync.Statuses {
		if s.State == install.Conflict && sync.Forced {
			findings = append(findings, finding.New(finding.Notice, "setting-displaced", "%s gives way, and comes back when you uninstall", audit.Theirs(s)).
				At(s.Entry.Path, s.Line))
		}
	}
	return findings
}

func (a *app) dryRun(p *project.Project, sync *project.Sync) error {
	result := syncResult{Changes: changes(sync.Plan), Diff: sync.Diff(), Budgets: sync.Budgets}
	result.Findings = slices.Concat(handEdits(sync.Plan, sync.Forced), remarks(sync), leftOver(p, sync))
	return a.synced(p, result)
}

func (a *app) apply(p *project.Project, w *client.Workstation, sync *project.Sync, result syncResult) error {
	if edits := handEdits(sync.Plan, sync.Forced); len(edits) > 0 {
		return a.synced(p, syncResult{Findings: edits})
	}
	if err := sync.Apply(); err != nil {
		return err
	}
	result.Applied, result.Changes, result.Budgets = true, append(result.Changes, changes(sync.Plan)...), sync.Budgets
	after := sync
	if len(sync.Changes) > 0 && slices.ContainsFunc(sync.Statuses, func(s install.Status) bool { return s.State == install.Conflict }) {
		// A conflict's line has moved.
		var err error
		if after, err = p.Plan(false); err != nil {
			return err
		}
	}
	lacking := make(chan []string, 1)
	go func() { lacking <- audit.Untrusted(p, w) }()
	result.Findings = a.told(slices.Concat(remarks(sync), leftOver(p, after), result.Findings), result.clashes)
	if audit.GuardBinary(w) == "" {
		result.Next = append(result.Next, "A hook would not find heeler here. "+audit.InstallFix)
	}
	if untrusted := <-lacking; len(untrusted) > 0 {
		result.Next = append(result.Next, fmt.Sprintf("Run `heeler trust`: until then, protection is off or incomplete here for %s.", strings.Join(untrusted, ", ")))
	}
	if len(sync.Changes) > 0 {
		result.Next = append(result.Next, "Review and commit these files. Each teammate runs `heeler trust` once; `heeler doctor` confirms it.")
	}
	return a.synced(p, result)
}

func (a *app) synced(p *project.Project, r syncResult) error {
	err := outcome(r.Findings)
	if a.format == "json" {
		r.Changes, r.Budgets, r.Findings, r.Next = list(r.Changes), list(r.Budgets), list(r.Findings), list(r.Next)
		return cmp.Or(a.json(r), err)
	}
	switch {
	case r.Diff != "":
		a.printf("%s", r.Diff)
	case err != nil:
		a.printf("Nothing was changed.\n")
	case len(r.Changes) == 0:
		a.printf("Everything is up to date.\n")
	default:
		a.changed(r.Changes)
	}
	if r.Applied {
		a.printf("Always-on instructions: %d of %d characters", p.Content.Size(), content.Limit)
		for _, b := range r.Budgets {
			a.printf("; %s: %d of %d bytes for %s", b.File, b.Bytes, b.Limit, b.Client)
		}
		a.printf(".\n")
	}
	a.findings(r.Findings)
	if len(r.Next) > 0 {
		a.printf("\nNext:\n  %s\n", strings.Join(r.Next, "\n  "))
	}
	return err
}
