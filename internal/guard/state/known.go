package state

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"heeler/internal/fsys"
)

// checkoutFile says whose state a folder holds, which its name does not.
const checkoutFile = "checkout.json"

type storedCheckout struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
}

// Root returns the checkout's folder. It is empty for one that only an older release
// has logged to.
func (s Store) Root() string { return s.root }

// Remember makes the checkout known to All. Where that fails, it is merely not listed.
func (s Store) Remember() {
	var known storedCheckout
	if _, err := s.read(checkoutFile, &known); s.root != "" && (err != nil || known.Root != s.root) {
		_ = s.write(checkoutFile, storedCheckout{Version: format, Root: s.root})
	}
}

// Unlist undoes Remember, unless there is a log, which needs the name.
func (s Store) Unlist() {
	if !fsys.Exists(s.LogPath()) && !fsys.Exists(s.path(oldLogFile)) {
		_ = os.Remove(s.path(checkoutFile)) // at worst it stays listed
	}
}

// All returns the store of each checkout that has been trusted or has a log, by its root.
func All(home string) ([]Store, error) {
	folders, err := os.ReadDir(home)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the checkouts: %w; make the folder readable, or set HEELER_STATE_DIR", err)
	}
	var stores []Store
	for _, folder := range folders {
		if !folder.IsDir() || len(folder.Name()) != len(digest("")) {
			continue
		}
		s := Store{home: home, dir: filepath.Join(home, folder.Name()), logLimit: logLimit, logWait: logWait}
		var known storedCheckout
		_, _ = s.read(checkoutFile, &known) // its log is still worth reading
		if s.root = known.Root; s.root != "" || fsys.Exists(s.LogPath()) || fsys.Exists(s.path(oldLogFile)) {
			stores = append(stores, s)
		}
	}
	slices.SortStableFunc(stores, func(a, b Store) int { return cmp.Compare(a.root, b.root) })
	return stores, nil
}
