package guard

import (
	"slices"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// observe adds to a verdict what the observed rules would have stopped. They are
// judged apart, since a search ends at its first denial.
func (g *Guard) observe(v *action.Verdict, call action.Call, effects []action.Effect) {
	if !slices.ContainsFunc(g.Policy.Rules, func(rule policy.Rule) bool { return rule.Observed }) {
		return
	}
	// A mode is the user's own order, and holds whatever the policy says.
	observed := func(stop action.Stop) bool {
		return g.Policy.Observes(stop.Rule) || g.Policy.Observe && (stop.Rule == Limit || stop.Rule == ReadOnlyAgent)
	}
	trial := *g
	trial.observing = true
	all := Strictest(action.Verdict{Stops: trial.run(call, effects).stops}).Stops
	v.Observed = slices.DeleteFunc(all, func(stop action.Stop) bool { return !observed(stop) })
	v.Stops = slices.DeleteFunc(v.Stops, observed)
}
