package guard

import (
	"slices"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// ownPredicate returns the predicate of that name among those on the agent's own limits.
func ownPredicate(name string) predicate {
	switch name {
	case "own-files":
		return predicate{
			run:  func(_ *judge, _ *policy.Rule, c *action.Command) bool { return changesHeeler(c) },
			file: func(j *judge, _ *policy.Rule, s *subject, p place) bool { return s.Kind != action.Read && j.own(s, p) },
			walk: func(j *judge, _ *policy.Rule, kind action.Kind) []string {
				if kind == action.Read {
					return nil
				}
				return slices.Concat(clientFolders(), []string{"opencode.json*"}, j.Policy.Extends)
			},
		}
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
