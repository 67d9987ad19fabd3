package confine

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"heeler/internal/fsys"
	"heeler/internal/match"
)

const (
	// settled is how old a folder's time must be to vouch for its entries: a
	// change in the same tick of the file system's clock would not move it.
	settled = 2 * time.Second
	// fewFolders are read again for less than it costs to store them.
	fewFolders = 32
	// maxInFolder is how many files of a denied folder get a decoy each.
	maxInFolder = 100
)

// listing is what a scan keeps of a folder. It holds until the folder's time
// changes, so that a later scan costs one question a folder.
type listing struct {
	changed int64
	// names holds the subfolders, which end in "/", and the files that a rule may
	// cover, each followed by a NUL.
	names string
}

// scanner finds the files below a root whose names a rule may cover.
type scanner struct {
	root  string
	sieve *match.Sieve
	now   time.Time
	old   map[string]listing

	reread atomic.Int64
	mu     sync.Mutex
	fresh  map[string]listing
	files  []string
}

// scan returns the paths from the root, sorted. key stands for the sieve.
func (s Store) scan(root, key string, sieve *match.Sieve, now time.Time) []string {
	cache := s.of(root, "folders")
	stored, _ := fsys.Read(cache, maxStored) // without it every folder is read
	w := scanner{root: root, sieve: sieve, now: now, old: decodeListings(string(stored), key)}
	w.fresh = make(map[string]listing, len(w.old))
	w.visit("", 0)
	if w.reread.Load() > fewFolders {
		_ = fsys.WriteFile(cache, encodeListings(w.fresh, key), 0o600) // the next scan is only slower
	}
	slices.Sort(w.files)
	return w.files
}

// visit takes a folder's path from the root, with its closing "/".
func (w *scanner) visit(dir string, depth int) {
	info, err := os.Lstat(w.root + "/" + dir)
	if err != nil {
		return
	}
	l, known := w.old[dir]
	if changed := info.ModTime(); !known || l.changed != changed.UnixNano() {
		w.reread.Add(1)
		if l = (listing{names: w.read(dir)}); w.now.Sub(changed) > settled {
			l.changed = changed.UnixNano()
		}
	}
	var below sync.WaitGroup
	var files []string
	for name := range strings.SplitSeq(l.names, "\x00") {
		switch {
		case name == "":
		case !strings.HasSuffix(name, "/"):
			files = append(files, dir+name)
		case depth == 0:
			below.Go(func() { w.visit(name, 1) })
		default:
			w.visit(dir+name, depth+1)
		}
	}
	w.mu.Lock()
	w.fresh[dir], w.files = l, append(w.files, files...)
	w.mu.Unlock()
	below.Wait()
}

func (w *scanner) read(dir string) string {
	entries, _ := os.ReadDir(w.root + "/" + dir) // a script cannot list it either
	// The keys in a Python environment or a build cache are some package's samples.
	if dir != "" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "pyvenv.cfg" || e.Name() == "CACHEDIR.TAG" }) {
		return ""
	}
	whole := dir != "" && w.sieve.Within(match.Place{InRoot: match.Fold(path.Clean(dir)), Dir: true})
	var names strings.Builder
	for _, e := range entries {
		switch name := e.Name(); {
		case name == ".git" || name == "node_modules":
		case e.IsDir():
			names.WriteString(name + "/\x00")
		case whole || w.sieve.Name(name):
			names.WriteString(name + "\x00")
		}
	}
	return names.String()
}

// The stored form parts its fields by "//", which no list of names holds. It is
// read on every call, and several times faster than JSON.
func encodeListings(listings map[string]listing, key string) []byte {
	out := bytes.NewBufferString(key)
	for _, dir := range slices.Sorted(maps.Keys(listings)) {
		out.WriteString("//" + strconv.FormatInt(listings[dir].changed, 36) + "\x00" + dir + "\x00" + listings[dir].names)
	}
	return out.Bytes()
}

func decodeListings(text, key string) map[string]listing {
	records := strings.Split(text, "//")
	if records[0] != key {
		return nil
	}
	listings := make(map[string]listing, len(records))
	for _, record := range records[1:] {
		changed, rest, _ := strings.Cut(record, "\x00")
		dir, names, _ := strings.Cut(rest, "\x00")
		if nanos, err := strconv.ParseInt(changed, 36, 64); err == nil {
			listings[dir] = listing{nanos, names}
		}
	}
	return listings
}

// atHome returns the files that the patterns name in the home folder, and apart
// from them the folders that hold too many.
func atHome(home string, patterns []string) (files, crowded []string) {
	for _, pattern := range patterns {
		g := match.ParseGlob(pattern)
		if !g.Home || home == "" {
			continue
		}
		named, _ := fs.Glob(os.DirFS(home), strings.TrimSuffix(g.Text, "/**")) // the policy has checked its patterns
		for _, name := range named {
			var inside []string
			_ = fs.WalkDir(os.DirFS(home), name, func(file string, e fs.DirEntry, err error) error {
				if err == nil && !e.IsDir() {
					inside = append(inside, filepath.Join(home, file))
				}
				// Whatever else is in ~/.ssh, ssh needs its settings and known hosts.
				if len(inside) > maxInFolder && name != ".ssh" {
					crowded, inside = append(crowded, filepath.Join(home, name)), nil
					return fs.SkipAll
				}
				return nil
			})
			files = append(files, inside...)
		}
	}
	return files, crowded
}
