package guard

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// ownPredicate returns the predicate of that name among those on the agent's own limits.
func ownPredicate(name string) predicate {
	switch name {
	case "own-files":
		return predicate{
			run:  func(_ *judge, _ *policy.Rule, c *action.Command) bool { return changesHeeler(c) },
			file: func(j *judge, _ *policy.Rule, s *subject, p place) bool { return s.Kind != action.Read && j.own(s, p) },
			walk: ownWalk,
		}
	case "own-paths":
		return predicate{file: func(_ *judge, rule *policy.Rule, s *subject, p place) bool {
			return covers(rule, s.Kind, p) && !restoresCommitted(s)
		}}
	case "nested-instructions":
		return predicate{file: func(_ *judge, _ *policy.Rule, s *subject, p place) bool {
			return s.Kind == action.Write && nestedInstructions(p) && !restoresCommitted(s)
		}}
	case "own-entries":
		before := ownPredicate("own-files")
		return predicate{run: before.run, walk: ownWalk, file: (*judge).ownEntry, explain: explainOwnEntry}
	case "web-fetch":
		return predicate{call: func(j *judge, _ *policy.Rule, s *subject) bool {
			return s.Kind == action.Fetch && s.Command == nil && j.Policy.Network != nil && !j.hostAllowed(s.Host)
		}}
	case "mcp":
		return predicate{call: func(j *judge, _ *policy.Rule, s *subject) bool {
			return s.Kind == action.MCP && j.Policy.MCP != nil && !anyTool(j.Policy.MCP.Allow, s.Effect)
		}}
	}
	return predicate{}
}

func ownWalk(j *judge, rule *policy.Rule, kind action.Kind) []string {
	if kind == action.Read {
		return nil
	}
	return slices.Concat(clientFolders(), clientFiles(), []string{"opencode.json*"}, j.Policy.Extends, rule.Except)
}

// ownEntry is own, but of the instruction files in the table's Except only what
// Heeler generated counts.
func (j *judge) ownEntry(rule *policy.Rule, s *subject, p place) bool {
	switch {
	case s.Kind == action.Read || restoresCommitted(s):
		return false
	case match.AnyPath(rule.Except, p.Place):
		return j.ownByPolicy(s, p) || j.changesGenerated(s, p)
	}
	return j.own(s, p)
}

func explainOwnEntry(j *judge, rule *policy.Rule, stop *action.Stop) {
	if path := stop.Effect.Path; path != "" && match.AnyPath(rule.Except, j.place(path, false).Place) {
		stop.Reason = "Heeler generates this text from .heeler/."
		stop.Instead = "Leave it as it is, and put your text outside the heeler:begin and heeler:end markers, or into a file of its own."
	}
}

// nestedInstructions reports whether a file instructs the agents that work in its
// folder. Case counts here, since docs/agents.md is an ordinary page.
func nestedInstructions(p place) bool {
	return slices.Contains([]string{"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"}, path.Base(p.path)) && strings.Contains(p.InRoot, "/") &&
		!slices.ContainsFunc(strings.Split(p.InRoot, "/"), func(part string) bool {
			return match.Generated(part) || slices.Contains([]string{"testdata", "fixtures", "templates", "worktrees"}, part)
		})
}
