package inforce

import (
	"errors"
	"os"
	"path/filepath"

	"heeler/internal/git"
)

// recordOf returns a checkout's record, or nil. A linked worktree has its
// repository's until it has one of its own, and that one's loosenings in any case.
func (p Places) recordOf(root string) *Record {
	own := p.readRecord(p.recordFile(root))
	if own != nil && own.Off {
		return nil
	}
	shared := git.Shared(root)
	if shared == root {
		return own
	}
	repository := p.readRecord(p.recordFile(shared))
	if repository == nil {
		return own
	}
	if own == nil {
		own = &Record{Hash: repository.Hash, Texts: repository.Texts}
	}
	own.inherited = repository.Loosens
	return own
}

// recorded returns a test for the folders on the way up from a start: whether each
// is a trusted checkout. It reads a file only for one that may be.
func (p Places) recorded() func(dir string) bool {
	var top, shared string
	return func(dir string) bool {
		if p.State == "" {
			return false
		}
		if shared == "" || len(dir) < len(top) {
			top = git.Top(dir)
			shared = "."
			if top != "" {
				shared = git.Shared(top)
			}
		}
		linked := top != "" && shared != top
		return (exists(p.recordFile(dir)) || linked && exists(p.recordFile(filepath.Join(shared, dir[len(top):])))) && p.recordOf(dir) != nil
	}
}

// Trusts reports whether the checkout at root, or its repository, has a record.
func (p Places) Trusts(root string) bool { return p.State != "" && p.recordOf(root) != nil }

// Distrust forgets the repository of the checkout at root, with all its worktrees.
func (p Places) Distrust(root string) (err error) {
	for _, checkout := range append(git.Worktrees(root), git.Shared(root)) {
		if failure := os.Remove(p.recordFile(checkout)); !errors.Is(failure, os.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Exempt ends the trust of one linked worktree, while its repository's stays.
func (p Places) Exempt(root string) error {
	if !p.Trusts(root) {
		return nil
	}
	return p.writeRecord(p.recordFile(root), Record{Off: true})
}
