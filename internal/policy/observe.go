package policy

import (
	"slices"

	"heeler/internal/action"
	"heeler/internal/match"
)

// Locks reports whether no later layer may lift a rule.
func (p *Policy) Locks(id string) bool {
	return slices.Contains(p.Lock, id) || slices.ContainsFunc(p.Rules, func(r Rule) bool { return r.ID == id && r.Locked })
}

// locksReading reports whether a locked rule hides files, which confinement holds
// against scripts.
func (p *Policy) locksReading() bool {
	return slices.ContainsFunc(p.Rules, func(r Rule) bool { return len(r.Read) > 0 && r.Effect == action.Deny && !r.Observed && p.Locks(r.ID) })
}

// Observed returns the ids of the rules that are logged and stop nothing.
func (p *Policy) Observed() (ids []string) {
	for i := range p.Rules {
		if rule := &p.Rules[i]; rule.Observed && !slices.Contains(ids, rule.ID) {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

// Observes reports whether a rule is one of those.
func (p *Policy) Observes(id string) bool {
	rule := p.Rule(id)
	return rule != nil && rule.Observed
}

func (p *Policy) observe(on bool, which func(id string) bool) {
	for i := range p.Rules {
		if rule := &p.Rules[i]; which(rule.ID) {
			rule.Observed = on
		}
	}
}

// settleObserve switches off what would stop a call although no rule does.
func (p *Policy) settleObserve() {
	if p.Observe = !slices.ContainsFunc(p.Rules, func(r Rule) bool { return !r.Observed }); p.Observe {
		p.Sandbox.Level = Off
	}
}

func (r *report) observe(d *document) {
	needs := func(at Spot, written bool) {
		if written && d.Version == 1 {
			r.addf(at, "%q needs policy version 2; run `heeler upgrade` first", at.Key)
		}
	}
	needs(Spot{Key: "observe"}, d.Observe != nil)
	needs(Spot{Key: "lock"}, d.Lock != nil)
	for i, rule := range d.Rules {
		needs(Spot{Table: "rule", Index: i, Key: "observe"}, rule.Observe != nil)
	}
}

// observeAndLock lays a file's observe and lock keys over those beneath. Locked
// holds the rules that were locked before it.
func (f *folder) observeAndLock(r *report, doc *document, locked []string) {
	for _, id := range doc.Lock {
		if _, known := f.first[id]; !known {
			r.addf(Spot{Key: "lock"}, "there is no rule %q; %s", id, match.Hint(id, f.RuleIDs()))
		}
	}
	if f.Lock = union(f.Lock, doc.Lock); len(doc.Lock) > 0 {
		f.observe(false, func(id string) bool { return slices.Contains(doc.Lock, id) })
	}
	if doc.Observe != nil {
		f.observe(*doc.Observe, func(id string) bool { return !*doc.Observe || !slices.Contains(locked, id) })
	}
	for i, rule := range doc.Rules {
		switch {
		case rule.Observe == nil:
		case *rule.Observe && slices.Contains(locked, rule.ID):
			r.addf(Spot{Table: "rule", Index: i, Key: "observe"}, "rule %q is locked, so it cannot be only observed; remove this, and ask the rule's owner", rule.ID)
		default:
			f.observe(*rule.Observe, func(id string) bool { return id == rule.ID })
		}
	}
}

// lockedIDs returns the rules that the files so far have locked.
func (f *folder) lockedIDs() []string {
	return slices.DeleteFunc(f.RuleIDs(), func(id string) bool { return !f.Locks(id) })
}

// keepHidden overrules the settings by which a file would show scripts what a
// rule beneath it hides, and is locked with the key lock.
func (f *folder) keepHidden(doc *document, before Sandbox) {
	if len(f.Lock) == 0 || !f.locksReading() {
		return
	}
	if f.Sandbox.Level == Off && before.Level != Off {
		f.Sandbox.Level = before.Level
		f.overrule(doc, Spot{Table: "sandbox", Key: "level"}, `level = "off"`)
	}
	for _, pattern := range minus(f.Sandbox.Reveal, before.Reveal) {
		f.Sandbox.Reveal = minus(f.Sandbox.Reveal, []string{pattern})
		f.overrule(doc, Spot{Table: "sandbox", Key: "reveal"}, `"`+pattern+`"`)
	}
}

func (c *comparison) observe() {
	c.each(Spot{Key: "lock"}, "rule %s is no longer locked", slices.DeleteFunc(slices.Clone(c.old.Lock), c.Locks))
	if c.Observe && !c.old.Observe {
		c.addf(Spot{Key: "observe"}, "the policy only observes: it logs what it would stop, and stops nothing")
		return
	}
	for _, id := range minus(c.Observed(), c.old.Observed()) {
		if c.old.Rule(id) != nil {
			c.addAt(c.Rule(id).Origin, "rule", "rule %s is only observed: it is logged, and stops nothing", id)
		}
	}
}
