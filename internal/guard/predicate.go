package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// predicate is the logic of a built-in table that patterns alone cannot
// express. Every part is optional.
type predicate struct {
	// run decides a command, and call any effect without a path.
	run  func(j *judge, rule *policy.Rule, c *action.Command) bool
	call func(j *judge, rule *policy.Rule, s *subject) bool
	// file decides one name of a file that is read, written or deleted. With
	// contents it is also asked about a folder of which only the inside is touched.
	file     func(j *judge, rule *policy.Rule, s *subject, p place) bool
	contents bool
	// walk returns patterns that cover at least the files which a recursive effect
	// must be searched for. Without it they are the table's own.
	walk func(j *judge, rule *policy.Rule, kind action.Kind) []string
	// whole looks at the call once, after its effects, and adds its own stops.
	whole func(j *judge, rule *policy.Rule)
	// explain improves a stop: its cause, advice, suggested form and subject.
	explain func(j *judge, rule *policy.Rule, stop *action.Stop)
}

func (p predicate) known() bool {
	return p.run != nil || p.call != nil || p.file != nil || p.whole != nil
}

// predicateOf returns a table's logic. The lookups are switches, not a map, so
// that nothing is built at start-up.
func predicateOf(rule *policy.Rule) predicate {
	if rule.Predicate == "" {
		return predicate{}
	}
	for _, find := range [...]func(string) predicate{secretPredicate, ownPredicate, undoPredicate, gitPredicate, familyPredicate} {
		if p := find(rule.Predicate); p.known() {
			return p
		}
	}
	panic("built-in rule " + rule.ID + " names the unknown predicate " + rule.Predicate)
}

func (j *judge) hostAllowed(host string) bool {
	if strings.Contains(host, action.Unknown) {
		// Its unknown part may hold a slash, and so end the host anywhere.
		return j.Policy.Network != nil && slices.Contains(j.Policy.Network.Allow, "*")
	}
	return match.Loopback(host) || j.Policy.Network != nil && match.AnyHost(j.Policy.Network.Allow, host)
}

func operands(c *action.Command) []string {
	texts := make([]string, len(c.Operands))
	for i, operand := range c.Operands {
		texts[i] = operand.Text
	}
	return texts
}

func hasFlag(c *action.Command, flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return slices.Contains(c.Flags, flag) })
}

// flagValue returns the last value given to a flag.
func flagValue(c *action.Command, flag string) string {
	for _, entry := range slices.Backward(c.Values) {
		if value, ok := strings.CutPrefix(entry, flag+"="); ok {
			return value
		}
	}
	return ""
}
