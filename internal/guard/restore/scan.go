package restore

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/scan"
)

// hooksDir is the one part of .git that is searched, and gitSettings are the files
// there that say what git runs.
const hooksDir = ".git/hooks"

var gitSettings = []string{".git/config", ".git/config.worktree", ".git/commondir"}

// selection is what the rules made of a scan. Asking them costs more than the scan.
type selection struct {
	// Basis is a digest of the policy and of what was found.
	Basis string `json:"basis"`
	// Named holds the files that a rule may be about. Entered holds the folders that the scan
	// leaves out for a mark, though a rule is about them. Both are parted by NULs.
	Named   []byte `json:"named,omitempty"`
	Entered []byte `json:"entered,omitempty"`
}

// protected returns the paths that a rule may be about, sorted.
func (s *session) protected() (paths []string, err error) {
	found, err := s.tree.Find(s.ctx, scan.Want{Name: "protected", Key: s.ledger.Policy, Reach: scan.Own, Patterns: func() ([]string, error) {
		p, err := s.stored()
		if err != nil {
			return nil, err
		}
		return s.rules(p).Patterns(), nil
	}})
	if s.unfinished = err != nil && errors.Is(err, s.ctx.Err()); err != nil && !s.unfinished {
		return nil, err
	}
	if s.basis(s.withEntered(found, s.ledger.Selection.Entered)) != s.ledger.Selection.Basis {
		p, err := s.stored()
		if err != nil {
			return nil, err
		}
		s.ledger.Selection, s.changed = s.choose(s.Guard(p, "").Hindsight(""), found), true
	}
	paths = slices.Concat(gitSettings, git.Split(s.ledger.Selection.Named))
	for name := range s.ledger.Files {
		paths = append(paths, name)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func (s *session) basis(found []fsys.Entry) string {
	text := []byte(s.ledger.Policy)
	for _, e := range found {
		if text = append(append(text, e.Name...), 0); e.Link || e.Dir {
			text = append(text, map[bool]byte{true: 1}[e.Dir])
		}
	}
	return sum(text)
}

// withEntered adds git's hooks, and all the files in some folders.
func (s *session) withEntered(found []fsys.Entry, folders []byte) []fsys.Entry {
	found = slices.Clip(found)
	for _, dir := range append(git.Split(folders), hooksDir) {
		top := s.abs(dir)
		// What cannot be listed reaches no client either.
		_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == top:
			case !entry.IsDir():
				found = append(found, fsys.Entry{Name: dir + filepath.ToSlash(name[len(top):]), Link: entry.Type()&fs.ModeSymlink != 0})
			case entry.Name() == ".git" || checkpoint.Dependencies(entry.Name()):
				return fs.SkipDir
			}
			return nil //nolint:nilerr // the rest is still listed
		})
	}
	return found
}

func (s *session) choose(rules *guard.Hindsight, found []fsys.Entry) (chosen selection) {
	built := map[string]bool{".": false}
	var isBuilt func(dir string) bool
	isBuilt = func(dir string) bool {
		if _, asked := built[dir]; !asked {
			built[dir] = isBuilt(path.Dir(dir)) || rules.Built(dir)
		}
		return built[dir]
	}
	for _, e := range found {
		if e.Dir && rules.Behind(e.Name) != "" && !isBuilt(e.Name) {
			chosen.Entered = append(append(chosen.Entered, e.Name...), 0)
		}
	}
	found = s.withEntered(found, chosen.Entered)
	for _, e := range found {
		if !e.Dir && !isBuilt(path.Dir(e.Name)) && (rules.Names(e.Name) || e.Link && rules.Behind(e.Name) != "") {
			chosen.Named = append(append(chosen.Named, e.Name...), 0)
		}
	}
	chosen.Basis = s.basis(found)
	return chosen
}

// inNewFolder reports whether a file came with others, in a folder that has come into sight
// since the suspects began.
func (s *session) inNewFolder(r review, c *change) bool {
	dir := path.Dir(c.path)
	if slices.ContainsFunc(r.authors(), func(call *Call) bool { return !s.tree.FoundAfter(dir, call.Began) }) {
		return false
	}
	entries, _ := os.ReadDir(s.abs(dir)) // then it holds no others
	return len(entries) > 1
}
