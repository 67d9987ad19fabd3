package state

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"heeler/internal/fsys"
)

const (
	stateVariable = "XDG_STATE_HOME"
	// placeFile lies in the usual state folder, and names the one in use.
	placeFile = "place"
)

// Home returns the folder that holds the state of all of a user's checkouts.
// It need not exist yet.
//
// A hook and the user's terminal share their home folder, but often not their
// variables. So the first process that sees XDG_STATE_HOME notes in the usual
// folder where the state is, and every later one follows that note.
func Home(getenv func(string) string) (string, error) {
	named, err := homeOn(runtime.GOOS, getenv)
	usual := Usual(getenv)
	if err != nil || usual == "" || getenv("HEELER_STATE_DIR") != "" {
		return named, err
	}
	text, _ := fsys.Read(filepath.Join(usual, placeFile), 4096) // most users have no such note
	if noted := strings.TrimSpace(string(text)); filepath.IsAbs(noted) && fsys.Exists(noted) {
		return noted, nil
	}
	if named == usual || !fsys.Exists(fsys.Home(getenv)) {
		return named, nil
	}
	// An earlier release may have left state in either. The one that a human wrote to counts.
	if entries, _ := os.ReadDir(usual); len(text) == 0 && len(entries) > 0 && (!fsys.Exists(named) || written(usual) && !written(named)) {
		named = usual
	}
	if os.MkdirAll(named, 0o700) == nil {
		_ = fsys.WriteFile(filepath.Join(usual, placeFile), []byte(named+"\n"), 0o600) // the next process tries again
	}
	return named, nil
}

// Usual returns the state folder of a process that has no variable for it, or "".
func Usual(getenv func(string) string) string {
	dir, _ := homeOn(runtime.GOOS, func(name string) string {
		if name == stateVariable || name == "HEELER_STATE_DIR" {
			return ""
		}
		return getenv(name)
	})
	return dir
}

// Key names a checkout in the state folder. The path must be resolved.
func Key(root string) string { return checkoutKey(runtime.GOOS, root) }

func written(home string) bool {
	entries, _ := os.ReadDir(home)
	for _, e := range entries {
		if e.Name() == "trust" || fsys.Exists(filepath.Join(home, e.Name(), modeFile)) || fsys.Exists(filepath.Join(home, e.Name(), grantFile)) {
			return true
		}
	}
	return false
}
