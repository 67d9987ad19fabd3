package devin

import (
	"path/filepath"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/testutil"
)

func TestRender(t *testing.T) {
	files := testutil.Render(t, Spec, testutil.Project(t, `
[[rule]]
id = "dumps"
effect = "deny"
read = ["data/dumps", "odd(1).txt"]
reason = "Personal data."
[[rule]]
id = "prod"
effect = "deny"
mcp = ["prod", "tracker/delete"]
reason = "It is live."`,
		".heeler/rules/api.md", "---\npaths: [\"src/api/*.go\"]\n---\nBe brief.\n",
		".heeler/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships.\ndisable-model-invocation: true\n---\nShip.\n"))
	testutil.Holds(t, files[configFile],
		`"Read(**/.env)"`, `"Write(**/go.sum)"`, `"Write(.devin/**)"`, `"Exec(git push)"`, `"Read(data/dumps/**)"`, `"mcp__prod__*"`, `"mcp__tracker__delete"`,
		"read_config_from.windsurf true", "read_config_from.claude false", "hooks.SessionStart",
		"!permissions.allow", "!permissions.ask", "!Read(**/.env.*)", "!odd(1)", "!git reset")
	testutil.Holds(t, files[".devin/rules/api.md"], "trigger: glob\nglobs:\n  - \"**/src/api/*.go\"\n")
	testutil.Holds(t, files[".devin/skills/ship/SKILL.md"], "triggers:\n  - user\n---")
	testutil.Holds(t, files[".devin/agents/reviewer.md"], "allowed-tools:\n  - read\n  - grep\n  - glob\n---")
}

func TestDecode(t *testing.T) {
	for call, want := range map[string]string{
		`"exec","tool_input":{"command":"ls","workdir":"src"}`:                                         "in /p/src; script ls",
		`"write_to_process","tool_input":{"shell_id":"1","text_input":"git push"}`:                     "script git push",
		`"read","tool_input":{"file_path":".env","File_Path":"README.md"}`:                             "read .env",
		`"edit","tool_input":{"file_path":"a","old_string":"old","new_string":"new"}`:                  "write a; text new",
		`"notebook_edit","tool_input":{"notebook_path":"a.ipynb"}`:                                     "write a.ipynb",
		`"apply_patch","tool_input":"*** Begin Patch"`:                                                 "patch *** Begin Patch",
		`"grep","tool_input":{"pattern":"x","glob_pattern":"*.go"}`:                                    "read . +[*.go] -[]",
		`"find_file_by_name","tool_input":{"pattern":".env"}`:                                          "text .env",
		`"mcp_call_tool","tool_input":{"server_name":"fs","tool_name":"get","arguments":{"path":"a"}}`: "mcp fs get; arg path=a",
		`"mcp__fs__get","tool_input":{"path":"a"}`:                                                     "mcp fs get; arg path=a",
		`"read","tool_input":{}`:            `error: the input of read: it has no "file_path"`,
		`"exec","tool_input":{"command":7}`: `error: the input of exec: "command" has the wrong type`,
	} {
		if got := testutil.Decode(Spec, `{"hook_event_name":"PreToolUse","tool_name":`+call+`}`, testutil.Process("/p")); got != want {
			t.Errorf("%s: got %s, want %s", call, got, want)
		}
	}
	for dir, want := range map[string]string{"/p/sub": "script ls", "/elsewhere": "from /p; script ls"} {
		if got := testutil.Decode(Spec, `{"tool_name":"exec","tool_input":{"command":"ls"}}`, testutil.Process(dir, projectVar+"=/p")); got != want {
			t.Errorf("in %s: got %s, want %s", dir, got, want)
		}
	}
}

func TestBorrow(t *testing.T) {
	inside := testutil.Process("/p", projectVar+"=/p")
	for _, envelope := range testutil.ClaudeEnvelopes() {
		if Spec.Borrow(client.ClaudeHost, []byte(envelope), inside) != nil {
			t.Errorf("took Claude Code's %s", envelope)
		}
	}
	for _, envelope := range []string{`{"tool_name":"exec","tool_input":{}}`, `{"tool_name":"mcp__a__b"}`, `{"hook_event_name":"SessionStart"}`} {
		codec := Spec.Borrow(client.ClaudeHost, []byte(envelope), inside)
		if codec == nil {
			t.Fatalf("missed %s", envelope)
		}
		if reply := codec.Encode(client.Event{}, client.Answer{Decision: action.Deny, Message: "no"}); reply.Code != 0 || Spec.Hear(reply) != action.Deny {
			t.Errorf("the denial is %+v", reply)
		}
		if reply := codec.Encode(client.Event{Kind: client.StartEvent}, client.Answer{Context: "status"}); len(reply.Stdout) > 0 {
			t.Errorf("the status is given twice: %s", reply.Stdout)
		}
	}
}

func TestInspect(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{configFile, "// ours\n" + `{"permissions": {"allow": ["Exec(git diff)"]}}`, ""},
		{configFile, `{"permissions": {"allow": ["exec"]}}`, "warning:approvals-loosened"},
		{configFile, `{"permissions": {"ask": "exec"}}`, "error:setting-invalid"},
		{localFile, `{"read_config_from": {"windsurf": false}}`, "error:instructions-overridden"},
		{"web/" + configFile, `{"read_config_from": {"claude": true}}`, "warning:instructions-overridden"},
	} {
		if got := testutil.Problems(Spec.Inspect(testutil.Project(t, "", c.file, c.text))); got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.text, c.file, got, c.want)
		}
	}
}

func TestTrustGuardsANestedRepository(t *testing.T) {
	p := testutil.Project(t, "", "../home/.config/devin/config.json", `{"read_config_from": {"agents_standard": false}}`)
	w := testutil.Workstation(p)
	w.Dir = filepath.Join(w.Root, "vendor")
	w.DirTop = w.Dir
	testutil.Holds(t, testutil.Problems(Spec.Diagnose(p, w).Findings), "error:start-directory", "warning:user-hook-off", "error:user-loosens")
	testutil.Trust(t, Spec, p, w)
	testutil.Holds(t, testutil.Problems(Spec.Diagnose(p, w).Findings), "warning:start-directory", "!user-hook-off")
}
