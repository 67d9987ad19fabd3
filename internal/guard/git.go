package guard

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/git"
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
	repo, words := j.checkout(c.Dir), operands(c)
	if repo == nil || words[0] != "push" || slices.ContainsFunc(c.Flags, func(flag string) bool { return !slices.Contains(plainFlags, flag) }) {
		return false
	}
	current, config := j.branchAt(repo, c), repo.Config()
	remote := cmp.Or(config.Get("branch."+current+".pushRemote"), config.Get("remote.pushDefault"), config.Get("branch."+current+".remote"), "origin")
	refspecs := []string{"HEAD"}
	if len(words) > 1 {
		remote = words[1]
	}
	if len(words) > 2 {
		refspecs = words[2:]
	}
	mode := config.Get("push.default")
	if strings.ContainsAny(remote, `/:\`+action.Unknown) || mode == "matching" && len(words) <= 2 || config.Bool("push.followTags") ||
		config.Get("remote."+remote+".push") != "" || config.Bool("remote."+remote+".mirror") {
		return false
	}
	return !slices.ContainsFunc(refspecs, func(refspec string) bool {
		source, target, explicit := strings.Cut(refspec, ":")
		if source == "HEAD" || source == "@" {
			source = current
		}
		if !explicit {
			target = source
			if mode == "upstream" || mode == "tracking" {
				target = cmp.Or(config.Get("branch."+source+".merge"), source)
			}
		}
		return source == "" || source[0] == '+' || j.isTag(repo, source) || !ownBranch(repo, remote, target)
	}) && repo.Err == nil
}

func ownBranch(repo *git.Checkout, remote, name string) bool {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "heads/")
	// Only a clone records the remote's default, so the usual names always count.
	defaults := []string{"main", "master", "trunk", "head", "", strings.ToLower(repo.DefaultBranch(remote))}
	if repo.DefaultBranch(remote) == "" {
		defaults = append(defaults, "develop", "dev", "default")
	}
	return !slices.Contains(defaults, strings.ToLower(name)) && !strings.HasPrefix(name, "refs/") && !strings.ContainsAny(name, "*~^"+action.Unknown)
}

func (j *judge) isTag(repo *git.Checkout, name string) bool {
	return name == "tag" || strings.HasPrefix(name, "tags/") || strings.HasPrefix(name, "refs/tags/") || repo.HasRef("refs/tags/"+name) ||
		slices.ContainsFunc(j.effects, func(e action.Effect) bool {
			return e.Kind == action.Run && commandIs(e.Command, "git tag") && slices.Contains(operands(e.Command), name)
		})
}

// branchAt returns the branch that is checked out when the push runs, or "".
func (j *judge) branchAt(repo *git.Checkout, push *action.Command) string {
	branch := repo.Branch()
	for _, e := range j.effects {
		switch c := e.Command; {
		case c == push:
			return branch
		case e.Kind != action.Run:
		case commandIs(c, "git checkout", "git switch"):
			// Whether a switch to an existing branch succeeds is not known.
			branch = cmp.Or(flagValue(c, "-b"), flagValue(c, "-B"), flagValue(c, "--create"), flagValue(c, "--force-create"))
		case commandIs(c, "git branch --move", "git symbolic-ref", "gh pr checkout"):
			branch = ""
		}
	}
	return branch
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
