package conformance

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/git"
	"heeler/internal/testutil"
)

// A guess from the names of their arguments would miss what these tools do.
func TestToolsWithARowOfTheirOwn(t *testing.T) {
	f := fixture(t, "mcp.allow = [\"docs\"]\nnetwork.allow = [\"example.com\"]")
	f.Write(t, "keys/a.pem", "x")
	root := filepath.ToSlash(f.Root)
	for _, c := range []struct{ client, tool, input, rule string }{
		{"copilot", "grep_search", `{"query":"x","includePattern":"**/.env"}`, "secret-files"},
		{"copilot", "grep_search", `{"query":"x","includePattern":"` + root + `/keys"}`, "secret-files"},
		{"copilot", "grep_search", `{"query":"x","includeIgnoredFiles":true}`, "secret-files"},
		{"copilot", "grep_search", `{"query":".env","includePattern":"` + root + `/src/**"}`, ""},
		{"copilot", "create_and_run_task", `{"task":{"command":"git","args":["push","origin"]}}`, "git-push"},
		{"copilot", "create_and_run_task", `{"workspaceFolder":"keys","task":{"command":"grep -r x ."}}`, "secret-files"},
		{"copilot", "create_and_run_task", `{"task":{"command":"echo","args":["a; git push"]}}`, ""},
		{"cursor", "FetchMcpResource", `{"server":"other","uri":"x://a"}`, "mcp"},
		{"cursor", "FetchMcpResource", `{"server":"docs","uri":"x://a","downloadPath":"AGENTS.md"}`, "own-files"},
		{"cursor", "FetchMcpResource", `{"server":"docs","uri":"x://a"}`, ""},
		{"kiro", "smart_relocate", `{"sourcePath":"AGENTS.md","destinationPath":"old.md"}`, "own-files"},
		{"kiro", "smart_relocate", `{"sourcePath":".env","destinationPath":"a.txt"}`, "secret-files"},
		{"kiro", "smart_relocate", `{"sourcePath":"README.md","destinationPath":"docs/a.md"}`, ""},
		{"kiro", "control_bash_process", `{"action":"start","command":"grep -r x .","cwd":"keys"}`, "keys/a.pem"},
		{"kiro", "control_bash_process", `{"action":"stop","terminalId":"1"}`, ""},
		{"claude-code", "Artifact", `{"file_path":"README.md"}`, "claude.ai"},
		{"claude-code", "Artifact", `{"action":"list"}`, ""},
		{"claude-code", "ExitWorktree", `{"action":"remove","discard_changes":true}`, "git-destructive"},
		{"claude-code", "ExitWorktree", `{"action":"remove"}`, ""},
	} {
		pack, _ := registry.Find(c.client)
		sample, _ := pack.Sample(client.Step{Kind: client.OwnStep, Tool: c.tool, Input: []byte(c.input)}, client.Scene{Root: f.Root, Dir: f.Root})
		reply := send(pack, f, sample)
		if said := string(reply.Stdout) + string(reply.Stderr); (pack.Hear(reply) == action.Pass) != (c.rule == "") || !strings.Contains(said, c.rule) {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.input, said, c.rule)
		}
	}
}

// Copilot on Windows hands Claude Code's hook to PowerShell.
func TestPowerShellRunsClaudeCodesHook(t *testing.T) {
	pwsh, err := exec.LookPath("pwsh")
	if err != nil || testing.Short() {
		t.Skip("it takes seconds, and needs pwsh")
	}
	r := testutil.NewRepo(t).Govern("", client.ClaudeHost)
	claude, _ := registry.Find(client.ClaudeHost)
	configured, _ := claude.Hook(git.Open(r.Root))
	for command, want := range map[string]action.Decision{"ls": action.Pass, "git push": action.Deny} {
		// There is no such program on Windows.
		cmd := r.Command(pwsh, "-NoProfile", "-Command", strings.ReplaceAll(configured.Command, "/bin/sh", "/absent/sh"))
		cmd.Env = append(cmd.Env, "PATH=/usr/bin:/bin:"+filepath.Dir(testutil.Heeler(t)), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
		cmd.Stdin = bytes.NewReader(client.Object("hook_event_name", "PreToolUse", "timestamp", "1", "cwd", r.Root, "tool_name", "Bash", "tool_input", client.Object("command", command)))
		out, err := cmd.Output()
		if got := claude.Hear(client.Reply{Stdout: out}); err != nil || got != want {
			t.Errorf("%s: got %s: %s %v", command, got, out, err)
		}
	}
}
