package state

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"heeler/internal/fsys"
)

// homeOn returns the state folder that a process's own variables name.
func homeOn(goos string, getenv func(string) string) (string, error) {
	if dir := getenv("HEELER_STATE_DIR"); dir != "" {
		// A hook and a human's terminal stand in different folders, and would
		// each see a state of their own.
		if !filepath.IsAbs(dir) {
			return "", fmt.Errorf("HEELER_STATE_DIR is %q, a relative path; set it to an absolute one", dir)
		}
		return filepath.Clean(dir), nil
	}
	type place struct{ variable, below string }
	places := []place{{stateVariable, "heeler"}}
	switch goos {
	case "windows":
		places = append(places, place{"LOCALAPPDATA", "heeler"}, place{"USERPROFILE", "AppData/Local/heeler"})
	case "darwin":
		places = append(places, place{"HOME", "Library/Application Support/heeler"})
	default:
		places = append(places, place{"HOME", ".local/state/heeler"})
	}
	for _, p := range places {
		if dir := getenv(p.variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, p.below), nil
		}
	}
	return "", fmt.Errorf("there is no folder for grants, the mode and the log: %s is not an absolute path; set it, or HEELER_STATE_DIR", places[1].variable)
}

// Store is the state of one checkout. Any number of processes may use it at
// once.
type Store struct {
	home, dir, root string
	// logLimit is the size at which the log is rotated.
	logLimit int64
	logWait  time.Duration
}

// Open returns the store for the policy at root, which is the same through
// any link to root. It creates nothing.
func Open(home, root string) Store {
	root = fsys.Resolve(root)
	return Store{home: home, root: root, dir: filepath.Join(home, checkoutKey(runtime.GOOS, root)), logLimit: logLimit, logWait: logWait}
}

func checkoutKey(goos, root string) string {
	// Clients and shells there spell one folder in different cases.
	if goos == "windows" || goos == "darwin" {
		root = strings.ToLower(root)
	}
	return digest(filepath.ToSlash(root))
}

// digest turns text from outside into a safe file name.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func (s Store) path(name string) string { return filepath.Join(s.dir, name) }

// Snapshot returns what is in force now. It takes no lock and writes nothing.
func (s Store) Snapshot(now time.Time) Snapshot {
	var snap Snapshot
	m, damage := s.mode(now)
	snap.Mode, snap.ModePaths, snap.ModeExpires, snap.ModeDamage = m.Mode, m.Paths, m.Expires, damage
	snap.Grants, snap.GrantDamage = s.Grants(now)
	return snap
}

// CheckDuration says why a grant or a mode cannot last that long.
func CheckDuration(d time.Duration) error {
	switch {
	case d <= 0:
		return errors.New("the duration must be above zero, such as 30m")
	case d > MaxDuration:
		return fmt.Errorf("%s is too long: a grant or a mode lasts at most 8 hours (8h)", d)
	}
	return nil
}

// capped holds a stored expiry to MaxDuration, whoever wrote the file.
func capped(created, expires time.Time) time.Time {
	if limit := created.Add(MaxDuration); expires.After(limit) {
		return limit
	}
	return expires
}

// clockSkew is how far the clock may be set back before a stored time counts
// as lying in the future.
const clockSkew = time.Minute
