package claudecode

import (
	"bytes"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// denials is the list permissions.deny. Rules that ask are left to the guard,
// since a native one would go on asking under a grant.
type denials struct {
	rules   []string
	carried []client.Carry
}

func permissions(p *policy.Policy) denials {
	var d denials
	notes := map[string][]string{}
	for _, rule := range client.Denying(p) {
		rules, said := denyRules(rule)
		// Edit(...) also refuses rm, and a lockfile may be deleted to be made anew.
		if len(rules) == 0 || rule.Predicate == policy.LockfileContent {
			continue
		}
		if _, seen := notes[rule.ID]; !seen {
			d.carried = append(d.carried, client.Carry{Rule: rule.ID, Layer: client.Native})
		}
		d.rules, notes[rule.ID] = append(d.rules, rules...), append(notes[rule.ID], said...)
	}
	for i, carry := range d.carried {
		d.carried[i].Note = strings.Join(unique(notes[carry.Rule]), "; ")
	}
	d.rules = unique(d.rules)
	return d
}

func readPaths(rule client.NativeRule) pathRules {
	return translate(rule.Read, slices.Concat(rule.Except, rule.Excepted.Read), rule.Core)
}

// denyRules returns a rule in Claude Code's terms, and where the two differ.
func denyRules(rule client.NativeRule) (rules, notes []string) {
	reads, writes := readPaths(rule), translate(rule.Write, slices.Concat(rule.Except, rule.Excepted.Write), rule.Core)
	rules = slices.Concat(reads.forTool("Read"), writes.forTool("Edit"))
	for _, command := range rule.PlainCommands() {
		if !strings.ContainsAny(command, "()") {
			rules = append(rules, "Bash("+command+" *)")
		}
	}
	for _, host := range rule.Fetch {
		rules = append(rules, "WebFetch(domain:"+host+")")
	}
	for _, pattern := range rule.MCP {
		server, tool, _ := strings.Cut(pattern, "/")
		rules = append(rules, mcpTool(server, tool))
	}
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(len(rule.Run) > 0, "plain commands")
	note(reads.narrower || writes.narrower, "not every path")
	note(len(reads.denied) > 0, "wider than the rule: the file tools cannot write these files either")
	note(len(reads.denied) > 0 && rule.Predicate != "", "wider than the rule: nor can grep, ls or cp name them")
	note(reads.wider || writes.wider, "wider than the rule: not every exception can be expressed")
	note(rule.Predicate != "" && len(rule.Run) > 0, "wider than the rule: dry runs too")
	return rules, notes
}

func (r pathRules) forTool(tool string) []string {
	var rules []string
	for _, p := range r.denied {
		rules = append(rules, tool+"("+p.permission+")")
	}
	for _, pattern := range r.spared {
		rules = append(rules, tool+"(!"+pattern+")")
	}
	return rules
}

// sparingUsersRules leaves out each negation that would also lift a rule of the
// user's which stands before it: a team that denies ".env*" keeps that whole.
func sparingUsersRules(wanted []string, files client.Files) []string {
	present := client.ReadConfig(files, settingsFile).Texts("permissions", "deny")
	isOurs := ours(wanted, files)
	return slices.DeleteFunc(slices.Clone(wanted), func(rule string) bool {
		tool, pattern, negation := strings.Cut(rule, "(!")
		if !negation {
			return false
		}
		before := present
		if i := slices.Index(present, rule); i >= 0 {
			before = present[:i]
		}
		return slices.ContainsFunc(before, func(other string) bool {
			theirs, same := strings.CutPrefix(other, tool+"(")
			return same && !isOurs(other) && lifts(strings.TrimSuffix(pattern, ")"), strings.TrimSuffix(theirs, ")"))
		})
	})
}

// ours returns a test for whether Heeler wants an item, or wrote it earlier.
func ours(wanted []string, files client.Files) func(string) bool {
	lock, _ := files.Read(policy.Dir + "/lock.json")
	return func(item string) bool {
		return slices.Contains(wanted, item) || bytes.Contains(lock, []byte(settings.JSON(settings.String(item))))
	}
}

// lifts reports whether a negation frees a typical file that a pattern denies.
func lifts(negation, pattern string) bool {
	if pattern == "" || strings.ContainsAny(pattern[:1], "/~!") || strings.HasSuffix(negation, "/") {
		return false
	}
	sample := strings.NewReplacer("**/", "", "/*", "/x", "*", "").Replace(negation)
	return match.Path(strings.TrimPrefix(pattern, "./"), match.File(sample))
}
