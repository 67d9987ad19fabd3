package client

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/settings"
)

// Workstation is all that a client's functions may know of the machine that it runs on.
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
	// Nested is set in a linked worktree that lies in another checkout.
	Nested bool
	// Dir is where the user is, and so where a client would start; DirTop is the
	// root of the git checkout there.
	Dir, DirTop string
	// ProjectOnly is set where the user declined all but the trust itself.
	ProjectOnly bool
	// WithEntry keeps the entry script all the same, for a proof of the guard alone.
	WithEntry bool
	// Version is that of the installed client, where Diagnose's caller found one.
	Version string
	// EntryScript is the file that the client's shells are to source, where calls are confined.
	EntryScript string
	Getenv      func(string) string
	Disk        Disk
	// Configs, if not nil, remembers the settings outside the project by their paths, for a
	// command that looks at many projects and changes nothing.
	Configs map[string]Config
}

// Config reads a settings file, whose name has forward slashes, below a folder.
func (w *Workstation) Config(dir, name string) Config {
	path := filepath.Join(dir, name)
	c, known := w.Configs[path]
	if !known {
		if c = ReadConfig(w.Disk, path); w.Configs != nil && !Within(w.Root, path) {
			w.Configs[path] = c
		}
	}
	return c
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

// NewWorkstation describes the machine for the project at root, with the user in dir. The
// home folder and PATH come from getenv, so that a scratch one can stand in.
func NewWorkstation(root, dir string, getenv func(string) string) *Workstation {
	root, dir = fsys.Resolve(root), fsys.Resolve(dir)
	w := &Workstation{
		OS: runtime.GOOS, Home: fsys.Home(getenv), Getenv: getenv, Disk: Disk{getenv},
		Root: root, Main: fsys.Resolve(git.Main(root)), Top: git.Top(root), Dir: dir, DirTop: git.Top(dir),
	}
	if w.Top != "" {
		common, own := git.Dirs(w.Top)
		w.GitDir, w.IndexDir = fsys.Resolve(common), fsys.Resolve(own)
		w.Nested = common != own && git.Top(filepath.Dir(w.Top)) != "" && git.Shared(git.Top(filepath.Dir(w.Top))) == git.Shared(w.Top)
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

// Disk is the workstation's Files, by absolute paths.
type Disk struct{ getenv func(string) string }

// Read implements Files.
func (Disk) Read(path string) ([]byte, error) { return fsys.Read(path, settings.MaxFileSize) }

// Exists reports whether a file or folder is there.
func (Disk) Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Resolve returns the path with its links resolved, as far as it exists.
func (Disk) Resolve(path string) string { return fsys.Resolve(path) }

// OnPath reports whether a program is installed.
func (d Disk) OnPath(program string) bool {
	return fsys.LookPath(program, filepath.SplitList(d.getenv("PATH"))) != ""
}

// Glob returns the existing paths that match a pattern below dir, sorted. The
// pattern has forward slashes, and may hold "**".
func (Disk) Glob(dir, pattern string) []string {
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

// Callers returns the command lines of the processes that started this one, the
// nearest first, as far as they can be seen. Windows shows none.
func Callers() (lines [][]string) {
	for pid := strconv.Itoa(os.Getppid()); pid != "0" && pid != "1" && runtime.GOOS != "windows"; {
		line, err := os.ReadFile("/proc/" + pid + "/cmdline")
		status, _ := os.ReadFile("/proc/" + pid + "/status")
		_, parent, _ := strings.Cut(string(status), "\nPPid:")
		args := strings.Split(string(line), "\x00")
		if err != nil {
			line, _ = exec.Command("/bin/ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", pid).Output() //nolint:gosec // pid is a number
			parent, args = string(line), strings.Fields(strings.TrimLeft(string(line), " 0123456789"))
		}
		if _, err := fmt.Sscan(parent, &pid); err != nil || len(args) == 0 {
			break
		}
		lines = append(lines, args)
	}
	return lines
}
