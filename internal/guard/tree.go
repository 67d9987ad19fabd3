package guard

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/match"
)

// treeVisitor steers a walk. Most files of a large tree are of no interest, so it
// is asked first, and the tree's own filters are applied only to the rest.
type treeVisitor interface {
	// Wants reports whether a file may matter because of its name. It is called
	// from several goroutines at once.
	Wants(name string) bool
	// Enter says whether to go into a folder, and whether every file in it may
	// matter. It learns whether that was so for the folder above.
	Enter(rel string, wantedAbove bool) (enter, wanted bool)
	// Visit is given each wanted file that the tree reaches. True ends the walk.
	Visit(rel string) (done bool)
}

type queued struct {
	rel           string
	wanted, whole bool
	ignores       *ignoreFile
}

type walk struct {
	*files
	top              string
	tree             *action.Tree
	include, exclude []match.Glob
	visitor          treeVisitor
	queue            []queued
	followed         map[string]bool
}

// maxWalk bounds a walk, in entries. It is a count and not a time, so that a
// verdict does not depend on how busy the machine is. Opening a folder costs about
// as much as folderCost entries.
const (
	maxWalk    = 5_000_000
	folderCost = 10
)

var errTooMany = errors.New("there are too many")

// Walk goes through the files below top that the tree reaches, the shallow
// ones first. An error says why it may have missed some.
func (v *files) Walk(top string, tree *action.Tree, visitor treeVisitor) (missed error) {
	w := walk{files: v, top: top, tree: tree, visitor: visitor, include: globs(tree.Include), exclude: globs(tree.Exclude)}
	first := queued{whole: tree.Pick == nil}
	enter, wanted := visitor.Enter("", false)
	if first.wanted = wanted; !enter {
		return nil
	}
	if !first.whole {
		choice := tree.Pick(action.Entry{Dir: true})
		if first.whole = choice.Take && choice.Whole; choice.Prune && !first.whole {
			return nil
		}
	}
	if tree.SkipIgnored {
		first.ignores = v.ignoresAt(top)
	}
	w.queue = []queued{first}
	for seen := 0; len(w.queue) > 0; {
		batch := w.queue[:min(len(w.queue), batchSize)]
		w.queue = w.queue[len(batch):]
		for i, listing := range w.listAll(batch) {
			if seen > v.walkLimit {
				return errTooMany
			}
			seen += listing.Total + folderCost
			if w.folder(batch[i], listing.Entries) {
				return nil
			}
			if listing.Err != nil && missed == nil {
				missed = fmt.Errorf("%.200s cannot be listed: %s", fsys.Join(top, batch[i].rel), fsys.Cause(listing.Err))
			}
		}
	}
	return missed
}

// A walk's time goes into system calls, so folders are listed side by side.
// They are still gone through in order, and so with the same result.
const (
	batchSize        = 2048
	foldersPerLister = 16
)

func (w *walk) listAll(batch []queued) []fsys.Listing {
	listings := make([]fsys.Listing, len(batch))
	var listers sync.WaitGroup
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(batch)/foldersPerLister+1) {
		listers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(batch); i = int(taken.Add(1)) - 1 {
				listings[i] = w.Scan(fsys.Join(w.top, batch[i].rel), func(name string) bool {
					return batch[i].wanted || setsIgnores(name) || w.visitor.Wants(name)
				})
			}
		})
	}
	listers.Wait()
	return listings
}

func setsIgnores(name string) bool { return name == ".gitignore" || name == ".git" }

func globs(patterns []string) []match.Glob {
	parsed := make([]match.Glob, len(patterns))
	for i, pattern := range patterns {
		parsed[i] = match.ParseGlob(pattern)
	}
	return parsed
}

func (w *walk) folder(at queued, entries []fsys.Entry) (done bool) {
	if w.tree.SkipIgnored && at.rel != "" && slices.ContainsFunc(entries, func(e fsys.Entry) bool { return setsIgnores(e.Name) }) {
		at.ignores = w.ignoresAt(fsys.Join(w.top, at.rel))
	}
	for _, found := range entries {
		if !found.Dir && !found.Link && !at.wanted && !w.visitor.Wants(found.Name) {
			continue
		}
		entry := action.Entry{Rel: found.Name, Dir: found.Dir, Link: found.Link}
		if at.rel != "" {
			entry.Rel = at.rel + "/" + entry.Rel
		}
		if w.entry(at, entry, found.Name) {
			return true
		}
	}
	return false
}

func (w *walk) entry(at queued, e action.Entry, name string) (done bool) {
	full := fsys.Join(w.top, e.Rel)
	if e.Link && w.tree.Follow && w.IsDir(full) {
		if w.followed == nil {
			w.followed = map[string]bool{w.Resolve(w.top): true}
		}
		target := w.Resolve(full)
		if w.followed[target] {
			return false
		}
		w.followed[target], e.Dir = true, true
	}
	if !w.reaches(at, e, name, full) {
		return false
	}
	choice := action.Choice{Take: true, Whole: true}
	if !at.whole {
		choice = w.tree.Pick(e)
	}
	if !e.Dir {
		return choice.Take && w.visitor.Visit(e.Rel)
	}
	if whole := choice.Take && choice.Whole; whole || !choice.Prune {
		if enter, wanted := w.visitor.Enter(e.Rel, at.wanted || e.Link); enter {
			w.queue = append(w.queue, queued{rel: e.Rel, wanted: wanted, whole: whole, ignores: at.ignores})
		}
	}
	return false
}

func (w *walk) reaches(at queued, e action.Entry, name, full string) bool {
	covers := func(g match.Glob) bool { return globCovers(g, e.Rel, e.Dir) }
	switch {
	case slices.ContainsFunc(w.exclude, covers), e.Dir && w.tree.Enters != nil && match.Generated(name) && !w.tree.Enters(full):
		return false
	case slices.ContainsFunc(w.include, covers):
		return true
	case len(w.include) > 0 && !e.Dir:
		return false
	case w.tree.SkipHidden && strings.HasPrefix(name, "."):
		return false
	}
	return !w.tree.SkipIgnored || name != ".git" && !at.ignores.hides(full, e.Dir)
}
