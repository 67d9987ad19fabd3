package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"heeler/internal/fsys"
	"heeler/internal/settings"
)

// ErrChanged is the cause of an Apply that found a file other than it was
// planned for. Nothing was written; plan again.
var ErrChanged = errors.New("changed while Heeler was working")

// BlockedError is returned by Apply when entries were edited by hand.
type BlockedError struct{ Statuses []Status }

func (e *BlockedError) Error() string {
	var b strings.Builder
	for _, s := range e.Statuses {
		place := s.Entry.Path
		if s.Line > 0 {
			place = fmt.Sprintf("%s:%d", place, s.Line)
		}
		fmt.Fprintf(&b, "%s: %s was edited by hand\n", place, s.Entry.Label())
	}
	return b.String() + "Move the change into .heeler/ or undo it, or pass --force to discard it."
}

// job is what Apply has to do.
type job struct {
	site  Site
	files []write
	lock  write
	// pending is the lock file that stands while files change.
	pending []byte
	// folders were created by Heeler and go if they are empty.
	folders []string
	// litter names the temporary files and folders that an interrupted run may have left.
	litter []string
	// before, if set, is called before each step that changes the disk. Tests use
	// it to make the step fail.
	before func(step, path string) error
}

// write is a Change with all that is needed to make it.
type write struct {
	Change
	rel, path string
	info      fs.FileInfo // of the file before
	mode      fs.FileMode
	// precious files hold what cannot be generated again, and are flushed.
	precious bool
	// staged is where the new content waits, if that is in a bundle.
	staged string
}

func sameContent(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func (w write) changes() bool {
	return !sameContent(w.Before, w.After) || w.After != nil && w.mode != w.info.Mode()
}

// Apply makes the plan's changes, all or none. If the process dies on the way,
// every file is whole, old or new, and the next plan finishes the job.
func (p *Plan) Apply() error {
	if blocked := p.Blocked(); len(blocked) > 0 {
		return &BlockedError{blocked}
	}
	t := &transaction{job: p.job}
	if t.site.Personal && (len(t.files) > 0 || t.lock.changes()) {
		if err := t.makeFolder(t.site.Root); err != nil {
			return unwritable(t.site.Root, err)
		}
	}
	release, err := t.site.exclude(true)
	if errors.Is(err, fs.ErrNotExist) && len(t.files) == 0 && !t.lock.changes() {
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	done, err := t.verify()
	if done || err != nil {
		return err
	}
	if err := t.run(); err != nil {
		t.rollBack()
		return err
	}
	return nil
}

// transaction is one run of a job.
type transaction struct {
	job
	made       []string // folders
	staged     []string // temporary files
	opened     []string // temporary folders
	committed  []write
	hasPending bool
	// mu guards staged and committed.
	mu sync.Mutex
}

// verify checks that the files are as the plan saw them and can be written.
// They may also all be as the plan wants them, if another run came first.
func (t *transaction) verify() (done bool, err error) {
	paths, err := newResolver(t.site)
	if err != nil {
		return false, err
	}
	var changed error
	done = true
	for i, w := range append(slices.Clip(t.files), t.lock) {
		var now spot
		if i < len(t.files) {
			now, err = paths.locate(w.rel)
		} else {
			now, _, err = paths.locateLock()
		}
		if err != nil {
			return false, err
		}
		data, err := now.read()
		if err != nil {
			return false, err
		}
		done = done && sameContent(data, w.After)
		if now.path != w.path || !sameContent(data, w.Before) {
			changed = changedError(w.Path)
		} else if data != nil && w.changes() {
			if err := checkWritable(w.path); err != nil {
				return false, unwritable(w.Path, err)
			}
		}
	}
	if changed != nil && done {
		return true, nil
	}
	return false, changed
}

func changedError(name string) error {
	return &settings.FileError{Path: name, Cause: ErrChanged.Error(), Fix: "nothing was written; run the command again", Err: ErrChanged}
}

func unwritable(name string, err error) error {
	return &settings.FileError{
		Path: name, Cause: "cannot be written: " + fsys.Cause(err), Err: err,
		Fix: fsys.WriteAdvice + ", then run the command again",
	}
}

// run writes the pending lock, then every new content beside its file, and only
// then renames. So a full disk is met while nothing has changed yet.
func (t *transaction) run() error {
	for _, name := range append(t.litter, tempName(t.lock.path)) {
		_ = os.RemoveAll(name) // seldom there
	}
	if t.pending != nil {
		pending := t.lock
		pending.After = t.pending
		if err := t.replace(pending); err != nil {
			return err
		}
		t.hasPending = true
		syncFolder(filepath.Dir(t.lock.path))
	}
	bundles, loose := bundled(t.files)
	writesLock := t.hasPending || t.lock.changes()
	writes := slices.Clone(loose)
	for _, b := range bundles {
		if err := t.openBundle(b); err != nil {
			return err
		}
		writes = append(writes, b.writes...)
	}
	if writesLock {
		writes = append(writes, t.lock)
	}
	if err := t.stage(writes...); err != nil {
		return err
	}
	if err := t.commitFiles(bundles, loose); err != nil {
		return err
	}
	if err := t.removeFolders(); err != nil {
		return err
	}
	if writesLock {
		if err := t.commit(t.lock); err != nil {
			return err
		}
	}
	if t.lock.After == nil && strings.Contains(t.lock.rel, "/") {
		removeIfEmpty(filepath.Dir(t.lock.path))
	}
	return nil
}

func (t *transaction) commitFiles(bundles []*bundle, loose []write) error {
	for _, b := range bundles {
		if err := t.commitBundle(b); err != nil {
			return err
		}
	}
	// A file with a header may vouch for one without, so it is the last to go.
	var first, last []write
	for _, w := range loose {
		if hasHeader(w.Before) && !hasHeader(w.After) {
			last = append(last, w)
		} else {
			first = append(first, w)
		}
	}
	commit := func(w write) error {
		if !w.untouched() {
			return changedError(w.Path)
		}
		if err := t.commit(w); err != nil {
			return err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.committed = append(t.committed, w)
		return nil
	}
	for _, writes := range [][]write{first, last} {
		if err := inParallel(writes, commit); err != nil {
			return err
		}
	}
	flush := map[string]bool{}
	for _, w := range t.committed {
		if w.precious {
			flush[filepath.Dir(w.path)] = true
		}
	}
	for _, b := range bundles {
		if slices.ContainsFunc(b.writes, func(w write) bool { return w.precious }) {
			flush[filepath.Dir(b.dir)] = true
		}
	}
	var flushing sync.WaitGroup
	for dir := range flush {
		flushing.Go(func() { syncFolder(dir) })
	}
	flushing.Wait()
	return nil
}

// untouched looks once more, as editors and clients don't take Heeler's lock.
func (w write) untouched() bool {
	info, err := os.Lstat(w.path)
	if err != nil {
		return w.Before == nil
	}
	data, err := spot{path: w.path, info: info}.read()
	return err == nil && sameContent(data, w.Before)
}

func (t *transaction) removeFolders() error {
	paths, err := newResolver(t.site)
	if err != nil {
		return err
	}
	for _, folder := range slices.Backward(t.folders) {
		if s, err := paths.locate(folder); err == nil && s.path == filepath.Join(paths.root.path, folder) {
			if err := t.step("rmdir", s.path); err != nil {
				return unwritable(folder, err)
			}
			removeIfEmpty(s.path)
		}
	}
	return nil
}

// rollBack restores what it can. If a file resists, the pending lock stays, and
// with it the next run can finish the job.
func (t *transaction) rollBack() {
	t.removeStaged()
	restored := true
	for _, w := range slices.Backward(t.committed) {
		undo := w.reversed()
		restored = undo.untouched() && t.replace(undo) == nil && restored
	}
	if restored && t.hasPending {
		_ = t.replace(t.lock.reversed())
	}
	t.removeStaged()
	for _, dir := range slices.Backward(t.made) {
		removeIfEmpty(dir)
	}
}

func (w write) reversed() write {
	w.Before, w.After, w.staged = w.After, w.Before, ""
	if w.info != nil {
		w.mode = w.info.Mode()
	}
	return w
}
