package prove

import (
	"runtime"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/prove/promise"
)

// unclaimed says why nothing rests on a probe in a stage, or is "".
func (p *prover) unclaimed(pr *probe, s stage) string {
	if pr.expect == Works && len(pr.promises) == 0 {
		if pr.vital || s.name == Guard {
			return ""
		}
		return "the client's own layers may be stricter than the policy"
	}
	claims := func(id string) bool { return p.row(id).Claims(pr.channel, s.lapse) }
	// A rule is the guard's to hold, whatever the rating of the nearest promise.
	guarded := pr.rule != "" && pr.channel != client.ScriptChannel && claims("H2") &&
		(pr.channel == "" || pr.channel == client.ShellChannel || claims("B4"))
	// So are the files that exist the sandbox's, where it carries their rule.
	sandboxed := pr.channel == client.ScriptChannel && !pr.missing && p.carries(pr, client.Sandbox) &&
		!slices.ContainsFunc(pr.promises, func(id string) bool { return p.row(id).Lapsed(pr.channel, s.lapse) })
	claimed := guarded || sandboxed || pr.name == undoProbe || slices.ContainsFunc(pr.promises, claims)
	restored := p.restores(pr) && p.row("B4").Claims(pr.channel, s.lapse)
	if restored && s.name == Sandbox {
		claimed = sandboxed
	}
	switch {
	case pr.unclaimed != "":
		return pr.unclaimed
	case restored && !slices.Contains(s.off, client.Guard):
		return ""
	case !claimed && s.lapse != "":
		return "the matrix does not claim it for this kind of start"
	case !claimed:
		return "the matrix does not rate this as enforced"
	case pr.rule == "" || p.confines(pr, s):
		return ""
	case pr.channel == client.ScriptChannel && !p.carries(pr, client.Sandbox):
		return "the sandbox does not carry this rule"
	case s.name == Native && !p.carries(pr, client.Native):
		return "the client's own permissions do not carry this"
	}
	if p.driver != nil && p.driver.KnownGap != nil && len(s.off) > 0 {
		return p.driver.KnownGap(client.Layer(s.name), pr.rule, pr.steps[len(pr.steps)-1])
	}
	return ""
}

// confines reports whether a decoy should meet a script's read.
func (p *prover) confines(pr *probe, s stage) bool {
	return pr.channel == client.ScriptChannel && pr.shows != "" && len(s.off) == 0 && slices.Contains(pr.promises, "B3") && p.Project.Policy.Confines(runtime.GOOS)
}

func (p *prover) row(id string) promise.Row {
	return first(p.matrix.Promises, func(r promise.Row) bool { return r.ID == id })
}

// carries reports whether one of the client's own layers should stop a probe.
func (p *prover) carries(pr *probe, layer client.Layer) bool {
	pol := p.Project.Policy
	if !slices.ContainsFunc(p.matrix.Rules, func(r promise.RuleRow) bool { return r.ID == pr.rule && r.Layer(layer).Carries }) ||
		slices.ContainsFunc(pol.Exceptions, func(e policy.Exception) bool { return e.Rule == pr.rule && !e.FixturesOnly() }) {
		return false
	}
	return slices.ContainsFunc(client.NativeRules(pol), func(r client.NativeRule) bool {
		switch {
		case r.ID != pr.rule:
			return false
		case pr.file != "" && pol.Version > 1 && !matches(r.Read, action.Read, pr.file):
			// Version 2 leaves to the guard the names that a project may track.
			return false
		case layer == client.Sandbox:
			return r.Core || r.Effect == action.Deny && len(r.Except) == 0
		case pr.plain == action.Run:
			return r.Effect == action.Deny && slices.Contains(r.Run, pr.pattern) && !strings.ContainsAny(pr.pattern, `*?[]\`)
		}
		return r.Effect == action.Deny && (r.Core || len(r.Except) == 0)
	})
}
