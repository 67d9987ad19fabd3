package install

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"heeler/internal/fsys"
	"heeler/internal/settings"
	"heeler/internal/settings/splice"
)

const (
	lockPatience = 30 * time.Second
	lockPoll     = 10 * time.Millisecond
)

// exclude keeps other Heeler processes from writing to the site, and if alone,
// from reading it. The lock is on the root folder itself, so it leaves nothing
// behind and ends with the process. Windows and some network file systems cannot
// lock a folder; there a file in the temporary folder stands in.
func (s Site) exclude(alone bool) (release func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	take := func(l *flock.Flock) error {
		try := l.TryRLockContext
		if alone {
			try = l.TryLockContext
		}
		_, err := try(ctx, lockPoll)
		release = func() { _ = l.Close() }
		return err
	}
	root, err := filepath.Abs(s.Root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, unreadable(s.Root, err)
	}
	err = errors.ErrUnsupported
	if runtime.GOOS != "windows" {
		err = take(flock.New(root, flock.SetFlag(os.O_RDONLY)))
	}
	if err != nil && ctx.Err() == nil {
		err = take(flock.New(filepath.Join(os.TempDir(), "heeler-"+splice.Hash([]byte(strings.ToLower(root)))+".lock")))
	}
	if err != nil {
		return nil, &settings.FileError{
			Path: s.Root, Cause: "cannot be locked: " + fsys.Cause(err), Err: err,
			Fix: "wait for the other Heeler that is working here, then run the command again",
		}
	}
	return release, nil
}

// tempName is fixed, so that the next run finds what a killed one left.
func tempName(path string) string {
	return filepath.Join(filepath.Dir(path), ".heeler-"+splice.Hash([]byte(filepath.Base(path)))[:16]+".tmp")
}

// checkWritable honours a read-only file, which a rename would replace.
func checkWritable(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return f.Close()
}

func (t *transaction) step(name, path string) error {
	if t.before == nil {
		return nil
	}
	return t.before(name, path)
}

func (t *transaction) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := t.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := t.step("mkdir", dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, t.folderMode()); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	t.made = append(t.made, dir)
	return nil
}

func (t *transaction) folderMode() fs.FileMode {
	if t.site.Personal {
		return 0o700
	}
	return 0o777
}

// stage writes each new content beside its file.
func (t *transaction) stage(writes ...write) error {
	writes = slices.DeleteFunc(slices.Clone(writes), func(w write) bool { return w.After == nil })
	for i, w := range writes {
		if w.staged != "" {
			continue
		}
		if dir := filepath.Dir(w.path); i == 0 || dir != filepath.Dir(writes[i-1].path) {
			if err := t.makeFolder(dir); err != nil {
				return unwritable(w.Path, err)
			}
		}
	}
	writeTemp := func(w write) error {
		if err := t.writeTemp(w); err != nil {
			return unwritable(w.Path, err)
		}
		return nil
	}
	if len(writes) <= few {
		return inParallel(writes, writeTemp)
	}
	// A flush waits for the disk, and the other files are written meanwhile.
	var flushing sync.WaitGroup
	errs := make([]error, len(writes))
	var others []write
	for i, w := range writes {
		if w.precious && i-len(others) < few {
			flushing.Go(func() { errs[i] = writeTemp(w) })
		} else {
			others = append(others, w)
		}
	}
	err := inParallel(others, writeTemp)
	flushing.Wait()
	return cmp.Or(err, cmp.Or(errs...))
}

// few is as many items as are not worth a second core.
const few = 64

// inParallel works through the items, on several cores if they are many, and
// returns the error of the earliest that fails.
func inParallel[T any](items []T, work func(T) error) error {
	share := max(few, len(items)/runtime.GOMAXPROCS(0)+1)
	errs := make([]error, len(items)/share+1)
	part := func(n int) {
		for _, item := range items[n*share : min((n+1)*share, len(items))] {
			if errs[n] = work(item); errs[n] != nil {
				return
			}
		}
	}
	var wg sync.WaitGroup
	for n := 1; n < len(errs); n++ {
		wg.Go(func() { part(n) })
	}
	part(0)
	wg.Wait()
	return cmp.Or(errs...)
}

func (t *transaction) writeTemp(w write) error {
	name := w.staged
	if name == "" {
		name = tempName(w.path)
	}
	if err := t.step("create", w.path); err != nil {
		return err
	}
	create := func() (*os.File, error) {
		// Without O_NONBLOCK, which means nothing for a file, Go sets and clears it in four more calls.
		return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, w.mode.Perm())
	}
	f, err := create()
	if errors.Is(err, fs.ErrExist) && os.Remove(name) == nil {
		f, err = create()
	}
	if err != nil {
		return err
	}
	defer f.Close()
	t.mu.Lock()
	t.staged = append(t.staged, name)
	t.mu.Unlock()
	if err := t.step("write", w.path); err != nil {
		return err
	}
	if _, err := f.Write(w.After); err != nil {
		return err
	}
	if w.info != nil {
		// Both fail on file systems without owners or modes, where neither matters.
		keepOwner(f, w.info)
		_ = f.Chmod(w.mode)
	}
	if w.precious {
		if err := t.step("flush", w.path); err != nil {
			return err
		}
		if err := f.Sync(); err != nil {
			return err
		}
	}
	return f.Close()
}

// commit puts the staged content in place, or removes the file.
func (t *transaction) commit(w write) error {
	err := t.step("commit", w.path)
	if err == nil && w.After == nil {
		err = fsys.Patiently(func() error { return os.Remove(w.path) })
	} else if err == nil {
		err = fsys.Patiently(func() error { return os.Rename(tempName(w.path), w.path) })
	}
	if err != nil {
		return unwritable(w.Path, err)
	}
	return nil
}

func (t *transaction) replace(w write) error {
	if err := t.stage(w); err != nil {
		return err
	}
	return t.commit(w)
}

func (t *transaction) removeStaged() {
	for _, name := range t.staged {
		_ = os.Remove(name) // those that were renamed are gone
	}
	for _, dir := range t.opened {
		_ = os.RemoveAll(dir)
	}
	t.staged, t.opened = nil, nil
}

func removeIfEmpty(dir string) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir) // fails, as it should, if anything is in it
	}
}

// syncFolder makes renames survive a power cut, where the system can.
func syncFolder(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
}
