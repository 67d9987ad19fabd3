package guard

import (
	"slices"

	"heeler/internal/action"
	"heeler/internal/guard/confine"
	"heeler/internal/policy"
)

// Checkout tells confinement which files the policy hides. It asks the same rules
// and exceptions that would stop a file tool from reading them.
func (g *Guard) Checkout() confine.Checkout {
	j := g.newJudge(action.Call{}, nil)
	c := confine.Checkout{Root: j.root.real, Home: j.home.real, Policy: g.Policy.Hash, Terms: g.Policy.Privacy.Terms, Git: j.checkout(j.root.real)}
	var rules []*policy.Rule
	for i := range g.Policy.Rules {
		rule := &g.Policy.Rules[i]
		if patterns := j.walkPatterns(rule, action.Read); rule.Effect == action.Deny && !rule.Observed && len(patterns) > 0 {
			rules, c.Patterns = append(rules, rule), append(c.Patterns, patterns...)
		}
	}
	c.Patterns = policy.Unique(c.Patterns)
	c.Hides = func(file string) (confine.Kind, bool) {
		read := j.subject(action.Effect{Kind: action.Read, Path: file})
		denying := slices.DeleteFunc(slices.Clone(rules), func(rule *policy.Rule) bool { return j.decide(rule, read) != action.Deny })
		if slices.ContainsFunc(denying, func(rule *policy.Rule) bool { return rule.ID == policy.SecretFiles }) {
			return confine.Secret, true
		}
		return confine.Denied, len(denying) > 0
	}
	return c
}
