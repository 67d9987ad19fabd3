package opencode

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/settings"
	"heeler/internal/testutil"
)

func TestDenialsAreNoWiderThanThePolicy(t *testing.T) {
	table, _ := permissions(testutil.Project(t, `rule = [
  {id = "a", effect = "deny", read = ["data/dumps/**", "/hr", "db/*.sql", "*.bak", "payroll/", "/{env:X}"]},
  {id = "b", effect = "deny", read = ["/logs/", "/audit/"], except = ["logs/README.md"]},
  {id = "c", effect = "ask", read = ["/drafts/"]},
]
exception = [{id = "e", rule = "lockfiles", effect = "allow", write = ["testdata/go.sum"], reason = "r", approved_by = "Lead", expires = 2099-01-01}]`), true)
	for _, tc := range []struct {
		tool, paths string
		denied      bool
	}{
		{"read", ".env a/.env a/.env.local a/b.pem data/dumps/a/b hr hr/a payroll/a audit/a", true},
		{"read", ".env.example a/.env.local.example .env/bin/python .envrc secrets/store.go id_rsa.pub a/hr db/old/a.sql ../a.bak ../payroll/a payroll logs/README.md drafts/a", false},
		{"edit", ".heeler/policy.toml AGENTS.md .opencode/plugins/a.js go.sum yarn.lock", true},
		{"edit", ".heeler/rules/a.md docs/AGENTS.md testdata/go.sum .github/workflows/ci.yml", false},
	} {
		denials, _ := client.Field(table, tc.tool).(settings.Table)
		for path := range strings.FieldsSeq(tc.paths) {
			if got := slices.ContainsFunc(denials, func(f settings.Field) bool { return covers(f.Name, path) }); got != tc.denied {
				t.Errorf("%s %s: denied is %t", tc.tool, path, got)
			}
		}
	}
	if text := settings.JSON(table); strings.Contains(text, `"allow"`) || strings.Contains(text, "{env:") {
		t.Errorf("it allows something, or holds what OpenCode would fill in: %s", text)
	}
}

func TestVerdicts(t *testing.T) {
	r := testutil.NewRepo(t, ".gitignore", "*.pem\n", "keys/a.pem", "x", "keys/notes.txt", "", "open/a.key", "x", "open/notes.txt", "", "src/a.go", "").
		Govern("[network]\nallow = [\"example.com\"]\n[mcp]\nallow = [\"my.docs\"]", "opencode")
	for _, tc := range []struct {
		tool, rest string
		want       action.Decision
	}{
		{"bash", `{"command": "cat a.pem", "workdir": "keys"}`, action.Deny},
		{"bash", `{"command": "git reset --hard"}`, action.Deny},
		{"bash", `{}`, action.Deny},
		{"lsp", `{"filePath": "keys/a.pem"}`, action.Deny},
		{"grep", `{"pattern": "x", "path": "keys"}`, action.Pass},
		{"grep", `{"pattern": "x", "path": "keys", "include": "*.pem"}`, action.Deny},
		{"grep", `{"pattern": "x", "path": "open/notes.txt"}`, action.Deny},
		{"grep", `{"pattern": "x", "path": "src"}`, action.Pass},
		{"grep", `{"pattern": "x", "path": "src/a.go"}`, action.Pass},
		{"glob", `{"pattern": "**/*.pem"}`, action.Pass},
		{"apply_patch", `{"patchText": "*** Begin Patch\n*** Delete File: AGENTS.md\n*** End Patch"}`, action.Deny},
		{"write", `{"filePath": "src/b.go"}, "agent": "build"`, action.Pass},
		{"write", `{"filePath": "src/b.go"}, "agent": "reviewer"`, action.Deny},
		{"webfetch", `{"url": "https://example.com/a"}`, action.Pass},
		{"webfetch", `{"url": "https://example.org/a"}`, action.Deny},
		{"my_docs_get", `{}, "servers": ["my.docs"]`, action.Pass},
		{"my_docs_get", `{}, "servers": ["my.docs", "my"]`, action.Deny},
		{"other_get", `{}`, action.Deny},
	} {
		var said bytes.Buffer
		cmd := r.Command(testutil.Heeler(t), "hook", "opencode")
		cmd.Stdin, cmd.Stderr = strings.NewReader(`{"event": "tool", "tool": "`+tc.tool+`", "args": `+tc.rest+`}`), &said
		_ = cmd.Run()
		if got := Spec.Hear(client.Reply{Code: cmd.ProcessState.ExitCode()}); got != tc.want {
			t.Errorf("%s %s: got %s, want %s: %s", tc.tool, tc.rest, got, tc.want, &said)
		}
	}
}

func TestInspect(t *testing.T) {
	const agent, ours = ".opencode/agents/a.md", `"bash*": {"git push *": "deny"}`
	r := testutil.NewRepo(t, configFile, "{}", "opencode.json", "{}", agent, "{}")
	p := testutil.Load(t, r.Root, "")
	for _, tc := range []struct{ file, text, want string }{
		{"opencode.json", `{"permission": {"*": "allow"}, /* fine */ }`, ""},
		{"opencode.json", `{`, "error:setting-invalid"},
		{configFile, `{"permission": {"*": "allow", ` + ours + `}}`, ""},
		{configFile, `{"permission": {` + ours + `, "*": "allow"}}`, "error:approvals-loosened"},
		{configFile, `{"permission": {` + ours + `, "bash": {"git *": "ask"}}}`, "error:approvals-loosened"},
		{configFile, `{"permission": {` + ours + `, "bash": {"git push origin *": "allow"}}}`, "error:approvals-loosened"},
		{configFile, `{"permission": {` + ours + `, "bash": {"git log *": "allow"}, "edit": "deny", "webfetch": "allow"}}`, ""},
		{"opencode.json", `{"agent": {"build": {"permission": {"read": "allow"}}}}`, "warning:approvals-loosened"},
		{agent, "---\r\npermission:\r\n  bash:\r\n    \"*\": ask\r\n---\r\n", "warning:approvals-loosened"},
		{agent, "---\npermission: {edit: deny}\n---\n", ""},
		{agent, "---\n: [\n---\n", ""},
	} {
		r.Write(tc.file, tc.text)
		if got := testutil.Problems(Spec.Inspect(p)); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.text, got, tc.want)
		}
		r.Write(tc.file, "{}")
	}
}

func TestDiagnose(t *testing.T) {
	r := testutil.NewRepo(t, "sub/a", "").Govern("", "opencode")
	r.Git("init", "--quiet", "nested")
	r.Write("../home/.opencode/opencode.json", "{}")
	for _, tc := range []struct{ dir, variable, value, want string }{
		{dir: "sub"},
		{dir: "nested", want: "warning:start-directory"},
		{"nested", "XDG_CONFIG_HOME", r.Path("absent"), "warning:user-hook-off error:start-directory"},
		{"", "OPENCODE_PURE", "1", "error:hook-disabled"},
		{"", "OPENCODE_DISABLE_PROJECT_CONFIG", "true", "error:hook-disabled"},
		{"", "OPENCODE_PERMISSION", `{"*": "allow"}`, "warning:user-loosens"},
	} {
		env := map[string]string{"HOME": r.Home, "USERPROFILE": r.Home, tc.variable: tc.value}
		w := client.NewWorkstation(r.Root, r.Path(tc.dir), func(name string) string { return env[name] })
		if got := testutil.Problems(Spec.Diagnose(testutil.Load(t, r.Root, ""), w).Findings); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}
