package audit

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/finding"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
)

// Sources says which policies are in force beside the repository's file, what any
// of them only observes, and what waits for trust.
func Sources(in *inforce.Set) (findings []finding.Finding) {
	add := func(source inforce.Source, f finding.Finding) { findings = append(findings, f.At(source.File, 0)) }
	for _, source := range in.Sources() {
		outer := source.Kind != policy.Repository
		switch {
		case source.Err != nil && outer:
			findings = append(findings, invalidPolicy(source.Err)...)
		case outer:
			add(source, finding.New(finding.OK, "policy-source", "the %s policy is in force", source.Kind))
		case source.Kept == inforce.Deleted:
			add(source, finding.New(finding.Error, "policy-kept", "%s, so a project's hook blocks every call", source.Kept).Fixed("Restore it from git, or run `heeler uninstall`."))
		case source.Kept != "":
			add(source, finding.New(finding.Warning, "policy-kept", "%s, so the last good one is in force", source.Kept).
				Fixed("The clients' own rules and sandbox may be off until it is back. `heeler trust --undo` ends this."))
		}
		if source.Policy != nil {
			for _, f := range Observing(source.Policy) {
				add(source, f)
			}
		}
		if len(source.Waiting) > 0 {
			add(source, finding.New(finding.Warning, "loosening-untrusted", "this does not count against a personal or machine policy yet: %s", few(source.Waiting)).
				Fixed("Run `heeler trust`, which shows it all."))
		}
	}
	if in.Homely() {
		findings = append(findings, finding.New(finding.Notice, "policy-source", "this is no project, so calls are judged, but not confined or checkpointed").Fixed("Start clients in a repository."))
	}
	return findings
}

// Observing warns of what a policy only logs.
func Observing(p *policy.Policy) []finding.Finding {
	const fix = "`heeler log --summary` shows what would have been stopped. Remove observe to enforce it."
	f := finding.New(finding.Warning, "observing", "the %s policy only observes: it logs what it would stop, and stops nothing", p.Kind)
	switch ids := p.Observed(); {
	case len(ids) == 0:
		return nil
	case !p.Observe:
		f = finding.New(finding.Warning, "observing", "in the %s policy these rules are only observed, and stop nothing: %s", p.Kind, strings.Join(ids, ", "))
	}
	return []finding.Finding{f.At(cmp.Or(p.Source, policy.File), 0).Fixed(fix)}
}

// OnlyObserves reports whether no policy in force stops anything.
func OnlyObserves(in *inforce.Set) bool {
	return in.Err() == nil && !slices.ContainsFunc(in.Policies(), func(p *policy.Policy) bool { return !p.Observe })
}
