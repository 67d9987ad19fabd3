package client

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/settings"
)

// NewWorkstation describes the machine for the project at root, with the user in dir. The
// home folder and PATH come from getenv, so that a scratch one can stand in.
func NewWorkstation(root, dir string, getenv func(string) string) *Workstation {
	root, dir = fsys.Resolve(root), fsys.Resolve(dir)
	w := &Workstation{
		OS: runtime.GOOS, Home: fsys.Home(getenv), Getenv: getenv, Disk: disk{getenv},
		Root: root, Main: fsys.Resolve(git.Main(root)), Top: git.Top(root), Dir: dir, DirTop: git.Top(dir),
	}
	if w.Top != "" {
		common, own := git.GitDirs(w.Top)
		w.GitDir, w.IndexDir = fsys.Resolve(common), fsys.Resolve(own)
	}
	return w
}

// FindClient returns the client's program on PATH, or "".
func FindClient(m *Manifest, getenv func(string) string) string {
	for _, binary := range m.Binaries {
		if path := fsys.LookPath(binary, filepath.SplitList(getenv("PATH"))); path != "" {
			return path
		}
	}
	return ""
}

type disk struct{ getenv func(string) string }

func (disk) Read(path string) ([]byte, error) { return fsys.Read(path, settings.MaxFileSize) }

func (disk) Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (disk) Resolve(path string) string { return fsys.Resolve(path) }

func (d disk) OnPath(program string) bool {
	return fsys.LookPath(program, filepath.SplitList(d.getenv("PATH"))) != ""
}

func (disk) Glob(dir, pattern string) []string {
	var options []doublestar.GlobOption
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow())
	}
	paths, _ := doublestar.Glob(pruned{os.DirFS(dir)}, pattern, options...)
	for i, path := range paths {
		paths[i] = filepath.Join(dir, filepath.FromSlash(path))
	}
	slices.Sort(paths)
	return paths
}

// pruned hides the folders that are huge and hold nothing of the user's.
type pruned struct{ fs.FS }

func (p pruned) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(p.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == ".git" || e.Name() == "node_modules" || e.Name() == "site-packages"
	}), err
}
