package client

import (
	"path/filepath"
	"strings"

	"heeler/internal/settings"
)

// Workstation is all that a pack may know of the machine that it runs on.
// Paths are absolute and in the operating system's spelling.
type Workstation struct {
	// OS is a GOOS value.
	OS   string
	Home string
	// Root is the project root with links resolved. Main is the same folder in
	// the main checkout, which differs only in a linked worktree.
	Root, Main string
	// Top is the root of the git checkout, GitDir the folder with its hooks and
	// objects, and IndexDir the one with its index. All are empty without git.
	Top, GitDir, IndexDir string
	// Dir is where the user is, and so where a client would start; DirTop is the
	// root of the git checkout there.
	Dir, DirTop string
	// ProjectOnly is set where the user declined all but the trust itself.
	ProjectOnly bool
	// Version is that of the installed client, where Diagnose's caller found one.
	Version string
	Getenv  func(string) string
	Disk    Disk
}

// Disk reads files by their absolute paths.
type Disk interface {
	Read(path string) ([]byte, error)
	Exists(path string) bool
	// Resolve returns the path with its links resolved, as far as it exists.
	Resolve(path string) string
	// OnPath reports whether a program is installed.
	OnPath(program string) bool
	// Glob returns the existing paths that match a pattern below dir, sorted.
	// The pattern has forward slashes, and may hold "**".
	Glob(dir, pattern string) []string
}

// Trust is what a user's own configuration needs for one project.
type Trust struct {
	// Dir is the folder that the entries' paths start at, such as ~/.codex.
	Dir string
	// Entries need no owner: the caller sets it. Each says in Why what it is for.
	Entries []settings.Entry
	// Folders are to exist in the checkout, if only empty.
	Folders []Folder
	// Notes say what is looser than the user's own settings, and what is left
	// for them to do.
	Notes []string
}

// Folder is an absolute path, and what it is for.
type Folder struct{ Path, Why string }

// UserDir returns a client's user-level folder.
func (w *Workstation) UserDir(m Mover) string {
	variable, usual := m.UserDir()
	if dir := w.Getenv(variable); dir != "" {
		return w.Disk.Resolve(dir)
	}
	return filepath.Join(w.Home, filepath.FromSlash(usual))
}

// Below returns where a path leads from a folder, in the spelling of any system.
func Below(dir, path string) string {
	switch {
	case path == "":
		return dir
	case path[0] == '/' || path[0] == '\\' || len(path) > 1 && path[1] == ':':
		return path
	}
	return dir + "/" + path
}

// Within reports whether a path, as it is written, is the folder or lies below it.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimRight(dir, `/\`))
	return ok && dir != "" && (rest == "" || rest[0] == '/' || rest[0] == '\\') && !strings.Contains(rest, "..")
}
