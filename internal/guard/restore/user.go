package restore

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"

	"heeler/internal/fsys"
	"heeler/internal/guard/checkpoint"
)

// Vouch is called before one of the user's commands that changes files, and done
// after it. What the command changed then stays, though a call is running. With
// sources so does the policy that it read, and with anyFile the running calls are
// no longer held to the whole tree. A command that a script started gets no such trust.
func (w *Watch) Vouch(ctx context.Context, sources, anyFile bool) (done func() error, err error) {
	earlier, user := table{}, false
	_, err = w.locked(ctx, func(s *session) error {
		if user = s.load() && !slices.ContainsFunc(s.Calls, s.startedThis); !user {
			return nil
		}
		changes, err := s.changes()
		for _, c := range changes {
			earlier[c.path] = c.after
		}
		return errors.Join(err, s.vouch(changes, func(c *change) bool { return sources && isSource(s.policy, c.path) }))
	})
	return func() error {
		if !user || !fsys.Exists(w.path(callsFile)) {
			return nil
		}
		_, err := w.locked(ctx, func(s *session) error {
			for _, c := range s.Calls {
				if anyFile {
					c.Tree = checkpoint.Object{}
				}
			}
			s.load()
			changes, err := s.changes()
			return errors.Join(err, s.vouch(changes, func(c *change) bool {
				was, changed := earlier[c.path]
				return !changed || !was.same(c.after)
			}))
		})
		return err
	}, err
}

func (s *session) vouch(changes []*change, theirs func(*change) bool) error {
	_, err := s.stored()
	for _, c := range changes {
		if err == nil && theirs(c) {
			err = s.accept(c)
			for _, call := range s.Calls {
				delete(call.Doubts, c.path)
			}
		}
	}
	return err
}

// Reclaim brings back a version that was put aside, and puts aside what it replaces.
func (w *Watch) Reclaim(ctx context.Context, version Replaced) error {
	_, err := w.locked(ctx, func(s *session) error {
		s.load()
		info, err := os.Lstat(version.Copy)
		if err == nil {
			err = s.makeWay(path.Dir(version.Path), true)
		}
		if err != nil {
			return err
		}
		s.pruned = true
		if present, err := os.Lstat(s.abs(version.Path)); err == nil {
			if err := s.keep(version.Path, present, true); err != nil {
				return err
			}
		}
		return copyEntry(version.Copy, s.abs(version.Path), info)
	})
	return err
}
