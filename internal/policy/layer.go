package policy

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
)

// folder lays files on top of each other. Whatever a lower layer has set, a
// higher one can only tighten; exceptions are the one way to loosen.
type folder struct {
	Policy
	first map[string]int // a rule's id to its first table in Rules
	// inherited holds the rules that are not core, but that an extended policy has
	// called for. Like core rules, they take an exception only with an approver.
	inherited map[string]bool
	// What a lower layer has settled for those above it.
	networkClosed, revealSet, writableSet, hostsSet, toolsSet bool
}

// fold turns the files, the project's own last, into one policy.
func fold(docs []*document) (*Policy, error) {
	f := folder{inherited: map[string]bool{}}
	f.docs, f.Version = docs, docs[len(docs)-1].Version
	for _, doc := range docs {
		f.Presets = union(f.Presets, doc.Presets)
	}
	// Each file keeps its own version's rules, so that no layer sheds another's.
	for version := 1; version <= Format; version++ {
		if f.Holds(version) {
			f.start(version)
		}
	}
	for i, doc := range docs {
		inherited := i < len(docs)-1
		if inherited {
			f.Extends = append(f.Extends, doc.file)
		}
		r := &report{source: doc.source}
		var locked []string
		if i > 0 {
			locked = f.lockedIDs()
		}
		before := f.Sandbox
		f.settings(doc)
		f.keepHidden(doc, before)
		f.rules(r, doc.Rules, inherited)
		f.exceptions(r, doc.Exceptions)
		f.observeAndLock(r, doc, locked)
		f.spareOwnFiles(r)
		f.keepPushLocked(docs[:i+1], docs[i+1:])
		if inherited {
			f.inherit(doc)
		}
		if len(r.errs) > 0 {
			return nil, errors.Join(r.errs...)
		}
	}
	f.log(docs)
	f.undo(docs)
	f.privacy(docs)
	f.OnMissing = cmp.Or(f.OnMissing, Block)
	f.Sandbox.Level = cmp.Or(f.Sandbox.Level, Standard)
	f.settleObserve()
	return &f.Policy, nil
}

// start adds the built-in rules and the presets of a version. Here one rule may
// be spread over several tables, which take what they leave out from the first.
func (f *folder) start(version int) {
	first := make(map[string]int, 32)
	add := func(rules []Rule, inPreset bool) {
		f.Rules = slices.Grow(f.Rules, len(rules))
		for _, rule := range rules {
			i, known := first[rule.ID]
			switch {
			case rule.Only != 0 && rule.Only != version:
				continue
			case !known:
				first[rule.ID] = len(f.Rules)
			case rule.Empty() && rule.Predicate == "":
				f.raise(rule)
				continue
			default:
				base := &f.Rules[i]
				rule.Core, rule.Effect, rule.Summary = base.Core, cmp.Or(rule.Effect, base.Effect), cmp.Or(rule.Summary, base.Summary)
				rule.Reason, rule.Instead = cmp.Or(rule.Reason, base.Reason), cmp.Or(rule.Instead, base.Instead)
				rule.OneYes = base.OneYes
				if inPreset && rule.Predicate == "" && !base.Empty() {
					rule.Predicate, rule.Native = base.Predicate, base.Native
				}
			}
			f.Rules = append(f.Rules, rule)
		}
	}
	add(builtIn(version), false)
	for _, name := range f.Presets {
		if preset(name).closed {
			f.Sandbox.Level, f.Network, f.MCP = Strict, &AllowList{}, &AllowList{}
		}
		add(preset(name).rules, true)
	}
	// Where both versions hold, the earlier one's table comes first.
	maps.Copy(first, f.first)
	f.first = first
}

// inherit notes the rules that an extended policy brings by its presets and lists.
func (f *folder) inherit(doc *document) {
	var ids []string
	for _, name := range doc.Presets {
		for _, rule := range preset(name).rules {
			ids = append(ids, rule.ID)
		}
	}
	if doc.Network != nil || slices.Contains(ids, "web-fetch") {
		ids = append(ids, "web-fetch", "network-tools")
	}
	if doc.MCPTable.list() != nil {
		ids = append(ids, "mcp")
	}
	for _, id := range ids {
		f.inherited[id] = true
	}
}

// keepPushLocked drops the one preset that loosens, where a layer above one that
// has locked git-push asks for it.
func (f *folder) keepPushLocked(folded, above []*document) {
	asks := func(doc *document) bool { return slices.Contains(doc.Presets, PullRequests) }
	i := slices.IndexFunc(above, asks)
	if i >= 0 && f.Locks("git-push") && slices.Contains(f.Presets, PullRequests) && !slices.ContainsFunc(folded, asks) {
		f.Presets = minus(f.Presets, []string{PullRequests})
		f.overrule(above[i], Spot{Key: "presets"}, `"`+PullRequests+`"`)
	}
}

// raise makes a rule of a lower layer deny, or locks it.
func (f *folder) raise(by Rule) {
	for i := range f.Rules {
		if rule := &f.Rules[i]; rule.ID == by.ID {
			if by.Effect == action.Deny {
				rule.Effect = action.Deny
			}
			rule.Locked, rule.Core = rule.Locked || by.Locked, rule.Core || by.Core
			rule.Reason, rule.Instead = cmp.Or(by.Reason, rule.Reason), cmp.Or(by.Instead, rule.Instead)
		}
	}
}

func (f *folder) rules(r *report, rules []Rule, inherited bool) {
	f.Rules = slices.Grow(f.Rules, len(rules))
	for _, rule := range rules {
		at := Spot{Table: "rule", Index: rule.Origin.Index, Key: "id"}
		rule.Core = inherited
		switch i, known := f.first[rule.ID]; {
		case known && !rule.Empty():
			r.addf(at, "there is a rule %q already; choose another id", rule.ID)
		case known && rule.Effect == action.Ask && f.Rules[i].Effect == action.Deny:
			r.addf(at.with("effect"), "a [[rule]] cannot loosen %q; write an [[exception]]", rule.ID)
		case known:
			f.raise(rule)
		case rule.Empty():
			r.addf(at, `rule %q covers nothing; add "read", "write", "run", "fetch" or "mcp"`, rule.ID)
		default:
			f.first[rule.ID] = len(f.Rules)
			f.Rules = append(f.Rules, rule)
		}
	}
}

func (f *folder) exceptions(r *report, exceptions []Exception) {
	for _, e := range exceptions {
		at := Spot{Table: "exception", Index: e.Origin.Index}
		e.ApprovedBy = strings.TrimSpace(e.ApprovedBy)
		switch i, known := f.first[e.Rule]; {
		case !known:
			r.addf(at.with("rule"), "there is no rule %q; %s", e.Rule, match.Hint(e.Rule, f.RuleIDs()))
		case f.Locks(e.Rule):
			r.addf(at.with("rule"), "rule %q is locked and takes no exception; remove this one, and ask the rule's owner", e.Rule)
		case slices.ContainsFunc(f.Exceptions, func(other Exception) bool { return other.ID == e.ID }):
			r.addf(at.with("id"), "there is an exception %q already; choose another id", e.ID)
		case !f.CanNarrow(e):
			r.addf(at, "exception %q can never match, because it is narrowed to another kind of thing than rule %q covers; use the same key as the rule", e.ID, e.Rule)
		case (f.Rules[i].Core || f.inherited[e.Rule]) && (e.ApprovedBy == "" || e.Expires.IsZero()) && !e.declaresFixtures():
			r.addf(at, `%q is a core or inherited rule, so exception %q needs "approved_by" and "expires"`, e.Rule, e.ID)
		}
		f.Exceptions = append(f.Exceptions, e)
	}
}

// CanNarrow is false where paths narrow a rule on commands, or the reverse.
func (p *Policy) CanNarrow(e Exception) bool {
	onPaths := func(t Targets) bool { return len(t.Read)+len(t.Write) > 0 }
	onCalls := func(t Targets) bool { return len(t.Run)+len(t.Fetch)+len(t.MCP) > 0 }
	return e.Empty() || slices.ContainsFunc(p.Rules, func(r Rule) bool {
		return r.ID == e.Rule && (r.Empty() || onPaths(r.Targets) && onPaths(e.Targets) || onCalls(r.Targets) && onCalls(e.Targets))
	})
}

func (e Exception) declaresFixtures() bool {
	inHome := func(pattern string) bool { return match.ParseGlob(pattern).Home }
	return e.FixturesOnly() && !slices.ContainsFunc(e.Read, inHome)
}

// RuleIDs returns the id of each rule once, in the policy's order.
func (p *Policy) RuleIDs() []string {
	ids := make([]string, len(p.Rules))
	for i := range p.Rules {
		ids[i] = p.Rules[i].ID
	}
	return Unique(ids)
}

// Unique returns the names without repeats, in their order.
func Unique(names []string) []string { return union(nil, names) }

func union(list, more []string) []string {
	seen := make(map[string]bool, len(list))
	var all []string
	for _, s := range slices.Concat(list, more) {
		if !seen[s] {
			seen[s], all = true, append(all, s)
		}
	}
	return all
}
