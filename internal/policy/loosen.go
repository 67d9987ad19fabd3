package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/match"
)

// Loosening is one way in which a policy permits what an earlier source may not.
type Loosening struct {
	// Text says all that it does. Trust shows and records this, so a loosening
	// whose text has changed is another one.
	Text string
	// holds reports whether it may count against an earlier policy.
	holds func(earlier *Policy) bool
	apply func(earlier *Policy)
}

// Reaches reports whether it would change an earlier policy, once trusted.
func (l Loosening) Reaches(earlier *Policy) bool { return l.holds(earlier) }

// Loosen lets it count against an earlier policy, unless a lock is in the way.
func (l Loosening) Loosen(earlier *Policy) {
	if l.holds(earlier) {
		l.apply(earlier)
		earlier.settleObserve()
		earlier.Hash = fmt.Sprintf("%x", sha256.Sum256([]byte(earlier.Hash+l.Text)))
	}
}

// Loosenings lists what the policy loosens.
func (p *Policy) Loosenings() []Loosening {
	var all []Loosening
	for _, e := range p.Exceptions {
		all = append(all, Loosening{e.describe(),
			func(earlier *Policy) bool { return earlier.Rule(e.Rule) != nil && !earlier.Locks(e.Rule) },
			func(earlier *Policy) {
				earlier.Exceptions = append(earlier.Exceptions, e.from(p.Root, earlier.Root)...)
			},
		})
	}
	return slices.Concat(all, p.observing(), p.unconfining(), p.opening())
}

func (e Exception) describe() string {
	text := fmt.Sprintf("exception %s turns %s into %q for %s", e.ID, e.Rule, e.Effect, cmp.Or(strings.Join(e.labelled(), ", "), "all that it covers"))
	if e.ApprovedBy != "" {
		text += fmt.Sprintf(", approved by %q", e.ApprovedBy)
	}
	if !e.Expires.IsZero() {
		text += ", until " + e.Expires.String()
	}
	return text
}

// from returns the exception of the project at root as one of the project at to,
// or none if it names nothing there.
func (e Exception) from(root, to string) []Exception {
	if root == to || e.Empty() {
		return []Exception{e}
	}
	below, within := fsys.Rel(filepath.ToSlash(root), filepath.ToSlash(to))
	moved := func(patterns []string) (kept []string) {
		for _, pattern := range patterns {
			if g := match.ParseGlob(pattern); g.Home || !g.Anchored {
				kept = append(kept, pattern)
			} else if within {
				kept = append(kept, "/"+below+"/"+strings.TrimPrefix(pattern, "/"))
			}
		}
		return kept
	}
	if e.Read, e.Write = moved(e.Read), moved(e.Write); e.Empty() {
		return nil
	}
	return []Exception{e}
}

func (p *Policy) observing() (all []Loosening) {
	observe := func(text string, covers func(id string) bool) {
		lifts := func(earlier *Policy, id string) bool {
			return covers(id) && !earlier.Locks(id) && !earlier.Observes(id)
		}
		ids := func(earlier *Policy) []string {
			return slices.DeleteFunc(earlier.RuleIDs(), func(id string) bool { return !lifts(earlier, id) })
		}
		all = append(all, Loosening{text,
			func(earlier *Policy) bool { return (p.Outer() || earlier.Kind != Machine) && len(ids(earlier)) > 0 },
			func(earlier *Policy) {
				lifted := ids(earlier)
				earlier.observe(true, func(id string) bool { return slices.Contains(lifted, id) })
			},
		})
	}
	if p.Observe {
		observe("every rule is only observed, and stops nothing", func(string) bool { return true })
		return all
	}
	for _, observed := range p.Observed() {
		observe("rule "+observed+" is only observed, and stops nothing", func(id string) bool { return id == observed })
	}
	return all
}

func (p *Policy) unconfining() (all []Loosening) {
	for _, pattern := range p.Sandbox.Reveal {
		all = append(all, Loosening{fmt.Sprintf("%q sees the real secret files", pattern),
			func(earlier *Policy) bool { return earlier.Version >= 2 && !earlier.locksReading() },
			func(earlier *Policy) { earlier.Sandbox.Reveal = append(earlier.Sandbox.Reveal, pattern) },
		})
	}
	// A level that no file has written asks for nothing.
	if level := p.Sandbox.Level; level != Strict && slices.ContainsFunc(p.docs, func(doc *document) bool { return doc.Sandbox.Level == level }) {
		all = append(all, Loosening{fmt.Sprintf("the sandbox level is %q", level),
			func(earlier *Policy) bool { return level.Below(earlier.Sandbox.Level) && !earlier.locksReading() },
			func(earlier *Policy) { earlier.Sandbox.Level = level },
		})
	}
	if p.Version >= 2 && !p.Undo.Enabled {
		all = append(all, Loosening{"no checkpoints are taken",
			func(earlier *Policy) bool { return earlier.Undo.Enabled },
			func(earlier *Policy) { earlier.Undo.Enabled = false },
		})
	}
	return all
}

// opening lists what fills in a list that an earlier policy leaves to its default.
func (p *Policy) opening() (all []Loosening) {
	if hosts := p.Network.Entries(); len(hosts) > 0 {
		all = append(all, Loosening{fmt.Sprintf("network tools may reach %q", hosts),
			func(earlier *Policy) bool { return earlier.Network == nil && !earlier.Locks("network-tools") },
			func(earlier *Policy) {
				// The list must not bring into force the rule that waits for one.
				earlier.Network = &AllowList{hosts}
				earlier.Exceptions = append(earlier.Exceptions, Exception{Rule: "web-fetch", Effect: Allow})
			},
		})
	}
	if paths := p.ModePaths; paths.Tests != nil || paths.Docs != nil {
		all = append(all, Loosening{fmt.Sprintf("mode tests may write %q, and mode docs %q", paths.Tests, paths.Docs),
			func(earlier *Policy) bool { return earlier.ModePaths.Tests == nil && earlier.ModePaths.Docs == nil },
			func(earlier *Policy) { earlier.ModePaths = paths },
		})
	}
	return all
}
