package claudecode

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/policy"
)

func managedSettings(w *client.Workstation) []client.Config {
	var all []client.Config
	for _, file := range append(w.Disk.Glob(managed.Dir(w), managed.File), w.Disk.Glob(managed.Dir(w), "managed-settings.d/*.json")...) {
		all = append(all, client.ReadConfig(w.Disk, file))
	}
	return all
}

func managedHook(w *client.Workstation) bool {
	return slices.ContainsFunc(managedSettings(w), func(c client.Config) bool { return hooks.Loads(c, hooks.Guard(true)) })
}

func trust(t *client.Trust, p *client.Project, w *client.Workstation) error {
	user := home.Config(w, userFile)
	t.Notes = looserThanUser(p, user)
	switch fault, void := voided(user); {
	case w.ProjectOnly:
		t.Note("Without the user-level hook nothing guards Claude Code when it starts in a subfolder. Start it in %s.", w.Root)
	case void:
		t.Note("Claude Code ignores %s and the hooks in it, because %s. Mend that.", user.Path, fault.cause)
	case user.Is(true, "disableAllHooks"):
		t.Note("disableAllHooks in %s keeps these hooks from running. Remove it.", user.Path)
	}
	return nil
}

// looserThanUser names the user's own settings that the project's override.
func looserThanUser(p *client.Project, user client.Config) []string {
	var notes []string
	if user.Is(true, "disableAllHooks") {
		notes = append(notes, "This project sets disableAllHooks to false, so your own hooks run here too.")
	}
	if box := p.Policy.Sandbox; strict(p) && user.Is(true, "sandbox", "enabled") {
		if _, paths := p.Policy.Sandbox.Opened(); len(paths) > 0 {
			notes = append(notes, fmt.Sprintf("This project's sandbox is looser than your own: it makes %q writable.", paths))
		}
		if box.Network && p.Policy.Network != nil {
			notes = append(notes, "This project's sandbox is looser than your own: it opens the hosts in [network] allow.")
		}
	}
	return notes
}

// guarded reports whether a hook runs that does not depend on the project's file.
func guarded(d *client.Checkup, off *finding.Finding) bool {
	disabled := d.User.Is(true, "disableAllHooks")
	if fault, void := voided(d.User); void {
		*off = off.At(d.User.Path, fault.line).Fixed("Mend the file: Claude Code drops it whole, because %s.", fault.cause)
	} else if disabled {
		*off = d.User.At(*off, "disableAllHooks").Fixed("Remove disableAllHooks.")
	}
	return managedHook(d.W) || !disabled && !slices.ContainsFunc(hooks.Handlers(d.P, true), func(h client.Handler) bool { return !hooks.Loads(d.User, h) })
}

func diagnose(d *client.Checkup) {
	if file := hidingFile(d.W); file != "" && !d.Guarded {
		d.Findings = slices.Insert(d.Findings, 1, finding.New(finding.Warning, "instructions-overridden", "started here, Claude Code loads this file in place of %s", sharedFile).
			At(file, 0).Fixed(client.RunTrust))
	}
	if d.P.Committed(localFile).Data == nil {
		// Git ignores it, so inspect has not looked.
		d.Add(switches(d.P, client.ReadConfig(d.P.Files, localFile))...)
	}
	const deploy = "Have what `heeler export claude-code` prints added to that file."
	for _, c := range managedSettings(d.W) {
		d.Add(c.Check(slices.Concat([]client.Check{
			{Key: "disableAllHooks", Is: "true", Code: "hook-disabled", Says: "disableAllHooks switches the guard off", Fix: "Have it removed."},
			{Key: "allowManagedPermissionRulesOnly", Is: "true", Severity: finding.Warning, Code: "approvals-loosened", Says: "%s makes Claude Code drop the project's deny rules", Fix: deploy},
		},
			client.If(!managedHook(d.W), client.Check{Key: "allowManagedHooksOnly", Is: "true", Code: "hook-disabled", Says: "%s makes Claude Code drop Heeler's hooks", Fix: deploy}),
			client.If(strict(d.P), client.Check{Key: "sandbox.enabled", Is: "false", Code: "sandbox-loosened", Says: "sandbox is switched off for every project", Fix: deploy}),
		)...)...)
	}
	checkSandbox(d)
	checkLoosening(d)
	plugins(d)
	servers := d.W.Config(cmp.Or(d.W.Getenv(userDirVar), d.W.Home), ".claude.json")
	d.Sources = slices.Concat(d.Sources, servers.Sources("mcp", "mcpServers"), servers.Sources("mcp", "projects", filepath.ToSlash(d.W.Root), "mcpServers"))
	for below, above := d.W.Root, filepath.Dir(d.W.Root); above != below; below, above = above, filepath.Dir(above) {
		d.List(above, client.Loads{Instructions: "{AGENTS,CLAUDE,CLAUDE.local}.md"})
	}
}

func checkSandbox(d *client.Checkup) {
	// What the client needs is no fault on a workstation that does not have it.
	needed := finding.Error
	if d.W.Version == "" {
		needed = finding.Warning
	}
	lacking := slices.DeleteFunc([]string{"bwrap", "socat"}, d.W.Disk.OnPath)
	project := client.ReadConfig(d.P.Files, settingsFile)
	if d.W.OS == "windows" && !d.W.Disk.OnPath("git") {
		d.Add(finding.New(needed, "hook-disabled", "the hook needs Git Bash, and without it blocks every call").Fixed("Install Git for Windows."))
	}
	switch {
	case !strict(d.P):
		if d.User.Is(true, "sandbox", "enabled") || project.Is(true, "sandbox", "enabled") {
			d.Add(finding.New(finding.Notice, "differs-from-user", "your own sandbox takes up the project's deny rules, so scripts in it cannot read files such as .env"))
		}
	case d.W.OS == "windows":
		d.Add(finding.New(finding.Warning, "sandbox-unsupported", "Claude Code refuses to start if its sandbox cannot, as is likely on Windows").
			Fixed("Run it in WSL 2, or use level = %q.", policy.Standard))
	case d.W.OS == "linux" && len(lacking) > 0:
		d.Add(finding.New(needed, "sandbox-unsupported", "Claude Code refuses to start, because its sandbox needs %s", strings.Join(lacking, " and ")).
			Fixed("Install the packages bubblewrap and socat."))
	}
}

// checkLoosening names what the user's files add to the project's, and the reverse.
func checkLoosening(d *client.Checkup) {
	d.Differs(looserThanUser(d.P, d.User)...)
	// The project's file overrides the user's switches, while lists add up.
	bypass := client.Check{
		Key: "permissions.defaultMode", Is: `"bypassPermissions"`, Says: "defaultMode turns Claude Code's own prompts off",
		Fix: "Remove it, unless you mean that. The guard and the deny rules still hold.",
	}
	for _, f := range slices.Concat(variables(d.User), sandboxLists(d.P, d.User), exclusions(d.P, d.User), widened(d.P, d.User), d.User.Check(bypass), client.ReadConfig(d.P.Files, localFile).Check(bypass)) {
		f.Severity, f.Code = finding.Warning, "user-loosens"
		d.Add(f)
	}
	if c, found := answeringHook(d.W, ""); found {
		d.Add(finding.New(finding.Notice, "differs-from-user", "a %s hook could answer in your place, so the guard refuses what it would ask about", permissionRequest).
			At(c.Path, c.Line("hooks", permissionRequest)).Fixed("Use `heeler grant`. If the hook only notifies you, move it to the Notification event."))
	}
	for _, name := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		if value := d.W.Getenv(name); value != "" && variableEffect(name, value) != "" {
			d.Add(finding.New(finding.Error, "hook-disabled", "%s in your environment %s", name, variableEffect(name, value)).Fixed("Unset it."))
		}
	}
}
