package git

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"heeler/internal/fsys"
)

// maxRead is the largest file that Read returns, and maxWalk the most files
// that are listed without git.
const (
	maxRead = 16 << 20
	maxWalk = 200_000
)

// Repo lists the files below a project root as git sees them, so that what is
// rendered or checked from the list is the same in every clone. It asks git only
// when needed, and once. Without git it walks the folder.
type Repo struct {
	root           string
	tracked, paths func() []string
}

// Open returns the working tree below root.
func Open(root string) *Repo {
	r := &Repo{root: root}
	r.tracked = sync.OnceValue(func() []string {
		files, _ := r.list("ls-files", "-z", "--cached")
		return files
	})
	r.paths = sync.OnceValue(func() []string {
		// The user's global ignore file is left out: it differs between machines.
		files, err := r.list("ls-files", "-z", "--cached", "--others", "--exclude-per-directory=.gitignore")
		if err != nil {
			return r.walk()
		}
		return files
	})
	return r
}

// Prefetch starts listing the files, so that git works while the caller does.
func (r *Repo) Prefetch() { go r.paths() }

// Tracked returns the files in git's index, sorted; none without git.
func (r *Repo) Tracked() []string { return r.tracked() }

// Paths returns the files that are tracked or could be added, sorted.
func (r *Repo) Paths() []string { return r.paths() }

// Read returns the content of a file, given by its path from the root.
func (r *Repo) Read(path string) ([]byte, error) { return fsys.Read(r.full(path), maxRead) }

// Exists reports whether there is a file or folder at a path from the root.
func (r *Repo) Exists(path string) bool {
	_, err := os.Stat(r.full(path))
	return err == nil
}

// Link returns where a symbolic link points, or "" for anything else.
func (r *Repo) Link(path string) string {
	target, _ := os.Readlink(r.full(path))
	return filepath.ToSlash(target)
}

// ID returns eight hex digits that tell this project from others. They come
// from the first commit, which a shallow clone lacks, so whoever writes them
// into a file must keep what is there.
func (r *Repo) ID() string {
	var prefix []byte
	var asking sync.WaitGroup
	asking.Go(func() { prefix, _ = r.ask("rev-parse", "--show-prefix") })
	seed, err := r.ask("rev-list", "--max-parents=0", "HEAD")
	if err != nil {
		seed = []byte(filepath.Base(r.root))
	}
	asking.Wait()
	sum := sha256.Sum256(append(seed, prefix...))
	return hex.EncodeToString(sum[:4])
}

// Ignored returns those of the paths that the repository's own .gitignore
// files hide and git does not track.
func (r *Repo) Ignored(paths []string) []string {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, listed := slices.BinarySearch(r.Paths(), path)
		return listed
	})
	if len(paths) == 0 {
		return nil
	}
	// Git would compare every path with every entry of its index.
	cmd := Command(r.root, "-c", "core.excludesFile="+NoFile, "check-ignore", "--no-index", "-z", "--stdin")
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
	out, _ := cmd.Output()
	return Split(out)
}

// Show returns a file as it is in a revision, or fs.ErrNotExist.
func (r *Repo) Show(revision, path string) ([]byte, error) {
	commit, err := r.Commit(revision)
	if err != nil {
		return nil, err
	}
	text, err := r.ask("cat-file", "blob", commit+":./"+path)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	return text, nil
}

func (r *Repo) ask(args ...string) ([]byte, error) { return Output(Command(r.root, args...)) }

func (r *Repo) full(path string) string { return filepath.Join(r.root, filepath.FromSlash(path)) }

func (r *Repo) list(args ...string) ([]string, error) {
	out, err := r.ask(args...)
	files := slices.DeleteFunc(Split(out), func(path string) bool { return strings.HasSuffix(path, "/") })
	slices.Sort(files)
	return slices.Compact(files), err
}

func (r *Repo) walk() []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(r.root), ".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case len(files) >= maxWalk:
			return fs.SkipAll
		case errors.Is(err, fs.ErrPermission), err == nil && d.IsDir() && slices.Contains([]string{".git", "node_modules", ".venv"}, d.Name()):
			return fs.SkipDir
		case err == nil && !d.IsDir():
			files = append(files, path)
		}
		return err
	})
	slices.Sort(files)
	return files
}
