package kiro

import (
	"path/filepath"
	"strings"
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
read = ["data/dumps/**"]
except = ["data/dumps/README.md"]
reason = "Personal data."`,
		".heeler/rules/api.md", "---\npaths: [\"src/api/*.go\"]\n---\nBe brief.\n"))
	profile := strings.NewReplacer("\n", "", "  ", "").Replace(files[profileFile])
	testutil.Holds(t, profile,
		`{"capability": "fs_read","match": ["data/dumps/**"],"exclude": ["data/dumps/README.md"],"effect": "deny"}`,
		`"**/.env.*"`, `"exclude": ["**/*.example"`, `"./AGENTS.md"`, `"su","su *"`, "!.kiro/**", `!"ask"`, "!git reset")
	if n := strings.Count(profile, `"allow"`); n != 1 || !strings.Contains(profile, `{"capability": "fs_read","match": ["./**"],"effect": "allow"}`) {
		t.Errorf("%d rules allow; want only reading in the workspace", n)
	}
	testutil.Holds(t, files[settingsFile], `chat.agentEngine "v3"`, `chat.defaultAgent "heeler"`)
	testutil.Holds(t, files[hooksFile], `"trigger": "SessionStart"`, "!matcher")
	testutil.Holds(t, files[".kiro/steering/api.md"], "inclusion: fileMatch\nfileMatchPattern:\n  - \"src/api/*.go\"\n")
	testutil.Holds(t, files[".kiro/agents/reviewer.md"], "tools:\n  - read\n---")
}

func TestAnAgentCannotTakeTheProfilesName(t *testing.T) {
	_, err := Spec.Render(testutil.Project(t, "", ".heeler/agents/heeler.md", "---\ndescription: Herds.\n---\nHerd.\n"))
	if err == nil || !strings.Contains(err.Error(), "rename the agent") {
		t.Errorf("got %v", err)
	}
}

func TestDecode(t *testing.T) {
	for call, want := range map[string]string{
		`"execute_pwsh","tool_input":{"command":"ls","cwd":"C:\\q"}`:                               `in C:\q; powershell script ls`,
		`"read_files","tool_input":{"paths":["a","b"]}`:                                            "read a; read b",
		`"str_replace","tool_input":{"path":"a","oldStr":"old","newStr":"new"}`:                    "write a; text new",
		`"delete_file","tool_input":{"targetFile":"go.sum","explanation":"stale"}`:                 "delete go.sum",
		`"grep_search","tool_input":{"query":"x","includePattern":"**/.env","excludePattern":"a"}`: "read . +[**/.env] -[a]",
		`"grep_search","tool_input":{"query":"x","includePattern":null}`:                           "read . +[] -[]",
		`"list_directory","tool_input":{"path":"secrets"}`:                                         "text secrets",
		`"mcp_fs_get_page","tool_input":{"path":"a"}`:                                              "mcp fs get_page; arg path=a",
		`"@my_fs/get","tool_input":{}`:                                                             "mcp my_fs get",
		`"","tool_input":{}`:                                                                       "error: it names no tool",
	} {
		if got := testutil.Decode(Spec, `{"hook_event_name":"PreToolUse","cwd":"/p","tool_name":`+call+`}`, testutil.Process("/p")); got != want {
			t.Errorf("%s: got %s, want %s", call, got, want)
		}
	}
}

func TestADenialAlwaysHasAReason(t *testing.T) {
	if Spec.Hear(client.Reply{Stdout: []byte(`{"decision":"block"}`), Code: 2}) != action.Pass {
		t.Error("Kiro runs a call whose hook says nothing on stderr")
	}
	if reply := Spec.Encode(client.Event{}, client.Answer{Decision: action.Deny}); Spec.Hear(reply) != action.Deny {
		t.Errorf("got %+v", reply)
	}
}

func TestInspect(t *testing.T) {
	const own = ".kiro/agents/own.json"
	for _, c := range []struct{ file, text, want string }{
		{own, `{"name": "own", "permissions": {"rules": [{"capability": "shell", "match": ["go *"], "effect": "allow"}]}}`, ""},
		{own, `{"name": "own", "permissions": {"rules": [{"capability": "all", "effect": "allow"}]}}`, "warning:approvals-loosened"},
		{own, `{"name": "own", "permissions": {"rules": [{"capability": "fs_raed", "effect": "deny"}]}}`, "warning:setting-invalid"},
		{own, `{"name": "heeler"}`, "error:settings-void"},
		{profileFile, "{", "error:settings-void"},
		{settingsFile, "// mine\n{}", "error:settings-void"},
		{hooksFile, "\ufeff{}", "error:hook-disabled"},
	} {
		if got := testutil.Problems(Spec.Inspect(testutil.Project(t, "", c.file, c.text))); got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.text, c.file, got, c.want)
		}
	}
}

func TestDiagnose(t *testing.T) {
	p := testutil.Project(t, "", "../home/.kiro/steering/mine.md", "Be brief.")
	w := testutil.Workstation(p)
	if d := Spec.Diagnose(p, w); testutil.Problems(d.Findings) != "notice:trust-unknown" || len(d.Sources) != 1 {
		t.Errorf("got %+v", d)
	}
	w.Dir, w.Version = filepath.Join(w.Root, "sub"), "2.24.1"
	testutil.Holds(t, testutil.Problems(Spec.Diagnose(p, w).Findings), "error:start-directory", "warning:hook-disabled")
}
