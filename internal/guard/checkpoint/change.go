package checkpoint

import (
	"context"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"heeler/internal/fsys"
)

// Change is a path whose entry differs between two states.
type Change struct {
	// Path is from the root, with forward slashes.
	Path          string
	Before, After Entry
}

// matters is false where only a dependency or build folder came or went.
func (c Change) matters() bool {
	return c.Before.Kind != LeftOut && (c.Before.Kind != Missing || c.After.Kind != LeftOut)
}

// Since returns what has changed since a checkpoint, each folder before what is in it.
func (s *Store) Since(ctx context.Context, from Record) ([]Change, error) {
	now, err := s.present(ctx)
	if err != nil {
		return nil, err
	}
	return s.Changes(from, now)
}

// Changes returns what differs between two checkpoints, in the same order.
func (s *Store) Changes(from, to Record) ([]Change, error) {
	r := s.reader()
	defer r.close()
	return r.changes(from, to)
}

func (r *reader) changes(from, to Record) ([]Change, error) {
	return r.compare(nil, Change{"", Entry{Kind: Folder, Object: from.Tree}, Entry{Kind: Folder, Object: to.Tree}})
}

func (r *reader) compare(changes []Change, c Change) ([]Change, error) {
	if c.Before == c.After {
		return changes, nil
	}
	if !c.Before.same(c.After) {
		changes = append(changes, c)
	}
	before, err := r.folder(c.Before)
	if err != nil {
		return nil, err
	}
	after, err := r.folder(c.After)
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err == nil {
			changes, err = r.compare(changes, Change{path.Join(c.Path, name), c.Before.inside(before, name), c.After.inside(after, name)})
		}
	}
	return changes, err
}

// inside returns an entry of a folder. Of one that is not held, nothing is known.
func (e Entry) inside(entries map[string]Entry, name string) Entry {
	if !e.Held() && e.Object == (Object{}) {
		return Entry{Kind: e.Kind}
	}
	return entries[name]
}

// within reports whether a path is one of some others or below one. No others
// means everywhere.
func within[Path ~string](name string, others []Path) bool {
	return len(others) == 0 || slices.ContainsFunc(others, func(other Path) bool {
		if runtime.GOOS == "windows" && fsys.Within(name, string(other)) {
			return true // in any case
		}
		return other == "." || name == string(other) || strings.HasPrefix(name, string(other)+"/")
	})
}

// parents lists the folders above a path, the nearest first.
func parents(name string) []string {
	var dirs []string
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}
