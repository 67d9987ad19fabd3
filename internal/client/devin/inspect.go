package devin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/settings"
)

func inspect(p *client.Project) []finding.Finding {
	config := client.ReadConfig(p.Files, configFile)
	found := slices.Concat(mistyped(config), blanketAllows(config, finding.Warning))
	// These win over the project's file: the first always, the others in their folder.
	for _, file := range slices.Concat([]string{localFile}, p.Nested(configFile), p.Nested(localFile)) {
		other := p.Committed(file)
		found = slices.Concat(found, mistyped(other), overrides(other, "instructions-overridden"), blanketAllows(other, finding.Warning))
	}
	return found
}

// mistyped finds values that Devin cannot read, and with them maybe not the file.
func mistyped(c client.Config) []finding.Finding {
	var found []finding.Finding
	report := func(want string, key ...string) {
		found = append(found, finding.New(finding.Error, "setting-invalid", "%s must be %s, or Devin may drop this file", strings.Join(key, "."), want).
			At(c.Path, c.Line(key...)).Fixed("Correct it."))
	}
	for _, name := range []string{"allow", "ask", "deny"} {
		list, isList := c.Get("permissions", name).(settings.List)
		if c.Get("permissions", name) != nil && (!isList || len(c.Texts("permissions", name)) < len(list)) {
			report("a list of strings", "permissions", name)
		}
	}
	for _, event := range c.Table("hooks") {
		if _, isList := event.Value.(settings.List); !isList {
			report("a list", "hooks", event.Name)
		}
	}
	return found
}

// overrides finds import switches that differ from the project's.
func overrides(c client.Config, code string) []finding.Finding {
	var checks []client.Check
	for _, s := range importSwitches() {
		checks = append(checks, client.Check{
			Key: importsKey + "." + s.name, Is: strconv.FormatBool(!s.on), Code: code, Says: "%s overrides the project's setting, so " + s.otherwise,
			// More text is a nuisance; less is a loss.
			Severity: cmp.Or(client.If(!s.on, finding.Warning)...),
		})
	}
	return c.Check(checks...)
}

// blanketAllows finds the rules that take away the prompt for a whole tool.
func blanketAllows(c client.Config, severity finding.Severity) []finding.Finding {
	var found []finding.Finding
	for _, rule := range []string{`"exec"`, `"Exec(*)"`, `"mcp__*"`} {
		found = append(found, c.Check(client.Check{
			Key: "permissions.allow", Is: rule, Severity: severity, Code: "approvals-loosened", Says: "allowing " + rule + " keeps Devin from asking first",
			Fix: "Allow single commands or tools instead. The guard still judges every call.",
		})...)
	}
	return found
}

func diagnose(d *client.Checkup) {
	for _, c := range []client.Config{d.User, d.W.Config(d.W.Root, localFile)} {
		d.Readable(c, "Mend the file.")
		d.Add(append(overrides(c, "user-loosens"), blanketAllows(c, finding.Notice)...)...)
	}
	if d.W.OS == "windows" && !d.W.Disk.OnPath("sh") && !d.W.Disk.OnPath("git") {
		d.Add(finding.New(finding.Error, "hook-disabled", "the hook needs a POSIX shell, and Devin runs a call whose hook cannot start").Fixed("Install Git for Windows."))
	}
}
