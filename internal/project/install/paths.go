package install

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"heeler/internal/fsys"
	"heeler/internal/settings"
)

const maxLinks = 40

// spot is a place on disk with every link resolved.
type spot struct {
	path string
	// name is how messages and diffs spell it.
	name string
	info fs.FileInfo // nil if nothing is there
}

// resolver finds where the paths of a site really lead. It looks at each folder
// once, so it must not outlive the operation that made it.
type resolver struct {
	site Site
	root spot
	seen map[string]spot
}

func newResolver(site Site) (*resolver, error) {
	r := &resolver{site: site, seen: map[string]spot{}}
	root, err := filepath.Abs(site.Root)
	if err == nil {
		r.root, err = r.follow(root, 0)
	}
	if err == nil && r.root.info == nil && !site.Personal {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, unreadable(site.Root, err)
	}
	return r, nil
}

// follow resolves an absolute path, of which any part may be missing.
func (r *resolver) follow(abs string, links int) (spot, error) {
	if s, ok := r.seen[abs]; ok {
		return s, nil
	}
	s := spot{path: abs}
	if dir := filepath.Dir(abs); dir != abs {
		parent, err := r.follow(dir, links)
		if err != nil {
			return spot{}, err
		}
		if parent.info != nil && !parent.info.IsDir() {
			return spot{}, errors.New(filepath.Base(dir) + " is not a folder")
		}
		if parent.path != dir {
			s.path = filepath.Join(parent.path, filepath.Base(abs))
		}
		if parent.info == nil {
			r.seen[abs] = s
			return s, nil
		}
	}
	info, err := os.Lstat(s.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return spot{}, err
	}
	s.info = info
	// Windows reports a junction as irregular.
	if info != nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		if s, err = r.followLink(s, links); err != nil {
			return spot{}, err
		}
	}
	r.seen[abs] = s
	return s, nil
}

func (r *resolver) followLink(link spot, links int) (spot, error) {
	if links >= maxLinks {
		return spot{}, errors.New("its links form a loop")
	}
	if resolved, err := filepath.EvalSymlinks(link.path); err == nil && resolved != link.path {
		return r.follow(resolved, links+1)
	}
	to, err := os.Readlink(link.path)
	if err != nil && link.info.Mode()&fs.ModeSymlink != 0 {
		return spot{}, err
	} else if to == "" {
		return link, nil
	}
	if !filepath.IsAbs(to) {
		to = filepath.Join(filepath.Dir(link.path), to)
	}
	return r.follow(filepath.Clean(to), links+1)
}

// relative returns abs from the root, with forward slashes, if it lies there.
func (r *resolver) relative(abs string) (string, bool) {
	if abs == r.root.path {
		return ".", true
	}
	rel, ok := strings.CutPrefix(abs, strings.TrimSuffix(r.root.path, string(filepath.Separator))+string(filepath.Separator))
	return filepath.ToSlash(rel), ok
}

// locate resolves a path of the site and refuses one that leaves it.
func (r *resolver) locate(rel string) (spot, error) {
	if rel != path.Clean(rel) || !filepath.IsLocal(rel) || strings.Contains(rel, `\`) || inGit(rel) {
		return spot{}, &settings.FileError{Path: rel, Cause: "not a path that Heeler may write", Fix: "use a plain path below the root, outside .git"}
	}
	s, err := r.follow(filepath.Join(r.root.path, filepath.FromSlash(rel)), 0)
	if err != nil {
		return spot{}, unreadable(rel, err)
	}
	name, inside := r.relative(s.path)
	switch {
	case !inside && r.site.Personal:
		name = rel
	case !inside:
		return spot{}, &settings.FileError{Path: rel, Cause: "a link leads out of the repository", Fix: "replace the link with a real file or folder"}
	case inGit(name):
		return spot{}, &settings.FileError{Path: rel, Cause: "a link leads into .git", Fix: "replace the link with a real file or folder"}
	}
	s.name = name
	return s, nil
}

// inGit knows the spellings under which Windows and macOS open .git too.
func inGit(rel string) bool {
	for part := range strings.SplitSeq(rel, "/") {
		if part = strings.TrimRight(part, ". "); strings.EqualFold(part, ".git") || strings.EqualFold(part, "git~1") {
			return true
		}
	}
	return false
}

// locateLock resolves the lock file, and returns its path from the root if it
// lies below it. There it is held to the same rules as any file.
func (r *resolver) locateLock() (s spot, rel string, err error) {
	abs, err := filepath.Abs(r.site.Lock)
	if err != nil {
		return spot{}, "", unreadable(r.site.Lock, err)
	}
	root, _ := filepath.Abs(r.site.Root) // newResolver has seen it succeed
	for _, base := range []string{root, r.root.path} {
		if rel, err := filepath.Rel(base, abs); err == nil && filepath.IsLocal(rel) {
			s, err := r.locate(filepath.ToSlash(rel))
			return s, filepath.ToSlash(rel), err
		}
	}
	if s, err = r.follow(abs, 0); err != nil {
		return spot{}, "", unreadable(r.site.Lock, err)
	}
	s.name = r.site.Lock
	return s, "", nil
}

// read returns the file's content: nil for no file, never for an empty one.
func (s spot) read() ([]byte, error) {
	switch {
	case s.info == nil:
		return nil, nil
	case s.info.Mode().Type()&^fs.ModeIrregular != 0:
		return nil, &settings.FileError{Path: s.name, Cause: "not a regular file", Fix: "move it away"}
	case s.info.Size() > settings.MaxFileSize:
		return nil, settings.TooLarge(s.name, settings.MaxFileSize)
	}
	f, err := os.OpenFile(s.path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // see writeTemp
	if err != nil {
		return nil, unreadable(s.name, err)
	}
	defer f.Close()
	b := bytes.NewBuffer(make([]byte, 0, s.info.Size()+bytes.MinRead))
	if _, err := b.ReadFrom(io.LimitReader(f, 2*settings.MaxFileSize)); err != nil {
		return nil, unreadable(s.name, err)
	}
	return b.Bytes(), nil
}

func unreadable(name string, err error) error {
	return &settings.FileError{Path: name, Cause: "cannot be read: " + fsys.Cause(err), Fix: "check the path and its permissions", Err: err}
}
