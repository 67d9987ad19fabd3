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
	disk   *fsys.View

	fresh      []folder
	unfinished error
}

func newUpdate(ctx context.Context, t *Tree, now time.Time, stamps []uint64, all bool) *update {
	u := &update{Tree: t, ctx: ctx, now: now, present: stamps, all: all, disk: fsys.NewView(nil, "", false)}
	u.known, u.fresh = make(map[string]int, len(t.folders)), make([]folder, 0, len(t.folders))
	for i, f := range t.folders {
		u.known[f.path] = i
	}
	for _, w := range t.wants {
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
	if listing.Err != nil {
		f.stamp = 0
	}
	has := func(name string) bool {
		return f.path != "." && slices.ContainsFunc(listing.Entries, func(e fsys.Entry) bool { return e.Name == name })
	}
	closed := has("pyvenv.cfg") || has("CACHEDIR.TAG")
	if f.place = own; foreign {
		f.place = inForeign
	} else if closed || has(".git") {
		f.place = marked
	}
	if closed {
		listing.Entries = nil
	}
	whole := u.mask(func(w wanted, sieve *match.Sieve) bool {
		return f.path != "." && sieve.Path(f.path) && (w.own || sieve.Within(match.Place{InRoot: match.Fold(f.path), Dir: true}))
	})
	owning := u.mask(func(w wanted, _ *match.Sieve) bool { return w.own })
	var files, below []byte
	if f.place == marked && owning != 0 {
		files = []byte{owning, folderKind, 0}
	}
	for _, e := range listing.Entries {
		if e.Dir {
			if e.Name != ".git" && e.Name != "node_modules" {
				below = append(append(below, e.Name...), 0)
			}
			continue
		}
		mask, kind := whole|u.mask(func(_ wanted, sieve *match.Sieve) bool { return sieve.Name(e.Name) }), byte(plainKind)
		if e.Link {
			mask, kind = mask|owning, linkKind
		}
		if f.place != own {
			mask &^= owning
		}
		if mask != 0 {
			files = append(append(append(files, mask, kind), e.Name...), 0)
		}
	}
	f.files, f.below = string(files), string(below)
}

// mask has a bit for each want that passes the test.
func (u *update) mask(test func(wanted, *match.Sieve) bool) (mask byte) {
	for i, w := range u.wants {
		if test(w, u.sieves[i]) {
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
