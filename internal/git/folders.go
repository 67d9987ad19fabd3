package git

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"heeler/internal/fsys"
)

// Top returns the root of the git checkout that holds dir, or "".
func Top(dir string) string {
	for {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// Dirs returns the folder with the hooks, configuration and objects of the
// checkout at top, and the one with its index. They differ in a linked worktree.
func Dirs(top string) (common, own string) {
	own = cmp.Or(pointer(top, filepath.Join(top, ".git"), "gitdir:"), filepath.Join(top, ".git"))
	return cmp.Or(pointer(own, filepath.Join(own, "commondir"), ""), own), own
}

// pointer reads one of git's files that hold a path, relative to base or not.
func pointer(base, file, label string) string {
	text, err := fsys.Read(file, 4096)
	target, labelled := strings.CutPrefix(string(text), label)
	if err != nil || !labelled {
		return ""
	}
	if target = filepath.FromSlash(strings.TrimSpace(target)); filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(base, target)
}

// Main returns dir's counterpart in the main checkout if dir is in a linked
// worktree, and otherwise dir.
func Main(dir string) string {
	top := Top(dir)
	common, _ := Dirs(top)
	if top == "" || filepath.Base(common) != ".git" {
		return dir
	}
	return filepath.Join(filepath.Dir(common), strings.TrimPrefix(dir, top))
}
