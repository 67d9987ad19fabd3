package guard

import (
	"os"
	"path/filepath"
	"runtime"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/scan"
)

// Env is the workstation that a call is judged on. Its paths are absolute, as
// the operating system spells them.
type Env struct {
	Home string
	// Own holds files and folders that own-files protects besides its patterns:
	// Heeler's binary and state folder, and an organisation's content.
	Own []string
	// Checkpoints is the folder of their stores, which an agent may not even read.
	Checkpoints string
	// Masked, if set, reports whether a search by this call would find a decoy at a path.
	Masked func(path string) bool
	// Moved holds the folders that stand in for one in the home folder.
	Moved []Moved
	// Temp holds the temp folders, the one that programs would use first.
	Temp []string
	// Vars holds the variables that name folders, such as XDG_CONFIG_HOME. Any
	// other inherited variable is unknown, so that no secret gets into a verdict.
	Vars map[string]string
	// Windows says that paths are spelt as on Windows, and that a script whose
	// call names no language may be in any.
	Windows bool
	// FS is the file system; nil is the real one.
	FS fsys.FS
	// Git remembers git's answers, so an Env that has it serves one call only.
	Git git.Checkouts
	// Tree, if set, returns the scan of a project, which spares a wide search most of its walk.
	Tree func(root string) *scan.Tree

	// walkLimit, if set, replaces maxWalk.
	walkLimit int
}

// Moved is a folder that rules know by its Usual path from the home folder.
type Moved struct{ Dir, Usual string }

// SystemEnv describes this workstation, but for Heeler's state folder and the
// clients' own, which the caller adds.
func SystemEnv() Env {
	env := Env{Temp: []string{os.TempDir(), "/tmp"}, Vars: map[string]string{}, Git: git.Checkouts{}, Windows: runtime.GOOS == "windows"}
	env.Home, _ = os.UserHomeDir()
	if !env.Windows {
		env.Temp = append(env.Temp, "/var/tmp", "/dev/shm", "/private/tmp", "/var/folders")
	}
	env.Own = fsys.Self()
	for _, name := range [...]string{
		"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA", "GOPATH", "GOBIN",
		"CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR", "DEVIN_PROJECT_DIR",
	} {
		if dir := os.Getenv(name); filepath.IsAbs(dir) {
			env.Vars[name] = dir
		}
	}
	if env.Windows {
		env.addWindows()
	}
	return env
}

func (e Env) view() *fsys.View { return fsys.NewView(e.FS, e.Home, e.Windows) }
