package restore

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"heeler/internal/fsys"
)

var errNoCopy = errors.New("Heeler has no copy: the file is over max_file_mb, or a secret one while checkpoints are off") //nolint:staticcheck // a name

// replacedLayout names the folder that holds what one event replaced.
const replacedLayout = "20060102T150405.000000"

// putBack undoes a change and reports it. It returns whether that worked.
func (s *session) putBack(c *change) bool {
	item := Item{Path: c.path, Verb: "changed", Stop: *c.stop}
	if c.before.missing() {
		item.Verb = "created"
	} else if c.after.missing() {
		item.Verb = "deleted"
	}
	if old := s.previous(c); old == nil && !c.before.missing() {
		item.Failure = errNoCopy
	} else {
		item.Kept, item.Failure = s.replace(c.path, c.before, old)
	}
	s.report.Items = append(s.report.Items, item)
	return item.Failure == nil
}

// replace gives a path a state, and keeps whatever is in the way.
func (s *session) replace(rel string, to file, content []byte) (kept bool, err error) {
	name := s.abs(rel)
	s.tree.Changed()
	if err := s.makeWay(path.Dir(rel), !to.missing()); err != nil {
		return false, err
	}
	info, err := os.Lstat(name)
	if kept = err == nil; kept {
		// A file is replaced in one step, so that no hook finds the policy gone.
		if err := s.keep(rel, info, to.missing() || to.isLink() || !info.Mode().IsRegular()); err != nil {
			return false, err
		}
	}
	switch {
	case to.missing():
		if s.emptied == nil {
			s.emptied = map[string]bool{}
		}
		s.emptied[path.Dir(rel)] = true
		return kept, nil
	case to.isLink():
		return kept, os.Symlink(string(content), name)
	}
	if kept {
		_ = os.Chmod(name, 0o600) // Windows replaces no read-only file; if it matters, the write says so
	}
	if err := fsys.WriteFile(name, content, to.Mode.Perm()); err != nil {
		return kept, err
	}
	return kept, os.Chmod(name, to.Mode)
}

// makeWay sees to it that a folder and those above it are real and writable.
func (s *session) makeWay(dir string, needed bool) error {
	if dir != "." {
		if err := s.makeWay(path.Dir(dir), needed); err != nil {
			return err
		}
	}
	info, err := os.Lstat(s.abs(dir))
	switch {
	case err == nil && info.IsDir():
		if info.Mode()&0o700 != 0o700 {
			return os.Chmod(s.abs(dir), info.Mode()|0o700)
		}
		return nil
	case !needed:
		return err
	case err == nil:
		if err := s.keep(dir, info, true); err != nil {
			return err
		}
	}
	return os.Mkdir(s.abs(dir), 0o777)
}

// keep stores what is at a path for `heeler reclaim`, and takes it away if asked to.
func (s *session) keep(rel string, info fs.FileInfo, remove bool) error {
	from, to := s.abs(rel), s.path(replacedDir, s.now.UTC().Format(replacedLayout), filepath.FromSlash(rel))
	if !s.pruned {
		s.pruned = true
		s.pruneReplaced()
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if remove && os.Rename(from, to) == nil {
		return nil
	}
	if err := copyEntry(from, to, info); err != nil || !remove {
		return err
	}
	return os.RemoveAll(from)
}

// copyEntry copies a file, link or folder. A pipe or socket holds nothing.
func copyEntry(from, to string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return os.CopyFS(to, os.DirFS(from))
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !info.Mode().IsRegular():
		return nil
	case info.Mode()&0o400 == 0:
		_ = os.Chmod(from, info.Mode()|0o400) // if that fails, so does the open
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}

func (s *session) pruneReplaced() {
	p, err := s.stored()
	if err != nil {
		return
	}
	folders, _ := os.ReadDir(s.path(replacedDir)) // no folder, nothing to prune
	for _, entry := range folders {
		if when, err := time.Parse(replacedLayout, entry.Name()); err == nil && s.now.Sub(when) > bounds(p).Keep {
			_ = os.RemoveAll(s.path(replacedDir, entry.Name())) // the next one tries again
		}
	}
}

// Replaced is a version of a file that was put aside.
type Replaced struct {
	Path string    `json:"path"`
	Time time.Time `json:"time"`
	// Copy is where it lies.
	Copy string `json:"copy"`
}

// Replaced lists the versions that were put aside, the oldest first.
func (w *Watch) Replaced() (all []Replaced) {
	top := w.path(replacedDir)
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error { // no folder, no versions
		if err == nil && !entry.IsDir() && name != top {
			folder, rel, _ := strings.Cut(filepath.ToSlash(name[len(top)+1:]), "/")
			if when, err := time.Parse(replacedLayout, folder); err == nil {
				all = append(all, Replaced{rel, when, name})
			}
		}
		return nil
	})
	return all
}
