package forecast

import (
	"maps"
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/git"
)

// workingTree is the work in a checkout that no commit holds.
type workingTree struct {
	pending []step
	// seen counts the call's writes and deletions that are played.
	seen int
	// changes is by absolute path. The top folder stands for files that cannot be named.
	changes map[string]git.Change
	stashes []stash
	// unignored is set once an ignore file is gone, and swept once ignored files are.
	unignored, swept bool
}

// uncommit is the step that turns commits back into changes.
const uncommit = "(uncommit)"

// settleTree brings the files up to the present step.
func (r *repository) settleTree() {
	r.settle()
	if t := &r.tree; t.changes == nil {
		if t.changes = map[string]git.Change{}; r.git != nil {
			for _, change := range r.git.Status() {
				t.changes[r.Disk.Abs(r.top, change.Path)] = change
			}
		}
		for id := range strings.FieldsSeq(r.stashIDs()) {
			t.stashes = append(t.stashes, stash{id: id})
		}
	}
	for _, s := range r.tree.pending {
		r.playFiles(s.touched)
		r.playTree(s)
	}
	r.tree.pending = nil
	r.playFiles(r.touched)
}

func (r *repository) playFiles(touched []action.Effect) {
	for ; r.git != nil && r.tree.seen < len(touched); r.tree.seen++ {
		e := touched[r.tree.seen]
		name := fsys.Join(r.Disk.Resolve(fsys.Parent(e.Path)), path.Base(e.Path))
		if e.Unresolved() || r.Checkouts.Find(r.Disk, fsys.Parent(name)) != r.git {
			continue
		}
		if base := path.Base(name); (base == ".gitignore" || strings.HasSuffix(name, "/.git/info/exclude")) && !e.Preserves && e.Restores == "" && r.Disk.Exists(name) {
			r.tree.unignored = true
		}
		switch change := r.tree.changes[name]; {
		case e.Tree != nil && e.Tree.Partial, fsys.Within(name, r.top+"/.git"):
		case e.Kind == action.Delete || e.Restores != "":
			r.edit(func(file string) bool { return fsys.Within(file, name) }, func(c *git.Change) {
				c.Unstaged, c.Untracked = false, c.Untracked && e.Kind != action.Delete
			})
		case change.Staged || r.git.Tracks(name):
			change.Unstaged = true
			r.tree.changes[name] = change
		case !r.Ignored(name):
			r.tree.changes[name] = git.Change{Untracked: true}
		}
	}
}

// edit changes the state of the files that a pathspec reaches.
func (r *repository) edit(reached pathspec, change func(*git.Change)) {
	for file, c := range r.tree.changes {
		if !reached(file) {
			continue
		}
		if change(&c); c.Staged || c.Unstaged || c.Untracked {
			r.tree.changes[file] = c
		} else {
			delete(r.tree.changes, file)
		}
	}
}

func tracked(c git.Change) bool   { return c.Staged || c.Unstaged }
func unstaged(c git.Change) bool  { return c.Unstaged }
func untracked(c git.Change) bool { return c.Untracked }
func anyChange(git.Change) bool   { return true }

func dropTracked(c *git.Change) { c.Staged, c.Unstaged = false, false }

// changed returns the files of one kind that a pathspec reaches, sorted.
func (r *repository) changed(reached pathspec, kind func(git.Change) bool) []string {
	r.settleTree()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.tree.changes)), func(file string) bool {
		return !kind(r.tree.changes[file]) || file != r.top && !reached(file)
	})
}

func (r *repository) playTree(s step) {
	switch {
	case s.sub == "stash":
		r.playStash(s)
	case s.sub == uncommit:
		r.tree.changes[r.top] = git.Change{Unstaged: true, Untracked: true}
	case s.sub == "reset" && s.has("--hard"), s.forces():
		r.edit(everything, dropTracked)
		for i := range r.tree.stashes {
			r.tree.stashes[i].applied = false
		}
	case s.sub == "reset" && !s.has("--soft", "--keep"), s.sub == "restore" && s.has("--staged") && !s.has("--worktree"), s.sub == "rm" && s.has("--cached"):
		r.unstage(s)
	case s.has("--patch", "--interactive", "--intent-to-add") || slices.ContainsFunc(s.args, unknown):
	case s.sub == "add" || s.sub == "stage":
		if len(s.args) > 0 || s.has("--all", "--update") {
			r.edit(r.pathspec(s, s.args), func(c *git.Change) {
				stays := c.Untracked && s.has("--update")
				*c = git.Change{Staged: !stays, Untracked: stays, Added: c.Added || c.Untracked}
			})
		}
	case s.sub == "commit":
		r.edit(r.pathspec(s, s.args), func(c *git.Change) {
			c.Staged, c.Unstaged = false, c.Unstaged && !s.has("--all") && len(s.args) == 0
		})
	}
}

func (r *repository) unstage(s step) {
	paths := s.args
	if s.sub == "reset" {
		_, paths = s.parted(r.Disk)
	}
	reached := r.pathspec(s, paths)
	for file, c := range r.tree.changes {
		if c.Staged && reached(file) {
			r.tree.changes[file] = git.Change{Unstaged: !c.Added, Untracked: c.Added}
		}
	}
	if s.sub == "rm" {
		for _, name := range paths {
			r.tree.changes[r.Disk.Abs(s.Dir, name)] = git.Change{Untracked: !r.Ignored(r.Disk.Abs(s.Dir, name))}
		}
	}
}

// forces reports whether a command replaces all changes to tracked files.
func (s step) forces() bool {
	return s.sub == "switch" && s.has("--force") || s.sub == "checkout" && s.has("--force") && len(s.args) <= 1 && !slices.Contains(s.Words, "--") ||
		s.sub == "read-tree" && s.has("--reset") && s.has("-u")
}
