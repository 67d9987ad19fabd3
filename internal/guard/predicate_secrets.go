package guard

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// secretPredicate returns the predicate of that name among those on secrets.
func secretPredicate(name string) predicate {
	switch name {
	case policy.SecretByName, policy.SecretIfUntracked:
		return predicate{file: (*judge).exposesSecret, explain: (*judge).explainSecretFile}
	case policy.SecretByContent:
		return predicate{file: (*judge).exposesSecret, whole: (*judge).checkServing}
	case "secret-spread":
		return predicate{file: (*judge).stagesSecret, whole: (*judge).checkSpread, explain: (*judge).explainStaging, walk: secretsStaged}
	case "secret-lost":
		return predicate{file: (*judge).losesSecret, walk: secretsChanged}
	case "secret-overwrite":
		return predicate{
			file: func(j *judge, _ *policy.Rule, s *subject, p place) bool {
				return s.Kind != action.Read && !s.Preserves && j.secretAt(p) != action.Pass && j.disk.IsFile(s.real) && !j.scratch(s.real)
			},
			walk: secretsChanged,
		}
	case "secret-content":
		return predicate{whole: (*judge).checkContent}
	case "environment-dump":
		return predicate{
			run: func(_ *judge, _ *policy.Rule, c *action.Command) bool { return dumpsEnvironment(c) },
			file: func(_ *judge, _ *policy.Rule, s *subject, p place) bool {
				return s.Kind == action.Read && strings.HasPrefix(p.path, "/proc/") && path.Base(p.path) == "environ"
			},
		}
	}
	return predicate{}
}

func secretsChanged(j *judge, _ *policy.Rule, kind action.Kind) []string {
	if kind == action.Read {
		return nil
	}
	return j.secretPatterns()
}

func secretsStaged(j *judge, _ *policy.Rule, kind action.Kind) []string {
	if kind != action.Read || !slices.ContainsFunc(j.effects, func(e action.Effect) bool { return e.Flow != nil && e.Flow.Staged }) {
		return nil
	}
	return j.secretPatterns()
}

func dumpsEnvironment(c *action.Command) bool {
	switch c.Program {
	case "env":
		return !hasFlag(c, "-i", "-S") && !slices.ContainsFunc(operands(c), func(word string) bool { return !strings.Contains(word, "=") })
	case "printenv", "set", "export", "declare", "typeset":
		return len(c.Operands) == 0 && !hasFlag(c, "-f", "-F")
	}
	return false
}
