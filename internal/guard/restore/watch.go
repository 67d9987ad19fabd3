// Package restore puts back what a call changed behind the guard's back.
//
// Before a call that runs unseen code, a [Watch] notes the files that the policy
// protects, and the policy itself. At each later event it compares them, and
// undoes what the guard would have stopped a file tool from doing. Under a mode it
// compares the whole working tree, by way of the checkpoint store.
//
// Nothing says who wrote a file, so what is replaced is always kept. Copies lie in
// the folder of the checkpoints, which is out of the agent's reach.
package restore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/scan"
	"heeler/internal/policy"
)

// watchesDir, among the checkpoints, has a folder for each project.
const watchesDir = "protected"

// The files of a watch. callsFile exists only while there is something to do.
const (
	callsFile   = "calls.json"
	ledgerFile  = "files.json"
	policyFile  = "policy.json"
	commitsFile = "commits"
	copiesDir   = "copies"
	replacedDir = "replaced"
)

// format is the version of the stored files. Those of another are dropped, which
// loses sight only of the calls that are running.
const format = 1

// Watch looks after one project. Any number of processes may share it.
type Watch struct {
	// Root is the folder that holds the policy, with its links resolved.
	Root string
	// Guard returns the guard of a conversation under a policy.
	Guard func(p *policy.Policy, conversation string) *guard.Guard
	// Trees, if set, shares the scan with the rest of one event.
	Trees scan.Trees

	dir, stateHome, home string
}

// Open returns the watch on the project at root. It creates nothing.
func Open(stateHome, home, root string) *Watch {
	return openResolved(stateHome, home, fsys.Resolve(root))
}

func openResolved(stateHome, home, root string) *Watch {
	return &Watch{Root: root, dir: filepath.Join(checkpoint.Home(stateHome), watchesDir, checkpoint.Name(root)), stateHome: stateHome, home: home}
}

// Pending returns the watches at and above dir that have a call to follow or
// something to tell. It needs no policy, which may be what a script deleted.
func Pending(stateHome, home, dir string) (watches []*Watch) {
	if !fsys.Exists(filepath.Join(checkpoint.Home(stateHome), watchesDir)) {
		return nil
	}
	for dir = fsys.Resolve(dir); ; dir = filepath.Dir(dir) {
		if w := openResolved(stateHome, home, dir); fsys.Exists(w.path(callsFile)) {
			watches = append(watches, w)
		}
		if filepath.Dir(dir) == dir {
			return watches
		}
	}
}

// Remove deletes all that the watch has stored.
func (w *Watch) Remove() error {
	return errors.Join(os.RemoveAll(w.dir), w.Trees.Of(w.stateHome, w.Root).Remove())
}

func (w *Watch) path(parts ...string) string { return filepath.Join(w.dir, filepath.Join(parts...)) }

func (w *Watch) abs(rel string) string { return filepath.Join(w.Root, filepath.FromSlash(rel)) }

// book lists the calls that are followed, and what nobody has been told yet.
type book struct {
	Version int      `json:"version"`
	Calls   []*Call  `json:"calls,omitempty"`
	Untold  []untold `json:"untold,omitempty"`
}

// ledger is the protected files as they should be.
type ledger struct {
	Version int `json:"version"`
	// Policy identifies what policyFile holds.
	Policy    string    `json:"policy"`
	Files     table     `json:"files"`
	Selection selection `json:"selection"`
	// Refused holds the contents that were put back, so that committing one does
	// not make it git's.
	Refused []string `json:"refused,omitempty"`
	// Refs is the stamp of the refs that commitsFile lists.
	Refs uint64 `json:"refs,omitempty"`
}

// session is one process's work on a watch, under its lock.
type session struct {
	*Watch
	book
	ctx    context.Context
	now    time.Time
	report Report
	tree   *scan.Tree

	// The rest is loaded when a script's files are first needed.
	ledger *ledger
	policy *policy.Policy
	// changed says that the ledger must be saved, and stale that a copy may no longer be needed.
	changed, stale bool
	hindsight      *guard.Hindsight
	hindsightOf    *policy.Policy
	// emptied holds the folders from which a file was removed.
	emptied map[string]bool
	pruned  bool
	// unfinished says that a scan ran out of time.
	unfinished bool
}

func (w *Watch) locked(ctx context.Context, do func(*session) error) (Report, error) {
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return Report{}, err
	}
	lock := flock.New(w.path("lock"))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return Report{}, fmt.Errorf("another process holds %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	s := &session{Watch: w, ctx: ctx, tree: w.Trees.Of(w.stateHome, w.Root), now: time.Now()}
	if s.read(callsFile, &s.book) != nil || s.Version != format {
		s.book = book{Version: format}
	}
	err := errors.Join(do(s), s.save())
	return s.report, err
}

func (s *session) read(name string, v any) error {
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

func (s *session) write(name string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return s.overwrite(name, data)
}

// overwrite writes in place, since every reader holds the lock. Replacing a file
// makes some file systems wait for the disk.
func (s *session) overwrite(name string, data []byte) error {
	file, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Close())
}

// load reports whether there is a ledger to compare with.
func (s *session) load() bool {
	if s.ledger == nil {
		s.ledger = &ledger{}
		if s.read(ledgerFile, s.ledger) != nil || s.ledger.Version != format {
			s.ledger = &ledger{Version: format, Files: table{}}
		}
	}
	return s.ledger.Policy != ""
}

// stored returns the policy as it was before the calls.
func (s *session) stored() (*policy.Policy, error) {
	if s.policy == nil {
		p := &policy.Policy{}
		if err := s.read(policyFile, p); err != nil {
			s.ledger.Policy, s.changed = "", true
			return nil, fmt.Errorf("the copy of the policy cannot be read: %w", err)
		}
		s.policy = p
	}
	return s.policy, nil
}

func (s *session) save() error {
	if s.changed {
		if err := s.write(ledgerFile, s.ledger); err != nil {
			return err
		}
	}
	if s.stale {
		s.dropCopies()
	}
	if len(s.Calls)+len(s.Untold) > 0 {
		return s.write(callsFile, s.book)
	}
	if err := os.Remove(s.path(callsFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// bounds returns the limits on what is copied, and for how long it is kept.
func bounds(p *policy.Policy) checkpoint.Limits {
	if p.Undo.Enabled {
		return checkpoint.LimitsOf(p.Undo)
	}
	return checkpoint.LimitsOf(policy.DefaultUndo())
}
