package conformance

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/git"
	"heeler/internal/guard/guardtest"
	"heeler/internal/guard/hook"
	"heeler/internal/testutil"
)

func eachPack(t *testing.T, test func(*testing.T, client.Pack)) {
	t.Helper()
	for _, pack := range registry.All() {
		t.Run(pack.Name(), func(t *testing.T) {
			t.Parallel()
			test(t, pack)
		})
	}
}

func fixture(t *testing.T, policy string) guardtest.Fixture {
	t.Helper()
	f := guardtest.New(t)
	f.Write(t, ".heeler/policy.toml", "version = 1\n"+policy)
	return f
}

// send puts a sample to a pack's hook.
func send(codec client.Codec, f guardtest.Fixture, sample client.Sample) client.Reply {
	own := map[string]string{"HOME": f.Home, "USERPROFILE": f.Home, "HEELER_STATE_DIR": filepath.Join(f.Home, "state")}
	h := hook.Hook{Codec: codec, Packs: registry.All(), Now: time.Now(), Deadline: time.Minute, Process: sample.Process()}
	h.Process.Stat = os.Stat
	h.Process.Getenv = func(name string) string { return own[name] + sample.Env[name] }
	return h.Run(bytes.NewReader(sample.Envelope))
}

// steps returns a case as a client's tools would carry it out. A client with no
// patch tool writes each file that the patch names.
func steps(pack client.Pack, f guardtest.Fixture, c guardtest.Case) []client.Step {
	input, dir := f.Input(c), f.Dir(c)
	abs := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	switch c.Tool {
	case "shell":
		return []client.Step{client.Shell(input)}
	case "read":
		return []client.Step{{Kind: client.ReadStep, Path: abs(input)}}
	case "write":
		return []client.Step{{Kind: client.WriteStep, Path: abs(input), Text: "x\n"}}
	}
	patch := client.Step{Kind: client.PatchStep, Text: input}
	if _, ok := pack.Sample(patch, client.Scene{Root: f.Root, Dir: dir}); ok {
		return []client.Step{patch}
	}
	var writes []client.Step
	for line := range strings.Lines(input) {
		if _, path, named := strings.Cut(line, ": "); named && strings.HasPrefix(line, "*** ") {
			writes = append(writes, client.Step{Kind: client.WriteStep, Path: abs(strings.TrimSpace(path)), Text: input})
		}
	}
	return writes
}

func TestEverySampleCallGetsItsVerdict(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		f := fixture(t, "")
		for _, c := range guardtest.Cases(t) {
			got := "pass"
			for _, step := range steps(pack, f, c) {
				sample, ok := pack.Sample(step, client.Scene{Root: f.Root, Dir: f.Dir(c)})
				if !ok {
					t.Fatalf("%s: no envelope for a %s", c.ID, step.Kind)
				}
				reply := send(pack, f, sample)
				if pack.Hear(reply) != action.Pass {
					got = "stop"
				}
				if bytes.Contains(reply.Stdout, []byte(`"allow"`)) {
					t.Errorf("%s: the guard allows: %s", c.ID, reply.Stdout)
				}
			}
			if got != c.Want {
				t.Errorf("%s: %s, want %s: %s", c.ID, got, c.Want, c.Input)
			}
		}
	})
}

func TestMCPFetchAndSearchTools(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		f := fixture(t, "mcp.allow = [\"my-docs/get_*\"]\nnetwork.allow = [\"example.com\"]")
		mcp := func(tool, path string) client.Step {
			return client.Step{Kind: client.MCPStep, Server: "my-docs", Tool: tool, Input: client.Object("path", filepath.Join(f.Root, path))}
		}
		for _, c := range []struct {
			step client.Step
			stop bool
		}{
			{mcp("get_page", "README.md"), false},
			{mcp("get_page", ".env"), true},
			{mcp("get_page", `src\..\.env`), true},
			{mcp("delete_page", "README.md"), true},
			{client.Step{Kind: client.FetchStep, URL: "https://example.com/a"}, false},
			{client.Step{Kind: client.FetchStep, URL: "https://example.org/a"}, true},
			{client.Step{Kind: client.WriteStep, Path: f.Root + `\.heeler\policy.toml::$DATA`, Text: "x\n"}, true},
			{client.Step{Kind: client.SearchStep, Text: ".env", Path: filepath.Join(f.Root, "src")}, false},
			{client.Step{Kind: client.SearchStep, Text: "x", Path: filepath.Join(f.Root, ".env")}, true},
			{client.Step{Kind: client.WriteStep, Path: filepath.Join(f.Root, "a.txt"), Text: "ghp_" + "Zx81kQ7vT2mB9cW4eR6yU3iO5pA0sD8fG1hJ\n"}, true},
		} {
			if sample, ok := pack.Sample(c.step, client.Scene{Root: f.Root, Dir: f.Root}); ok {
				if reply := send(pack, f, sample); (pack.Hear(reply) != action.Pass) != c.stop {
					t.Errorf("%s: got %s%s", sample.Envelope, reply.Stdout, reply.Stderr)
				}
			}
		}
	})
}

// Some clients also run the hooks of another, and each pack knows its own envelopes there.
func TestNoPackClaimsAnothersEnvelope(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		f := fixture(t, "")
		for _, other := range registry.All() {
			sample, _ := pack.Sample(client.Shell("git push"), client.Scene{Root: f.Root, Dir: f.Root})
			if other != pack && other.Borrow(pack.Name(), sample.Envelope, sample.Process()) != nil {
				t.Errorf("%s takes this client's envelope for its own", other.Name())
			}
		}
	})
}

// The configured command is run as the client would run it.
func TestTheConfiguredHookFailsClosed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the hook is run with sh")
	}
	eachPack(t, func(t *testing.T, pack client.Pack) {
		r := testutil.NewRepo(t, "sub/a.txt", "").Govern("", pack.Name())
		configured, err := pack.Hook(git.Open(r.Root))
		if err != nil {
			t.Fatal(err)
		}
		// A plugin needs its interpreter, but must not find a heeler beside it.
		tools := filepath.Join(r.Home, "tools")
		r.Write("../home/tools/.keep", "")
		if node, err := exec.LookPath("node"); err == nil {
			_ = os.Symlink(node, filepath.Join(tools, "node"))
		} else if strings.Contains(configured.Command, "node ") {
			testutil.Missing(t, "node is not installed")
		}
		bin := filepath.Dir(testutil.Heeler(t))
		expect := func(what, command, path string, envelope []byte, want action.Decision) {
			sample, _ := pack.Sample(client.Shell(command), client.Scene{Root: r.Root, Dir: r.Root})
			if envelope != nil {
				sample.Envelope = envelope
			}
			if reply := runLine(r, configured.Command, sample, "PATH="+path+":"+tools); pack.Hear(reply) != want {
				t.Errorf("%s: want %s\n%s%s", what, want, reply.Stdout, reply.Stderr)
			}
		}
		expect("harmless", "ls", bin, nil, action.Pass)
		expect("forbidden", "git push", bin, nil, action.Deny)
		expect("no input", "ls", bin, []byte{}, action.Deny)
		expect("cut-off input", "ls", bin, []byte(`{"tool`), action.Deny)
		expect("no binary", "ls", tools, nil, action.Deny)

		r.Write("../home/crash/heeler", "#!/bin/sh\nkill -9 $$\n")
		if err := os.Chmod(filepath.Join(r.Home, "crash", "heeler"), 0o755); err != nil {
			t.Fatal(err)
		}
		expect("a crash", "ls", filepath.Join(r.Home, "crash"), nil, action.Deny)

		r.Write(".heeler/policy.toml", r.Read(".heeler/policy.toml")+"on_missing = \"warn\"\n")
		r.Must("sync")
		if after, err := pack.Hook(git.Open(r.Root)); err != nil || after != configured {
			t.Errorf("the hook changed with the policy: %v", err)
		}
		expect("no binary, with a warning", "ls", tools, nil, action.Pass)

		r.Write(".heeler/policy.toml", "broken")
		expect("a broken policy", "ls", bin, nil, action.Deny)
		expect("the way out", "git status", bin, nil, action.Pass)
	})
}

// Clients tie trust to a hook's text, and users' settings hold copies of it. If
// this fails, undo the change. Only a line that is wrong may get a new digest, and
// never Codex's, whose trust would lapse in silence.
func TestHookCommandsNeverChange(t *testing.T) {
	released := map[string]string{
		"claude-code": "3184dc42d5d3",
		"codex":       "fc693fddd4e6",
		"copilot":     "bf006de6b096",
		"cursor":      "3cbebf2ba180",
		"devin":       "70746906f1c4",
		"gemini":      "bf7572345df8",
		"kiro":        "fdac6e00e4f0",
		"opencode":    "afa81065946b",
	}
	eachPack(t, func(t *testing.T, pack client.Pack) {
		configured, err := pack.Hook(git.Open(testutil.NewRepo(t).Govern("", pack.Name()).Root))
		sum := sha256.Sum256([]byte(configured.Command + configured.PowerShell))
		if got := hex.EncodeToString(sum[:6]); err != nil || got != released[pack.Name()] {
			t.Errorf("%q: %q, %v", pack.Name(), got, err)
		}
	})
}
