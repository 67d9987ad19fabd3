package testutil

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"heeler/internal/client"
	"heeler/internal/prove/isolate"
)

// Repo is a scratch git repository with a scratch home beside it.
type Repo struct {
	Root, Home string
	// Programs lists more folders for the PATH of commands.
	Programs []string
	t        testing.TB
}

// NewRepo returns a repository in which the files, given as path and text in
// turn, are committed.
func NewRepo(t testing.TB, files ...string) *Repo {
	t.Helper()
	dir := Scratch(t)
	r := &Repo{Root: filepath.Join(dir, "project"), Home: filepath.Join(dir, "home"), t: t}
	r.Write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	r.Write(append([]string{"README.md", "# Project\n"}, files...)...)
	r.Git("init", "--quiet")
	r.Commit()
	return r
}

// Path returns the absolute form of a path from the root.
func (r *Repo) Path(path string) string { return filepath.Join(r.Root, filepath.FromSlash(path)) }

// Write writes files, given as path and text in turn.
func (r *Repo) Write(files ...string) {
	r.t.Helper()
	for i := 0; i < len(files); i += 2 {
		if err := isolate.WriteFile(r.Path(files[i]), files[i+1]); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Read returns a file's text, or "" if there is none.
func (r *Repo) Read(path string) string {
	text, _ := os.ReadFile(r.Path(path))
	return string(text)
}

// Snapshot returns the text of every file in the working tree, by its path, and
// an entry for each folder.
func (r *Repo) Snapshot() map[string]string {
	r.t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(r.Root), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == ".git" && d.IsDir() {
			return fs.SkipDir
		}
		files[path] = r.Read(path)
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return files
}

// Tools returns a folder for PATH that holds git and a few plain programs, so
// that no test finds a client that is installed on this machine.
var Tools = sync.OnceValue(func() string {
	if runtime.GOOS == "windows" {
		git, _ := exec.LookPath("git")
		return filepath.Dir(git)
	}
	dir := filepath.Join(Root(), ".cache", "test", "tools")
	_ = os.MkdirAll(dir, 0o755)
	for name := range strings.FieldsSeq("git sh cat cut grep gzip head mkdir mktemp mv rm sed sha256sum shasum tar touch tr uname") {
		if program, err := exec.LookPath(name); err == nil {
			_ = os.Symlink(program, filepath.Join(dir, name)) // another test may have made it
		}
	}
	return dir
})

// Command returns a command that runs at the root and knows nothing of the real
// home, its clients or its variables.
func (r *Repo) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = r.Root
	cmd.Env = []string{
		"HOME=" + r.Home, "USERPROFILE=" + r.Home, "HEELER_STATE_DIR=" + isolate.StateDir(r.Home), "SystemRoot=" + os.Getenv("SystemRoot"),
		"PATH=" + strings.Join(append([]string{filepath.Dir(Heeler(r.t)), Tools()}, r.Programs...), string(filepath.ListSeparator)),
	}
	return cmd
}

func (r *Repo) run(program string, args ...string) (string, int) {
	r.t.Helper()
	cmd := r.Command(program, args...)
	out, err := cmd.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		r.t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (r *Repo) must(program string, args ...string) string {
	r.t.Helper()
	out, code := r.run(program, args...)
	if code != 0 {
		r.t.Fatalf("%s %s: exit %d\n%s", filepath.Base(program), strings.Join(args, " "), code, out)
	}
	return out
}

// Git runs git, which must succeed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.must("git", args...)
}

// Commit commits everything.
func (r *Repo) Commit() {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", "Test")
}

// Heeler runs heeler, and returns its output and exit code.
func (r *Repo) Heeler(args ...string) (string, int) {
	r.t.Helper()
	return r.run(Heeler(r.t), args...)
}

// Must runs heeler, which must succeed.
func (r *Repo) Must(args ...string) string {
	r.t.Helper()
	return r.must(Heeler(r.t), args...)
}

// Govern writes a policy for the clients, with more TOML after its first keys,
// and syncs, commits and trusts.
func (r *Repo) Govern(more string, clients ...string) *Repo {
	r.t.Helper()
	r.Write(".heeler/policy.toml", "version = 1\nclients = [\""+strings.Join(clients, `", "`)+"\"]\n"+more+"\n")
	r.Must("sync")
	r.Commit()
	r.Must("trust", "--yes")
	return r
}

// Spec returns a run of the pack's pinned client in the repository.
func (r *Repo) Spec(pack client.Pack, steps ...client.Step) isolate.Spec {
	r.t.Helper()
	driver := pack.Driver
	if driver == nil {
		r.t.Fatalf("%s has no driver", pack.Name())
	}
	return isolate.Spec{Driver: driver, Bin: Client(r.t, pack, ""), Heeler: Heeler(r.t), Project: r.Root, Home: r.Home, Steps: steps}
}
