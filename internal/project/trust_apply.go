package project

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/guard/state"
	"heeler/internal/project/install"
)

// Each client folder that trust has written to has a record in the state
// directory: a lock file, and the folder's path, by which undo finds it again
// whatever has become of the policy or the environment. A file in recordMade
// holds the path of each empty folder that trust made. Whoever writes holds recordTurn.
const (
	recordLock = "lock.json"
	recordDir  = "folder"
	recordMade = "made"
	recordTurn = "turn"
)

func records(w *client.Workstation) (string, error) {
	home, err := state.Home(w.Getenv)
	return filepath.Join(home, "trust"), err
}

func recordOf(all, name, dir string) string {
	return filepath.Join(all, fmt.Sprintf("%s.%.6x", name, sha256.Sum256([]byte(fsys.Resolve(dir)))))
}

// Apply writes the plan. Nobody's turn is held while a user reads one, so where the
// files have changed since, it is made again under the lock.
func (t *TrustPlan) Apply() error {
	if t.Err != nil || t.record == "" {
		return t.Err
	}
	if err := keepRecord(filepath.Join(t.record, recordDir), t.Dir); err != nil {
		return t.failed(err).Err
	}
	turn := flock.New(filepath.Join(t.record, recordTurn))
	if err := turn.Lock(); err != nil {
		return t.failed(fmt.Errorf("cannot lock %s: %w; make that folder writable", t.record, err)).Err
	}
	defer turn.Close()
	err := install.ErrChanged
	if t.current() {
		err = t.write()
	}
	if errors.Is(err, install.ErrChanged) {
		again := t.again()
		if t.Err = again.Err; t.Err != nil {
			return t.Err
		}
		if err = fmt.Errorf("your settings in %s %w; run the command again to see what gives way", t.Dir, install.ErrChanged); t.showed(again) {
			t.Plan = again.Plan
			err = t.write()
		}
	}
	return t.failed(err).Err
}

func (t *TrustPlan) current() bool {
	for path, config := range t.read {
		if data, _ := (client.Disk{}).Read(path); !bytes.Equal(data, config.Data) {
			return false
		}
	}
	return true
}

// showed reports whether the user has seen each value of theirs that gives way in another plan.
func (t *TrustPlan) showed(other *TrustPlan) bool {
	return !slices.ContainsFunc(other.Statuses, func(s install.Status) bool {
		return (s.State == install.Conflict || s.State == install.Edited) && !slices.ContainsFunc(t.Statuses, func(shown install.Status) bool {
			return shown.State == s.State && shown.Found == s.Found && shown.Entry.Path == s.Entry.Path && slices.Equal(shown.Entry.Key, s.Entry.Key)
		})
	})
}

func (t *TrustPlan) write() error {
	if t.install != nil {
		if err := t.install(); err != nil {
			return fmt.Errorf("cannot write the entry script: %w", err)
		}
	}
	if err := t.Plan.Apply(); err != nil {
		return err
	}
	return t.applyFolders()
}

func keepRecord(file, text string) error {
	if old, _ := (client.Disk{}).Read(file); string(old) == text {
		return nil
	}
	if err := fsys.WriteFile(file, []byte(text), 0o600); err != nil {
		return fmt.Errorf("cannot keep a record for --undo: %w", err)
	}
	return nil
}

func (t *TrustPlan) applyFolders() error {
	note := func(path string) string {
		return filepath.Join(t.record, recordMade, fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))))
	}
	for _, folder := range t.Make {
		if err := keepRecord(note(folder.Path), folder.Path); err != nil {
			return err
		}
		if err := os.Mkdir(folder.Path, 0o755); err != nil && !errors.Is(err, os.ErrExist) {
			return fmt.Errorf("%w; make the checkout writable, and run `heeler trust` again", err)
		}
	}
	for _, path := range t.Unmake {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path) // fails for one that is in use
		}
		if err := removeIfThere(note(path)); err != nil {
			return err
		}
	}
	return nil
}
