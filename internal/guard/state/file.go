package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"heeler/internal/fsys"

	"github.com/gofrs/flock"
)

// format is the version of every stored file but the log. A field that an older release
// may ignore without loosening anything does not raise it.
const format = 1

const maxFileSize = 1 << 20

var errNewer = errors.New("a newer Heeler wrote it")

// read decodes a state file into v. A file that was never written is no error.
func (s Store) read(name string, v any) (found bool, err error) {
	data, err := fsys.Read(s.path(name), maxFileSize)
	if s.neverWritten(err) {
		return false, nil
	} else if err != nil {
		return false, errors.New(fsys.Cause(err))
	}
	data = fsys.Normalize(data)
	var head struct {
		Version int `json:"version"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return false, err
	case head.Version > format:
		return false, errNewer
	case head.Version != format:
		return false, errors.New("it has no version")
	}
	return true, json.Unmarshal(data, v)
}

// neverWritten tells a missing file from a hidden one. Where the user cannot
// even reach the state directory, as with another user's HOME in a container,
// they cannot have set a mode in it.
func (s Store) neverWritten(err error) bool {
	if errors.Is(err, fs.ErrPermission) {
		_, err = os.Lstat(s.home)
		return errors.Is(err, fs.ErrPermission)
	}
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// write replaces a state file in one step, so that readers need no lock. The
// caller holds the lock.
func (s Store) write(name string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	if info, err := os.Lstat(s.path(name)); err == nil && !info.Mode().IsRegular() {
		_ = s.remove(name) // if it stays, the write says so
	}
	return fsys.WriteFile(s.path(name), append(data, '\n'), 0o600)
}

func (s Store) remove(name string) error {
	return fsys.Patiently(func() error { return os.RemoveAll(s.path(name)) })
}

// lock takes a lock that the system releases if the process dies.
func (s Store) lock(name string, wait time.Duration) (unlock func(), err error) {
	l := flock.New(s.path(name))
	for deadline := time.Now().Add(wait); ; time.Sleep(time.Millisecond) {
		held, err := l.TryLock()
		if errors.Is(err, fs.ErrNotExist) {
			if err = os.MkdirAll(s.dir, 0o700); err == nil {
				held, err = l.TryLock()
			}
		}
		switch {
		case err != nil:
			return nil, err
		case held:
			return func() { _ = l.Unlock() }, nil
		case time.Now().After(deadline):
			return nil, fmt.Errorf("another process holds %s", l.Path())
		}
	}
}

// change runs one change to the grants or the mode, alone.
func (s Store) change(do func() error) error {
	unlock, err := s.lock("state.lock", 10*time.Second)
	if err != nil {
		return fmt.Errorf("cannot change the state: %w; make %s writable, or set HEELER_STATE_DIR", err, s.dir)
	}
	defer unlock()
	return do()
}
