package hook

import (
	"io"
	"strings"
	"testing"
	"time"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/guardtest"
	"heeler/internal/testutil"
)

const plum, pear = "plum7Tr33" + "harbour9Lantern", "pear4Bl00m" + "meadow2Candle"

func redactingHook(t *testing.T, name string) (*Hook, guardtest.Fixture) {
	t.Helper()
	h, f := newHook(t)
	h.Codec, _ = registry.Find(name)
	h.Deadline = time.Minute
	f.Write(t, ".heeler/policy.toml", "version = 2\nsandbox.level = \"off\"\n")
	f.Write(t, ".env", "\ufeffAPI_KEY="+plum+"\r\nNODE_ENV=development\r\n")
	return h, f
}

func gave(output any, more ...any) io.Reader {
	return envelope("Bash", "make", append([]any{"hook_event_name", "PostToolUse", "transcript_path", "/t", "tool_use_id", "1", "tool_response", output}, more...)...)
}

func TestWhatIsRedactedAndWhatStays(t *testing.T) {
	exception := "version = 2\n[[exception]]\nid = \"x\"\nrule = \"secret-files\"\neffect = \"allow\"\nread = [\".env\"]\nreason = \"Made up.\"\napproved_by = \"Ann\"\nexpires = 2999-01-01\n"
	for _, c := range []struct{ name, file, text, output, want string }{
		{"a value", "", "", "got " + plum + ".", "got [heeler:redacted API_KEY]."},
		{"words, hashes and ids", "", "", "development 9fceb02d0ae598e95dc970b74767f19372d61af8 123e4567-e89b-12d3-a456-426614174000", ""},
		{"a file deep down", "a/b/c/.env.local", "TOKEN=" + pear, pear, "[heeler:redacted TOKEN]"},
		{"a template's own value", ".env.example", "TOKEN=" + pear, pear, ""},
		{"a template that was made from the real file", ".env.example", "API_KEY=" + plum, plum, "[heeler:redacted API_KEY]"},
		{"an excepted file", ".heeler/policy.toml", exception, plum, ""},
		{"a broken policy", ".heeler/policy.toml", "<<<<<<< HEAD", "diff " + plum, "diff [heeler:redacted API_KEY]"},
		{"a vendor's token", "", "", "ghp" + "_x7Kq2Lm9Rt4Vp8Zw3Bn6Cd1Fg5Hj0Ys2Ue7A", "[heeler:redacted GitHub token]"},
		{"a picture", "", "", "iVBORw0KGgo" + plum, ""},
		{"text that is like a form", "", "", `"%o" %s %e ` + plum, `\"%o\" %s %e [heeler:redacted API_KEY]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			h, f := redactingHook(t, client.ClaudeHost)
			if c.file != "" {
				f.Write(t, c.file, c.text)
			}
			out := string(h.Run(gave(client.Object("stdout", c.output, "big", 12345678901234567, "ok", true))).Stdout)
			if want := `"updatedToolOutput":{"stdout":"` + c.want + `","big":12345678901234567,"ok":true}`; c.want == "" && out != "" || c.want != "" && !strings.Contains(out, want) {
				t.Errorf("got %s", out)
			}
		})
	}
}

func TestWhatACommittedTemplateShowsStays(t *testing.T) {
	h, _ := redactingHook(t, "codex")
	r := testutil.NewRepo(t, ".heeler/policy.toml", "version = 2\n", "web/.env.example", "A_KEY="+pear)
	r.Write("web/.env", "A_KEY="+pear+"\nB_KEY="+plum)
	h.Process.Dir = r.Root
	testutil.Holds(t, string(h.Run(gave(pear+" "+plum)).Stdout), pear+" [heeler:redacted B_KEY]")
}

func TestANewSecretIsRedactedAtOnce(t *testing.T) {
	h, f := redactingHook(t, "codex")
	before := string(h.Run(gave(pear)).Stdout)
	f.Write(t, ".env", "API_KEY="+pear)
	if after := string(h.Run(gave(pear)).Stdout); before != "" || !strings.Contains(after, "[heeler:redacted API_KEY]") {
		t.Errorf("before %s, after %s", before, after)
	}
}

func TestOfTwoHooksOneGivesTheOutputAndBothReplaceIt(t *testing.T) {
	h, _ := redactingHook(t, "codex")
	var got []string
	for _, h.User = range []bool{false, true, true, false, false, false} {
		out := string(h.Run(gave("got " + plum)).Stdout)
		if !strings.Contains(out, `"decision":"block"`) {
			t.Errorf("got %s", out)
		}
		got = append(got, map[bool]string{true: "whole", false: "short"}[strings.Contains(out, "got [")])
	}
	if strings.Join(got, " ") != "whole short whole short whole whole" {
		t.Errorf("got %v", got)
	}
}

func TestOutputThatCannotBeSearchedIsWithheld(t *testing.T) {
	stalled, writer := io.Pipe()
	defer writer.Close()
	for name, c := range map[string]struct {
		stdin  io.Reader
		change func(*Hook)
	}{
		"too large": {gave(strings.Repeat("x", MaxEnvelope)), func(*Hook) {}},
		"stalled":   {stalled, func(h *Hook) { h.Deadline = time.Millisecond }},
		"panic":     {gave(plum), func(h *Hook) { h.Process.Environ = func() []string { panic(plum) } }},
	} {
		h, _ := redactingHook(t, "codex")
		h.Process.Event = "PostToolUse"
		c.change(h)
		if out := string(h.Run(c.stdin).Stdout); !strings.Contains(out, `"decision":"block"`) || !strings.Contains(out, "withheld") || strings.Contains(out, plum) {
			t.Errorf("%s: %s", name, out)
		}
	}
}

func TestAFailureAroundATurnIsOnlyTold(t *testing.T) {
	for _, event := range []string{"UserPromptSubmit", "Stop"} {
		h, _ := redactingHook(t, "codex")
		h.Process.Event, h.Codec = event, panicking{h.Codec}
		if reply := h.Run(strings.NewReader("{}")); reply.Code != 0 || !strings.HasPrefix(string(reply.Stdout), `{"systemMessage":"heeler: this turn`) {
			t.Errorf("%s: %s", event, reply.Stdout)
		}
	}
}

func TestAFailedCommandsSecretEndsTheRunOnce(t *testing.T) {
	h, _ := redactingHook(t, client.ClaudeHost)
	batch := func() string { return string(h.Run(gave(nil, "hook_event_name", "PostToolBatch")).Stdout) }
	h.Run(gave(nil, "hook_event_name", "PostToolUseFailure", "error", "Exit code 1"))
	plain := batch()
	h.Run(gave(nil, "hook_event_name", "PostToolUseFailure", "error", "Exit code 1\n"+plum))
	if first, second := batch(), batch(); plain+second != "" || !strings.Contains(first, `"block"`) || !strings.Contains(first, "API_KEY") {
		t.Errorf("got %q, %q, %q", plain, first, second)
	}
}

func TestAMarkIsNotWrittenIntoAFile(t *testing.T) {
	const mark = "[heeler:redacted API_KEY]"
	h, f := redactingHook(t, client.ClaudeHost)
	f.Write(t, "about.md", "A mark looks like "+mark+".\n")
	for _, c := range []struct {
		step   client.Step
		denied bool
	}{
		{client.Step{Kind: client.WriteStep, Path: f.Root + "/config.yml", Text: "key: " + mark}, true},
		{client.Step{Kind: client.EditStep, Path: f.Root + "/README.md", Old: "a", Text: mark}, true},
		{client.Shell("cat > config.yml <<'EOF'\nkey: " + mark + "\nEOF"), true},
		{client.Shell("echo 'KEY=" + mark + "' >> .env"), true},
		{client.Shell("sed -i 's/a/" + mark + "/' README.md"), true},
		{client.Step{Kind: client.EditStep, Path: f.Root + "/README.md", Old: mark, Text: "$API_KEY"}, false},
		{client.Step{Kind: client.WriteStep, Path: f.Root + "/about.md", Text: "Marks look like " + mark}, false},
		{client.Shell("grep -c -F '" + mark + "' README.md 2>/dev/null"), false},
	} {
		sample, _ := h.Codec.(client.Pack).Sample(c.step, client.Scene{Root: f.Root, Dir: f.Root})
		if out := string(h.Run(strings.NewReader(string(sample.Envelope))).Stdout); strings.Contains(out, "would write the mark") != c.denied {
			t.Errorf("%+v: %s", c.step, out)
		}
	}
}

func TestASecretFileThatWasJustPutBackIsRedacted(t *testing.T) {
	w := newWatched(t, "")
	w.sh("mkdir web; echo API_KEY=" + plum + " >web/.env")
	w.pre("1", "./tidy.sh")
	w.sh("rm web/.env")
	testutil.Holds(t, w.event("PostToolUse", "tool_use_id", "1", "tool_name", "Bash", "tool_input", client.Object("command", "./tidy.sh"), "tool_response", plum),
		"[heeler:redacted API_KEY]")
}
