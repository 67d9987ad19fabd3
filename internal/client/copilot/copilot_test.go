package copilot

import (
	"path/filepath"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

const boundRule = "---\npaths: [\"src/api/*.go\", \"*.sql\"]\n---\nName every column.\n"

func TestRender(t *testing.T) {
	const rule = ".github/instructions/api.instructions.md"
	p := testutil.Project(t, "", ".heeler/rules/api.md", boundRule)
	files := testutil.Render(t, Spec, p)
	testutil.Holds(t, files[rule], `applyTo: "src/api/*.go,**/*.sql"`)
	testutil.Holds(t, files[hooksFile], `"sessionStart"`, `"powershell"`)
	testutil.Holds(t, files[".github/agents/reviewer.agent.md"], "include-custom-instructions: true\ntools:\n  - read\n  - search\n---")

	p.Peers = []*client.Manifest{{RulesDir: ".claude/rules"}}
	if testutil.Render(t, Spec, p)[rule] != "" {
		t.Error("beside Claude Code's rules, Copilot needs no others")
	}
}

func TestDecode(t *testing.T) {
	const hybrid = `"hook_event_name":"PreToolUse","tool_name":`
	for fields, want := range map[string]string{
		`"cwd":"/p/sub","toolName":"bash","toolArgs":{"command":"ls"}`:          "from /p/sub; posix script ls",
		`"cwd":"/tmp","toolName":"powershell","toolArgs":{"command":"ls"}`:      "in /tmp; powershell script ls",
		`"toolName":"view","toolArgs":"{\"path\":\"a\"}","agentType":"rev"`:     "as rev; read a",
		`"toolName":"grep","toolArgs":{"paths":["a"],"path":"b","glob":".env"}`: "read a +[.env] -[]; read b +[.env] -[]",
		`"toolName":"apply_patch","toolArgs":"*** Begin Patch"`:                 "patch *** Begin Patch",
		`"toolName":"my-fs-read_file","toolArgs":{"path":"a"}`:                  "mcp my-fs read_file; arg path=a",
		`"toolName":"task","toolArgs":{"prompt":"Leave .env alone"}`:            "text Leave .env alone",
		hybrid + `"Write","tool_input":{"path":"a","file_text":"new"}`:          "write a; text new",
		hybrid + `"Edit","tool_input":"*** Begin Patch","agent_type":"rev"`:     "as rev; patch *** Begin Patch",
		`"source":"new","initialPrompt":"go"`:                                   "start",
		`"reason":"complete"`:                                                   "other",
		`"toolArgs":{"command":"ls"},"source":"new"`:                            "error: it names no tool",
		``: "error: it names no tool",
	} {
		if got := testutil.Decode(Spec, "{"+fields+"}", testutil.Process("/p")); got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
}

func TestBorrow(t *testing.T) {
	for _, envelope := range testutil.ClaudeEnvelopes() {
		if Spec.Borrow(client.ClaudeHost, []byte(envelope), testutil.Process("/p", "COPILOT_CLI=1", projectVar+"=/p")) != nil {
			t.Errorf("took Claude Code's %s", envelope)
		}
	}
	for _, envelope := range []string{
		`{"hook_event_name":"PreToolUse","session_id":"s","timestamp":"2026-01-01T00:00:00.000Z","cwd":"/p","tool_name":"Bash","tool_input":{"command":"ls"}}`,
		`{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"path":".env"}}`,
	} {
		codec := Spec.Borrow(client.ClaudeHost, []byte(envelope), testutil.Process("/p"))
		if codec == nil {
			t.Fatalf("missed %s", envelope)
		}
		// A denial here would overrule the question that Copilot's own hook asks.
		if reply := codec.Encode(client.Event{}, client.Answer{Decision: action.Ask, Message: "may I?"}); Spec.Hear(reply) != action.Ask {
			t.Errorf("the question is %+v", reply)
		}
	}
}

func TestInspect(t *testing.T) {
	const off, on = `{"disableAllHooks": true}`, `{"disableAllHooks": false}`
	for _, c := range []struct {
		files []string
		want  string
	}{
		{[]string{claudeFile, off}, "error:hook-disabled"},
		{[]string{claudeLocalFile, off, settingsFile, on}, ""},
		{[]string{localFile, off, settingsFile, on}, "error:hook-disabled"},
		{[]string{hooksFile, "\ufeff{}"}, "error:hook-disabled"},
		{[]string{hooksFile, off}, "error:hook-disabled"},
		{[]string{"CLAUDE.md", "# Ours\r\n@AGENTS.md\r\n"}, "notice:instructions-doubled"},
		{[]string{settingsFile, `{"disabledSkills": ["ship"]}`, ".heeler/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships.\n---\nShip.\n"}, "warning:instructions-overridden"},
	} {
		if got := testutil.Problems(Spec.Inspect(testutil.Project(t, "", c.files...))); got != c.want {
			t.Errorf("%q: got %q, want %q", c.files, got, c.want)
		}
	}
}

func TestTrustAndDiagnose(t *testing.T) {
	p := testutil.Project(t, "", "../home/.copilot/config.json", "// This file is managed automatically.\n{\"trustedFolders\": [\"/other\"]}\n")
	w := testutil.Workstation(p)
	expect := func(want string) {
		t.Helper()
		if got := testutil.Problems(Spec.Diagnose(p, w).Findings); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect("error:untrusted warning:user-hook-off")
	testutil.Trust(t, Spec, p, w)
	expect("")
	w.Dir = filepath.Join(w.Root, "sub")
	expect("")
	w.DirTop = w.Dir
	expect("warning:start-directory")
	if err := isolate.WriteFile(filepath.Join(w.Root, localFile), `{"disableAllHooks": true}`); err != nil {
		t.Fatal(err)
	}
	expect("warning:start-directory error:hook-disabled")
}

func TestDisarmKnowsAnAgentThatStartsPrograms(t *testing.T) {
	for text, want := range map[string]bool{
		"---\nname: a\nhooks:\n  preToolUse: []\n---\n": true,
		"---\r\nmcp-servers:\r\n  a: {}\r\n---\r\n":     true,
		"---\nname: a\n---\nhooks: see the manual\n":    false,
	} {
		if startsPrograms(nil, client.Config{Data: []byte(text)}) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}
