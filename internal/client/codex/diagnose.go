package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/settings"
	"heeler/internal/version"
)

// Diagnose implements client.Pack.
func (Pack) Diagnose(p *client.Project, w *client.Workstation) client.Diagnosis {
	d := diagnosis{p: p, w: w, user: userConfig(w)}
	if d.user.Err != nil {
		d.Add(finding.New(finding.Error, "user-config-unreadable", "%v", d.user.Err).At(d.user.Path, 0).Fixed("Mend the file; Codex cannot start with it."))
		return d.Diagnosis
	}
	d.box = newSandbox(p)
	d.paths = d.box.absolutePaths(w)
	d.project()
	d.hooks()
	d.start()
	d.sandbox()
	d.loosening()
	d.sources()
	return d.Diagnosis
}

type diagnosis struct {
	client.Diagnosis
	p    *client.Project
	w    *client.Workstation
	user client.Config
	box  sandbox
	// paths are those that trust would write now. Finding them walks the project.
	paths settings.Table
}

func (d *diagnosis) project() {
	if projectTrusted(d.user, d.w) {
		d.Add(finding.New(finding.OK, "project-trusted", "the project is trusted"))
	} else {
		d.Add(finding.New(finding.Error, client.Untrusted, "the project is not trusted, so Codex skips its settings, rules and hooks").
			At(d.user.Path, 0).Fixed(client.RunTrust))
	}
	for _, entry := range d.user.Table("projects") {
		parent := strings.TrimSuffix(entry.Name, string(filepath.Separator)) + string(filepath.Separator)
		if entry.Name != d.w.Top && entry.Name != d.w.Main && strings.HasPrefix(d.w.Root, parent) && d.user.Text("projects", entry.Name, "trust_level") == "trusted" {
			d.Add(finding.New(finding.Warning, "blanket-trust", "the parent folder %s is trusted; on Windows that is reported to trust every repository below it", entry.Name).
				At(d.user.Path, d.user.Line("projects", entry.Name)).Fixed("Remove that entry, and trust projects one by one."))
		}
	}
}

// hookFault says why Codex would skip the hook, or returns "".
func (d *diagnosis) hookFault(h hook, file client.Config) string {
	index, intact := h.index(file)
	key := h.stateKey(file.Path, index)
	switch {
	case !intact || droppedHooks(file) != "":
		return "is missing from " + file.Path + ", or cannot be loaded from it"
	case d.user.Is(false, "hooks", "state", key, "enabled"):
		return "is switched off"
	case d.user.Text("hooks", "state", key, "trusted_hash") != h.hash(d.w.OS):
		return "is not trusted, so Codex skips it without a word"
	}
	return ""
}

func (d *diagnosis) hooks() {
	for _, h := range []hook{guardHook(false), statusHook()} {
		if fault := d.hookFault(h, projectHooks(d.w)); fault != "" {
			d.Add(finding.New(finding.Error, client.Untrusted, "the %s hook %s", h.event, fault).At(d.user.Path, 0).Fixed(client.RunTrust))
		} else {
			d.Add(finding.New(finding.OK, "hook-trusted", "the %s hook is trusted", h.event))
		}
	}
}

func (d *diagnosis) userHooks() client.Config {
	return client.ReadConfig(d.w.Disk, filepath.Join(home(d.w), userHooksFile))
}

func (d *diagnosis) start() {
	hooks, lost := d.userHooks(), ""
	guarded := d.hookFault(guardHook(true), hooks) == ""
	if !loadsProject(d.w) {
		lost = "it looks no further up than the nearest git root, and without git not at all"
	}
	d.Add(client.UserHookFinding(guarded, hooks.Path, "a start in a nested repository"))
	d.Add(d.w.StartFinding("Codex", lost, guarded))
}

func (d *diagnosis) sandboxPaths(s sandbox) {
	have := d.user.Table("permissions", s.name(), "filesystem")
	for _, want := range d.paths {
		if got, _ := have.Get(want.Name); got != want.Value {
			f := finding.New(finding.Warning, "sandbox-paths", "the sandbox lacks absolute paths, such as %s, so scripts are not kept from them", want.Name)
			if s.split() {
				f.Severity, f.Code = finding.Error, client.Untrusted
			}
			d.Add(f.At(d.user.Path, 0).Fixed(client.RunTrust))
			break
		}
	}
	if missing := placeholders(d.p, d.w); len(missing) > 0 {
		d.Add(finding.New(finding.Warning, "sandbox-paths", "Codex makes and removes %s for each command, which makes starts fail by chance", strings.Join(missing, " and ")).
			Fixed("Run `heeler trust`, which puts an empty folder there."))
	}
	var frozen []string
	if s.split() {
		frozen = s.Frozen(s.strict())
	}
	for _, path := range frozen {
		if full := filepath.Join(d.w.Root, path); !nameable(full) {
			d.Add(finding.New(finding.Warning, "sandbox-unsupported", "Codex cannot make a path with a bracket, * or ? read-only, so scripts can change %s", full).
				Fixed("Rename that folder, or rely on the guard for it."))
			break
		}
	}
	for _, path := range s.outside {
		if !d.w.Disk.Exists(expandHome(path, d.w)) {
			d.Add(finding.New(finding.Warning, "sandbox-paths", "%s is to be writable, but Codex opens only what exists", path).Fixed("Create that folder."))
		}
	}
}

func (d *diagnosis) sandbox() {
	s := d.box
	if d.p.Policy.Sandbox.Level != policy.Off {
		d.sandboxPaths(s)
	}
	if len(d.user.Table("permissions")) > 0 && d.user.Get("default_permissions") == nil && d.user.Get("sandbox_mode") == nil {
		d.Add(finding.New(finding.Error, "setting-invalid", "your settings have a [permissions] table and select no sandbox, so Codex does not start in other projects").
			At(d.user.Path, d.user.Line("permissions")).Fixed("Set default_permissions there, or run `heeler trust`."))
	}
	switch {
	case d.p.Policy.Sandbox.Level == policy.Off:
	case s.strict() && strings.ContainsAny(d.w.Root, "*?[]{}"):
		d.Add(finding.New(finding.Error, "sandbox-unsupported", "Codex does not start under strict in a checkout whose path has a bracket, brace, * or ?").
			Fixed("Move the checkout to a plainer path."))
	case s.strict() && d.w.OS == "windows" && d.user.Text("windows", "sandbox") != "elevated":
		d.Add(finding.New(finding.Warning, "sandbox-unsupported", "Codex is reported to refuse a strict profile in its unelevated Windows sandbox").
			Fixed("Set up its elevated sandbox, or use level = %q.", policy.Standard))
	case d.w.OS == "linux" && d.w.Version != "" && version.Compare(d.w.Version, "0.158.0") < 0 && d.w.Disk.OnPath("bwrap"):
		f := finding.New(finding.Warning, "sandbox-unsupported", "with the system's bubblewrap, Codex %s can run no command when started in a subfolder", d.w.Version)
		if s.strict() {
			f.Severity, f.Message = finding.Error, f.Message+", and does not start at all under strict"
		}
		d.Add(f.Fixed("Upgrade Codex to %s.", manifest().Newest))
	}
}

// loosening names what the user's files add to the project's, and the reverse.
func (d *diagnosis) loosening() {
	for _, note := range looserThanUser(d.p, d.user) {
		d.Add(finding.New(finding.Notice, "differs-from-user", "%s", note).At(d.user.Path, 0))
	}
	if d.user.Text("default_permissions") == fallbackProfile && len(d.user.Table("permissions", d.box.name())) > 0 {
		d.Add(finding.New(finding.Notice, "differs-from-user", "%s", fallbackNote).At(d.user.Path, d.user.Line("default_permissions")))
	}
	for _, file := range d.w.Disk.Glob(home(d.w), "rules/*.rules") {
		text, _ := d.w.Disk.Read(file)
		if lines := allowRuleLines(string(text)); len(lines) > 0 {
			d.Add(finding.New(finding.Warning, "user-loosens", "%d of your rules allow a command, which then runs outside the project's sandbox", len(lines)).
				At(file, lines[0]).Fixed("Remove those that you don't need. The guard still judges these commands."))
		}
	}
	d.profileAdditions()
	if d.p.Policy.Sandbox.Level == policy.Off && unsandboxed(d.user) {
		d.Add(finding.New(finding.Warning, "user-loosens", "your settings switch the sandbox off, and the policy sets none").At(d.user.Path, 0).
			Fixed("Remove danger-full-access, or set a [sandbox] level in %s.", policy.File))
	}
	if managed := client.ReadConfig(d.w.Disk, managedFile(d.w)); managed.Is(true, "allow_managed_hooks_only") && !client.Mentions(managed.Get("hooks"), shim(false).Command()) {
		d.Add(finding.New(finding.Error, "hook-disabled", "allow_managed_hooks_only makes Codex drop Heeler's hooks").
			At(managed.Path, managed.Line("allow_managed_hooks_only")).Fixed("Have the hook from `heeler export codex` added to that file."))
	}
}

// profileAdditions finds what the user's file opens in the project's profile,
// with which it merges.
func (d *diagnosis) profileAdditions() {
	name := d.box.name()
	var opened []string
	for _, field := range d.user.Table("permissions", name, "filesystem") {
		if _, wanted := d.paths.Get(field.Name); !wanted && client.Mentions(field.Value, accessWrite) {
			opened = append(opened, field.Name)
		}
	}
	if d.user.Is(true, "permissions", name, "network", "enabled") && !d.p.Policy.Sandbox.Network {
		opened = append(opened, "the network")
	}
	if len(opened) > 0 {
		d.Add(finding.New(finding.Warning, "user-loosens", "your [permissions.%s] opens %s in this project's sandbox", name, strings.Join(opened, ", ")).
			At(d.user.Path, d.user.Line("permissions", name)).Fixed("Run `heeler trust`, and remove the keys that remain, unless they are for another checkout of this project."))
	}
}

func unsandboxed(c client.Config) bool {
	return c.Text("sandbox_mode") == "danger-full-access" || c.Text("default_permissions") == ":danger-full-access"
}

// looserThanUser names the user's own settings that the project's override.
func looserThanUser(p *client.Project, user client.Config) []string {
	box := p.Policy.Sandbox
	if box.Level == policy.Off {
		return nil
	}
	var notes []string
	switch own := user.Text("default_permissions"); {
	case user.Text("sandbox_mode") == "read-only" || own == ":read-only":
		notes = append(notes, "Your own setting is read-only. This project's sandbox profile is looser, and wins: Codex may write in the project.")
	case own != "" && !strings.HasPrefix(own, ":"):
		notes = append(notes, fmt.Sprintf("This project's sandbox profile replaces your own %q here, and may be looser.", own))
	}
	networked := user.Is(true, "sandbox_workspace_write", "network_access") || unsandboxed(user)
	if box.Network != networked {
		notes = append(notes, fmt.Sprintf("This project's sandbox has network = %t, unlike your own settings.", box.Network))
	}
	if len(box.Writable) > 0 {
		notes = append(notes, "This project's sandbox is looser than Codex's default: it makes "+strings.Join(box.Writable, ", ")+" writable.")
	}
	return notes
}

func (d *diagnosis) sources() {
	dir := home(d.w)
	d.Sources = slices.Concat(
		d.w.Sources("settings", dir, userConfigFile),
		d.w.Sources("managed", filepath.Dir(managedFile(d.w)), "*.toml"),
		d.w.Sources("instructions", dir, "AGENTS*.md"),
		d.w.Sources("rules", dir, "rules/*.rules"),
		d.w.Sources("skill", dir, "skills/**/SKILL.md"),
		d.w.Sources("skill", d.w.Home, ".agents/skills/*/SKILL.md"),
		d.w.Sources("skill", filepath.Dir(managedFile(d.w)), "skills/*/SKILL.md"),
		d.w.Sources("agent", dir, "agents/*.toml"),
		d.userHooks().Sources("hook", "hooks"),
		slices.DeleteFunc(d.user.Sources("hook", "hooks"), func(s client.Source) bool { return s.Name == "state" }),
		d.user.Sources("mcp", "mcp_servers"),
		d.user.Sources("plugin", "plugins"),
	)
	if d.user.Text("developer_instructions") != "" {
		d.Sources = append(d.Sources, client.Source{Kind: "instructions", Path: d.user.Path, Name: "developer_instructions"})
	}
}
