package claudecode

import (
	"fmt"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/git"
	"heeler/internal/testutil"
)

func TestWhatVoidsTheSettings(t *testing.T) {
	handler := func(event, text string) string { return `{"hooks": {"` + event + `": [{"hooks": [` + text + `]}]}}` }
	r := testutil.NewRepo(t)
	for text, want := range map[string]string{
		"": "", "\ufeff{}\r\n": "", `{"unknown": 1, "env": {"A": 1}, "theme": 3}`: "", handler("Stop", `{"type": "command"}`): "",
		`{"permissions": {"deny": [3], "defaultMode": "manual"}}`: "",

		"{\n// why\n}":             "2: it is not plain JSON",
		"{\"model\": \"a\",\n}":    "2: it is not plain JSON",
		"[]":                       "it cannot be read",
		`{"model": null}`:          "1: model must be a string",
		`{"cleanupPeriodDays": 0}`: "above 0",
		`{"permissions": {"disableBypassPermissionsMode": true}}`:                  `must be "disable"`,
		`{"sandbox": {"excludedCommands": "git"}}`:                                 "an array of strings",
		`{"hooks": {"PreToolUse": [{"matcher": "*"}]}}`:                            `without a "hooks" array`,
		handler(preToolUse, `{"type": "command"}`):                                 `without a "command"`,
		handler(permissionRequest, `{"command": "a"}`):                             `"type" is missing`,
		handler(preToolUse, `{"type": "command", "command": "a", "timeout": "3"}`): `"timeout" is not`,
	} {
		r.Write(settingsFile, text)
		fault, void := voided(client.ReadConfig(git.Open(r.Root), settingsFile))
		if got := fmt.Sprint(fault.line, ": ", fault.cause); void != (want != "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestInspect(t *testing.T) {
	const nested = "sub/" + settingsFile
	r := testutil.NewRepo(t, "CLAUDE.md", "@AGENTS.md\n", nested, "{}", localFile, "{}").Govern(strictLevel, "claude-code")
	p, generated := open(t, r), r.Read(settingsFile)
	for _, c := range []struct{ file, text, want string }{
		{localFile, `{"env": {"DEBUG": "1"}, "permissions": {"allow": ["Bash"]}, "claudeMdExcludes": ["**/vendor/**"]}`, ""},
		{localFile, `{"disableAllHooks": true}`, "error:hook-disabled"},
		{localFile, `{"env": {"PATH": "bin"}}`, "error:hook-disabled"},
		{localFile, `{"sandbox": {"enabled": false}}`, "error:sandbox-loosened"},
		{localFile, `{"sandbox": {"excludedCommands": ["git"]}}`, "error:sandbox-loosened"},
		{localFile, `{"sandbox": {"filesystem": {"allowRead": ["."]}}}`, "warning:sandbox-loosened"},
		{localFile, `{"claudeMdExcludes": ["**/.claude/rules/**"]}`, "error:instructions-overridden"},
		{nested, `{"disableAllHooks": true}`, "error:hook-disabled"},
		{settingsFile, "// Ours.\n" + generated, "error:settings-void"},
		{settingsFile, strings.Replace(generated, `"Bash(sudo *)"`, `"Bash(sudo *)", "Read(!.env.local)"`, 1), "warning:approvals-loosened"},
	} {
		before := r.Read(c.file)
		r.Write(c.file, c.text)
		if got := testutil.Problems(Spec.Inspect(p)); got != c.want {
			t.Errorf("%s with %.80s: got %q", c.file, c.text, got)
		}
		r.Write(c.file, before)
	}
}

func TestDiagnose(t *testing.T) {
	const user = "../home/.claude/settings.json"
	r := testutil.NewRepo(t, "sub/CLAUDE.md", "Theirs.").Govern("", "claude-code")
	p, trusted := open(t, r), r.Read(user)
	// This machine's managed settings stay out of the test.
	defer func(dir string) { managed.Linux = dir }(managed.Linux)
	managed.Linux = r.Path("../etc")
	with := func(setting string) string { return strings.Replace(trusted, "{", "{"+setting+",", 1) }
	for _, c := range []struct{ dir, user, want string }{
		{"", trusted, ""},
		{"sub", trusted, "warning:start-directory"},
		{"", "{}", "warning:user-hook-off"},
		{"sub", "{}", "warning:user-hook-off warning:instructions-overridden error:start-directory"},
		{"", with(`"model": 1`), "warning:user-hook-off"},
		{"", with(`"disableAllHooks": true`), "warning:user-hook-off notice:differs-from-user"},
		{"", with(`"permissions": {"defaultMode": "bypassPermissions"}`), "warning:user-loosens"},
	} {
		r.Write(user, c.user)
		w := client.NewWorkstation(r.Root, r.Path(c.dir), func(name string) string { return map[string]string{"HOME": r.Home, "USERPROFILE": r.Home}[name] })
		w.OS = "linux"
		if got := testutil.Problems(Spec.Diagnose(p, w).Findings); got != c.want {
			t.Errorf("in %q with %.60s: got %q", c.dir, c.user, got)
		}
	}
}

func TestAnIgnoredLocalFileIsForDoctor(t *testing.T) {
	r := testutil.NewRepo(t, ".gitignore", localFile, localFile, `{"disableAllHooks": true}`).Govern("", "claude-code")
	r.Must("check")
	if out, code := r.Heeler("doctor"); code != 1 || strings.Count(out, "hook-disabled") != 1 {
		t.Errorf("exit %d: %s", code, out)
	}
}
