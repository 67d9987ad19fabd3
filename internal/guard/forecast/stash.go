package forecast

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/git"
)

// stash is an entry of git's stash. One that the call makes has changes and no id.
type stash struct {
	id      string
	changes map[string]git.Change
	applied bool
}

func (r *repository) stashIDs() string {
	if r.git == nil || !r.git.HasRef("refs/stash") {
		return ""
	}
	return r.ask("rev-list", "--walk-reflogs", "refs/stash", "--")
}

// stashIndex returns the n of "stash@{n}", or -1 if that is not a number.
func stashIndex(name string) int {
	n, err := strconv.Atoi(cmp.Or(strings.Trim(strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "stash"), "@{}"), "0"))
	if err != nil {
		return -1
	}
	return n
}

func (r *repository) playStash(s step) {
	t := &r.tree
	switch verb, n := s.arg(0), stashIndex(s.arg(1)); {
	case verb == "clear":
		t.stashes = nil
	case s.is("stash", "pop", "apply", "drop", "branch"):
		if verb == "branch" {
			n = stashIndex(s.arg(2))
		}
		if n < 0 || n >= len(t.stashes) {
			return
		}
		entry := t.stashes[n]
		if verb == "apply" {
			t.stashes[n].applied = true
			return
		}
		if t.stashes = slices.Delete(t.stashes, n, n+1); verb == "drop" && !entry.applied {
			return
		}
		if maps.Copy(t.changes, entry.changes); entry.id != "" {
			t.changes[r.top] = git.Change{Unstaged: true, Untracked: r.hasUntracked(entry)}
		}
	case !s.is("stash", "list", "show", "create", "store") && !s.has("--patch"):
		r.saveStash(s)
	}
}

func (r *repository) saveStash(s step) {
	paths := s.args
	if s.is("stash", "push") {
		paths = s.args[1:]
	} else if s.is("stash", "save") {
		paths = nil
	}
	if slices.ContainsFunc(paths, unknown) {
		return
	}
	reached, saved := r.pathspec(s, paths), map[string]git.Change{}
	for file, c := range r.tree.changes {
		if !reached(file) || s.has("--staged") && c.Unstaged || strings.HasSuffix(c.Path, "/") {
			continue
		}
		if c.Untracked && !s.has("--include-untracked", "--all") {
			if r.tree.changes[file] = (git.Change{Untracked: true}); !tracked(c) {
				continue
			}
		} else {
			delete(r.tree.changes, file)
		}
		saved[file] = c
	}
	if r.tree.swept = r.tree.swept || s.has("--all") && len(paths) == 0; len(saved) > 0 {
		r.tree.stashes = slices.Insert(r.tree.stashes, 0, stash{changes: saved})
	}
}

func (r *repository) hasUntracked(entry stash) bool {
	return r.ask("rev-parse", "--verify", "--quiet", entry.id+"^3") != "" && r.ask("ls-tree", entry.id+"^3") != ""
}

// holdsWork reports whether a stash has content that the working tree lacks.
func (r *repository) holdsWork(entry stash) bool {
	if entry.applied || entry.id == "" {
		return !entry.applied
	}
	var want []string
	question := []string{"hash-object", "--no-filters", "--"}
	for _, blob := range git.ParseRaw(r.ask("diff-tree", "-r", "-z", "--no-renames", "--diff-filter=d", entry.id+"^", entry.id)) {
		// Hashing more than a few files would outgrow a command line.
		if len(want) > 100 || !r.Disk.IsFile(fsys.Join(r.top, blob.Path)) {
			return true
		}
		want, question = append(want, blob.ID), append(question, blob.Path)
	}
	return r.hasUntracked(entry) || !slices.Equal(want, strings.Fields(r.ask(question...)))
}

func (f *forecast) stash(r *repository, s step) {
	if s.is("stash", "drop", "clear") {
		r.dropsStash(s.arg(0) == "clear", s.arg(1))
	}
}

func (r *repository) dropsStash(all bool, name string) {
	r.settleTree()
	entries := r.tree.stashes
	if n := stashIndex(name); !all && n >= 0 {
		entries = entries[min(n, len(entries)):min(n+1, len(entries))]
	}
	r.loses(slices.ContainsFunc(entries, r.holdsWork), Outcome{Does: "drop stashed work that is nowhere else"}, "drop a stash")
}
