package claudecode

import (
	"fmt"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/testutil"
)

func TestDecode(t *testing.T) {
	proc := client.Sample{Dir: "/tmp", Env: map[string]string{projectDirVar: "/p"}}.Process()
	for _, c := range []struct{ tool, input, want string }{
		{"Monitor", `{"command": "tail -f a"}`, "posix tail -f a"},
		{"Monitor", `{"ws": {"url": "wss://a.example"}}`, "fetch wss://a.example"},
		{"PowerShell", `{"command": "dir"}`, "powershell dir"},
		{"NotebookEdit", `{"notebook_path": "/p/a.ipynb", "new_source": "x"}`, "write /p/a.ipynb"},
		{"Grep", `{"pattern": ".env"}`, "read ."},
		{"Glob", `{"pattern": "**/.env"}`, ""},
		{"Agent", `{"prompt": "Never read .env"}`, ""},
		{"ReadMcpResourceTool", `{"server": "docs", "uri": "a"}`, "mcp docs"},
		{"mcp__docs__get", `{}`, "mcp docs"},
		{"Monitor", `{}`, "error"},
		{"Read", `{"File_Path": "a"}`, "error"},
		{"", `{}`, "error"},
	} {
		e, err := Spec.Decode(fmt.Appendf(nil, `{"hook_event_name": "PreToolUse", "cwd": "/tmp", "tool_name": %q, "tool_input": %s}`, c.tool, c.input), proc)
		got := fmt.Sprint(e.Call.Dialect, " ", e.Call.Script)
		for _, effect := range e.Call.Effects {
			got += fmt.Sprint(effect.Kind, " ", effect.Path, effect.Host, effect.Server)
		}
		if err != nil {
			got = "error"
		}
		if strings.TrimSpace(got) != c.want || err == nil && e.Start != "/p" {
			t.Errorf("%s %s: got %q from %s", c.tool, c.input, got, e.Start)
		}
	}
}

func callHook(t *testing.T, r *testutil.Repo, envelope string, args ...string) action.Decision {
	t.Helper()
	cmd := r.Command(testutil.Heeler(t), append([]string{"hook", "claude-code"}, args...)...)
	cmd.Stdin = strings.NewReader(envelope)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return Spec.Hear(client.Reply{Stdout: out})
}

func TestChangedSettingsAreRefusedOnlyInAGovernedProject(t *testing.T) {
	governed, other := testutil.NewRepo(t).Govern("", "claude-code"), testutil.NewRepo(t)
	for source, want := range map[string]action.Decision{
		"project_settings": action.Deny, "local_settings": action.Deny, "user_settings": action.Deny, "skills": action.Pass,
	} {
		envelope := `{"hook_event_name": "ConfigChange", "source": "` + source + `"}`
		if got := callHook(t, governed, envelope); got != want {
			t.Errorf("%s: got %s", source, got)
		}
		if got := callHook(t, other, envelope, "--user"); got != action.Pass {
			t.Errorf("%s, elsewhere: got %s", source, got)
		}
	}
}

func TestTheGuardAsksOnlyWhereAHumanAnswers(t *testing.T) {
	r := testutil.NewRepo(t).Govern("", "claude-code")
	answering := func(matcher string) string {
		return `{"hooks": {"PermissionRequest": [{"matcher": "` + matcher + `", "hooks": [{"type": "command", "command": "true"}]}]}}`
	}
	for _, c := range []struct {
		mode, local string
		want        action.Decision
	}{
		{"default", "{}", action.Ask},
		{"bypassPermissions", "{}", action.Ask},
		{"dontAsk", "{}", action.Deny},
		{"default", answering("ExitPlanMode|Edit"), action.Ask},
		{"default", answering("Edit|Bash"), action.Deny},
		{"default", answering("B.*"), action.Deny},
		{"default", answering(""), action.Deny},
	} {
		r.Write(localFile, c.local)
		envelope := `{"hook_event_name": "PreToolUse", "transcript_path": "t", "permission_mode": "` + c.mode +
			`", "tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}`
		if got := callHook(t, r, envelope); got != c.want {
			t.Errorf("%s with %s: got %s", c.mode, c.local, got)
		}
	}
}
