package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"heeler/internal/client"
	"heeler/internal/testutil"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"heeler": main})
}

// Each script in testdata tells one story, on the real binary.
func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams("testdata"))
}

func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir, RequireExplicitExec: true, Setup: setup,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "call": call, "replace": replace, "append": appendLines, "commit": commit, "snapshot": snapshot,
			"hold": hold, "release": release,
		},
	}
}

func setup(env *testscript.Env) error {
	own, _, _ := strings.Cut(env.Getenv("PATH"), string(filepath.ListSeparator))
	home := filepath.Join(env.WorkDir, "home")
	for name, value := range map[string]string{
		"PATH": own + string(filepath.ListSeparator) + testutil.Tools(), "HOME": home, "USERPROFILE": home,
		"HEELER_ONLY": own, "TOOLS": testutil.Tools(), "HEELER_STATE_DIR": filepath.Join(env.WorkDir, "state"), "SOON": time.Now().AddDate(0, 0, 7).Format(time.DateOnly),
		"LATER": time.Now().AddDate(1, 0, 0).Format(time.DateOnly), "NL": "\n",
		"GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.com", "GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		env.Setenv(name, value)
	}
	env.Values[heldFile{}] = new(*os.File)
	env.Cd = filepath.Join(env.WorkDir, "repo")
	return errors.Join(os.MkdirAll(home, 0o755), os.MkdirAll(env.Cd, 0o755))
}

// exits CODE PROGRAM ARGS... runs a program that must exit so.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

// call COMMAND [NAME VALUE]... sends a shell command to the hook as Codex would,
// with any fields of the envelope replaced. $FLAG is added to the hook's own.
func call(ts *testscript.TestScript, _ bool, args []string) {
	fields := []any{"hook_event_name", "PreToolUse", "session_id", "s1", "cwd", ts.MkAbs("."), "tool_name", "Bash", "tool_input", client.Object("command", args[0])}
	for _, arg := range args[1:] {
		fields = append(fields, arg)
	}
	own, _, _ := strings.Cut(ts.Getenv("PATH"), string(filepath.ListSeparator))
	cmd := exec.Command(filepath.Join(own, "heeler"), strings.Fields("hook codex "+ts.Getenv("FLAG"))...)
	for _, name := range []string{"HOME", "USERPROFILE", "HEELER_STATE_DIR", "CODEX_HOME", "PATH", "LOCALAPPDATA", "APPDATA", "SystemRoot"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = ts.MkAbs("."), bytes.NewReader(client.Object(fields...)), ts.Stdout(), ts.Stderr()
	ts.Check(cmd.Run())
}

// replace FILE OLD NEW edits a file.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
}

// append FILE LINE... adds lines to a file, which need not exist.
func appendLines(ts *testscript.TestScript, _ bool, args []string) {
	file := ts.MkAbs(args[0])
	text, _ := os.ReadFile(file)
	ts.Check(os.MkdirAll(filepath.Dir(file), 0o755))
	ts.Check(os.WriteFile(file, append(text, strings.Join(args[1:], "\n")+"\n"...), 0o644))
}

// commit commits everything, in a new repository if need be.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "--quiet", "--initial-branch", "main"))
	}
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--allow-empty", "--message", "Test"))
}

// hold FILE keeps a file open until release, as an editor does.
func hold(ts *testscript.TestScript, _ bool, args []string) {
	file, err := os.Open(ts.MkAbs(args[0]))
	ts.Check(err)
	*ts.Value(heldFile{}).(**os.File) = file
	ts.Defer(func() { _ = file.Close() })
}

type heldFile struct{}

func release(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check((*ts.Value(heldFile{}).(**os.File)).Close())
}

// snapshot DIR FILE writes every name and byte below a folder to a file.
func snapshot(ts *testscript.TestScript, _ bool, args []string) {
	var all []byte
	tree := os.DirFS(ts.MkAbs(args[0]))
	ts.Check(fs.WalkDir(tree, ".", func(path string, d fs.DirEntry, err error) error {
		if path == ".git" && d.IsDir() {
			return fs.SkipDir
		}
		text, _ := fs.ReadFile(tree, path)
		all = append(append(all, "-- "+path+" --\n"...), text...)
		return err
	}))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), all, 0o644))
}
