package codex

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// The files in the user's Codex home.
const (
	userConfigFile = "config.toml"
	userHooksFile  = "hooks.json"
)

func userConfig(w *client.Workstation) client.Config { return home.Config(w, userConfigFile) }

// projectTrusted follows Codex: the first of these folders with an entry decides.
func projectTrusted(user client.Config, w *client.Workstation) bool {
	for _, dir := range []string{w.Root, w.Top, strings.TrimSuffix(w.Main, strings.TrimPrefix(w.Root, w.Top))} {
		if level := trustLevel(user, w, dir); level != "" {
			return level == "trusted"
		}
	}
	return false
}

// trustLevel returns what the user's settings say of one folder.
func trustLevel(user client.Config, w *client.Workstation, dir string) string {
	level := user.Text("projects", dir, "trust_level")
	for _, entry := range user.Table("projects") {
		if level == "" && asKey(w, entry.Name) == asKey(w, dir) {
			level = user.Text("projects", entry.Name, "trust_level")
		}
	}
	return level
}

// asKey returns a folder as Codex compares it. On Windows it writes them in lower case itself.
func asKey(w *client.Workstation, dir string) string {
	if w.OS == "windows" {
		return strings.ToLower(dir)
	}
	return dir
}

// lostBy says why Codex, started where the user is, does not find the project's files.
func lostBy(w *client.Workstation) string {
	if w.Dir == w.Root || w.Top != "" && w.DirTop == w.Top {
		return ""
	}
	return "it looks no further up than the nearest git root, and without git not at all"
}

// planTrust trusts Heeler's hooks as Heeler writes them, never what merely stands in
// the repository.
func planTrust(plan *client.Trust, p *client.Project, w *client.Workstation) error {
	t := trust{plan, w, userConfig(w)}
	t.set("lets Codex load this project's .codex folder, with any other settings and MCP servers in it",
		settings.String("trusted"), "projects", w.Root, "trust_level")
	// A linked worktree uses the main checkout's file.
	file := w.Config(w.Main, hooksFile)
	for _, h := range hooks.Handlers(p, false) {
		switch _, intact := hooks.Index(file, h); {
		case intact:
			t.hook(h, file)
		case w.Main == w.Root:
			return fmt.Errorf("%s lacks Heeler's %s hook as generated; run `heeler sync` first", hooksFile, h.Name)
		default:
			t.Note("This worktree uses the hooks of %s, which lack Heeler's %s hook. Run `heeler sync` there.", w.Main, h.Name)
		}
	}
	if !w.ProjectOnly {
		trustHooks(plan, p, w)
	}
	t.sandbox(p)
	t.Notes = append(t.Notes, looserThanUser(p, t.user)...)
	return nil
}

// trustHooks trusts the user-level hooks.
func trustHooks(plan *client.Trust, p *client.Project, w *client.Workstation) {
	t, file := trust{plan, w, userConfig(w)}, home.Config(w, userHooksFile)
	for _, h := range hooks.Handlers(p, true) {
		t.hook(h, file)
	}
	if problem := droppedHooks(file); problem != "" {
		t.Note("Codex ignores %s, because %s.", file.Path, problem)
	}
}

// silenced follows Codex: a trusted project's setting wins over the user's.
func silenced(d *client.Checkup) string {
	for _, file := range append(client.If(projectTrusted(d.User, d.W), d.W.Config(d.W.Root, configFile)), d.User) {
		if file.Is(false, "features", "hooks") {
			return file.Path + " sets features.hooks = false"
		} else if file.Get("features", "hooks") != nil {
			break
		}
	}
	return ""
}

// hookState returns a hook's key in the user's [hooks.state], and the hash that it
// needs there. Codex hashes all of a hook but the command for another system.
func hookState(h client.Handler, file client.Config, goos string) (key, hash string) {
	index, _ := hooks.Index(file, h)
	command := h.Shim.POSIX()
	if goos == "windows" {
		command = h.Shim.PowerShell()
	}
	return stateKey(file.Path, h.Name, index, 0), trustHash(stateName(h.Name), h.Matcher, command, client.HookTimeout)
}

func stateKey(file, event string, group, hook int) string {
	return fmt.Sprintf("%s:%s:%d:%d", file, stateName(event), group, hook)
}

// stateName spells PreToolUse as pre_tool_use.
func stateName(event string) string {
	var name []rune
	for i, r := range event {
		name = append(append(name, client.If(i > 0 && unicode.IsUpper(r), '_')...), unicode.ToLower(r))
	}
	return string(name)
}

// trustHash is Codex's digest of a hook: compact JSON with sorted keys and the
// defaults filled in.
func trustHash(event, matcher, command string, timeout int) string {
	definition := client.Table("event_name", event, "hooks", settings.List{client.Table("async", false, "command", command, "timeout", timeout, "type", "command")})
	definition = append(definition, client.If(matcher != "", client.Table("matcher", matcher)...)...)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(settings.JSON(definition))))
}

type trust struct {
	*client.Trust
	w    *client.Workstation
	user client.Config
}

func (t *trust) set(why string, value settings.Value, key ...string) {
	t.Entries = append(t.Entries, client.Key(userConfigFile, why, value, key...))
}

func (t *trust) hook(h client.Handler, file client.Config) {
	key, hash := hookState(h, file, t.w.OS)
	t.set("lets Heeler's "+h.Name+" hook in "+file.Path+" run", settings.String(hash), "hooks", "state", key, "trusted_hash")
	if t.user.Get("hooks", "state", key, "enabled") != nil {
		t.set("keeps that hook switched on", settings.Bool(true), "hooks", "state", key, "enabled")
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
	for _, field := range fold(paths, t.w) {
		t.set("holds the sandbox wherever in the project Codex starts", field.Value, "permissions", s.name(), "filesystem", field.Name)
	}
	for _, path := range placeholders(p, t.w) {
		t.Folders = append(t.Folders, client.Folder{Path: path, Why: "Codex would otherwise make and remove it for each command, which makes starts fail by chance"})
	}
	if s.unfrozen(t.w) {
		t.Note("%s. %s", fmt.Sprintf(unfrozenSays, t.w.Root), unfrozenFix)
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
