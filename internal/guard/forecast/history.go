package forecast

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"heeler/internal/action"
)

// branch is for the commands that delete or move a branch by force.
func (f *forecast) branch(r *repository, s step) {
	switch forced := s.has("--force"); {
	case s.sub == "update-ref":
		f.updateRef(r, s)
	case s.has("--remotes"):
	case s.has("-D") || forced && s.has("--delete"):
		f.deleteBranches(r, s)
	case s.has("--move", "--copy"):
		if forced || slices.Contains(s.Words, "-M") || slices.Contains(s.Words[slices.Index(s.Words, "branch")+1:], "-C") {
			r.settle()
			from, to := r.fromTo(s)
			r.strands(heads+to, r.resolve(from), "")
		}
	case forced && len(s.args) > 0:
		r.settle()
		r.strands(heads+s.args[0], r.resolve(cmp.Or(s.arg(1), "HEAD")), "")
	}
}

func (f *forecast) deleteBranches(r *repository, s step) {
	r.settle()
	merged := slices.ContainsFunc(slices.Concat(s.Piped, s.Substituted), func(e action.Effect) bool {
		return e.Kind == action.Run && e.Command.Program == "git" && slices.Contains(e.Command.Flags, "--merged")
	})
	var gone []string
	for _, name := range s.args {
		if name = r.named(s, name); !unknown(name) {
			gone = append(gone, heads+name)
		} else if !merged {
			// It may be any but the present one, which git refuses to delete.
			for _, ref := range slices.Sorted(maps.Keys(r.refs)) {
				if strings.HasPrefix(ref, heads) && ref != r.head() {
					gone = append(gone, ref)
				}
			}
		}
	}
	before := len(f.outcomes)
	for _, ref := range gone {
		name := strings.TrimPrefix(ref, heads)
		if r.strands(ref, nil, f.suggest(s, "branch --move "+name+" "+r.unused("archive/"+name)), gone...); len(f.outcomes) > before {
			return
		}
	}
	r.loses(false, Outcome{}, "drop any unpushed commits")
}

func (f *forecast) updateRef(r *repository, s step) {
	ref := s.arg(0)
	if ref == "refs/stash" {
		r.dropsStash(true, "")
	} else if strings.HasPrefix(ref, heads) || ref == "HEAD" {
		if r.settle(); ref == "HEAD" {
			ref = r.head()
		}
		var to history
		if !s.has("-d") {
			to = r.resolve(s.arg(1))
		}
		r.strands(ref, to, "")
	}
}

func (f *forecast) reflog(r *repository, s step) {
	if !s.is("reflog", "expire", "delete", "drop") || s.has("-n") {
		return
	}
	if strings.Contains(s.arg(1), "stash") {
		r.dropsStash(s.args[0] != "delete", s.args[1])
		return
	}
	r.settle()
	onlyThere := r.made > 0 || r.ask("rev-list", "--max-count=1", "--reflog", "--not", "--all") != ""
	r.loses(onlyThere, Outcome{Does: "forget commits that only the reflog leads to"}, "expire the reflog")
}

func (f *forecast) rewrites(s step) {
	if !s.has("--analyze", "--version") {
		f.add(Outcome{Kind: Loss, Does: "rewrite the repository's history"})
	}
}

func (f *forecast) skipsHooks(s step) {
	if !slices.Contains([]string{"commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert"}, s.sub) {
		return
	}
	off := func(name string) bool {
		return slices.Contains([]string{"0", "false", action.Unknown}, s.variable(name))
	}
	set := func(name string) bool { return s.variable(name) != "" }
	if _, moved := s.settings()["core.hookspath"]; moved || s.has("--no-verify") || off("HUSKY") || off("LEFTHOOK") ||
		slices.ContainsFunc([]string{"SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE", "SKIP_SIMPLE_GIT_HOOKS"}, set) {
		f.add(Outcome{Kind: SkipsHooks, Does: "skip the project's git hooks", Subject: "skipping hooks"})
	}
}

// unpushed reports whether the repository has commits or stashes that no remote
// has, or with files, changes.
func (r *repository) unpushed(files bool) bool {
	r.settleTree()
	var local, pushed history
	for ref, h := range r.refs {
		// A clone's tags came from its remote, and may lie on no branch there.
		if strings.HasPrefix(ref, remotes) || strings.HasPrefix(ref, tags) && r.refs[heads+r.branch] == nil {
			pushed = append(pushed, h...)
		} else if !strings.HasPrefix(ref, tags) {
			local = append(local, h...)
		}
	}
	return files && len(r.tree.changes) > 0 || len(r.tree.stashes) > 0 || !r.reaches(pushed, local) || r.doubt() != ""
}
