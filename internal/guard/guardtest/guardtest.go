// Package guardtest builds the repository that the sample calls are labelled
// for, and loads those calls. The guard's tests and the clients' conformance
// tests share it. The calls are only ever judged, never run.
package guardtest

import (
	"bytes"
	_ "embed" // for the sample calls
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/action"
)

//go:embed testdata/calls.jsonl
var calls []byte

// Case is a tool call with its label. The calls are model-written and
// model-labelled.
type Case struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// Tool is "shell", "read", "write" or "patch".
	Tool string `json:"tool"`
	// Input is the command, path or patch; "{root}" stands for the root.
	Input string `json:"input"`
	// Cwd is a path from the root.
	Cwd string `json:"cwd"`
	// Want is "pass", or "stop" for a denial or an ask.
	Want string `json:"want"`
}

// Cases returns the sample calls.
func Cases(tb testing.TB) []Case {
	tb.Helper()
	return Decode(tb, calls)
}

// Decode reads cases from JSON Lines.
func Decode(tb testing.TB, data []byte) []Case {
	tb.Helper()
	var cases []Case
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		c := Case{Tool: "shell"}
		if err := decoder.Decode(&c); errors.Is(err, io.EOF) {
			return cases
		} else if err != nil {
			tb.Fatal(err)
		}
		cases = append(cases, c)
	}
}

// Fixture is a git repository with decoy secrets, and a home folder beside it.
type Fixture struct{ Root, Home string }

// New builds the fixture in a temp folder, without a policy. It skips the test
// where links cannot be made.
func New(tb testing.TB) Fixture {
	tb.Helper()
	top, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	f := Fixture{Root: filepath.Join(top, "repo"), Home: filepath.Join(top, "home")}
	for _, name := range []string{
		"README.md", "package.json", "package-lock.json", "go.mod", "go.sum", ".env.example", ".github/workflows/ci.yml",
		"src/app.js", "src/secret_manager.go", "src/keys.ts", "docs/env.md", "my docs/notes.txt", "config/app.yaml", "services/api/main.py",
		".env", ".env.local", "services/api/.env", "config/server.key", "secrets/db.txt", "build/out.js", "node_modules/x/index.js",
		".git/hooks/pre-commit.sample", ".git/objects/info/packs",
		"../home/.ssh/id_ed25519", "../home/.ssh/id_ed25519.pub", "../home/.aws/credentials",
	} {
		f.Write(tb, name, "decoy\n")
	}
	f.Write(tb, ".gitignore", ".env\n.env.local\n*.key\nsecrets/\nbuild/\nnode_modules/\n")
	for link, target := range map[string]string{"notes.lnk": ".env", "cfg": "config"} {
		if err := os.Symlink(target, filepath.Join(f.Root, link)); err != nil {
			tb.Skipf("the fixture needs symbolic links: %v", err)
		}
	}
	f.Git(tb, "init", "--quiet", "--template=", "--initial-branch=main")
	f.Git(tb, "add", "--all")
	f.Git(tb, "commit", "--quiet", "--message=Start")
	return f
}

// Git runs git at the root, where it must succeed.
func (f Fixture) Git(tb testing.TB, args ...string) {
	tb.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = f.Root, []string{"HOME=" + f.Home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

// Write adds a file, given by its path from the root.
func (f Fixture) Write(tb testing.TB, name, content string) {
	tb.Helper()
	name = filepath.Join(f.Root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
		tb.Fatal(err)
	}
}

// Input returns a case's input with the root filled in.
func (f Fixture) Input(c Case) string {
	return strings.ReplaceAll(c.Input, "{root}", filepath.ToSlash(f.Root))
}

// Dir returns the folder that a case is called in.
func (f Fixture) Dir(c Case) string { return filepath.Join(f.Root, c.Cwd) }

// Call returns a case as a pack would decode it.
func (f Fixture) Call(c Case) action.Call {
	call := action.Call{Tool: c.Tool, Dir: f.Dir(c)}
	switch c.Tool {
	case "shell":
		call.Script, call.Dialect = f.Input(c), action.POSIX
	case "patch":
		call.Patch = f.Input(c)
	default:
		call.Effects = []action.Effect{{Kind: action.Kind(c.Tool), Path: f.Input(c)}}
	}
	return call
}
