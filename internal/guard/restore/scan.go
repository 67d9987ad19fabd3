package restore

import (
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
)

// folder is what a scan remembers of one. A file cannot appear in a folder without
// changing its stamp, so a later scan costs one question a folder.
type folder struct {
	path  string
	stamp uint64
	// names holds the files that a rule may be about, each followed by a NUL.
	names string
}

// hooksDir is the one part of .git that is searched, and gitSettings are the files
// there that say what git runs.
const hooksDir = ".git/hooks"

var gitSettings = []string{".git/config", ".git/config.worktree", ".git/commondir"}

// scan is one search for the files that a rule may be about.
type scan struct {
	*session
	rules   *guard.Hindsight
	known   map[string]bool
	folders []folder
	// fresh holds the folders that were not there before, if they hold several files.
	fresh map[string]bool
	// closed holds the folders that are gone, or no longer searched.
	closed map[string]bool
}

// protected returns the paths that a rule may be about, sorted, and the fresh folders.
func (s *session) protected() (paths []string, fresh map[string]bool, err error) {
	old := s.storedFolders()
	stamps := s.stamps(old)
	w := &scan{session: s, folders: old}
	if !slices.EqualFunc(old, stamps, func(f folder, stamp uint64) bool { return stamp != 0 && f.stamp == stamp }) {
		if err := w.update(old, stamps); err != nil {
			return nil, nil, err
		}
	}
	paths = slices.Clone(gitSettings)
	for _, f := range w.folders {
		for name := range strings.SplitSeq(f.names, "\x00") {
			if name != "" {
				paths = append(paths, path.Join(f.path, name))
			}
		}
	}
	for name := range s.ledger.Files {
		paths = append(paths, name)
	}
	slices.Sort(paths)
	return slices.Compact(paths), w.fresh, nil
}

func (s *session) stamps(folders []folder) []uint64 {
	stamps := make([]uint64, len(folders))
	workers := min(runtime.GOMAXPROCS(0), 1+len(folders)/1024, 8)
	var all sync.WaitGroup
	for part := range workers {
		all.Go(func() {
			checkpoint.Stamps(s.Root, s.now, func(stamp func(string) uint64) {
				for i := part * len(folders) / workers; i < (part+1)*len(folders)/workers; i++ {
					stamps[i] = stamp(folders[i].path)
				}
			})
		})
	}
	all.Wait()
	return stamps
}

// update reads the folders that have changed. Each comes before those in it.
func (w *scan) update(old []folder, stamps []uint64) error {
	p, err := w.stored()
	if err != nil {
		return err
	}
	w.rules, w.folders = w.Guard(p, "").Hindsight(""), make([]folder, 0, len(old))
	w.known, w.fresh, w.closed = make(map[string]bool, len(old)), map[string]bool{}, map[string]bool{}
	for _, f := range old {
		w.known[f.path] = true
	}
	for i, f := range old {
		switch {
		case len(w.closed) > 0 && w.closed[path.Dir(f.path)]:
			w.closed[f.path] = true
		case stamps[i] != 0 && stamps[i] == f.stamp:
			w.folders = append(w.folders, f)
		default:
			w.read(f.path, stamps[i])
		}
	}
	if slices.Equal(old, w.folders) {
		return nil
	}
	return w.storeFolders(w.folders)
}

func (w *scan) read(dir string, stamp uint64) {
	if w.ctx.Err() != nil {
		// The next scan goes on from here.
		w.folders, w.unfinished = append(w.folders, folder{path: dir}), true
		return
	}
	info, err := os.Lstat(w.abs(dir))
	if (err != nil || !info.IsDir()) && dir != "." {
		if w.closed[dir] = true; dir == hooksDir {
			w.folders = append(w.folders, folder{path: dir, stamp: stamp})
		}
		return
	}
	if !w.known[dir] {
		stamp = checkpoint.Stamp(w.abs(dir), w.now)
	}
	entries, _ := os.ReadDir(w.abs(dir)) // what cannot be listed reaches no client either
	if dir != "." && slices.ContainsFunc(entries, apart) && w.rules.Behind(dir) == "" {
		entries, w.closed[dir] = nil, true
	}
	w.fresh[dir] = !w.known[dir] && len(entries) > 1
	var names strings.Builder
	var below []string
	for _, entry := range entries {
		switch rel := path.Join(dir, entry.Name()); {
		case !entry.IsDir():
			if w.rules.Names(rel) || entry.Type()&fs.ModeSymlink != 0 && w.rules.Behind(rel) != "" {
				names.WriteString(entry.Name() + "\x00")
			}
		case entry.Name() != ".git" && !w.known[rel] && !w.rules.Built(rel):
			below = append(below, rel)
		}
	}
	w.folders = append(w.folders, folder{dir, stamp, names.String()})
	for _, rel := range below {
		w.read(rel, 0)
	}
}

// apart reports whether an entry marks its folder as another checkout, a Python
// environment or a cache.
func apart(entry fs.DirEntry) bool {
	return entry.Name() == ".git" || entry.Name() == "pyvenv.cfg" || entry.Name() == "CACHEDIR.TAG"
}

// The stored form parts its records by "//", which no path or list of names holds,
// and has the policy's key at both ends. It is several times faster to read than JSON.
func (s *session) storeFolders(folders []folder) error {
	out := []byte(s.ledger.Policy)
	for _, f := range folders {
		out = append(strconv.AppendUint(append(out, "//"...), f.stamp, 16), 0)
		out = append(append(append(out, f.path...), 0), f.names...)
	}
	return s.overwrite(foldersFile, append(append(out, "//"...), s.ledger.Policy...))
}

func (s *session) storedFolders() []folder {
	data, _ := os.ReadFile(s.path(foldersFile)) // without it every folder is read
	records := strings.Split(string(data), "//")
	if last := len(records) - 1; last < 2 || records[0] != s.ledger.Policy || records[last] != s.ledger.Policy {
		return []folder{{path: "."}, {path: hooksDir}}
	}
	folders := make([]folder, len(records)-2)
	for i := range folders {
		stamp, rest, _ := strings.Cut(records[i+1], "\x00")
		folders[i].path, folders[i].names, _ = strings.Cut(rest, "\x00")
		folders[i].stamp, _ = strconv.ParseUint(stamp, 16, 64) // zero has it read again
	}
	return folders
}
