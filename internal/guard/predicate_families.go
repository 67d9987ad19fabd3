package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// familyPredicate returns the predicate of that name among those on what lies outside the project.
func familyPredicate(name string) predicate {
	if strings.HasPrefix(name, "family:") {
		return predicate{
			call: func(j *judge, rule *policy.Rule, s *subject) bool { return j.familyRow(rule, s.Effect) != nil },
			file: func(j *judge, rule *policy.Rule, s *subject, p place) bool {
				named := s.Effect
				if !s.Unresolved() {
					named.Path = p.path
				}
				return j.familyRow(rule, named) != nil
			},
			explain: (*judge).explainFamily,
		}
	}
	switch name {
	case "network-tools":
		return predicate{call: func(j *judge, rule *policy.Rule, s *subject) bool {
			return s.Kind == action.Fetch && s.Command != nil && match.AnyCommand(rule.Run, s.Command) && !j.hostAllowed(s.Host)
		}}
	case "publish":
		return predicate{run: func(_ *judge, rule *policy.Rule, c *action.Command) bool {
			return !c.DryRun && (match.AnyCommand(rule.Run, c) || changesThroughAPI(c))
		}}
	}
	return predicate{}
}

// changesThroughAPI finds the merges, releases and deletions that "gh api" makes.
func changesThroughAPI(c *action.Command) bool {
	if !commandIs(c, "gh api *") {
		return false
	}
	method := strings.ToUpper(flagValue(c, "-X"))
	if method == "" && hasFlag(c, "-f", "-F", "--input") {
		method = "POST"
	}
	parts := strings.Split(c.Operands[len(c.Operands)-1].Text, "/")
	return method == "DELETE" || method != "" && method != "GET" &&
		slices.ContainsFunc(parts, func(part string) bool { return part == "merge" || part == "merges" || part == "releases" })
}
