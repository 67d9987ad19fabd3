package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/version"
)

// PullRequests is the one preset that loosens: it lets agents push branches.
const PullRequests = "pull-requests"

const regulated = "regulated"

// Looser lists every way in which p permits more than old did, each at its
// place in p. Patterns are compared as text, so a pattern that was rewritten
// counts as dropped: a reviewer should see that too.
func (p *Policy) Looser(old *Policy) []*Error {
	c := comparison{Policy: p, old: old}
	c.versions()
	c.settings()
	c.log()
	c.undo()
	c.privacy()
	c.observe()
	c.rules()
	c.servers()
	c.minimal()
	c.exceptions()
	c.signoffs()
	return c.found
}

type comparison struct {
	*Policy
	old   *Policy
	found []*Error
}

func (c *comparison) addf(at Spot, format string, args ...any) {
	c.found = append(c.found, c.ErrorAt(File, at, format, args...))
}

func (c *comparison) addAt(o Origin, table, format string, args ...any) {
	if o.File == "" {
		c.addf(Spot{}, format, args...)
		return
	}
	c.found = append(c.found, c.ErrorAt(o.File, Spot{Table: table, Index: o.Index}, format, args...))
}

func (c *comparison) each(at Spot, format string, items []string) {
	for _, item := range items {
		c.addf(at, format, item)
	}
}

// minus returns the items that others lacks.
func minus(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}

// versions reports what a change of version loosens. The rest is then compared
// as if old had had the new versions.
func (c *comparison) versions() {
	var rules []string
	for _, change := range c.Changes(c.old) {
		if change.Looser {
			rules = append(rules, change.Rule)
		}
	}
	if len(rules) > 0 {
		c.addf(Spot{Key: "version"}, "the built-in rules change their version, which loosens %s", strings.Join(Unique(rules), ", "))
	}
	docs := make([]*document, len(c.old.docs))
	for i, doc := range c.old.docs {
		same := *doc
		same.Version, docs[i] = cmp.Or(c.document(doc.file), c.document(File)).Version, &same
	}
	if old, err := fold(docs); err == nil {
		c.old = old
	}
}

func (c *comparison) settings() {
	old := c.old
	c.each(Spot{Key: "clients"}, "%s is no longer governed", minus(old.Clients, c.Clients))
	c.each(Spot{Key: "presets"}, "preset %s is dropped", minus(old.Presets, append([]string{PullRequests}, c.Presets...)))
	c.each(Spot{Key: "extends"}, "%s is no longer extended", minus(old.Extends, c.Extends))
	c.each(Spot{Table: "sandbox", Key: "writable"}, "the sandbox makes %s writable", minus(c.Sandbox.Writable, old.Sandbox.Writable))
	c.each(Spot{Table: "sandbox", Key: "reveal"}, "`%s` sees the real secret files", minus(c.Sandbox.Reveal, old.Sandbox.Reveal))
	c.each(Spot{Table: "agents", Key: "exclude"}, "agent %s is left out, and with it any limit on it", minus(c.SkipAgents, old.SkipAgents))
	for _, change := range []struct {
		looser  bool
		at      Spot
		message string
	}{
		{slices.Contains(minus(c.Presets, old.Presets), PullRequests), Spot{Key: "presets"}, "preset pull-requests lets agents push branches"},
		{c.OnMissing == Warn && old.OnMissing == Block, Spot{Key: "on_missing"}, "calls run unguarded where the binary is missing"},
		{version.Compare(c.Requires, old.Requires) < 0, Spot{Key: "requires"}, "releases older than " + old.Requires + " may read the policy"},
		{c.Sandbox.Level.Below(old.Sandbox.Level), Spot{Table: "sandbox", Key: "level"}, fmt.Sprintf("the sandbox goes from %s to %s", old.Sandbox.Level, c.Sandbox.Level)},
		{c.Sandbox.Network && !old.Sandbox.Network, Spot{Table: "sandbox", Key: "network"}, "the sandbox opens the network"},
		{!c.Sandbox.SandboxExec && old.Sandbox.SandboxExec, Spot{Table: "sandbox"}, "calls are no longer confined on macOS"},
		{c.Network == nil && old.Network != nil, Spot{}, "[network] is dropped, so any host may be fetched"},
		{c.MCP == nil && old.MCP != nil, Spot{}, "[mcp] is dropped, so any MCP tool may be called"},
		{c.Project.SecurityContact == "" && old.Project.SecurityContact != "", Spot{Table: "project"}, "the security contact is dropped"},
	} {
		if change.looser {
			c.addf(change.at, "%s", change.message)
		}
	}
	// Even a first [network] table loosens: curl and its kin may reach what it lists.
	c.each(Spot{Table: "network", Key: "allow"}, "agents may reach %s",
		slices.DeleteFunc(c.Network.Entries(), func(host string) bool { return match.AnyHost(old.Network.Entries(), host) }))
	if old.MCP != nil {
		c.each(Spot{Table: "mcp", Key: "allow"}, "agents may call MCP %s", slices.DeleteFunc(c.MCP.Entries(), old.MCP.coversTools))
	}
}

// labelled returns each pattern with its kind, as `read "x"`.
func (t Targets) labelled() []string {
	var all []string
	for i, patterns := range [][]string{t.Read, t.Write, t.Run, t.Fetch, t.MCP} {
		for _, pattern := range patterns {
			all = append(all, fmt.Sprintf("%s %q", []string{"read", "write", "run", "fetch", "mcp"}[i], pattern))
		}
	}
	return all
}

// weakerThan says how a rule holds less firmly than old did, or returns "".
func (r *Rule) weakerThan(old *Rule) string {
	switch added := minus(r.Except, old.Except); {
	case r.Effect == action.Ask && old.Effect == action.Deny:
		return "asks instead of denying"
	case len(added) > 0:
		return "now excepts " + strings.Join(added, ", ")
	case old.Locked && !r.Locked:
		return "is no longer locked"
	case old.Core && !r.Core:
		return "now takes an exception without an approver"
	}
	return ""
}

func (c *comparison) rules() {
	holders := map[string][]*Rule{}
	for i := range c.Rules {
		for _, target := range c.Rules[i].labelled() {
			holders[target] = append(holders[target], &c.Rules[i])
		}
	}
	for _, id := range c.old.RuleIDs() {
		old, now := c.old.Rule(id), c.Rule(id)
		// A rule may be renamed or split, so long as each pattern is held as firmly.
		lost := slices.DeleteFunc(old.labelled(), func(target string) bool {
			return slices.ContainsFunc(holders[target], func(r *Rule) bool { return r.weakerThan(old) == "" })
		})
		switch {
		case now != nil && now.weakerThan(old) != "":
			c.addAt(now.Origin, "rule", "rule %s %s", id, now.weakerThan(old))
			lost = minus(lost, now.labelled())
		case now == nil && old.Origin.File == "":
			continue // its preset was dropped, which has been said
		}
		switch {
		case len(lost) == 0:
		case now == nil:
			c.addf(Spot{}, "rule %s is dropped: %s", id, strings.Join(lost, ", "))
		default:
			c.addAt(now.Origin, "rule", "rule %s no longer covers %s", id, strings.Join(lost, ", "))
		}
	}
}

// within reports whether the exception permits nothing that old did not.
func (e Exception) within(old Exception) bool {
	return e.Rule == old.Rule && (e.Effect == old.Effect || old.Effect == Allow) && !e.Expires.After(old.Expires) &&
		e.ApprovedBy == old.ApprovedBy && (old.Empty() || !e.Empty() && len(minus(e.labelled(), old.labelled())) == 0)
}

func (c *comparison) exceptions() {
	for _, e := range c.Exceptions {
		if slices.ContainsFunc(c.old.Exceptions, e.within) {
			continue
		}
		scope, end := "all that it covers", "with no end"
		if !e.Empty() {
			scope = strings.Join(e.labelled(), ", ")
		}
		if !e.Expires.IsZero() {
			end = "until " + e.Expires.String()
		}
		c.addAt(e.Origin, "exception", "exception %s is new, wider, longer or newly approved: it turns %s into %q for %s, %s", e.ID, e.Rule, e.Effect, scope, end)
	}
}

func (c *comparison) signoffs() {
	for _, s := range c.Signoffs {
		fresh := s.Promises
		for _, old := range c.old.Signoffs {
			if old.Client == s.Client && !s.Expires.After(old.Expires) {
				fresh = minus(fresh, old.Promises)
			}
		}
		if len(fresh) > 0 {
			c.addAt(s.Origin, "signoff", "a sign-off accepts %s on %s until %s", strings.Join(fresh, ", "), s.Client, s.Expires)
		}
	}
}
