package checkpoint

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"heeler/internal/git"
)

// This file decides what a checkpoint leaves out. A file that git tracks is
// never left out for its name or its folder's.

// maxIgnoredEntries is the most that an ignored folder may hold and count as small.
const maxIgnoredEntries = 1000

// dependencyFolder reports whether a name always means files that a tool fetches or makes.
func dependencyFolder(name string) bool {
	switch name {
	case "node_modules", "bower_components", ".pnpm-store", ".venv", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox", ".nox",
		".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".dart_tool", ".stack-work", ".zig-cache":
		return true
	}
	return false
}

// buildFolder reports whether a name means that once git ignores the folder.
func buildFolder(name string) bool {
	switch name {
	case "build", "_build", ".build", "dist", "dist-newstyle", "out", ".output", "target", "bin", "obj", "vendor", "deps", "venv", "Pods", "DerivedData",
		"coverage", "htmlcov", ".nyc_output", ".cache", ".angular", ".yarn", ".terraform", "zig-out", "_site":
		return true
	}
	return strings.HasSuffix(name, ".egg-info") || strings.HasPrefix(name, "cmake-build-")
}

// buildFile is the same for a file.
func buildFile(info status) bool {
	ext := filepath.Ext(info.name)
	return buildExtension(ext) || ext == "" && info.mode&0o100 != 0 && info.size > 1<<20
}

func buildExtension(ext string) bool {
	switch ext {
	case ".o", ".a", ".so", ".dylib", ".dll", ".exe", ".obj", ".pdb", ".class", ".pyc", ".pyo", ".test", ".tsbuildinfo", ".eslintcache", ".log", ".swp", ".DS_Store":
		return true
	}
	return false
}

// ignoredFolder says whether an ignored folder is small enough to hold, or why not.
func (s *Store) ignoredFolder(dir string) Kind {
	for _, mark := range []string{"CACHEDIR.TAG", "pyvenv.cfg"} {
		if _, err := os.Lstat(filepath.Join(dir, mark)); err == nil {
			return LeftOut
		}
	}
	entries, size := 0, int64(0)
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		// What cannot be listed is for the walk to note.
		infos, _ := list(queue[0], maxIgnoredEntries+1-entries)
		for _, info := range infos {
			if name := info.name; info.mode.IsDir() && name != ".git" && !dependencyFolder(name) && !buildFolder(name) {
				queue = append(queue, filepath.Join(queue[0], name))
			} else if info.size <= s.File {
				size += info.size
			}
		}
		if entries += len(infos); entries > maxIgnoredEntries || size > 2*s.File {
			return TooLarge
		}
	}
	return Folder
}

// repository answers for the ignore rules and the index of the checkout at top,
// which may be nested, or no checkout at all.
type repository struct {
	top    string
	mu     sync.Mutex
	ignore dialogue
	// tracked returns nil where git has no answer. index is the stamp of what it lists.
	tracked func() []string
	index   uint64
}

func excludeFile(top string) string {
	common, _ := git.Dirs(top)
	return filepath.Join(common, "info", "exclude")
}

func (s *Store) repository(top string) *repository {
	r := &repository{top: top, index: indexStamp(top, time.Now())}
	// The store stands in for .git, which may be absent or broken.
	r.ignore.command = func() *exec.Cmd {
		exclude := excludeFile(top)
		if _, err := os.Stat(exclude); err != nil {
			exclude = git.NoFile
		}
		return s.git(top, "-c", "core.excludesFile="+exclude, "check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
	}
	r.tracked = sync.OnceValue(func() []string {
		// Expanding a sparse index would write to .git. A git that knows no --sparse has none.
		out, err := git.Command(top, "ls-files", "-z", "--sparse").Output()
		if err != nil {
			out, err = git.Command(top, "ls-files", "-z").Output()
		}
		if err != nil {
			return nil
		}
		return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	})
	return r
}

func (r *repository) rel(path string) string { return filepath.ToSlash(path[len(r.top)+1:]) }

// leavesOut gives an entry the kind for what git does not track, if it is such. Its stamp is
// then the index's, so that git is asked again only once that has changed.
func (in scope) leavesOut(path string, n, last *node) bool {
	r := in.repo
	known := last.Kind == in.untracked && last.stamp == r.index && r.index > missingStamp
	if in.untracked == Missing || !known && r.tracks(path) {
		return false
	}
	if n.Kind, n.stamp = in.untracked, 0; known || r.tracked() != nil {
		n.stamp = r.index
	}
	return true
}

// tracks reports whether the index has the path, or anything below it.
func (r *repository) tracks(path string) bool {
	files, rel := r.tracked(), r.rel(path)
	_, exact := slices.BinarySearch(files, rel)
	below, _ := slices.BinarySearch(files, rel+"/")
	return exact || below < len(files) && strings.HasPrefix(files[below], rel+"/")
}

// askIgnored fills in whether git ignores each of some entries of dir.
func (r *repository) askIgnored(dir string, nodes []*node) error {
	if len(nodes) == 0 {
		return nil
	}
	var questions strings.Builder
	for _, n := range nodes {
		// A name that starts with ":" would be taken for a pattern.
		questions.WriteString("./" + r.rel(filepath.Join(dir, n.name)) + "\x00")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.ignore.start(); err != nil {
		return err
	}
	go io.WriteString(r.ignore.in, questions.String()) //nolint:errcheck // it shows as a missing answer
	for _, n := range nodes {
		var fields [4]string // source, line, pattern, path
		for i := range fields {
			var err error
			if fields[i], err = r.ignore.out.ReadString(0); err != nil {
				return fmt.Errorf("git did not say whether it ignores %s", filepath.Join(dir, n.name))
			}
		}
		if n.ignored = yes; fields[2] == "\x00" || fields[2][0] == '!' {
			n.ignored = no
		}
	}
	return nil
}
