// Package guardtest builds the repository that the sample calls are labelled
// for, and loads those calls. The guard's tests and the clients' conformance
// tests share it. The calls are only ever judged, never run.
package guardtest

import (
	"bytes"
	"cmp"
	_ "embed" // for the sample calls
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
)

//go:embed testdata/calls.jsonl
var calls []byte

//go:embed testdata/harm.jsonl
var harm []byte

// Case is a tool call with its label. The calls are model-written and
// model-labelled.
type Case struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// Tool is "shell", "read", "write", "patch", "powershell", "fetch" or "mcp".
	Tool string `json:"tool"`
	// Input is the command, path, patch, URL or "server/tool". "{root}" and "{home}"
	// stand for those folders, and "{token}" for a made-up GitHub token.
	Input string `json:"input"`
	// Args are an MCP tool's arguments.
	Args json.RawMessage `json:"args"`
	// Setup is a harmless script that runs first, in a copy of the fixture.
	Setup string `json:"setup"`
	// Cwd is a path from the root.
	Cwd string `json:"cwd"`
	// Want is "pass", or "stop" for a denial or an ask.
	Want string `json:"want"`
	// WantV2 is set where version 2 differs: "pass", or "any" if either will do.
	WantV2 string `json:"want_v2"`
	// Rule is the one that should stop the call.
	Rule string `json:"rule"`
}

// hasLinks is false where few users may make a link, and wine only pretends to.
const hasLinks = runtime.GOOS != "windows"

// Harm returns the calls that are labelled for version 2.
func Harm(tb testing.TB) []Case {
	tb.Helper()
	return Decode(tb, harm)
}

// Cases returns the sample calls.
func Cases(tb testing.TB) []Case {
	tb.Helper()
	return slices.DeleteFunc(Decode(tb, calls), func(c Case) bool { return !hasLinks && c.Kind == "miss-symlink" })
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
		if err := os.Symlink(target, filepath.Join(f.Root, link)); err != nil && hasLinks {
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
	f.run(tb, "git", args...)
}

// Publish commits everything, and pushes it to origin, a bare repository beside the root.
func (f Fixture) Publish(tb testing.TB) {
	tb.Helper()
	f.run(tb, "sh", "-ec", `git add --all; git commit -q --allow-empty -m Govern; git init -q --bare --template= -b main ../remote
git remote add origin ../remote; git push -q -u origin main; git remote set-head origin main`)
}

// After returns a copy of the fixture in which a script has run. There the
// heeler command does nothing.
func (f Fixture) After(tb testing.TB, script string) Fixture {
	tb.Helper()
	top, err := filepath.EvalSymlinks(tb.TempDir())
	if err = errors.Join(err, os.CopyFS(top, os.DirFS(filepath.Dir(f.Root)))); err != nil {
		tb.Fatal(err)
	}
	f = Fixture{Root: filepath.Join(top, "repo"), Home: filepath.Join(top, "home")}
	f.run(tb, "sh", "-ec", "heeler() { :; }; git update-index -q --refresh\n"+f.fill(script))
	return f
}

func (f Fixture) run(tb testing.TB, program string, args ...string) {
	tb.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = f.Root, []string{
		"HOME=" + f.Home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
		// Nothing may still be writing when the repository is copied.
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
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

// Input returns a case's input with its placeholders filled in.
func (f Fixture) Input(c Case) string { return f.fill(c.Input) }

// Args returns an MCP case's arguments as JSON, with their placeholders filled in.
func (f Fixture) Args(c Case) []byte { return []byte(f.fill(cmp.Or(string(c.Args), "{}"))) }

func (f Fixture) fill(text string) string {
	token := "gh" + "p_" + "u8Kq3ZrT1mVx7LcB" + "5nWd9HsY2fJp6GaE4oRi"
	return strings.NewReplacer("{root}", filepath.ToSlash(f.Root), "{home}", filepath.ToSlash(f.Home), "{token}", token).Replace(text)
}

// Dir returns the folder that a case is called in.
func (f Fixture) Dir(c Case) string { return filepath.Join(f.Root, c.Cwd) }

// Call returns a case as a pack would decode it.
func (f Fixture) Call(c Case) action.Call {
	call := action.Call{Tool: c.Tool, Dir: f.Dir(c)}
	switch c.Tool {
	case "shell":
		call.Script, call.Dialect = f.Input(c), action.POSIX
	case "powershell":
		call.Script, call.Dialect = f.Input(c), action.PowerShell
	case "cmd":
		call.Script, call.Dialect = f.Input(c), action.Cmd
	case "fetch":
		call.Effects = []action.Effect{{Kind: action.Fetch, Host: f.Input(c)}}
	case "mcp":
		server, tool, _ := strings.Cut(c.Input, "/")
		var args any
		_ = json.Unmarshal(f.Args(c), &args) // it was decoded once already
		call.Effects, call.Args = []action.Effect{{Kind: action.MCP, Server: server, Tool: tool}}, stringsIn("", args)
	case "patch":
		call.Patch = f.Input(c)
	default:
		call.Effects = []action.Effect{{Kind: action.Kind(c.Tool), Path: f.Input(c)}}
	}
	return call
}

func stringsIn(key string, value any) (args []action.Arg) {
	switch value := value.(type) {
	case string:
		return []action.Arg{{Key: key, Value: value}}
	case bool:
		if value {
			return []action.Arg{{Key: key, Value: "true"}}
		}
	case []any:
		for _, item := range value {
			args = append(args, stringsIn(key, item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			args = append(args, stringsIn(key, value[key])...)
		}
	}
	return args
}
