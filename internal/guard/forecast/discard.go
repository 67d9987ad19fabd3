package forecast

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/match"
)

// loses records a loss if there is one, and in vaguer words if that cannot be told.
func (r *repository) loses(certain bool, o Outcome, perhaps string) {
	if doubt := r.doubt(); doubt != "" {
		o = Outcome{Does: perhaps + " " + doubt}
	} else if !certain {
		return
	}
	o.Kind = Loss
	r.add(o)
}

// listed names a few of the files.
func (r *repository) listed(files []string) string {
	const most = 3
	var names []string
	for _, file := range files[:min(most, len(files))] {
		if rel, _ := fsys.Rel(file, r.top); rel == "." {
			names = append(names, "what the call has just taken out of a commit or stash")
		} else {
			names = append(names, cmp.Or(rel, file))
		}
	}
	if len(files) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(files)-most)
	}
	return strings.Join(names, ", ")
}

func (r *repository) discards(files []string, suggested string) {
	r.loses(len(files) > 0, Outcome{Does: "discard uncommitted changes: " + r.listed(files), Loses: files, Suggested: suggested}, "discard any uncommitted changes")
}

// strands records the loss of the commits that only a ref leads to.
func (r *repository) strands(ref string, to history, suggested string, gone ...string) {
	does := "drop commits of " + strings.TrimPrefix(ref, heads) + " that are neither merged nor pushed"
	r.loses(r.orphans(ref, to, gone...), Outcome{Does: does, Suggested: suggested}, "drop any unpushed commits")
}

func (f *forecast) reset(r *repository, s step) {
	if !s.has("--hard") {
		return
	}
	files, target := r.changed(everything, tracked), cmp.Or(s.arg(0), "HEAD")
	to := r.resolve(target)
	var safely []string
	if len(files) > 0 {
		safely = append(safely, "stash push")
	}
	if r.orphans(r.head(), to) {
		safely = append(safely, "branch "+r.unused("backup/"+cmp.Or(r.branch, "head")))
	}
	suggested := f.suggest(s, append(safely, "reset --hard "+target)...)
	if r.discards(files, suggested); r.doubt() == "" {
		r.strands(r.head(), to, suggested)
	}
}

// unused returns a name like this one that no branch has.
func (r *repository) unused(name string) string {
	for n, base := 2, name; r.refs[heads+name] != nil; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

func (f *forecast) checkout(r *repository, s step) {
	_, paths := s.parted(f.Disk)
	if s.sub == "restore" {
		paths = s.args
	}
	if name := s.value("-B", "--force-create"); name != "" {
		r.settle()
		r.strands(heads+name, r.resolve(cmp.Or(s.arg(0), "HEAD")), "")
	}
	whole := func(spec string) bool {
		return unknown(spec) || slices.Contains([]string{"*", ":/", ":/.", ":(top)", "./*"}, spec) ||
			strings.HasPrefix(spec, ":!") || strings.HasPrefix(spec, ":(exclude") || fsys.Within(s.Dir, f.Disk.Abs(s.Dir, spec))
	}
	switch {
	case s.forces() && (len(paths) == 0 || s.sub != "checkout"):
		r.discards(r.changed(everything, tracked), f.suggest(s, "stash push"))
	case s.sub == "checkout-index" && s.has("-f", "--force") && s.has("-a", "--all") && !s.has("--prefix"):
		r.discards(r.changed(everything, unstaged), f.suggest(s, "stash push --keep-index"))
	case s.sub != "checkout" && s.sub != "restore", s.has("--patch", "--ours", "--theirs"), s.creates() != "", s.has("--staged") && !s.has("--worktree"):
	// The shell has put the names in place of a bare star.
	case slices.ContainsFunc(paths, whole) || strings.HasSuffix(f.effects[f.at].Source, " *"):
		f.wholeTree = true
		kind := unstaged
		if len(paths) < len(s.args) || s.has("--staged") {
			kind = tracked
		}
		r.discards(r.changed(r.pathspec(s, paths), kind), f.suggest(s, "stash push"))
	}
}

func (f *forecast) clean(r *repository, s step) {
	if r.settle(); !s.has("--force") {
		config := r.settings(s)
		if config.Get("clean.requireForce") == "" || config.Bool("clean.requireForce") {
			return
		}
	}
	specs := s.args
	if len(specs) == 0 {
		specs = []string{"."}
	}
	reached := r.pathspec(s, specs)
	files := r.changed(reached, untracked)
	if s.has("-X") {
		files = nil
	}
	suggested := f.suggest(s, "stash push --include-untracked")
	if (s.has("-x", "-X") || r.tree.unignored) && !r.tree.swept {
		for _, rel := range git.Split(r.ask("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")) {
			file := f.Disk.Abs(r.top, rel)
			inside := func(spec string) bool { return fsys.Within(f.Disk.Abs(s.Dir, spec), file) }
			if !regenerable(rel) && (reached(file) || slices.ContainsFunc(specs, inside)) {
				files, suggested = append(files, file), ""
			}
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool { return r.spared(s, file) })
	if len(s.args) > 0 && !slices.ContainsFunc(s.args, func(spec string) bool { return !f.Disk.IsFile(f.Disk.Abs(s.Dir, spec)) }) && r.doubt() == "" {
		f.byName(files...)
		return
	}
	r.loses(len(files) > 0, Outcome{Does: "delete files that git does not have: " + r.listed(files), Loses: files, Suggested: suggested}, "delete any untracked files")
}

// spared reports whether git clean leaves an untracked file, or loses nothing with it.
func (r *repository) spared(s step, file string) bool {
	rel, _ := fsys.Rel(file, r.top)
	isDir := r.Disk.IsDir(file)
	for _, pattern := range s.values("--exclude") {
		// With -X, what counts as ignored is what goes.
		if pattern, negated := strings.CutPrefix(pattern, "!"); negated == s.has("-X") && match.AnyPath([]string{pattern}, match.Place{InRoot: match.Fold(rel), Dir: isDir}) {
			return true
		}
	}
	switch {
	case file == r.top:
		return false
	case slices.Contains(strings.Split(rel, "/"), "node_modules"):
		return true
	case r.Disk.Exists(file + "/.git"):
		return len(slices.DeleteFunc(slices.Clone(s.Flags), func(flag string) bool { return flag != "--force" })) < 2 || !r.repositoryAt(file).unpushed(true)
	case s.has("-d") || len(s.args) > 0 || r.git == nil:
		return false
	}
	// Without -d, it does not go into a folder in which nothing is tracked.
	folder := path.Dir(rel) + "/"
	all := r.git.Tracked()
	i, _ := slices.BinarySearch(all, folder)
	return isDir || folder != "./" && fsys.Parent(file) != s.Dir && (i == len(all) || !strings.HasPrefix(all[i], folder))
}

// regenerable reports whether an ignored path is one that a tool makes again.
func regenerable(rel string) bool {
	return slices.ContainsFunc(strings.Split(rel, "/"), func(name string) bool {
		return match.Generated(name) && name != "worktrees" || strings.HasSuffix(name, "cache") ||
			slices.Contains([]string{"out", "bin", "obj", "coverage", "htmlcov", "tmp", ".turbo", ".svelte-kit", "_build", "deps", ".DS_Store", ".coverage"}, name) ||
			slices.Contains([]string{".pyc", ".o", ".a", ".so", ".class", ".log", ".map", ".tsbuildinfo", ".egg-info", ".test", ".exe"}, path.Ext(name))
	})
}

func (f *forecast) worktree(r *repository, s step) {
	if s.is("worktree", "add") && len(s.args) > 1 {
		dir := f.Disk.Resolve(f.Disk.Abs(s.Dir, s.args[1]))
		f.repos[dir] = &repository{forecast: f, top: dir, branch: cmp.Or(s.value("-b", "-B"), s.arg(2), path.Base(dir))}
	}
	if !s.is("worktree", "remove") || !s.has("--force") || len(s.args) < 2 {
		return
	}
	name, found := s.args[1], false
	for line := range strings.Lines(r.ask("worktree", "list", "--porcelain")) {
		listed, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree ")
		if !ok {
			continue
		}
		dir := f.Disk.Resolve(f.Disk.Abs(s.Dir, listed))
		// Git takes the end of a worktree's path for its name, and never removes the first.
		if found && f.Disk.IsDir(dir) && (unknown(name) || dir == f.Disk.Resolve(f.Disk.Abs(s.Dir, name)) || strings.HasSuffix(listed, "/"+name)) {
			f.repositoryAt(dir).removed("worktree")
		}
		found = true
	}
	r.loses(false, Outcome{}, "remove a worktree with any uncommitted work")
}

func (f *forecast) deinit(r *repository, s step) {
	if !s.is("submodule", "deinit", "update") || !s.has("--force") {
		return
	}
	for _, dir := range r.submodules() {
		switch inner := f.repositoryAt(dir); {
		case !r.pathspec(s, s.args[1:])(dir):
		case s.args[0] == "deinit":
			inner.removed("submodule")
		default:
			inner.discards(inner.changed(everything, tracked), "")
		}
	}
}

// removed records the loss of a checkout whose commits are kept elsewhere.
func (r *repository) removed(kind string) {
	files := r.changed(everything, anyChange)
	r.loses(len(files) > 0, Outcome{Does: "remove a " + kind + " with uncommitted work: " + r.listed(files), Loses: files}, "remove any uncommitted work")
}
