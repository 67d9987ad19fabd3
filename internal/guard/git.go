package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/git"
	"heeler/internal/guard/forecast"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// checkout returns the one that holds dir, or nil.
func (j *judge) checkout(dir string) *git.Checkout {
	return j.disk.checkouts.Find(j.disk.View, dir)
}

// discardsWork finds the forms of git-destructive that depend on operands, or
// that a flag spells differently.
func (j *judge) discardsWork(c *action.Command) bool {
	movesHooks := func(value string) bool {
		value = strings.ToLower(value)
		return strings.HasPrefix(value, "-c=core.hookspath=") || strings.HasPrefix(value, "--config-env=core.hookspath=")
	}
	if slices.ContainsFunc(c.Values, movesHooks) {
		return true
	}
	if commandIs(c, "git branch --delete --force", "git checkout --force", "git switch --force", "git merge --no-verify", "git checkout-index -f -a") {
		return true
	}
	if !commandIs(c, "git checkout", "git restore") || hasFlag(c, "--patch") || hasFlag(c, "--staged") && !hasFlag(c, "--worktree") {
		return false
	}
	return slices.ContainsFunc(operands(c)[1:], func(spec string) bool {
		return slices.Contains([]string{".", "./", "*", ":/", ":/.", ":(top)"}, spec) || j.root.inside(j.disk.Abs(c.Dir, spec))
	})
}

func (j *judge) forbiddenPush(rule *policy.Rule, c *action.Command) bool {
	switch {
	case c.DryRun:
		return false
	case !match.AnyCommand(rule.Run, c):
		return commandIs(c, "git subtree push", "git send-pack", "git lfs push")
	}
	return !slices.Contains(j.Policy.Presets, policy.PullRequests) || !j.plainPush(c)
}

// plainPush reports whether a push surely does no more than move branches other
// than the default one forward.
func (j *judge) plainPush(c *action.Command) bool {
	plainFlags := []string{"-u", "--set-upstream", "-q", "--quiet", "-v", "--verbose", "--porcelain", "--progress", "--no-progress", "-C", "-P", "--no-pager"}
	return operands(c)[0] == "push" && !slices.ContainsFunc(c.Flags, func(flag string) bool { return !slices.Contains(plainFlags, flag) }) &&
		!slices.ContainsFunc(j.forecast(), func(o forecast.Outcome) bool {
			return o.Effect.Command == c && (o.Kind == forecast.Push || o.Kind == forecast.Inferred)
		})
}

// pushesMore reports whether a push does more than a pattern that names its
// remote or branch lets one expect: it forces, deletes, or moves another ref.
func pushesMore(pattern string, c *action.Command) bool {
	w := match.ParseCommand(pattern)
	if w.Program != "git" || len(w.Operands) < 2 || w.Operands[0] != "push" {
		return false
	}
	wide := []string{"--force", "--force-with-lease", "--delete", "--mirror", "--all", "--tags", "--prune"}
	named := func(flag string) bool { return slices.Contains(w.Flags, flag) || slices.Contains(w.Flags, flag[1:3]) }
	if slices.ContainsFunc(wide, func(flag string) bool { return hasFlag(c, flag) && !named(flag) }) {
		return true
	}
	return slices.ContainsFunc(operands(c)[min(2, len(c.Operands)):], func(refspec string) bool {
		if len(w.Operands) == 2 {
			return strings.HasPrefix(refspec, "+") || strings.HasPrefix(refspec, ":")
		}
		return !slices.ContainsFunc(w.Operands[2:], func(allowed string) bool {
			return match.Word(allowed, refspec) && strings.Count(refspec, ":") == strings.Count(allowed, ":")
		})
	})
}
