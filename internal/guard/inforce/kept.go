package inforce

import (
	"bytes"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/policy"
)

// Reason says why a checkout is guarded by its last good policy.
type Reason string

// The reasons.
const (
	Absent   Reason = "the commit that is checked out has no policy"
	Sparse   Reason = "this sparse checkout leaves the policy out"
	Conflict Reason = "the policy has a merge conflict"
	// Deleted is no doing of git's, so a project's own hook still blocks.
	Deleted Reason = "the policy was deleted"
)

// fallBack lets the last good policy stand in where git is why the file does not
// load. One that was broken by hand stays broken, so that it is noticed.
func (source *Source) fallBack() {
	if !source.Trusted() {
		return
	}
	texts := source.record().Texts
	reason := whyGone(source.Root, slices.Collect(maps.Keys(texts)))
	if reason == "" {
		return
	}
	read := func(file string) ([]byte, error) {
		if text, ok := texts[file]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
	if p, err := policy.ParseWith(source.Root, []byte(texts[policy.File]), read); err == nil {
		source.Policy, source.Err, source.Kept = p, nil, reason
	} else if !exists(source.File) {
		source.Err = &policy.Error{File: policy.File, Message: "it is missing, and the copy that trust kept is damaged; restore it from git, or run `heeler trust --undo`"}
	}
}

func whyGone(root string, files []string) (reason Reason) {
	absent := !exists(filepath.Join(root, policy.File))
	if absent {
		reason = Absent
	}
	// Without git or a repository, nothing is listed.
	listed, _ := git.Output(git.Command(root, append([]string{"--literal-pathspecs", "ls-files", "-t", "-z", "--", policy.File}, files...)...))
	for _, line := range git.Split(listed) {
		switch tag, file := line[0], line[2:]; {
		case tag == 'M':
			return Conflict
		case tag == 'S' && !exists(filepath.Join(root, filepath.FromSlash(file))):
			return Sparse
		case absent && file == policy.File:
			reason = Deleted
		}
	}
	return reason
}

// Keep brings the copies up to date in the checkouts that are trusted. What they
// may loosen stays as it was recorded.
func (s *Set) Keep() {
	for _, source := range s.Sources() {
		if source.Kind != policy.Repository || source.Policy == nil || s.keeps(source) || !source.Trusted() || source.Policy.Hash == source.record().Hash {
			continue
		}
		source.Loosens = source.record().Loosens
		_ = s.Trust(source) // the older copy then stands in
	}
}

// keeps reports whether the checkout's own record is of its present policy. Every
// call asks, and decoding the copy of a long policy would cost as much as loading it.
func (s *Set) keeps(source Source) bool {
	text, _ := fsys.Read(s.recordFile(source.Root), maxRecord)
	return s.State != "" && bytes.Contains(text, []byte(`"hash": "`+source.Policy.Hash+`"`))
}

// LeftOut returns the root of the nearest project at or above dir whose policy a
// sparse checkout leaves out, or "".
func LeftOut(dir string) string {
	dir = fsys.Resolve(dir)
	for top := git.Top(dir); top != ""; dir = filepath.Dir(dir) {
		present := exists(filepath.Join(dir, policy.File))
		if !present && whyGone(dir, nil) == Sparse {
			return dir
		}
		if present || dir == top {
			break
		}
	}
	return ""
}

// WithCommitted returns the set with the policy that HEAD has for a root which
// LeftOut gave, for trust to keep.
func (s *Set) WithCommitted(root string) (*Set, error) {
	read := func(file string) ([]byte, error) { return git.Open(root).Show("HEAD", file) }
	text, err := read(policy.File)
	if err != nil {
		return nil, &policy.Error{File: policy.File, Message: string(Sparse) + ", and git has not fetched it; run `git sparse-checkout add " + policy.Dir + "`"}
	}
	p, err := policy.ParseWith(root, text, read)
	if err != nil {
		return nil, err
	}
	rest := slices.DeleteFunc(slices.Clone(s.sources), func(source Source) bool { return source.Kind == policy.Repository && source.Root == root })
	committed := Source{File: filepath.Join(root, policy.File), Root: root, Policy: p, Kept: Sparse, record: known(s.recordOf(root))}
	return &Set{Places: s.Places, Roots: policy.Unique(append([]string{root}, s.Roots...)), sources: append([]Source{committed}, rest...)}, nil
}
