package restore

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"heeler/internal/guard/checkpoint"
)

func (s *session) checkpoints() *checkpoint.Store {
	return checkpoint.Open(s.stateHome, checkpoint.Top(s.Root, s.home), bounds(s.policy))
}

// compareTree is compare for the files that no rule names, which a mode holds too.
// Done holds the changes that have been dealt with.
func (s *session) compareTree(r review, done []*change) error {
	// An idle call could no longer tell its own changes from those of a free one.
	if slices.ContainsFunc(r.vouching, func(c *Call) bool { return !c.limited() && !c.hasTree() }) {
		for _, c := range r.idle {
			c.Tree = checkpoint.Object{}
		}
	}
	first := slices.IndexFunc(r.suspects, (*Call).hasTree)
	if first < 0 {
		return nil
	}
	if _, err := s.stored(); err != nil {
		return err
	}
	store, from := s.checkpoints(), r.suspects[first].Tree
	now, err := store.Look(s.ctx)
	if err != nil || now == from {
		return err
	}
	found, err := store.Changes(checkpoint.Record{Tree: from}, checkpoint.Record{Tree: now})
	if err != nil {
		return err
	}
	restored := len(s.report.Items)
	if err = s.putBackTree(r, store, s.inProject(store, found, done)); len(s.report.Items) > restored && len(s.Calls) > 0 && err == nil {
		now, err = store.Look(s.ctx)
	}
	for _, c := range r.suspects {
		if c.hasTree() && err == nil {
			c.Tree = now
		}
	}
	return err
}

// inProject keeps the changes in the project that the ledger knows nothing of, with paths from its root.
func (s *session) inProject(store *checkpoint.Store, found []checkpoint.Change, done []*change) (kept []checkpoint.Change) {
	dealt := map[string]bool{}
	for _, c := range done {
		dealt[c.path] = true
	}
	prefix, _ := store.Rel(s.Root)
	unseen := func(e checkpoint.Entry) bool { return !e.Held() && e.Object == checkpoint.Object{} }
	for _, c := range found {
		if prefix != "." && prefix != "" {
			if len(c.Path) <= len(prefix) || c.Path[:len(prefix)+1] != prefix+"/" {
				continue
			}
			c.Path = c.Path[len(prefix)+1:]
		}
		if _, known := s.ledger.Files[c.Path]; !known && !dealt[c.Path] && !unseen(c.Before) && !unseen(c.After) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (s *session) putBackTree(r review, store *checkpoint.Store, found []checkpoint.Change) error {
	// What is ignored must not be for the script to say.
	others := slices.DeleteFunc(slices.Clone(found), func(c checkpoint.Change) bool { return path.Base(c.Path) == ".gitignore" })
	ignores := slices.DeleteFunc(slices.Clone(found), func(c checkpoint.Change) bool { return path.Base(c.Path) != ".gitignore" })
	err := errors.Join(s.putBackFiles(r, store, ignores), s.putBackFiles(r, store, others))
	for _, c := range slices.Backward(others) {
		if c.Before.Kind == checkpoint.Missing && c.After.Kind == checkpoint.Folder && s.emptied[c.Path] && os.Remove(s.abs(c.Path)) == nil {
			s.emptied[path.Dir(c.Path)] = true
		}
	}
	return err
}

func (s *session) putBackFiles(r review, store *checkpoint.Store, found []checkpoint.Change) error {
	var changes []*change
	var failure error
	// What the files hold now is read from the disk.
	found = slices.Clone(found)
	for i := range found {
		found[i].After = checkpoint.Entry{}
	}
	folders := map[string]bool{}
	err := store.Contents(found, func(was checkpoint.Change, old, _ []byte) {
		c := &change{path: was.Path, old: old}
		switch was.Before.Kind {
		case checkpoint.File:
			c.before = file{Sum: sum(old), Mode: was.Before.Mode}
		case checkpoint.Link:
			c.before = file{Sum: sum(old), Mode: fs.ModeSymlink}
		case checkpoint.TooLarge:
			c.before = file{Sum: was.Before.Object.String(), Unheld: true}
		}
		if s.direct(path.Dir(c.path), folders) && failure == nil {
			c.after, c.content, failure = s.look(c.path, c.before)
		}
		if !c.after.same(c.before) {
			changes = append(changes, c)
		}
	})
	if err = errors.Join(err, failure); err != nil {
		return err
	}
	s.hindsight = nil
	changes = slices.DeleteFunc(changes, s.byproduct)
	if err := s.weigh(r, changes); err != nil {
		return err
	}
	for _, c := range changes {
		if c.stop != nil {
			s.putBack(c)
		}
	}
	return nil
}

// byproduct reports whether a change is one that running tests or a build brings
// with it: to an ignored file that is new, built or a database.
func (s *session) byproduct(c *change) bool {
	database := slices.Contains([]string{".db", ".db-wal", ".db-shm", ".sqlite", ".sqlite-wal", ".sqlite-shm", ".sqlite3", ".sqlite3-wal", ".sqlite3-shm"}, path.Ext(c.path))
	report := slices.Contains([]string{".out", ".xml", ".coverage", ".info", ".prof", ".cache", ".pid", ".tmp"}, path.Ext(c.path))
	program := c.before.Mode&0o100 != 0 && slices.Contains(c.old[:min(len(c.old), 512)], 0)
	return (c.before.missing() || database || report || program || checkpoint.BuildOutput(c.path, false)) && s.rules(s.policy).Ignored(c.path, false)
}
