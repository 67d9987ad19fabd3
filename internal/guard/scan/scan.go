// Package scan finds the files of a project that a policy is about, for
// confinement, redaction, restoring and the judging of searches alike.
//
// No file can come, go or be renamed without changing its folder's stamp. So what
// was found is kept by folder, and a later scan costs one question a folder, however
// many of them ask. What is kept holds only names, and is made again if lost.
package scan

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"heeler/internal/fsys"
	"heeler/internal/guard/checkpoint"
)

// Want says which files are looked for. No scan enters .git, node_modules, a Python
// environment or a cache: the keys and lockfiles there are some package's.
type Want struct {
	// Name is who asks, of at most eight. Key changes when the patterns do.
	Name, Key string
	// Patterns is called only if the key is new.
	Patterns func() ([]string, error)
	Reach    Reach
}

// Reach says what is found besides the files that the patterns may cover.
type Reach byte

// The reaches.
const (
	// Files adds nothing.
	Files Reach = iota
	// Own keeps out of other checkouts and dependency folders too. It adds every link, and each
	// folder that is left out for a mark in it, which a script may have put there.
	Own
	// Leads adds every link, and each folder that is left out or may be covered as a whole.
	Leads
	reaches
)

// Matching returns the want for patterns that are at hand.
func Matching(name string, patterns []string) Want {
	return Want{Name: name, Key: digest(strings.Join(patterns, "\x00")), Patterns: func() ([]string, error) { return patterns, nil }}
}

// Trees holds the projects that one event has looked at. It must not outlive the event.
type Trees map[string]*Tree

// Of returns the tree at root, whose links are resolved. It is remembered in the state
// folder, if there is one. A nil Trees shares nothing.
func (known Trees) Of(stateHome, root string) *Tree {
	t := known[root]
	if t == nil {
		t = &Tree{root: root, file: cacheFile(stateHome, root), opened: time.Now()}
	}
	if known != nil {
		known[root] = t
	}
	return t
}

// Tree is one project's folders. It is not safe for concurrent use.
type Tree struct {
	root, file string
	opened     time.Time
	wants      []wanted
	// folders has each before those in it.
	folders []folder
	// current says that they have been compared with the disk.
	current bool
}

// wanted is a Want as it is kept. Its place in the list is its bit in each file's mask.
type wanted struct {
	name, key string
	patterns  string
	reach     Reach
}

type folder struct {
	// path is from the root, which is ".".
	path  string
	stamp uint64
	// since is when it was first found, or last became or stopped being the project's own.
	since int64
	place place
	// files has a mask, a kind, a name and a NUL for each, and below a name and a NUL.
	files, below string
}

// place says whether a folder is the project's own.
type place byte

const (
	own place = iota
	marked
	inForeign
)

// The kinds in folder.files. The folder itself has no name there.
const (
	plainKind  = 'f'
	linkKind   = 'l'
	folderKind = 'd'
)

// Find returns at least the files that the patterns cover, sorted by their paths from the root.
// If the context ends first, it returns those found so far with its error, and the next
// scan goes on from there.
func (t *Tree) Find(ctx context.Context, w Want) (found []fsys.Entry, err error) {
	if t.folders == nil {
		t.load()
	}
	at := slices.IndexFunc(t.wants, func(other wanted) bool { return other.name == w.Name })
	isNew := at < 0 || t.wants[at].key != w.Key
	if isNew {
		patterns, err := w.Patterns()
		if err != nil {
			return nil, err
		}
		if at < 0 {
			at, t.wants = len(t.wants), append(t.wants, wanted{})
		}
		t.wants[at] = wanted{w.Name, w.Key, strings.Join(patterns, "\x00"), w.Reach}
	}
	if isNew || !t.current {
		err = t.refresh(ctx, isNew)
		t.current = err == nil
	}
	for _, f := range t.folders {
		for file := range names(f.files) {
			if file[0]&(1<<at) != 0 {
				found = append(found, fsys.Entry{Name: join(f.path, file[2:]), Link: file[1] == linkKind, Dir: file[1] == folderKind})
			}
		}
	}
	slices.SortFunc(found, func(a, b fsys.Entry) int { return strings.Compare(a.Name, b.Name) })
	return found, err
}

// Paths is Find for a caller that has no deadline, and the patterns at hand.
func (t *Tree) Paths(name string, patterns []string) []string {
	found, _ := t.Find(context.Background(), Matching(name, patterns)) // neither can fail
	paths := make([]string, len(found))
	for i, entry := range found {
		paths[i] = entry.Name
	}
	return paths
}

// Changed says that files may have come or gone since the last Find.
func (t *Tree) Changed() { t.current = false }

// FoundAfter reports whether a folder appeared, or became the project's own, after a time.
func (t *Tree) FoundAfter(dir string, then time.Time) bool {
	return slices.ContainsFunc(t.folders, func(f folder) bool { return f.path == dir && f.since > then.UnixNano() })
}

func (t *Tree) refresh(ctx context.Context, all bool) error {
	now := time.Now()
	stamps := t.stamps(now)
	if !all && slices.EqualFunc(t.folders, stamps, func(f folder, stamp uint64) bool { return stamp != 0 && f.stamp == stamp }) {
		return nil
	}
	u := newUpdate(ctx, t, now, stamps, all)
	if u.visit(".", false); all || !slices.Equal(t.folders, u.fresh) {
		t.folders = u.fresh
		t.save()
	}
	return u.unfinished
}

// foldersPerWorker is how many folders are worth a thread's start.
const foldersPerWorker = 1024

func (t *Tree) stamps(now time.Time) []uint64 {
	stamps := make([]uint64, len(t.folders))
	workers := min(runtime.GOMAXPROCS(0), 1+len(stamps)/foldersPerWorker, 8)
	work := func(part int) {
		checkpoint.Stamps(t.root, now, func(stamp func(string) uint64) {
			for i := part * len(stamps) / workers; i < (part+1)*len(stamps)/workers; i++ {
				stamps[i] = stamp(t.folders[i].path)
			}
		})
	}
	var others sync.WaitGroup
	for part := 1; part < workers; part++ {
		others.Go(func() { work(part) })
	}
	work(0)
	others.Wait()
	return stamps
}
