package hook

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/guardtest"
)

func newHook(tb testing.TB) (*Hook, guardtest.Fixture) {
	tb.Helper()
	f := guardtest.New(tb)
	f.Write(tb, ".heeler/policy.toml", "version = 1\n")
	pack, err := registry.Find("codex")
	if err != nil {
		tb.Fatal(err)
	}
	env := map[string]string{"HOME": f.Home, "USERPROFILE": f.Home, "HEELER_STATE_DIR": filepath.Join(f.Home, "state")}
	return &Hook{
		Codec: pack, Packs: registry.All(), Now: time.Now(), Status: func(string) string { return "STATUS" },
		Process: client.Process{Dir: f.Root, Getenv: func(name string) string { return env[name] }},
	}, f
}

func envelope(tool, command string, more ...any) io.Reader {
	fields := append([]any{"hook_event_name", "PreToolUse", "session_id", "s", "tool_name", tool, "tool_input", client.Object("command", command)}, more...)
	return strings.NewReader(string(client.Object(fields...)))
}

type panicking struct{ client.Codec }

func (panicking) Decode([]byte, client.Process) (client.Event, error) { panic("SECRET") }

func TestWhateverGoesWrongBlocks(t *testing.T) {
	stalled, writer := io.Pipe()
	defer writer.Close()
	for _, c := range []struct {
		name   string
		stdin  io.Reader
		change func(*Hook)
		want   string
	}{
		{"empty", strings.NewReader(" \n"), nil, "bad-envelope"},
		{"unreadable", iotest.ErrReader(errors.New("broken pipe")), nil, "bad-envelope"},
		{"cut off", strings.NewReader(`{"tool_name": "Ba`), nil, "bad-envelope"},
		{"null", strings.NewReader(`null`), nil, "bad-envelope"},
		{"no tool", strings.NewReader(`{}`), nil, "names no tool"},
		{"no command", strings.NewReader(`{"tool_name": "Bash", "tool_input": {}}`), nil, "it has no"},
		{"wrong type", strings.NewReader(`{"tool_name": "Bash", "tool_input": {"command": 1}}`), nil, "wrong type"},
		{"a list", strings.NewReader(`{"tool_name": "Bash", "tool_input": {"command": ["git", "push"]}}`), nil, "wrong type"},
		{"deep JSON", strings.NewReader(`{"tool_name": "x", "tool_input": ` + strings.Repeat("[", 100_000)), nil, "bad-envelope"},
		{"deep shell", envelope("Bash", strings.Repeat("$(", 100_000)), nil, "denied by"},
		{"too large", envelope("Bash", strings.Repeat("x", MaxEnvelope)), nil, "larger than 16 MB"},
		{"stalled", stalled, func(h *Hook) { h.Deadline = time.Millisecond }, "deadline"},
		{"panic", envelope("Bash", "ls"), func(h *Hook) { h.Codec = panicking{h.Codec} }, "internal-error"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h, _ := newHook(t)
			codex := h.Codec.(*client.Spec)
			if h.Deadline = time.Minute; c.change != nil {
				c.change(h)
			}
			reply := h.Run(c.stdin)
			if out := string(reply.Stdout); codex.Hear(reply) != action.Deny || !strings.Contains(out, c.want) || strings.Contains(out, "SECRET") {
				t.Errorf("got %s", out)
			}
		})
	}
}

// slow takes its time over a call that has arrived, as a starved machine does.
type slow struct {
	client.Codec
	by time.Duration
}

func (s slow) Decode(envelope []byte, p client.Process) (client.Event, error) {
	time.Sleep(s.by)
	return s.Codec.Decode(envelope, p)
}

func TestABusyMachineIsWaitedForButNotForEver(t *testing.T) {
	if Patience >= client.HookTimeout*time.Second {
		t.Error("the client would give up first, and run the call")
	}
	for deadline, c := range map[time.Duration]struct {
		delay time.Duration
		stops bool
	}{time.Second: {1100 * time.Millisecond, false}, 20 * time.Millisecond: {time.Hour, true}} {
		h, _ := newHook(t)
		h.Codec, h.Deadline = slow{h.Codec, c.delay}, deadline
		if out := string(h.Run(envelope("Bash", "ls")).Stdout); strings.Contains(out, "deadline") != c.stops {
			t.Errorf("after %v: got %s", c.delay, out)
		}
	}
}

func TestLargeCallsAndByteOrderMarksPass(t *testing.T) {
	h, _ := newHook(t)
	h.Deadline = time.Minute
	for name, stdin := range map[string]io.Reader{
		"5 MB write":   envelope("apply_patch", "*** Begin Patch\n*** Add File: big.txt\n"+strings.Repeat("+a line of text, 32 bytes long..\n", 5<<15)+"*** End Patch"),
		"1 MB heredoc": envelope("Bash", "cat > big.txt <<'EOF'\n"+strings.Repeat("git push $(sudo x) and cat .env\n", 1<<15)+"EOF"),
		"two BOMs":     io.MultiReader(strings.NewReader("\ufeff\ufeff"), envelope("Bash", "ls", "a_new_field", 1)),
	} {
		if reply := h.Run(stdin); len(reply.Stdout) > 0 || reply.Code != 0 {
			t.Errorf("%s: got %s", name, reply.Stdout)
		}
	}
}

func TestTheUserHookIsSilentOnlyOutsideProjects(t *testing.T) {
	h, f := newHook(t)
	h.User = true
	if reply := h.Run(strings.NewReader("{")); !strings.Contains(string(reply.Stdout), "bad-envelope") {
		t.Errorf("inside: %s", reply.Stdout)
	}
	h.Process.Dir = f.Home
	for _, stdin := range []io.Reader{strings.NewReader("{"), envelope("Bash", "git push", "cwd", f.Root)} {
		if reply := h.Run(stdin); len(reply.Stdout) > 0 {
			t.Errorf("outside: %s", reply.Stdout)
		}
	}
}

func TestAStartThroughALinkKeepsThePolicyAboveIt(t *testing.T) {
	h, f := newHook(t)
	h.Process.Dir = filepath.Join(f.Root, "out")
	if err := os.Symlink(f.Home, h.Process.Dir); err != nil {
		t.Fatal(err)
	}
	if reply := h.Run(envelope("Bash", "git push")); !strings.Contains(string(reply.Stdout), "git-push") {
		t.Errorf("got %s", reply.Stdout)
	}
}

func TestABoundRuleComesOnceForEachContext(t *testing.T) {
	h, f := newHook(t)
	f.Write(t, ".heeler/rules/js.md", "---\npaths: \"*.js\"\n---\nBOUND\n")
	start := func(source string) io.Reader {
		return envelope("", "", "hook_event_name", "SessionStart", "source", source)
	}
	for i, c := range []struct {
		stdin io.Reader
		want  bool
	}{
		{envelope("Bash", "cat README.md"), false},
		{envelope("Bash", "cat src/app.js .env"), false}, // denied, so the rule must come again
		{envelope("Bash", "cat src/app.js"), true},
		{envelope("Bash", "cat src/app.js"), false},
		{envelope("Bash", "cat src/app.js", "agent_id", "sub"), true},
		{envelope("Bash", "cat src/app.js", "session_id", "other"), true},
		{start("resume"), false},
		{envelope("Bash", "cat src/app.js"), false},
		{start("compact"), false},
		{envelope("Bash", "echo x > src/new.js"), true},
	} {
		if out := string(h.Run(c.stdin).Stdout); strings.Contains(out, "BOUND") != c.want {
			t.Errorf("call %d: got %q", i, out)
		}
	}
}

// Whatever arrives, each client gets a reply that it understands, and nothing
// crashes on the way.
func FuzzEnvelope(f *testing.F) {
	h, fixture := newHook(f)
	for _, pack := range h.Packs {
		for _, step := range []client.Step{
			client.Shell("cat .env"), {Kind: client.WriteStep, Path: fixture.Root + "/go.sum", Text: "x"},
			{Kind: client.MCPStep, Server: "a", Tool: "b", Input: client.Object("x", []any{client.Object("path", ".env"), 1})},
		} {
			if sample, ok := pack.Sample(step, client.Scene{Root: fixture.Root, Dir: fixture.Root}); ok {
				f.Add(sample.Envelope)
			}
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, pack := range h.Packs {
			hook := *h
			hook.Codec, hook.Deadline = pack, time.Minute
			reply := hook.Run(strings.NewReader(string(data)))
			if out := string(reply.Stdout) + string(reply.Stderr); strings.Contains(out, "the guard crashed") {
				t.Errorf("%s: %s", pack.Name(), out)
			}
			if !json.Valid([]byte(strings.TrimLeft(string(data), "\ufeff \t\r\n"))) && pack.Hear(reply) != action.Deny {
				t.Errorf("%s lets a malformed envelope pass: %+v", pack.Name(), reply)
			}
		}
	})
}
