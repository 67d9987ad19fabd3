// Package guard decides whether a tool call may go ahead. [Effects] works out
// what the call would do, and [Guard.Judge] holds that against a policy, a
// human's grants and the working mode. The guard only ever objects: a pass
// leaves the call to the client's own prompts.
//
// It reads the disk, to follow links and to see what a search would open, but
// it writes nothing, and runs nothing but git to ask it a question.
package guard

import (
	"slices"
	"time"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/state"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// Guard judges calls under one policy.
type Guard struct {
	Policy *policy.Policy
	State  state.Snapshot
	// Now decides which exceptions have expired.
	Now time.Time
	Env Env
	// ReadOnlyAgents are the types of subagent that may write nothing.
	ReadOnlyAgents []string

	// observing makes the observed rules count.
	observing bool
}

// The names in a Stop that are not those of a rule.
const (
	// Limit stops a call that is too large or too deep to be judged.
	Limit = "limit"
	// AnalyseMode, PlanMode and ReadOnlyAgent stop a write.
	AnalyseMode   = "mode-analyse"
	PlanMode      = "mode-plan"
	ReadOnlyAgent = "read-only-agent"
)

// Judge returns the verdict on a call that has these effects.
func (g *Guard) Judge(call action.Call, effects []action.Effect) action.Verdict {
	j := g.run(call, effects)
	j.vetSuggestions()
	verdict := Strictest(action.Verdict{Relies: j.relies, Stops: j.stops})
	verdict.Answered = j.yes
	g.observe(&verdict, call, effects)
	return verdict
}

func (g *Guard) run(call action.Call, effects []action.Effect) *judge {
	if g.Policy.Version == 1 {
		effects = slices.DeleteFunc(slices.Clone(effects), func(e action.Effect) bool { return e.Indirect })
	}
	j := g.newJudge(call, effects)
	for _, effect := range effects {
		j.checkMode(effect)
		j.check(effect)
	}
	for i := range g.Policy.Rules {
		if rule := &g.Policy.Rules[i]; predicateOf(rule).whole != nil && !j.lifted(rule) {
			predicateOf(rule).whole(j, rule)
		}
	}
	return j
}

// Secrets returns those of the project's files, given by their paths from the
// root, that secret-files denies by name. A link to a secret holds none itself.
func (g *Guard) Secrets(files []string) []string {
	all := *g
	all.observing = true
	j := all.newJudge(action.Call{}, nil)
	sieve := match.NewSieve(j.secretPatterns())
	var secrets []string
	for _, file := range files {
		if sieve.Path(file) && j.secretAt(j.place(fsys.Join(j.root.written, file), false)) == action.Deny {
			secrets = append(secrets, file)
		}
	}
	return secrets
}

// Strictest joins verdicts into one, with the strictest objections first.
func Strictest(verdicts ...action.Verdict) action.Verdict {
	var stops, relies, observed []action.Stop
	for _, verdict := range verdicts {
		stops, relies = append(stops, verdict.Stops...), append(relies, verdict.Relies...)
		observed = append(observed, verdict.Observed...)
	}
	return action.Verdict{Stops: ranked(stops), Relies: relies, Observed: ranked(observed)}
}

func ranked(stops []action.Stop) []action.Stop {
	slices.SortStableFunc(stops, func(a, b action.Stop) int { return strictness(b.Decision) - strictness(a.Decision) })
	var distinct []action.Stop
	for _, stop := range stops {
		if !slices.ContainsFunc(distinct, func(s action.Stop) bool { return s.Rule == stop.Rule && s.Cause == stop.Cause }) {
			distinct = append(distinct, stop)
		}
	}
	return distinct
}

func strictness(d action.Decision) int {
	switch d {
	case action.Deny:
		return 2
	case action.Ask:
		return 1
	}
	return 0
}

func stricter(a, b action.Decision) action.Decision {
	if strictness(b) > strictness(a) {
		return b
	}
	return a
}
