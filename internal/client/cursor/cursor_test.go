package cursor

import (
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/testutil"
)

func TestRender(t *testing.T) {
	p := testutil.Project(t, `
[[rule]]
id = "dumps"
effect = "deny"
read = ["data/dumps/**", "tmp/", "*.bak"]
reason = "Personal data."`,
		".heeler/rules/api.md", "---\npaths: [\"src/api/*.go\"]\n---\nBe brief.\n",
		".heeler/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships.\ndisable-model-invocation: true\n---\nShip.\n")
	files := testutil.Render(t, Spec, p)
	testutil.Holds(t, files[permissionsFile],
		`"Read(*/.env)"`, `"Read(*\\.env)"`, `"Write(*/.cursor/hooks.json)"`, `"Shell(git push)"`, `"Read(*/*.bak)"`, "permissions.allow []\n",
		// A leading star would make these match a folder above the project.
		`"Read(data/dumps/**)"`, "!(*/data", "!(*/tmp", "!.env.*)", "!~")
	testutil.Holds(t, files[ignoreFile], "\n*.pem\n", "\ndata/dumps/**\n", "!\n.env.*\n", "!!", "!~")
	testutil.Holds(t, files[hooksFile], "version 1", "hooks.beforeMCPExecution", `"failClosed":true`, "!matcher")
	testutil.Holds(t, files[".cursor/rules/api.mdc"], "globs:\n  - \"src/api/*.go\"\nalwaysApply: false\n")
	testutil.Holds(t, files[".cursor/agents/reviewer.md"], "readonly: true\n")
	testutil.Holds(t, files[".cursor/skills/ship/SKILL.md"], "disable-model-invocation: true\n")

	p.Peers = []*client.Manifest{{SkillsDir: client.SharedSkillsDir}}
	if files = testutil.Render(t, Spec, p); files[".cursor/skills/ship/SKILL.md"] != "" || files[".agents/skills/ship/SKILL.md"] == "" {
		t.Error("beside a client with the shared skills, Cursor needs no others")
	}
}

func TestDecode(t *testing.T) {
	const pre = `"hook_event_name":"preToolUse","tool_name":`
	for fields, want := range map[string]string{
		pre + `"Shell","cwd":"","tool_input":{"command":"ls","working_directory":"/p/src"}`: "in /p/src; script ls",
		pre + `"Delete","tool_input":{"file_path":"/p/go.sum"}`:                             "delete /p/go.sum",
		pre + `"Grep","tool_input":{"pattern":"x","glob":"!*.md"}`:                          "read . +[] -[*.md]",
		pre + `"MCP:get","tool_input":{"path":"a"}`:                                         "arg path=a",
		pre + `"Read","tool_input":{"file_path":"a"},"workspace_roots":["/q","/p"]`:         "read a",
		pre + `"Read","tool_input":{"file_path":"a"},"workspace_roots":["/c:/q"]`:           "from c:/q; read a",

		`"hook_event_name":"beforeMCPExecution","mcp_server_name":"fs","tool_name":"get","tool_input":"{\"path\":\"a\"}"`: "mcp fs get; arg path=a",
		`"hook_event_name":"sessionStart"`:      "start",
		`"hook_event_name":"afterAgentThought"`: "other",
	} {
		if got := testutil.Decode(Spec, "{"+fields+"}", testutil.Process("/p")); got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
}

func TestBorrow(t *testing.T) {
	inside := testutil.Process("/p", projectVar+"=/p", "CURSOR_VERSION=3", "TERM_PROGRAM=vscode")
	for _, envelope := range testutil.ClaudeEnvelopes() {
		if Spec.Borrow(client.ClaudeHost, []byte(envelope), inside) != nil {
			t.Errorf("took Claude Code's %s", envelope)
		}
	}
	sample, _ := Spec.Sample(client.Shell("ls"), client.Scene{Root: "/p", Dir: "/p"})
	codec := Spec.Borrow(client.ClaudeHost, sample.Envelope, inside)
	if codec == nil {
		t.Fatal("missed Cursor's envelope")
	}
	if reply := codec.Encode(client.Event{}, client.Answer{Decision: action.Deny, Message: "no"}); reply.Code != 0 || Spec.Hear(reply) != action.Deny {
		t.Errorf("the denial is %+v", reply)
	}
	if reply := codec.Encode(client.Event{Kind: client.StartEvent}, client.Answer{Context: "status"}); string(reply.Stdout) != "{}\n" {
		t.Errorf("the status is given twice: %s", reply.Stdout)
	}
}

func TestInspect(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{permissionsFile, `{"permissions": {"allow": [], "deny": ["Shell(rm)"]}}`, ""},
		{permissionsFile, `{"version": 1, "permissions": {}}`, "error:setting-invalid"},
		{permissionsFile, "// ours\n{}", "error:setting-invalid"},
		{permissionsFile, `{"permissions": {"allow": "Shell(ls)"}}`, "error:setting-invalid"},
		{permissionsFile, `{"permissions": {"allow": ["Shell(*)"]}}`, "warning:approvals-loosened"},
		{"web/" + permissionsFile, `{"permissions": {"deny": []}}`, "warning:approvals-loosened"},
		{hooksFile, `{"hooks": {}}`, "error:hook-disabled"},
		{hooksFile, `{"version": 1, "hooks": {"stop": [{"timeout": 1}]}}`, "error:hook-disabled"},
		{".cursor/rules/go.md", "Be brief.", "notice:rule-not-loaded"},
	} {
		if got := testutil.Problems(Spec.Inspect(testutil.Project(t, "", c.file, c.text))); got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.text, c.file, got, c.want)
		}
	}
}

func TestTrustGuardsASubfolderAndNamesLostDenials(t *testing.T) {
	p := testutil.Project(t, "", permissionsFile, `{"permissions": {"deny": ["Shell(sudo)"]}}`,
		"../home/.cursor/cli-config.json", `{"permissions": {"deny": ["Shell(sudo)", "Shell(rm)"]}}`)
	w := testutil.Workstation(p)
	w.Dir = filepath.Join(w.Root, "web")
	testutil.Holds(t, testutil.Problems(Spec.Diagnose(p, w).Findings), "error:start-directory", "warning:user-hook-off", "notice:differs-from-user")
	testutil.Holds(t, strings.Join(testutil.Trust(t, Spec, p, w).Notes, "\n"), `["Shell(rm)"]`)
	testutil.Holds(t, testutil.Problems(Spec.Diagnose(p, w).Findings), "warning:start-directory", "!user-hook-off")
}
