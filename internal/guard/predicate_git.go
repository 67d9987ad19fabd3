package guard

import (
	"heeler/internal/action"
	"heeler/internal/guard/forecast"
	"heeler/internal/policy"
)

// gitPredicate returns the predicate of that name among those on the working tree and its history.
func gitPredicate(name string) predicate {
	switch name {
	case "git-push":
		return predicate{run: func(j *judge, rule *policy.Rule, c *action.Command) bool {
			return c.Program == "git" && j.forbiddenPush(rule, c)
		}}
	case "git-destructive":
		return predicate{run: func(j *judge, _ *policy.Rule, c *action.Command) bool { return c.Program == "git" && j.discardsWork(c) }}
	case "wide-delete":
		return predicate{file: func(j *judge, _ *policy.Rule, s *subject, _ place) bool { return j.wideDelete(s) }, contents: true, explain: explainWideDelete}
	case policy.LockfileContent:
		return predicate{file: (*judge).writesLockfile, walk: lockfilePatterns}
	case "shared-refs":
		return objectsTo(forecast.Push, forecast.NewRemote)
	case "lost-work":
		return objectsTo(forecast.Loss, forecast.SkipsHooks, forecast.ByName)
	case "wide-change":
		return predicate{file: (*judge).wideChange, contents: true, explain: explainWideDelete}
	}
	return predicate{}
}
