package gemini

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
	"heeler/internal/settings"
	"heeler/internal/testutil"
)

func TestGeminiFindsNoVariableInTheHook(t *testing.T) {
	variable := regexp.MustCompile(`\$(?:(\w+)|\{([^}]+?)(:-[^}]*)?\})`)
	for _, h := range []client.Handler{hooks.Guard(false), {HookEvent: hooks.Events[1], Shim: hooks.Guard(true).Shim}} {
		for _, found := range variable.FindAllStringSubmatch(command(h), -1) {
			if found[1] != "" || found[3] != "" || !strings.ContainsAny(found[2], "-:%") {
				t.Errorf("Gemini would replace %s", found[0])
			}
		}
	}
}

func TestOneHookLineServesBothShells(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins for heeler are sh scripts")
	}
	for _, shell := range []string{"bash", "pwsh"} {
		t.Run(shell, func(t *testing.T) {
			program, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(shell + " is not installed")
			}
			r := testutil.NewRepo(t, policy.File, "")
			hear := func(name string, want action.Decision) {
				t.Helper()
				var stdout, stderr bytes.Buffer
				cmd := exec.Command(program, "-c", command(hooks.Guard(false)))
				cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.Root, []string{"HOME=" + r.Home, "PATH=/usr/bin:/bin", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}, &stdout, &stderr
				_ = cmd.Run()
				if got := Spec.Hear(client.Reply{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Code: cmd.ProcessState.ExitCode()}); got != want {
					t.Errorf("%s: got %s, want %s: %s%s", name, got, want, &stdout, &stderr)
				}
			}
			hear("missing", action.Deny)
			r.Write(client.WarnMarker, "")
			hear("missing, with the marker", action.Pass)
			for script, want := range map[string]action.Decision{"exit 0": action.Pass, "exit 1": action.Deny, `echo '{"decision":"deny"}'`: action.Deny} {
				if err := isolate.WriteProgram(filepath.Join(r.Home, "go", "bin", "heeler"), "#!/bin/sh\n"+script+"\n"); err != nil {
					t.Fatal(err)
				}
				hear(script, want)
			}
		})
	}
}

func TestGeminiKeepsEveryExpression(t *testing.T) {
	var many []string
	for i := range 300 {
		many = append(many, `"/folder-`+strconv.Itoa(i)+`/(a)*/**/f?le+"`)
	}
	p := testutil.Project(t, `rule = [{id = "many", effect = "deny", read = [`+strings.Join(many, ", ")+`]}]`)
	text, _ := renderPolicy(p)
	file, err := settings.ReadSettings(policyFile, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	rules, _ := file.Get("rule")
	unsafe, kept := regexp.MustCompile(`\([^)]*[*+?{].*\)[*+?{]`), 0
	for _, rule := range rules.(settings.List) {
		pattern, _ := client.Field(rule, "argsPattern").(settings.String)
		// Go's syntax is RE2's, which is all that newer versions take.
		if _, err := regexp.Compile(string(pattern)); err != nil {
			t.Error(err)
		}
		kept += strings.Count(string(pattern), `le\+"`)
		if len(pattern) > 2048 || unsafe.MatchString(string(pattern)) || client.Field(rule, "decision") != settings.String("deny") {
			t.Errorf("Gemini would drop this, or it does not deny: %s", settings.JSON(rule))
		}
	}
	if kept != len(many) {
		t.Errorf("%d of %d patterns are there", kept, len(many))
	}
}

func TestTheInstructionsAreImportedOnce(t *testing.T) {
	for _, tc := range []struct {
		file, text string
		imports    bool
	}{
		{"other.md", "", true},
		{contextFile, "Mine.\r\n" + importText, true},
		{contextFile, "Write `@AGENTS.md ` or\n```\n@AGENTS.md\n```\n", true},
		{contextFile, "@AGENTS.md\r\n", false},
		{contextFile, importText + "See @./AGENTS.md", false},
		{settingsFile, `{"context": {"fileName": "AGENTS.md"}}`, false},
		{settingsFile, `{"context": {"fileName": ["NOTES.md"]}}`, true},
	} {
		rendering, _ := Spec.Render(testutil.Project(t, "", tc.file, tc.text))
		if got := slices.ContainsFunc(rendering.Entries, func(e settings.Entry) bool { return e.Path == contextFile }); got != tc.imports {
			t.Errorf("with %s = %q the import is rendered: %t", tc.file, tc.text, got)
		}
	}
}

func TestVerdicts(t *testing.T) {
	r := testutil.NewRepo(t, ".gitignore", "*.pem\n", "keys/a.pem", "x", ".github/workflows/ci.yml", "", "src/a.go", "").
		Govern("[network]\nallow = [\"example.com\"]\n[mcp]\nallow = [\"my_docs\"]", "gemini")
	for _, tc := range []struct {
		tool, input string
		want        action.Decision
	}{
		{readTool, `{"file_path": "@keys/a.pem"}`, action.Deny},
		{readTool, `{"file_path": "keys/a%2Epem"}`, action.Deny},
		{readTool, `{"file_path": "keys/a.p\u0000em"}`, action.Deny},
		{readTool, `{"file_path": "keys/a.pem", "FILE_PATH": "README.md"}`, action.Deny},
		{readTool, `{"file_path": "@types/100%.ts"}`, action.Pass},
		{editTool, `{"file_path": "policy.toml"}`, action.Deny},
		{editTool, `{"file_path": "flows/ci.yml"}`, action.Deny},
		{editTool, `{"file_path": "README.md"}`, action.Pass},
		{editTool, `{"file_path": "a.go"}`, action.Pass},
		{editTool, `{"file_path": "new.go"}`, action.Pass},
		{shellTool, `{"command": "cat a.pem", "dir_path": "keys"}`, action.Deny},
		{shellTool, `{"command": "git reset --hard"}`, action.Deny},
		{shellTool, `{}`, action.Deny},
		{searchTool, `{"pattern": "x"}`, action.Pass},
		{searchTool, `{"pattern": "x", "no_ignore": true}`, action.Deny},
		{searchTool, `{"pattern": "x", "include_pattern": "*.pem"}`, action.Deny},
		{"read_many_files", `{"include": ["keys/*"]}`, action.Deny},
		{"glob", `{"pattern": "**/*.pem"}`, action.Pass},
		{agentTool, `{"agent_name": "generalist", "prompt": "keys/a.pem"}`, action.Pass},
		{fetchTool, `{"prompt": "Sum up https://example.com/a"}`, action.Pass},
		{fetchTool, `{"prompt": "Compare https://example.com/a\nhttps://example.org"}`, action.Deny},
		{"mcp_my_docs_get", `{}, "mcp_context": {"server_name": "my_docs", "tool_name": "get"}`, action.Pass},
		{"mcp_my_docs_get", `{}, "mcp_context": {"server_name": "my", "tool_name": "docs_get"}`, action.Deny},
	} {
		cmd := r.Command(testutil.Heeler(t), "hook", "gemini")
		cmd.Stdin = strings.NewReader(`{"hook_event_name": "BeforeTool", "tool_name": "` + tc.tool + `", "tool_input": ` + tc.input + `}`)
		out, err := cmd.Output()
		if got := Spec.Hear(client.Reply{Stdout: out}); err != nil || got != tc.want {
			t.Errorf("%s %s: got %s, want %s: %s %v", tc.tool, tc.input, got, tc.want, out, err)
		}
	}
}

func TestInspect(t *testing.T) {
	r := testutil.NewRepo(t, settingsFile, "{}", "sub/"+settingsFile, "{}")
	p := testutil.Load(t, r.Root, "")
	for _, tc := range []struct{ file, text, want string }{
		{settingsFile, "{\"a\": [1 /* one */], \"b\": \",]\" } // end", ""},
		{settingsFile, `{"a": [1,]}`, "error:setting-invalid"},
		{settingsFile, "\ufeff{}", "error:setting-invalid"},
		{settingsFile, `{"hooksConfig": {"enabled": false}}`, "error:hook-disabled"},
		{settingsFile, `{"hooksConfig": {"disabled": ["heeler"]}}`, "error:hook-disabled"},
		{settingsFile, `{"hooksConfig": {"disabled": ["heeler-fan", {}]}}`, ""},
		{"sub/" + settingsFile, `{"hooksConfig": {"disabled": ["heeler-user"]}}`, "error:hook-disabled"},
		{settingsFile, `{"context": {"fileFiltering": {"respectGitIgnore": false}}}`, "error:search-loosened"},
		{settingsFile, `{"general": {"defaultApprovalMode": "auto_edit"}}`, "warning:approvals-loosened"},
		{settingsFile, `{"tools": {"allowed": ["run_shell_command(ls)", "run_shell_command"]}}`, "warning:approvals-loosened"},
		{settingsFile, `{"tools": {"allowed": ["run_shell_command(ls)"]}}`, ""},
	} {
		r.Write(tc.file, tc.text)
		if got := testutil.Problems(Spec.Inspect(p)); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.text, got, tc.want)
		}
		r.Write(tc.file, "{}")
	}
}

func TestDiagnose(t *testing.T) {
	r := testutil.NewRepo(t, "sub/a", "").Govern("", "gemini")
	const user, folders = "../home/.gemini/settings.json", "../home/.gemini/" + foldersFile
	quote := func(path string) string { return string(client.Marshal(r.Path(path))) }
	for _, tc := range []struct{ name, dir, file, text, want string }{
		{name: "trusted", file: "a"},
		{name: "in a subfolder", dir: "sub", file: "a", want: "warning:start-directory"},
		{"unguarded there", "sub", user, "{}", "warning:user-hook-off error:start-directory"},
		{"untrusted", "", folders, "{}", "error:untrusted"},
		{"trusted by a sibling", "", folders, `{` + quote("../other") + `: "TRUST_PARENT"}`, ""},
		{"the longest entry decides", "", folders, `{` + quote(".") + `: "DO_NOT_TRUST", ` + quote("..") + `: "TRUST_FOLDER"}`, "error:untrusted"},
		{"hook listed", "", user, `{"hooksConfig": {"disabled": ["heeler"]}}`, "warning:user-hook-off error:hook-disabled"},
		{"hooks off, which the project overrides", "", user, `{"hooksConfig": {"enabled": false}}`, "warning:user-hook-off notice:differs-from-user"},
		{"agent with CRLF", "", ".gemini/agents/reviewer.md", strings.ReplaceAll(r.Read(".gemini/agents/reviewer.md"), "\n", "\r\n"), "warning:agent-unacknowledged"},
		{"broken", "", user, "{", "error:user-config-unreadable"},
	} {
		before := r.Read(tc.file)
		r.Write(tc.file, tc.text)
		w := client.NewWorkstation(r.Root, r.Path(tc.dir), func(name string) string {
			return map[string]string{"HOME": r.Home, "USERPROFILE": r.Home, "GEMINI_CLI_SYSTEM_SETTINGS_PATH": r.Path("absent")}[name]
		})
		if got := testutil.Problems(Spec.Diagnose(testutil.Load(t, r.Root, ""), w).Findings); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
		r.Write(tc.file, before)
	}
}
