package devin

import (
	"cmp"
	"path/filepath"
	"slices"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/settings"
)

const userFile = "config.json"

func home(w *client.Workstation) string {
	if w.OS == "windows" {
		return filepath.Join(cmp.Or(w.Getenv("APPDATA"), filepath.Join(w.Home, "AppData", "Roaming")), "devin")
	}
	return filepath.Join(w.Home, ".config", "devin")
}

const trustNote = "Devin keeps its trust in a folder to itself. Start it here once, and answer its question."

// Trust implements client.Pack.
func (Pack) Trust(_ *client.Project, w *client.Workstation) (client.Trust, error) {
	t := client.Trust{Dir: home(w), Notes: []string{trustNote}}
	if !w.ProjectOnly {
		entry := hook(userFile, toolEvent, true)
		entry.Why = "guards a start that loads no project files, such as in a nested repository; it is silent outside governed projects"
		t.Entries = []settings.Entry{entry}
	}
	return t, nil
}

// Diagnose implements client.Pack.
func (Pack) Diagnose(_ *client.Project, w *client.Workstation) client.Diagnosis {
	dir := home(w)
	user := client.ReadConfig(w.Disk, filepath.Join(dir, userFile))
	local := client.ReadConfig(w.Disk, filepath.Join(w.Root, filepath.FromSlash(localFile)))
	userHook, lost := guardIn(user, true) != "", ""
	if w.DirTop != w.Top {
		lost = "it looks no further up than the nearest git root"
	}
	found := []finding.Finding{
		finding.New(finding.Notice, "trust-unknown", "whether Devin trusts this folder cannot be seen from outside").Fixed("%s", trustNote),
		w.StartFinding("Devin", lost, userHook),
		client.UserHookFinding(userHook, user.Path, "a start in a nested repository"),
	}
	for _, c := range []client.Config{user, local} {
		if c.Err != nil {
			found = append(found, finding.New(finding.Error, "user-config-unreadable", "%v", c.Err).At(c.Path, 0).Fixed("Mend the file."))
		}
		found = slices.Concat(found, overrides(c, finding.Error, "user-loosens"), blanketAllows(c, finding.Notice))
	}
	if w.OS == "windows" && !w.Disk.OnPath("sh") && !w.Disk.OnPath("git") {
		found = append(found, finding.New(finding.Error, "hook-disabled", "the hook needs a POSIX shell, and Devin runs a call whose hook cannot start").
			Fixed("Install Git for Windows."))
	}
	return client.Diagnosis{Findings: found, Sources: slices.Concat(
		w.Sources("settings", dir, userFile),
		w.Sources("instructions", dir, "AGENT*.md"),
		w.Sources("instructions", w.Root, "AGENTS.local.md"),
		w.Sources("rules", w.Home, ".codeium/windsurf/memories/global_rules.md"),
		w.Sources("skill", dir, "skills/*/SKILL.md"),
		w.Sources("skill", w.Home, ".codeium/*/skills/*/SKILL.md"),
		w.Sources("agent", dir, "agents/**/*.md"),
		user.Sources("hook", "hooks"),
		local.Sources("hook", "hooks"),
		user.Sources("mcp", "mcpServers"),
		client.ReadConfig(w.Disk, filepath.Join(dir, "mcp_config.json")).Sources("mcp", "mcpServers"),
	)}
}
