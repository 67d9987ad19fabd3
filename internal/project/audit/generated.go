package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/project/install"
	"heeler/internal/settings"
	"heeler/internal/version"
)

const runSync = "Run `heeler sync` and commit the result."

// Generated compares the generated files with the policy, and finds what
// defeats them.
func Generated(p *project.Project) []finding.Finding {
	sync, err := p.Plan(false)
	if err != nil {
		return []finding.Finding{unreadable(err)}
	}
	findings := slices.Concat(lock(sync), drift(sync), Obstacles(p, sync))
	if finding.Failed(findings) {
		findings = append(findings, p.OtherGenerators()...)
	}
	for _, b := range sync.Budgets {
		if err := b.Err(); err != nil {
			findings = append(findings, finding.New(finding.Error, "instructions-too-large", "%v", err).At(b.File, 0).Fixed(project.BudgetFix))
		}
	}
	return findings
}

// Obstacles returns what keeps the generated files from taking effect, and what
// a sync therefore leaves for the user to do.
func Obstacles(p *project.Project, sync *project.Sync) []finding.Finding {
	// Git works meanwhile.
	hidden := make(chan []finding.Finding, 1)
	go func() { hidden <- ignored(p, sync) }()
	var findings []finding.Finding
	for _, pack := range p.Packs {
		for _, f := range pack.Inspect(&p.Project) {
			f.Client = pack.Name()
			findings = append(findings, f)
		}
	}
	for _, s := range sync.Statuses {
		if s.State != install.Conflict || sync.Forced {
			continue
		}
		// Where a pack has said what is wrong with this very line, once is enough.
		conflict := conflict(s)
		if i := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.File == s.Entry.Path && f.Line == s.Line }); i >= 0 {
			findings[i].Fix = conflict.Fix
		} else {
			findings = append(findings, conflict)
		}
	}
	return append(findings, <-hidden...)
}

// Theirs names what of the user's is in an entry's way.
func Theirs(s install.Status) string {
	if len(s.Entry.Key) == 0 {
		return "your file"
	}
	return fmt.Sprintf("your %s = %.80s", strings.Join(s.Entry.Key, "."), strings.Join(strings.Fields(s.Found), " "))
}

func conflict(s install.Status) finding.Finding {
	f := finding.New(finding.Error, "setting-conflict", "%s conflicts with Heeler's, and was left as it is", Theirs(s))
	if s.Entry.Why != "" {
		f.Message += ": " + s.Entry.Why
	}
	return placed(f, s).Fixed("Remove it and run `heeler sync`, or run `heeler sync --force`, which sets it aside until you uninstall.")
}

func placed(f finding.Finding, s install.Status) finding.Finding {
	if owners := s.Entry.Owners; len(owners) == 1 && owners[0] != project.Owner {
		f.Client = owners[0]
	}
	return f.At(s.Entry.Path, s.Line)
}

func describe(e settings.Entry) string {
	switch e.Kind {
	case settings.File:
		return "this generated file"
	case settings.Block:
		return "Heeler's block"
	case settings.Item:
		return "Heeler's entry in " + strings.Join(e.Key, ".")
	}
	return "Heeler's " + strings.Join(e.Key, ".")
}

// HandEdit is the finding on an entry of Heeler's that was changed by hand.
func HandEdit(s install.Status) finding.Finding {
	return placed(finding.New(finding.Error, "drift", "%s was changed by hand", describe(s.Entry)), s).
		Fixed("Make the change in %s instead, then run `heeler sync --force`.", policy.Dir)
}

func lock(sync *project.Sync) []finding.Finding {
	switch {
	case sync.Recovered != "":
		return []finding.Finding{finding.New(finding.Error, "lock-damaged", "%s", sync.Recovered).At(project.LockFile, 0).Fixed(runSync)}
	case version.Newer(sync.Version):
		return []finding.Finding{finding.New(finding.Notice, "version-differs", "Heeler %s wrote the generated files, and this is %s", sync.Version, version.Current).
			At(project.LockFile, 0).Fixed("Upgrade to %s or later before you run `heeler sync`.", sync.Version)}
	}
	return nil
}

// drift returns at most one finding of a code for each file.
func drift(sync *project.Sync) []finding.Finding {
	// Teammates run different releases. What only this one renders differently is
	// no fault of the repository's.
	onlyVersion := sync.Version != "" && sync.Version != version.Current && !sync.InputsChanged
	var findings []finding.Finding
	seen := map[[2]string]bool{}
	for _, s := range sync.Statuses {
		var f finding.Finding
		switch {
		case s.State == install.Current || s.State == install.Conflict || s.State == install.Stale && s.Cosmetic:
			continue
		case s.State == install.Edited:
			f = HandEdit(s)
		case s.State == install.Missing:
			f = placed(finding.New(finding.Error, "drift", "%s is missing", describe(s.Entry)), s).Fixed(runSync)
		// Every release writes the hook, so its absence is never one of version.
		case onlyVersion && (s.State != install.New || !strings.Contains(s.Entry.Sign+s.Entry.Text, "heeler hook ")):
			f = placed(finding.New(finding.Notice, "version-differs", "Heeler %s would write this differently from %s", version.Current, sync.Version), s).
				Fixed("When the team moves to one release, run `heeler sync` with it.")
		default:
			verb := map[install.State]string{install.New: "is not written yet", install.Obsolete: "is no longer called for"}[s.State]
			f = placed(finding.New(finding.Error, "stale", "%s %s", describe(s.Entry), cmp.Or(verb, "is behind the policy")), s).Fixed(runSync)
		}
		if key := [2]string{f.Code, f.File}; !seen[key] {
			seen[key], findings = true, append(findings, f)
		}
	}
	return findings
}
