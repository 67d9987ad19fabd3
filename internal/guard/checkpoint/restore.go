package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"time"

	"heeler/internal/fsys"
)

// partialFile is a file being put back, beside its place. Checkpoints pass over
// one that a dead process left, and the next attempt takes it away.
const partialFile = ".heeler-undo.partial"

// Apply carries out a plan, and returns the checkpoint from just before, which
// takes the undo back. What has changed since the plan was made moves to its Kept.
func (s *Store) Apply(ctx context.Context, plan *Plan, now time.Time) (Record, error) {
	before := Record{Time: now, Reason: BeforeUndo, Undo: plan.undoing}
	err := s.locked(ctx, func() error {
		if err := s.beginUndo(ctx, plan, &before); err != nil {
			before.ID = 0
			return fmt.Errorf("nothing was changed, because the present state could not be saved first: %w", err)
		}
		if err := s.putBack(plan.Steps); err != nil {
			return fmt.Errorf("%w; nothing is lost: mend that and run the same undo again, or return with `heeler undo --to %d`", err, before.ID)
		}
		after := Record{Time: now, Reason: AfterUndo, Start: before.ID}
		_, err := s.roomy().look(ctx, &after)
		if err == nil {
			err = s.add(&after)
		}
		if err != nil {
			return fmt.Errorf("the files are back, but no checkpoint could be taken of them: %w", err)
		}
		return nil
	})
	return before, err
}

func (s *Store) beginUndo(ctx context.Context, plan *Plan, before *Record) error {
	if _, err := s.roomy().look(ctx, before); err != nil {
		return err
	}
	meanwhile, err := s.Changes(plan.now, *before)
	if err != nil {
		return err
	}
	changed := map[string]bool{}
	for _, c := range meanwhile {
		changed[database(c.Path)] = true
	}
	plan.Steps = slices.DeleteFunc(plan.Steps, func(c Change) bool {
		stale := slices.ContainsFunc(append(parents(c.Path), database(c.Path)), func(name string) bool { return changed[name] })
		if stale {
			plan.Kept = append(plan.Kept, Note{c.Path, "was changed while the undo waited", true})
		}
		return stale
	})
	// What an agent does after the undo is a new turn.
	for _, file := range s.turnFiles() {
		if _, err := s.endTurn(file, *before, true); err != nil {
			return err
		}
	}
	return s.add(before)
}

// PutBack gives each path its Before again. The changes are some of those that
// Since has just returned, in that order. It takes no checkpoint, and passes over
// what the earlier one does not hold.
func (s *Store) PutBack(ctx context.Context, changes []Change) error {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.Before.Held() })
	return s.locked(ctx, func() error { return s.putBack(changes) })
}

// restorer writes to the working tree. Its os.Root follows no link out of it.
type restorer struct {
	root    *os.Root
	objects *reader
	// modes holds the mode that each folder met so far is to have in the end.
	modes map[string]fs.FileMode
}

// putBack goes on past a failure, so that one file does not hold up the others.
func (s *Store) putBack(steps []Change) error {
	root, err := os.OpenRoot(s.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	r := restorer{root, s.reader(), map[string]fs.FileMode{}}
	defer r.objects.close()
	var first error
	failed := map[string]bool{}
	try := func(name string, err error) {
		if err != nil {
			failed[name], first = true, cmp.Or(first, fmt.Errorf("%s: %s", name, fsys.Cause(err)))
		}
	}
	// Removing comes first: it frees space, and names that differ only in case.
	for _, c := range slices.Backward(steps) {
		if c.After.Kind != Missing && (c.Before.Kind == Missing || c.After.Held() && (c.Before.Kind == Folder) != (c.After.Kind == Folder)) {
			try(c.Path, r.remove(c))
		}
	}
	for _, c := range steps {
		if c.Before.Kind != Missing && !failed[c.Path] {
			try(c.Path, r.write(c))
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(r.modes))) {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() && info.Mode()&modeBits != r.modes[dir] {
			try(dir, root.Chmod(dir, r.modes[dir]))
		}
	}
	if first != nil {
		return fmt.Errorf("%d of %d paths could not be put back (%w)", len(failed), len(steps), first)
	}
	return nil
}

// open makes sure that dir is a real folder which its owner can write to.
func (r *restorer) open(dir string) error {
	if _, met := r.modes[dir]; met {
		return nil
	}
	if dir != "." {
		if err := r.open(path.Dir(dir)); err != nil {
			return err
		}
	}
	info, err := r.root.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err = r.root.Mkdir(dir, 0o755); err == nil {
			info, err = r.root.Lstat(dir)
		}
	}
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return errors.New(dir + " is not a folder")
	}
	if r.modes[dir] = info.Mode() & modeBits; info.Mode()&0o700 != 0o700 {
		_ = r.root.Chmod(dir, r.modes[dir]|0o700) // if it is another's, its mode may do as it is
	}
	_ = r.root.Remove(path.Join(dir, partialFile))
	return nil
}

func (r *restorer) remove(c Change) error {
	dir := path.Dir(c.Path)
	if c.After.Kind == Folder {
		dir = c.Path
	}
	if err := r.open(dir); err != nil {
		return err
	}
	if err := r.displace(c, func() error { return r.root.Remove(c.Path) }); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	delete(r.modes, c.Path)
	return nil
}

// displace removes or replaces what is at a path. Windows does neither to a read-only file.
func (r *restorer) displace(c Change, do func() error) error {
	if runtime.GOOS == "windows" && c.After.Kind == File && c.After.Mode&0o200 == 0 {
		_ = r.root.Chmod(c.Path, 0o600) // if it matters, do says so
	}
	return fsys.Patiently(do)
}

func (r *restorer) write(c Change) error {
	if c.Before.Kind == Folder {
		err := r.open(c.Path)
		if err == nil {
			r.modes[c.Path] = c.Before.Mode
			// A private folder is never open to others while it fills.
			err = r.root.Chmod(c.Path, c.Before.Mode|0o700)
		}
		return err
	}
	if err := r.open(path.Dir(c.Path)); err != nil {
		return err
	}
	content, err := r.objects.read(c.Before.Object)
	if err != nil {
		return err
	}
	// A new file takes the old one's place in one step, so no write goes through a link.
	partial := path.Join(path.Dir(c.Path), partialFile)
	if c.Before.Kind == Link {
		err = r.root.Symlink(string(content), partial)
	} else if err = r.root.WriteFile(partial, content, 0o600); err == nil {
		err = r.root.Chmod(partial, c.Before.Mode)
	}
	if err == nil {
		err = r.displace(c, func() error { return r.root.Rename(partial, c.Path) })
	}
	if err != nil {
		_ = r.root.Remove(partial)
	}
	return err
}
