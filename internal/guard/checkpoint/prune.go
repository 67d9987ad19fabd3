package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// maxPacks is how many packs may pile up before they are joined.
	maxPacks = 100
	// prunePause is the least time between two prunings in the background.
	prunePause = 5 * time.Minute
)

// packs lists the files of the packs.
func (s *Store) packs() []fs.DirEntry {
	files, _ := os.ReadDir(s.path(packDir)) // no folder, no packs
	return files
}

// Size returns the bytes that the checkpoints' files take up.
func (s *Store) Size() (size int64) {
	for _, file := range s.packs() {
		if info, err := file.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}

// PruneDue reports whether the store is past one of its bounds.
func (s *Store) PruneDue(now time.Time) bool {
	if ids, _ := s.ids(); len(ids) > 1 {
		// An hour's grace keeps each expiry from costing a pruning of its own.
		if oldest, err := s.Record(ids[0]); err == nil && now.Sub(oldest.Time) > s.Keep+time.Hour {
			return true
		}
	}
	return len(s.packs()) > 2*maxPacks || s.Size() > s.Total
}

// InBackground starts a command that no call waits for, unless one was started lately.
func (s *Store) InBackground(cmd *exec.Cmd, now time.Time) {
	mark := s.path("background")
	if info, err := os.Stat(mark); err == nil && now.Sub(info.ModTime()).Abs() < prunePause {
		return
	}
	cmd.SysProcAttr = detached()
	if os.WriteFile(mark, nil, 0o600) == nil && os.Chtimes(mark, now, now) == nil && cmd.Start() == nil {
		_ = cmd.Process.Release()
	}
}

// Prune drops the checkpoints that are too old, and then the oldest while the
// store is too large. The latest turn stays whatever its size, and the latest
// checkpoint whatever its age. The slow part holds no lock that a call needs.
func (s *Store) Prune(ctx context.Context, now time.Time) error {
	alone := flock.New(s.path("prune.lock"))
	if held, err := alone.TryLock(); !held {
		return err
	}
	defer alone.Close()
	records, err := s.Records()
	if err != nil || len(records) == 0 {
		return err
	}
	for _, file := range s.turnFiles() {
		if info, err := os.Stat(file); err == nil && now.Sub(info.ModTime()) > s.Keep {
			os.Remove(file)
		}
	}
	drop, spare := 0, 0
	for i, r := range records {
		if now.Sub(r.Time) > s.Keep {
			drop = min(i+1, len(records)-1)
		}
		if r.Reason == TurnStart {
			spare = i
		}
	}
	for squeeze := s.Size() > s.Total; ; squeeze = false {
		if err := s.repack(ctx, records[:drop], squeeze); err != nil || s.Size() <= s.Total*9/10 || drop >= spare {
			return err
		}
		drop += (spare - drop + 2) / 3
	}
}

// repack drops records, and replaces the packs by one with what is still needed.
func (s *Store) repack(ctx context.Context, drop []Record, squeeze bool) error {
	var old []fs.DirEntry
	var trees strings.Builder
	err := s.locked(ctx, func() error {
		for _, r := range drop {
			if err := os.Remove(s.recordFile(r.ID)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		// A later checkpoint is made of its own pack and of what the last walk found.
		old = s.packs()
		if last, _ := s.lastWalk(); last.Kind == Folder {
			fmt.Fprintln(&trees, last.Object)
		}
		records, err := s.Records()
		for _, r := range records {
			fmt.Fprintln(&trees, r.Tree)
		}
		return err
	})
	if err != nil {
		return err
	}
	args := []string{"-c", "core.fsync=pack,pack-metadata", "pack-objects", "--revs", "--quiet", "--threads=1", "--window=0", s.newPackName()}
	if squeeze {
		args = append(args, "--no-reuse-object", "--compression=1", "--window=4", "--window-memory=256m")
	}
	cmd := s.git(s.Dir, args...)
	cmd.Stdin = strings.NewReader(trees.String())
	if out, err := cmd.CombinedOutput(); err != nil {
		old = slices.DeleteFunc(s.packs(), func(file fs.DirEntry) bool { return !strings.HasPrefix(file.Name(), "tmp_") })
		return errors.Join(fmt.Errorf("git could not repack %s: %s (%w)", s.Dir, strings.TrimSpace(string(out)), err), s.removePacks(old))
	}
	return s.removePacks(old)
}

// removePacks takes each index before its pack, as their names sort.
func (s *Store) removePacks(files []fs.DirEntry) (err error) {
	for _, file := range files {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.path(packDir), file.Name())))
	}
	return err
}
