package codex

import (
	"fmt"
	"path/filepath"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// The files in the user's Codex home.
const (
	userConfigFile = "config.toml"
	userHooksFile  = "hooks.json"
)

// UserDir implements client.Mover.
func (Pack) UserDir() (variable, usual string) { return "CODEX_HOME", ".codex" }

func home(w *client.Workstation) string { return w.UserDir(Pack{}) }

func userConfig(w *client.Workstation) client.Config {
	return client.ReadConfig(w.Disk, filepath.Join(home(w), userConfigFile))
}

// projectTrusted follows Codex: the first of these folders with an entry decides.
func projectTrusted(user client.Config, w *client.Workstation) bool {
	for _, dir := range []string{w.Root, w.Top, w.Main} {
		if level := user.Text("projects", dir, "trust_level"); level != "" {
			return level == "trusted"
		}
	}
	return false
}

// loadsProject reports whether Codex, started where the user is, finds the
// project's files.
func loadsProject(w *client.Workstation) bool {
	return w.Dir == w.Root || w.Top != "" && w.DirTop == w.Top
}

// projectHooks returns the hooks file that Codex uses, which for a linked
// worktree is the main checkout's.
func projectHooks(w *client.Workstation) client.Config {
	return client.ReadConfig(w.Disk, filepath.Join(w.Main, filepath.FromSlash(hooksFile)))
}

// Trust implements client.Pack. It trusts Heeler's hooks as Heeler writes them,
// never what merely stands in the repository.
func (Pack) Trust(p *client.Project, w *client.Workstation) (client.Trust, error) {
	t := trust{Trust: client.Trust{Dir: home(w)}, w: w, user: userConfig(w)}
	t.set("lets Codex load this project's .codex folder, with any other settings and MCP servers in it",
		settings.String("trusted"), "projects", w.Root, "trust_level")

	hooks := projectHooks(w)
	for _, h := range []hook{guardHook(false), statusHook()} {
		index, intact := h.index(hooks)
		switch {
		case intact:
			t.hook(h, hooks.Path, index)
		case w.Main == w.Root:
			return client.Trust{}, fmt.Errorf("%s lacks Heeler's %s hook as generated; run `heeler sync` first", hooksFile, h.event)
		default:
			t.Notes = append(t.Notes, fmt.Sprintf("This worktree uses the hooks of %s, which lack Heeler's %s hook. Run `heeler sync` there.", w.Main, h.event))
		}
	}
	if !w.ProjectOnly {
		t.userHook()
	}
	t.sandbox(p)
	t.Notes = append(t.Notes, looserThanUser(p, t.user)...)
	return t.Trust, nil
}

type trust struct {
	client.Trust
	w    *client.Workstation
	user client.Config
}

func (t *trust) set(why string, value settings.Value, key ...string) {
	t.Entries = append(t.Entries, settings.Entry{Path: userConfigFile, Kind: settings.Key, Key: key, Value: value, Why: why})
}

func (t *trust) hook(h hook, file string, index int) {
	key := h.stateKey(file, index)
	t.set("lets Heeler's "+h.event+" hook in "+file+" run", settings.String(h.hash(t.w.OS)), "hooks", "state", key, "trusted_hash")
	if t.user.Get("hooks", "state", key, "enabled") != nil {
		t.set("keeps that hook switched on", settings.Bool(true), "hooks", "state", key, "enabled")
	}
}

func (t *trust) userHook() {
	h := guardHook(true)
	entry := h.entry(userHooksFile)
	entry.Why = "guards a start that loads no project files, such as in a nested repository; it is silent outside governed projects"
	t.Entries = append(t.Entries, entry)
	file := client.ReadConfig(t.w.Disk, filepath.Join(t.Dir, userHooksFile))
	index, _ := h.index(file)
	t.hook(h, file.Path, index)
	if problem := droppedHooks(file); problem != "" {
		t.Notes = append(t.Notes, fmt.Sprintf("Codex ignores %s, because %s.", file.Path, problem))
	}
}

// fallbackProfile is what Codex uses by itself in a folder that it knows.
const fallbackProfile = ":workspace"

func (t *trust) sandbox(p *client.Project) {
	s := newSandbox(p)
	paths := s.absolutePaths(t.w)
	if paths == nil || t.w.ProjectOnly {
		if paths != nil && s.split() {
			t.Notes = append(t.Notes, "Without its absolute paths the sandbox does not protect this project's own files from scripts. Run `heeler trust` without --project-only to add them.")
		}
		return
	}
	for _, field := range paths {
		t.set("holds the sandbox wherever in the project Codex starts", field.Value, "permissions", s.name(), "filesystem", field.Name)
	}
	for _, path := range placeholders(p, t.w) {
		t.Folders = append(t.Folders, client.Folder{Path: path, Why: "Codex would otherwise make and remove it for each command, which makes starts fail by chance"})
	}
	if s.split() {
		t.Notes = append(t.Notes, "The paths marked \"write\" are writable also when Codex starts in another subfolder of this project.")
	}
	// Codex refuses to start, in every project, if the user's file has a
	// [permissions] table and selects no sandbox.
	selected := t.user.Text("default_permissions")
	if t.user.Get("sandbox_mode") == nil && (selected == "" || selected == fallbackProfile) {
		t.set("keeps Codex starting in your other projects", settings.String(fallbackProfile), "default_permissions")
		if selected == "" {
			t.Notes = append(t.Notes, fallbackNote+" To avoid that, set default_permissions yourself first, or use --project-only.")
		}
	}
}

const fallbackNote = `default_permissions = ":workspace" is Codex's own default in folders that you have trusted, but it is looser in ` +
	"others: there `codex exec` may write to its folder, where it could only read."
