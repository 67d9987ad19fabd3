package forecast

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/match"
)

// file is for a write or a deletion by any program.
func (f *forecast) file(e action.Effect) {
	if e.Preserves || e.Unresolved() || e.Restores != "" && f.wholeTree || e.Kind == action.Write && e.Restores == "" && !f.overwrites(e) {
		return
	}
	names := []string{e.Path}
	partial := e.Tree != nil && (e.Tree.Partial || e.Tree.Pick != nil)
	if partial && e.Kind == action.Delete {
		names = f.Reached(e)
	}
	var named []string
	for _, name := range names {
		switch top, inside, inGit := strings.Cut(name+"/", "/.git/"); {
		case f.Scratch(name) || !f.Disk.Exists(name):
		case inGit:
			if f.insideGit(top, strings.TrimSuffix(inside, "/"), e.Moved) {
				return
			}
		case !e.Moved:
			if e.Kind == action.Delete && e.Tree != nil && !partial {
				f.nested(name)
			}
			named = append(named, name)
		}
	}
	f.byName(named...)
}

// overwrites reports whether a write replaces a file whole. A file tool's edit,
// or that of a program which has just read the file, keeps most of it.
func (f *forecast) overwrites(e action.Effect) bool {
	if e.Source == "" || e.Tree != nil || f.Disk.IsDir(e.Path) {
		return false
	}
	before := f.effects[max(0, f.at-1)]
	return before.Kind != action.Read || before.Path != e.Path
}

// byName records that files of the project are replaced or deleted.
func (f *forecast) byName(names ...string) {
	names = slices.DeleteFunc(names, func(name string) bool {
		return !fsys.Within(name, f.Root) && !fsys.Within(name, f.Disk.Resolve(f.Root))
	})
	if len(names) > 0 {
		f.add(Outcome{Kind: ByName, Loses: names})
	}
}

// insideGit is for a file that goes from the git folder of the checkout at top. It
// reports whether that is a loss.
func (f *forecast) insideGit(top, rel string, moved bool) bool {
	first, _, _ := strings.Cut(rel, "/")
	base := path.Base(rel)
	switch {
	case rel == "" && (moved || !f.Disk.IsDir(top+"/.git")), strings.HasSuffix(base, ".lock"), strings.HasPrefix(base, "tmp_"),
		strings.HasPrefix(rel, "refs/remotes"), strings.HasPrefix(rel, "refs/original"):
		return false
	case slices.Contains([]string{"objects", "refs", "packed-refs", "HEAD"}, first) && fsys.Within(f.Root, top):
	case slices.Contains([]string{"", "objects", "refs", "packed-refs", "HEAD", "logs", "index", "worktrees", "modules", "lfs"}, first):
		if !f.repositoryAt(top).unpushed(first == "index" || first == "worktrees") {
			return false
		}
	default:
		return false
	}
	f.add(Outcome{Kind: Loss, Does: "destroy git's own record of the work in " + path.Base(top) + "/.git/" + rel})
	return true
}

// nested looks for repositories in a folder that is deleted.
func (f *forecast) nested(top string) {
	if f.Disk.IsLink(top) || fsys.Within(f.Root, top) || !fsys.Within(top, f.Root) {
		return
	}
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		if name := path.Base(dir); match.Generated(name) && name != "vendor" && name != "worktrees" && !f.Disk.Exists(dir+"/.git") {
			continue
		}
		for _, entry := range f.Disk.List(dir) {
			switch {
			case entry.Name() != ".git":
				if entry.IsDir() {
					queue = append(queue, fsys.Join(dir, entry.Name()))
				}
			case !entry.IsDir():
				f.repositoryAt(dir).removed("checkout")
			case f.repositoryAt(dir).unpushed(true):
				rel, _ := fsys.Rel(dir, f.Root)
				f.add(Outcome{Kind: Loss, Does: "delete the repository " + rel + ", which has work that is not pushed"})
			}
		}
	}
}
