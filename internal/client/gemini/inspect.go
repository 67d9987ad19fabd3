package gemini

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/fsys"
)

var refused = client.Check{Code: "setting-invalid", Says: "Gemini refuses to start with this file, because %s", Fix: client.KeepTheRest}

// loosenings has what works against the project's hook first, and against the
// user-level one last.
var loosenings = [...]client.Check{
	{Key: "hooksConfig.disabled", Is: `"heeler"`, Code: "hook-disabled", Says: "%s switches the guard off"},
	{Key: "hooksConfig.enabled", Is: "false", Code: "hook-disabled", Says: "%s switches every hook off"},
	{Key: "context.fileFiltering.respectGitIgnore", Is: "false", Code: "search-loosened", Says: "%s lets the search tool read ignored files, such as keys, which the guard expects it to skip"},
	{Key: "general.defaultApprovalMode", Is: `"auto_edit"`, Severity: finding.Warning, Code: "approvals-loosened", Says: "%s lets Gemini edit files without asking"},
	{Key: "tools.allowed", Is: `"` + shellTool + `"`, Severity: finding.Warning, Code: "approvals-loosened", Says: "%s lets Gemini run every command without asking"},
	{Key: "hooksConfig.disabled", Is: `"heeler-user"`, Code: "hook-disabled", Says: "%s switches the guard off"},
}

// unparsable says why Gemini cannot read a settings file, or returns "". It
// takes comments, but nothing else that JSON lacks.
func unparsable(c client.Config) string {
	if c.Data == nil {
		return ""
	}
	if mark, _ := fsys.CutBOM(c.Data); mark != "" {
		return "it starts with a byte order mark; save it as UTF-8 without one"
	}
	// The parser wants a line comment to end in a newline.
	value, err := hujson.Parse(append(bytes.Clone(c.Data), '\n'))
	if err != nil {
		return "it is not JSON"
	}
	for v := range value.All() {
		var last hujson.Extra
		switch v := v.Value.(type) {
		case *hujson.Object:
			if n := len(v.Members); n > 0 {
				last = v.Members[n-1].Value.AfterExtra
			}
		case *hujson.Array:
			if n := len(v.Elements); n > 0 {
				last = v.Elements[n-1].AfterExtra
			}
		}
		// This is how the parser records a comma after the last element.
		if last != nil {
			return "it has a trailing comma"
		}
	}
	return ""
}

func systemSettings(d *client.Checkup) client.Config {
	return client.ReadConfig(d.W.Disk, cmp.Or(d.W.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(d.Spec.Managed.Dir(d.W), userSettingsFile)))
}

func guarded(d *client.Checkup, off *finding.Finding) bool {
	system, guard := systemSettings(d), hooks.Guard(true)
	if hooks.Loads(d.User, guard) {
		off.Fix = "Remove what switches it off under hooksConfig."
	}
	disabled := slices.Concat(d.User.Texts("hooksConfig", "disabled"), system.Texts("hooksConfig", "disabled"))
	return (hooks.Loads(d.User, guard) || hooks.Loads(system, guard)) && !slices.Contains(disabled, "heeler-user") &&
		(!d.User.Is(false, "hooksConfig", "enabled") || system.Is(true, "hooksConfig", "enabled"))
}

func diagnose(d *client.Checkup) {
	project, system := client.ReadConfig(d.P.Files, settingsFile), systemSettings(d)
	for _, file := range []client.Config{d.User, system} {
		for _, check := range loosenings[:5] {
			if check.Code != "hook-disabled" {
				check.Code = "user-loosens"
			}
			// The project's own value wins over the user's.
			if check.Key != "hooksConfig.enabled" || file.Path != d.User.Path || !project.Is(true, "hooksConfig", "enabled") {
				d.Add(file.Check(check)...)
			}
		}
	}
	d.Differs(client.If(d.User.Is(false, "hooksConfig", "enabled"), "your settings switch hooks off; the project's switch them on here, yours among them")...)
	if client.Mentions(d.User.Get("context", "fileName"), sharedFile) && project.Get("context", "fileName") == nil && !loadsInstructions(d.P) {
		d.Add(d.User.At(finding.New(finding.Notice, "differs-from-user", "your context.fileName names AGENTS.md, which GEMINI.md imports, so Gemini loads it twice"), "context", "fileName"))
	}
	if rules := d.W.Disk.Glob(d.Spec.Managed.Dir(d.W), "policies/*.toml"); len(rules) > 0 {
		d.Add(finding.New(finding.Warning, "settings-void", "with system policies in place Gemini ignores %s, and the guard alone holds the project's rules", policyFile).
			At(rules[0], 0).Fixed("If both layers are wanted, have that file copied beside this one."))
	}
	d.Sources = append(d.Sources, client.If(system.Data != nil, client.Source{Kind: "managed", Path: system.Path})...)
}
