package client

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// NativeRule is the part of a rule that may go into a client's own layers
// without forbidding more than the policy does. Exceptions count whether or not
// they have expired, since generated files know no date; the guard does.
type NativeRule struct {
	policy.Rule
	// Excepted holds the paths that exceptions take out of Read and Write, as
	// Except does. A layer that cannot carve these out must leave out the paths
	// of the rule, unless the rule is Core: then it says that it is wider.
	Excepted policy.Targets
}

// NativeRules returns what of the policy a client's own layers may carry. Run,
// Fetch and MCP hold only patterns that nothing is excepted from.
func NativeRules(p *policy.Policy) []NativeRule {
	var rules []NativeRule
	for _, rule := range p.Rules {
		if rule.Observed || rule.Predicate != "" && (!rule.Native || rule.ID == "git-push" && slices.Contains(p.Presets, policy.PullRequests)) {
			continue
		}
		n := NativeRule{Rule: rule}
		n.without(policy.Targets{Run: rule.Except, Fetch: rule.Except, MCP: rule.Except})
		for _, e := range p.Exceptions {
			switch {
			case e.Rule != rule.ID:
			case !e.Empty():
				n.without(e.Targets)
			case e.Decision() == action.Ask:
				n.Effect = action.Ask
			default:
				n.Targets = policy.Targets{}
			}
		}
		if !n.Empty() {
			rules = append(rules, n)
		}
	}
	return rules
}

func (n *NativeRule) without(t policy.Targets) {
	same := func(a, b string) bool { return a == b }
	n.Read, n.Write = drop(n.Read, t.Read, same), drop(n.Write, t.Write, same)
	n.Excepted.Read, n.Excepted.Write = append(n.Excepted.Read, t.Read...), append(n.Excepted.Write, t.Write...)
	n.Run = drop(n.Run, t.Run, commandsOverlap)
	// Hosts and tools are few; with any taken out, the guard alone holds the rest.
	always := func(string, string) bool { return true }
	n.Fetch, n.MCP = drop(n.Fetch, t.Fetch, always), drop(n.MCP, t.MCP, always)
}

func drop(patterns, excepted []string, overlap func(a, b string) bool) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		return slices.ContainsFunc(excepted, func(e string) bool { return overlap(pattern, e) })
	})
}

// commandsOverlap reports whether some command could match both run patterns.
func commandsOverlap(a, b string) bool {
	wa, wb := match.ParseCommand(a), match.ParseCommand(b)
	as, bs := append([]string{wa.Program}, wa.Operands...), append([]string{wb.Program}, wb.Operands...)
	for i := range min(len(as), len(bs)) {
		if as[i] != bs[i] && !strings.Contains(as[i]+bs[i], "*") {
			return false
		}
	}
	return true
}

// Carved reports whether anything is taken out of the rule's paths of a kind,
// action.Read or action.Write.
func (n NativeRule) Carved(kind action.Kind) bool {
	if kind == action.Read {
		return len(n.Except)+len(n.Excepted.Read) > 0
	}
	return len(n.Except)+len(n.Excepted.Write) > 0
}

// Prefixes returns the run patterns that are plain words, split into those.
func (n NativeRule) Prefixes() [][]string {
	var prefixes [][]string
	for _, pattern := range n.Run {
		if !strings.ContainsAny(pattern, `*?[]\`) {
			prefixes = append(prefixes, strings.Fields(pattern))
		}
	}
	return prefixes
}

// Justification words the rule for a client that shows why it refused.
func (n NativeRule) Justification() string {
	return strings.TrimSuffix(strings.Join(strings.Fields("Heeler rule "+n.ID+": "+n.Reason+" "+n.Instead), " "), ":")
}

// Denying returns the native rules that deny. Those that ask are left to the guard,
// since a client's own would go on asking under a grant.
func Denying(p *policy.Policy) []NativeRule {
	return slices.DeleteFunc(NativeRules(p), func(n NativeRule) bool { return n.Effect != action.Deny })
}

// Hold hands each rule to a client's translation, and returns those that it carries.
// That says how the two differ, or returns "" for a rule that it leaves out.
func Hold(rules []NativeRule, translate func(NativeRule) (note string)) []Carry {
	var carried []Carry
	for _, rule := range rules {
		if note := translate(rule); note != "" && !slices.ContainsFunc(carried, func(c Carry) bool { return c.Rule == rule.ID }) {
			carried = append(carried, Carry{Rule: rule.ID, Layer: Native, Note: note})
		}
	}
	return carried
}
