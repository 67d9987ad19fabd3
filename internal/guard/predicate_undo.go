package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// undoPredicate returns the predicate of that name among those on checkpoints.
// Changing their store is changing Heeler's state, which own-files denies anyway.
func undoPredicate(name string) predicate {
	switch name {
	case "undo":
		return predicate{run: func(_ *judge, _ *policy.Rule, c *action.Command) bool {
			return isUndo(c) && !onlyLists(c) && !showsCheckpoints(c)
		}}
	case "checkpoint-store":
		return predicate{
			run: func(j *judge, _ *policy.Rule, c *action.Command) bool {
				return showsCheckpoints(c) || j.opensCheckpoints(c)
			},
			file: func(j *judge, _ *policy.Rule, s *subject, p place) bool {
				return s.Kind == action.Read && j.inCheckpoints(p.path)
			},
			walk: func(_ *judge, _ *policy.Rule, kind action.Kind) []string {
				if kind != action.Read {
					return nil
				}
				return []string{"pack-*.pack"}
			},
		}
	}
	return predicate{}
}

func isUndo(c *action.Command) bool {
	first := slices.IndexFunc(c.Operands, func(o action.Operand) bool { return o.Text == "undo" || !o.MaybeValue })
	return c.Program == "heeler" && first >= 0 && c.Operands[first].Text == "undo"
}

// showsCheckpoints is true of the forms of undo that print the store's content
// or drop some of it, and of one whose flags cannot be told.
func showsCheckpoints(c *action.Command) bool {
	return isUndo(c) && (hasFlag(c, "--diff", "--prune") || slices.ContainsFunc(c.Words, func(word string) bool {
		return strings.HasPrefix(strings.TrimLeft(word, "-"), action.Unknown)
	}))
}

func (j *judge) inCheckpoints(path string) bool {
	if j.Env.Checkpoints == "" {
		return false
	}
	store := j.folder(j.Env.Checkpoints)
	return store.rel(path) != "" || path == store.written
}

// opensCheckpoints reports whether git is pointed at the store, which it can read.
func (j *judge) opensCheckpoints(c *action.Command) bool {
	if c.Program != "git" {
		return false
	}
	places := append([]string{c.Dir}, c.Words...)
	if c.Var != nil {
		places = append(places, c.Var("GIT_DIR"), c.Var("GIT_OBJECT_DIRECTORY"), c.Var("GIT_ALTERNATE_OBJECT_DIRECTORIES"))
	}
	return slices.ContainsFunc(places, func(word string) bool {
		word = strings.TrimPrefix(word[strings.Index(word, "=")+1:], "file://")
		return strings.Contains(word, "checkpoints") && j.inCheckpoints(j.disk.Abs(c.Dir, j.disk.ExpandHome(word)))
	})
}
