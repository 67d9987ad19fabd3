package copilot

import (
	"cmp"
	"path/filepath"
	"slices"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/settings"
)

// The user's Copilot folder, and the files in it. Trust counts only in the first.
const (
	usualHome        = ".copilot"
	userConfigFile   = "config.json"
	userSettingsFile = "settings.json"
	userHooksFile    = "hooks/heeler.json"
	userServersFile  = "mcp-config.json"
	trustKey         = "trustedFolders"
)

// UserDir implements client.Mover.
func (Pack) UserDir() (variable, usual string) { return "COPILOT_HOME", usualHome }

func userFile(w *client.Workstation, name string) client.Config {
	return client.ReadConfig(w.Disk, filepath.Join(w.UserDir(Pack{}), filepath.FromSlash(name)))
}

// belowTop says why a project that is not its checkout's root is never loaded.
const belowTop = "it loads hooks only from the root of the git checkout"

// Trust implements client.Pack.
func (Pack) Trust(_ *client.Project, w *client.Workstation) (client.Trust, error) {
	t := client.Trust{Dir: w.UserDir(Pack{}), Entries: []settings.Entry{{
		Path: userConfigFile, Kind: settings.Item, Key: []string{trustKey}, Name: w.Root, Value: settings.String(w.Root),
		Why: "lets Copilot run this project's hooks, and any other hooks and MCP servers in it",
	}}}
	if !w.ProjectOnly {
		t.Entries = append(t.Entries, settings.Entry{
			Path: userHooksFile, Kind: settings.File, Text: hooksText(true, toolEvent),
			Why: "guards a start that loads no project hooks, such as in a nested repository or a clone that is not trusted yet; it is silent outside governed projects",
		})
	}
	if cmp.Or(w.Top, w.Root) != w.Root {
		t.Notes = append(t.Notes, "Copilot skips this project's hooks, because "+belowTop+". Only the user-level hook guards it.")
	}
	return t, nil
}

// Diagnose implements client.Pack.
func (Pack) Diagnose(_ *client.Project, w *client.Workstation) client.Diagnosis {
	hooks := userFile(w, userHooksFile)
	userHook := dropped(hooks) == "" && shim(true).Among(hooks.List("hooks", toolEvent)) != nil
	found := []finding.Finding{
		trustFinding(w),
		client.UserHookFinding(userHook, hooks.Path, "a start in a nested repository or an untrusted clone"),
		w.StartFinding("Copilot", lostBy(w), userHook),
	}
	if off, ok := disabler(func(path string) client.Config {
		return client.ReadConfig(w.Disk, filepath.Join(w.Root, filepath.FromSlash(path)))
	}); ok {
		found = append(found, disabled(off))
	}
	config := userFile(w, userSettingsFile)
	if config.Is(true, disableKey) {
		found = append(found, finding.New(finding.Warning, "user-loosens", "%s is documented to switch every hook off", disableKey).
			At(config.Path, config.Line(disableKey)).Fixed("Remove it."))
	}
	if mode := config.Text("defaultPermissionMode"); mode != "" && mode != "manual" {
		found = append(found, finding.New(finding.Notice, "user-loosens", "defaultPermissionMode = %q keeps Copilot from asking first; the guard still holds", mode).
			At(config.Path, config.Line("defaultPermissionMode")))
	}
	return client.Diagnosis{Findings: found, Sources: sources(w, config)}
}

// trustFinding follows Copilot, which trusts all below a trusted folder.
func trustFinding(w *client.Workstation) finding.Finding {
	config := userFile(w, userConfigFile)
	if config.Err != nil {
		return finding.New(finding.Error, "user-config-unreadable", "%v", config.Err).At(config.Path, 0).Fixed("Mend the file, then run `heeler trust`.")
	}
	if slices.ContainsFunc(config.List(trustKey), func(v settings.Value) bool {
		folder, _ := v.(settings.String)
		return folder != "" && client.Within(w.Disk.Resolve(string(folder)), w.Root)
	}) {
		return finding.New(finding.OK, "project-trusted", "the project is trusted")
	}
	return finding.New(finding.Error, client.Untrusted, "the project is not trusted, so Copilot skips its hooks without a word").
		At(config.Path, 0).Fixed(client.RunTrust)
}

// lostBy says why a start where the user is would load no project hooks.
func lostBy(w *client.Workstation) string {
	switch {
	case cmp.Or(w.DirTop, w.Dir) == w.Root:
		return ""
	case w.DirTop == "":
		return "without git it looks only in the folder where it starts"
	}
	return belowTop
}

func sources(w *client.Workstation, config client.Config) []client.Source {
	dir := w.UserDir(Pack{})
	return slices.Concat(
		w.Sources("settings", dir, userSettingsFile),
		w.Sources("instructions", dir, "copilot-instructions.md"),
		w.Sources("rules", dir, "instructions/**/*.instructions.md"),
		w.Sources("skill", dir, "skills/*/SKILL.md"),
		w.Sources("skill", w.Home, ".agents/skills/*/SKILL.md"),
		w.Sources("agent", dir, "agents/*.md"),
		w.Sources("hook", dir, "hooks/*.json"),
		config.Sources("hook", "hooks"),
		userFile(w, userServersFile).Sources("mcp", "mcpServers"),
		config.Sources("plugin", "enabledPlugins"),
	)
}
