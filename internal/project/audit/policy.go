package audit

import (
	"slices"
	"strings"
	"time"

	"heeler/internal/client/registry"
	"heeler/internal/finding"
	"heeler/internal/git"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/project"
)

// policyFindings finds what is wrong with a policy that loads.
func policyFindings(p *project.Project, now time.Time) []finding.Finding {
	pol := p.Policy
	findings := expiries(pol, now)
	if len(pol.Clients) == 0 {
		findings = append(findings, finding.New(finding.Warning, "no-clients", "the policy names no client, so it governs nothing").
			At(policy.File, pol.Line(policy.File, policy.Spot{Key: "clients"})).Fixed("Run `heeler init --client NAME`."))
	}
	for _, e := range pol.Overruled {
		findings = append(findings, finding.New(finding.Warning, "setting-overruled", "%s", e.Message).At(e.File, e.Line).
			Fixed("Remove it. To loosen an inherited rule, write an [[exception]]."))
	}
	for _, s := range pol.Signoffs {
		if err := validSignoff(s); err != nil {
			findings = append(findings, finding.New(finding.Error, "policy-invalid", "%v", err).
				At(s.Origin.File, pol.Line(s.Origin.File, policy.Spot{Table: "signoff", Index: s.Origin.Index})).Fixed("Correct the [[signoff]]."))
		}
	}
	return slices.Concat(findings, untrackedFixtures(p), TrackedSecrets(p, now))
}

func validSignoff(s policy.Signoff) error {
	if _, err := registry.Find(s.Client); err != nil {
		return err
	}
	return validPromises(s.Promises)
}

func exceptionAt(pol *policy.Policy, e policy.Exception, key string, f finding.Finding) finding.Finding {
	return f.At(e.Origin.File, pol.Line(e.Origin.File, policy.Spot{Table: "exception", Index: e.Origin.Index, Key: key}))
}

func expiries(pol *policy.Policy, now time.Time) []finding.Finding {
	var findings []finding.Finding
	for _, e := range pol.Exceptions {
		switch {
		case e.Expires.Passed(now):
			findings = append(findings, exceptionAt(pol, e, "expires",
				finding.New(finding.Error, "exception-expired", "exception %s to %s expired on %s, and the guard no longer honours it", e.ID, e.Rule, e.Expires).
					Fixed("Remove it or have it renewed, then run `heeler sync`.")))
		case e.Expires.Near(now):
			findings = append(findings, exceptionAt(pol, e, "expires",
				finding.New(finding.Warning, "exception-expiring", "exception %s to %s ends on %s", e.ID, e.Rule, e.Expires).
					Fixed("Remove it, or have it renewed in time.")))
		}
	}
	for _, s := range pol.Signoffs {
		if s.Expires.Near(now) {
			findings = append(findings, finding.New(finding.Warning, "signoff-expiring", "the last day of the sign-off of %s on %s is %s", strings.Join(s.Promises, ", "), s.Client, s.Expires).
				At(s.Origin.File, pol.Line(s.Origin.File, policy.Spot{Table: "signoff", Index: s.Origin.Index, Key: "expires"})).
				Fixed("Have it renewed; `heeler check --strict` needs a current one."))
		}
	}
	return findings
}

// untrackedFixtures finds an exception that went without an approver although
// it is not about tracked files.
func untrackedFixtures(p *project.Project) []finding.Finding {
	var findings []finding.Finding
	for _, e := range p.Policy.Exceptions {
		if !e.FixturesOnly() || git.Top(p.Root) == "" {
			continue
		}
		for _, pattern := range e.Read {
			if !slices.ContainsFunc(p.Repo.Tracked(), func(file string) bool { return match.Path(pattern, match.File(file)) }) {
				findings = append(findings, exceptionAt(p.Policy, e, "read",
					finding.New(finding.Error, "exception-unapproved", "%q matches no tracked file, and without an approver exception %s covers only those", pattern, e.ID).
						Fixed(`Remove the pattern, or add "approved_by" and "expires".`)))
			}
		}
	}
	return findings
}

// TrackedSecrets warns of each secret that git's history holds.
func TrackedSecrets(p *project.Project, now time.Time) []finding.Finding {
	var findings []finding.Finding
	for _, file := range project.TrackedSecrets(p.Policy, p.Repo, now) {
		findings = append(findings, finding.New(finding.Warning, "tracked-secret", "git tracks this secret, so scripts can read it from the history").At(file, 0).
			Fixed(`Untrack and rotate it. If it is a fixture, add an [[exception]] with rule = %q, effect = "allow" and read = [%q].`, policy.SecretFiles, project.Pattern(file)))
	}
	return findings
}
