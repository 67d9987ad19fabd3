package cursor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/settings"
)

// The user's Cursor folder, and the files in it.
const (
	usualHome      = ".cursor"
	userHooksFile  = "hooks.json"
	userConfigFile = "cli-config.json"
)

const trustNote = "Cursor runs a project's hooks only in a workspace that you have trusted in Cursor; for the CLI, pass --trust."

// UserDir implements client.Mover. The variable moves the CLI's settings, but not
// the hooks.
func (Pack) UserDir() (variable, usual string) { return "CURSOR_CONFIG_DIR", usualHome }

// Trust implements client.Pack.
func (Pack) Trust(_ *client.Project, w *client.Workstation) (client.Trust, error) {
	t := client.Trust{Dir: filepath.Join(w.Home, usualHome), Notes: []string{trustNote}}
	if !w.ProjectOnly {
		t.Entries = hooks(userHooksFile, true)
		t.Entries[0].Why = "lets Cursor load this file"
		for i := range t.Entries[1:] {
			t.Entries[i+1].Why = "guards a subfolder that is opened as the workspace; it is silent outside governed projects"
		}
	}
	if lost := lostDenials(w); lost != "" {
		t.Notes = append(t.Notes, lost+".")
	}
	return t, nil
}

func userConfig(w *client.Workstation) client.Config {
	return client.ReadConfig(w.Disk, filepath.Join(w.UserDir(Pack{}), userConfigFile))
}

// lostDenials names the user's own deny rules that the project's list displaces.
func lostDenials(w *client.Workstation) string {
	project := client.ReadConfig(w.Disk, filepath.Join(w.Root, filepath.FromSlash(permissionsFile))).List("permissions", "deny")
	lost := slices.DeleteFunc(slices.Clone(userConfig(w).List("permissions", "deny")), func(rule settings.Value) bool {
		return slices.ContainsFunc(project, func(ours settings.Value) bool { return client.Equal(ours, rule) })
	})
	if len(project) == 0 || len(lost) == 0 {
		return ""
	}
	return fmt.Sprintf("The project's deny rules are reported to replace your own in Cursor's CLI, so %s may not hold here", settings.JSON(lost))
}

// Diagnose implements client.Pack.
func (Pack) Diagnose(_ *client.Project, w *client.Workstation) client.Diagnosis {
	dir := filepath.Join(w.Home, usualHome)
	userHooks, user := client.ReadConfig(w.Disk, filepath.Join(dir, userHooksFile)), userConfig(w)
	userHook, lost := guardIn(userHooks, true) != "", ""
	if cmp.Or(w.Dir, w.Root) != w.Root {
		lost = "it takes them from the root of the workspace"
	}
	found := []finding.Finding{
		finding.New(finding.Notice, "trust-unknown", "whether Cursor trusts this workspace cannot be seen from outside").Fixed("%s", trustNote),
		w.StartFinding("Cursor", lost, userHook),
		client.UserHookFinding(userHook, userHooks.Path, "a subfolder that is opened as the workspace"),
	}
	if lost := lostDenials(w); lost != "" {
		found = append(found, finding.New(finding.Notice, "differs-from-user", "%s", lost).At(user.Path, user.Line("permissions", "deny")).
			Fixed("Add them to the policy."))
	}
	if w.OS == "windows" && w.Getenv("SHELL") != "" {
		found = append(found, finding.New(finding.Warning, "hook-disabled", "SHELL is set, so every hook is reported to fail, which blocks every call").
			Fixed("Start Cursor from PowerShell or cmd, not from Git Bash."))
	}
	return client.Diagnosis{Findings: found, Sources: slices.Concat(
		w.Sources("settings", w.UserDir(Pack{}), userConfigFile),
		w.Sources("skill", w.Home, "{.cursor,.agents,.claude,.codex}/skills/*/SKILL.md"),
		w.Sources("agent", w.Home, "{.cursor,.claude}/agents/*.md"),
		userHooks.Sources("hook", "hooks"),
		client.ReadConfig(w.Disk, filepath.Join(w.Home, ".claude", "settings.json")).Sources("hook", "hooks"),
		client.ReadConfig(w.Disk, filepath.Join(dir, "mcp.json")).Sources("mcp", "mcpServers"),
	)}
}
