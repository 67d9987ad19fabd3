package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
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
	}
	return predicate{}
}

// wideDelete reports whether a recursive deletion takes the project, or reaches
// outside it and the temp folders. An unknown part of the path may be empty.
func (j *judge) wideDelete(s *subject) bool {
	if s.Kind != action.Delete || s.Tree == nil || s.Moved {
		return false
	}
	if strings.HasPrefix(s.Path, "/"+action.Unknown) {
		return true
	}
	target := s.real
	if s.Unresolved() {
		target = j.disk.Abs("/", strings.ReplaceAll(target, action.Unknown, ""))
	}
	isTempItself := slices.ContainsFunc(j.Env.Temp, func(dir string) bool { return j.folder(dir).rel(target) == "." })
	switch rel := j.root.rel(target); {
	case isTempItself && j.scratch(target) && (s.Unresolved() || s.Tree.Partial):
		return false
	case rel == ".":
		return !s.Tree.Partial
	case j.root.inside(target) || j.home.inside(target):
		return true
	case rel != "":
		return false
	}
	return !j.scratch(target) || isTempItself && !s.onlyInside
}

func explainWideDelete(j *judge, _ *policy.Rule, stop *action.Stop) {
	if stop.Effect.Unresolved() {
		stop.Cause = j.actor(stop.Effect) + " would delete a folder whose path is not known before it runs"
		stop.Instead = "Write the path out, or set its variable in the same command."
	}
}
