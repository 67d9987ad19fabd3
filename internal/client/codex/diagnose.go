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

func trusted(d *client.Checkup) bool {
	if !d.Readable(d.User, "Mend the file; Codex cannot start with it.") {
		return false
	}
	d.Trusted(projectTrusted(d.User, d.W), d.User, "its settings, rules and hooks")
	for _, entry := range d.User.Table("projects") {
		dir := asKey(d.W, entry.Name)
		parent := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
		if dir != asKey(d.W, d.W.Top) && dir != asKey(d.W, d.W.Main) && strings.HasPrefix(asKey(d.W, d.W.Root), parent) && d.User.Text("projects", entry.Name, "trust_level") == "trusted" {
			d.Add(finding.New(finding.Warning, "blanket-trust", "the parent folder %s is trusted; on Windows that is reported to trust every repository below it", entry.Name).
				At(d.User.Path, d.User.Line("projects", entry.Name)).Fixed("Remove that entry, and trust projects one by one."))
		}
	}
	file := d.W.Config(d.W.Main, hooksFile)
	for _, h := range hooks.Handlers(d.P, false) {
		if fault := hookFault(d, h, file); fault != "" {
			d.Add(finding.New(finding.Error, client.Untrusted, "the %s hook %s", h.Name, fault).At(d.User.Path, 0).Fixed(client.RunTrust))
		} else {
			d.Add(finding.New(finding.OK, "hook-trusted", "the %s hook is trusted", h.Name))
		}
	}
	return true
}

// hookFault says why Codex would skip the hook, or returns "".
func hookFault(d *client.Checkup, h client.Handler, file client.Config) string {
	h, _ = hooks.As(file, h)
	switch key, hash := hookState(h, file, d.W.OS); {
	case !hooks.Loads(file, h):
		return "is missing from " + file.Path + ", or cannot be loaded from it"
	case d.User.Is(false, "hooks", "state", key, "enabled"):
		return "is switched off"
	case d.User.Text("hooks", "state", key, "trusted_hash") != hash:
		return "is not trusted, so Codex skips it without a word"
	}
	return ""
}

func diagnose(d *client.Checkup) {
	s := newSandbox(d.P)
	// These are the paths that trust would write now. Finding them walks the project.
	paths := s.absolutePaths(d.W)
	if d.P.Policy.Sandbox.Level != policy.Off {
		checkSandboxPaths(d, s, paths)
	}
	checkSandbox(d, s)
	checkLoosening(d, s, paths)
	if d.User.Text("developer_instructions") != "" {
		d.Sources = append(d.Sources, client.Source{Kind: "instructions", Path: d.User.Path, Name: "developer_instructions"})
	}
}

// checkListed compares the user's half of the profile with what trust would write now.
func checkListed(d *client.Checkup, s sandbox, paths settings.Table) {
	have := listed(d.User, s.name(), d.W)
	if gone := s.blockedTwice(have, d.W); gone != "" && d.W.OS == "linux" {
		d.Add(finding.New(finding.Error, client.Untrusted, "the sandbox lists paths in %s, which is gone, so Codex can run no command", gone).
			At(d.User.Path, d.User.Line("permissions", s.name(), "filesystem")).Fixed("Run `heeler trust`, and remove any such keys that remain."))
	}
	if s.unfrozen(d.W) {
		d.Add(finding.New(finding.Warning, "sandbox-paths", strings.ToLower(unfrozenSays), d.W.Root).Fixed(unfrozenFix))
	}
	i := slices.IndexFunc(paths, func(want settings.Field) bool {
		// An earlier release listed the files in Codex's own folders, which it keeps read-only itself.
		return settings.String(have[want.Name]) != want.Value && (have[want.Name] != "" || !slices.Contains(codexFolders, filepath.Base(want.Name)) || filepath.Dir(want.Name) != d.W.Root)
	})
	if i < 0 {
		return
	}
	f := finding.New(finding.Warning, "sandbox-paths", "the sandbox lacks absolute paths, such as %s, so scripts are not kept from them", paths[i].Name)
	switch {
	case d.W.GitDir != d.W.IndexDir && len(have) > 0:
		// The worktree is newer than its repository's trust. Commands run, and are guarded.
		if s.gitWritable() && have[d.W.IndexDir] != accessWrite {
			f.Message = "Codex opens a worktree's index only by its whole path, so git cannot write in this new one yet"
		}
	case s.split():
		f.Severity, f.Code = finding.Error, client.Untrusted
	}
	d.Add(f.At(d.User.Path, 0).Fixed(client.RunTrust))
}

func checkSandboxPaths(d *client.Checkup, s sandbox, paths settings.Table) {
	checkListed(d, s, paths)
	if missing := placeholders(d.P, d.W); len(missing) > 0 {
		d.Add(finding.New(finding.Warning, "sandbox-paths", "Codex makes and removes %s for each command, which makes starts fail by chance", strings.Join(missing, " and ")).
			Fixed("Run `heeler trust`, which puts an empty folder there."))
	}
	var frozen []string
	if s.split() && !s.thawed() {
		frozen = s.Frozen(s.strict())
	}
	for _, path := range frozen {
		if full := filepath.Join(d.W.Root, path); !nameable(full) {
			d.Add(finding.New(finding.Warning, "sandbox-unsupported", "Codex cannot make a path with a bracket, * or ? read-only, so scripts can change %s", full).
				Fixed("Rename that folder, or rely on the guard for it."))
			break
		}
	}
	for _, path := range s.outside {
		if !d.W.Disk.Exists(expandHome(path, d.W)) {
			d.Add(finding.New(finding.Warning, "sandbox-paths", "%s is to be writable, but Codex opens only what exists", path).Fixed("Create that folder."))
		}
	}
}

func checkSandbox(d *client.Checkup, s sandbox) {
	if needsSelection(d.User) {
		d.Add(finding.New(finding.Error, "setting-invalid", "your settings have a [permissions] table and select no sandbox, so Codex does not start in other projects").
			At(d.User.Path, d.User.Line("permissions")).Fixed("Set default_permissions there, or run `heeler trust`."))
	}
	switch {
	case d.P.Policy.Sandbox.Level == policy.Off:
	case s.strict() && strings.ContainsAny(d.W.Root, "*?[]{}"):
		d.Add(finding.New(finding.Error, "sandbox-unsupported", "Codex does not start under strict in a checkout whose path has a bracket, brace, * or ?").
			Fixed("Move the checkout to a plainer path."))
	case s.strict() && d.W.OS == "windows" && d.User.Text("windows", "sandbox") != "elevated":
		d.Add(finding.New(finding.Warning, "sandbox-unsupported", "Codex is reported to refuse a strict profile in its unelevated Windows sandbox").
			Fixed("Set up its elevated sandbox, or use level = %q.", policy.Standard))
	case d.W.OS == "linux" && d.W.Version != "" && version.Compare(d.W.Version, "0.158.0") < 0 && d.W.Disk.OnPath("bwrap"):
		f := finding.New(finding.Warning, "sandbox-unsupported", "with the system's bubblewrap, Codex %s can run no command when started in a subfolder", d.W.Version)
		if s.strict() {
			f.Severity, f.Message = finding.Error, f.Message+", and does not start at all under strict"
		}
		d.Add(f.Fixed("Upgrade Codex to %s.", d.Spec.Facts.Newest))
	}
}

// checkLoosening names what the user's files add to the project's, and the reverse.
func checkLoosening(d *client.Checkup, s sandbox, paths settings.Table) {
	d.Differs(looserThanUser(d.P, d.User)...)
	if d.User.Text("default_permissions") == fallbackProfile && len(d.User.Table("permissions", s.name())) > 0 {
		d.Add(finding.New(finding.Notice, "differs-from-user", "%s", fallbackNote).At(d.User.Path, d.User.Line("default_permissions")))
	}
	for _, file := range d.W.Disk.Glob(home.Path(d.W), "rules/*.rules") {
		text, _ := d.W.Disk.Read(file)
		if lines := allowRuleLines(string(text)); len(lines) > 0 {
			d.Add(finding.New(finding.Warning, "user-loosens", "%d of your rules allow a command, which then runs outside the project's sandbox", len(lines)).
				At(file, lines[0]).Fixed("Remove those that you don't need. The guard still judges these commands."))
		}
	}
	checkProfileAdditions(d, s.name(), paths)
	if d.P.Policy.Sandbox.Level == policy.Off && unsandboxed(d.User) {
		d.Add(finding.New(finding.Warning, "user-loosens", "your settings switch the sandbox off, and the policy sets none").At(d.User.Path, 0).
			Fixed("Remove danger-full-access, or set a [sandbox] level in %s.", policy.File))
	}
	if managed := d.W.Config(d.Spec.Managed.Dir(d.W), d.Spec.Managed.File); managed.Is(true, "allow_managed_hooks_only") && !client.Mentions(managed.Get("hooks"), hooks.Shim.Command()) {
		d.Add(finding.New(finding.Error, "hook-disabled", "allow_managed_hooks_only makes Codex drop Heeler's hooks").
			At(managed.Path, managed.Line("allow_managed_hooks_only")).Fixed("Have the hook from `heeler export codex` added to that file."))
	}
}

// checkProfileAdditions finds what the user's file opens in the project's profile,
// with which it merges.
func checkProfileAdditions(d *client.Checkup, name string, paths settings.Table) {
	var opened []string
	ofOtherWorktree := func(path string) bool {
		return client.Within(d.W.GitDir, path) && path != d.W.GitDir && filepath.Base(filepath.Dir(path)) == "worktrees"
	}
	for _, field := range d.User.Table("permissions", name, "filesystem") {
		if _, wanted := paths.Get(field.Name); !wanted && client.Mentions(field.Value, accessWrite) && !ofOtherWorktree(field.Name) {
			opened = append(opened, field.Name)
		}
	}
	if d.User.Is(true, "permissions", name, "network", "enabled") && !d.P.Policy.Sandbox.Network {
		opened = append(opened, "the network")
	}
	if len(opened) > 0 {
		d.Add(finding.New(finding.Warning, "user-loosens", "your [permissions.%s] opens %s in this project's sandbox", name, strings.Join(opened, ", ")).
			At(d.User.Path, d.User.Line("permissions", name)).Fixed("Run `heeler trust`, and remove the keys that remain, unless they are for another checkout of this project."))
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
