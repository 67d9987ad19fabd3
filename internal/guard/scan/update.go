package scan

import (
	"context"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"heeler/internal/fsys"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/match"
)

// update is one reading of the folders that have changed.
type update struct {
	*Tree
	ctx context.Context
	now time.Time
	// known gives each folder's place in Tree.folders, and so in present, which holds its stamp.
	known   map[string]int
	present []uint64
	// all says that no earlier reading holds.
	all    bool
	sieves []*match.Sieve
	// by has a mask of the wants of each reach.
	by   [reaches]byte
	disk *fsys.View

	fresh      []folder
	unfinished error
}

func newUpdate(ctx context.Context, t *Tree, now time.Time, stamps []uint64, all bool) *update {
	u := &update{Tree: t, ctx: ctx, now: now, present: stamps, all: all, disk: fsys.NewView(nil, "", false)}
	u.known, u.fresh = make(map[string]int, len(t.folders)), make([]folder, 0, len(t.folders))
	for i, f := range t.folders {
		u.known[f.path] = i
	}
	for i, w := range t.wants {
		u.by[w.reach] |= 1 << i
		u.sieves = append(u.sieves, match.NewSieve(slices.Collect(names(w.patterns))))
	}
	return u
}

func (u *update) visit(dir string, foreign bool) {
	f, stamp := folder{path: dir, since: u.opened.UnixNano()}, uint64(0)
	i, known := u.known[dir]
	if known {
		f, stamp = u.folders[i], u.present[i]
	}
	switch {
	case !u.all && stamp != 0 && stamp == f.stamp && foreign == (f.place == inForeign):
	case u.ctx.Err() != nil:
		f.stamp, u.unfinished = 0, u.ctx.Err()
	default:
		// The stamp comes first: a change during the reading must show in the next.
		if f.stamp = stamp; !known {
			f.stamp = checkpoint.Stamp(filepath.Join(u.root, dir), u.now)
		}
		was := f.place
		if u.read(&f, foreign); (was == own) != (f.place == own) {
			f.since = u.opened.UnixNano()
		}
	}
	u.fresh = append(u.fresh, f)
	for name := range names(f.below) {
		u.visit(join(dir, name), f.place != own || checkpoint.Dependencies(name))
	}
}

func (u *update) read(f *folder, foreign bool) {
	listing := u.disk.Scan(filepath.Join(u.root, f.path), func(string) bool { return true })
	has := func(name string) bool {
		return f.path != "." && slices.ContainsFunc(listing.Entries, func(e fsys.Entry) bool { return e.Name == name })
	}
	closed := has("pyvenv.cfg") || has("CACHEDIR.TAG")
	if f.place = own; foreign {
		f.place = inForeign
	} else if closed || has(".git") {
		f.place = marked
	}
	// These masks say to whom the folder itself is shown, and to whom all of its files.
	itself := u.mask(func(sieve *match.Sieve) bool { return f.path != "." && sieve.Path(f.path) })
	whole := itself & u.by[Own]
	if itself&u.by[Files] != 0 {
		whole |= u.by[Files] & u.mask(func(sieve *match.Sieve) bool { return sieve.Within(match.Place{InRoot: match.Fold(f.path), Dir: true}) })
	}
	if itself &= u.by[Leads]; f.place == marked {
		itself |= u.by[Own]
	}
	if closed {
		listing.Entries, itself = nil, itself|u.by[Leads]
	}
	if listing.Err != nil {
		f.stamp, itself = 0, itself|u.by[Leads]
	}
	u.note(f, listing.Entries, itself, whole)
}

func (u *update) note(f *folder, entries []fsys.Entry, itself, whole byte) {
	var files, below []byte
	add := func(mask, kind byte, name string) {
		if f.place != own && name != "" {
			mask &^= u.by[Own]
		}
		if mask != 0 {
			files = append(append(append(files, mask, kind), name...), 0)
		}
	}
	add(itself, folderKind, "")
	for _, e := range entries {
		named := func(sieve *match.Sieve) bool { return sieve.Name(e.Name) }
		switch {
		case e.Dir && (e.Name == ".git" || e.Name == "node_modules"):
			add(u.by[Leads], folderKind, e.Name)
		case e.Dir:
			below = append(append(below, e.Name...), 0)
		case e.Link:
			add(whole|u.mask(named)|u.by[Own]|u.by[Leads], linkKind, e.Name)
		default:
			add(whole|u.mask(named), plainKind, e.Name)
		}
	}
	f.files, f.below = string(files), string(below)
}

// mask has a bit for each want whose sieve passes the test.
func (u *update) mask(test func(*match.Sieve) bool) (mask byte) {
	for i, sieve := range u.sieves {
		if test(sieve) {
			mask |= 1 << i
		}
	}
	return mask
}

// names parts a list at its NULs.
func names(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range strings.SplitSeq(list, "\x00") {
			if name != "" && !yield(name) {
				return
			}
		}
	}
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return fsys.Join(dir, name)
}
