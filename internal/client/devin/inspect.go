package devin

import (
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/settings"
)

// Inspect implements client.Pack.
func (Pack) Inspect(p *client.Project) []finding.Finding {
	config := client.ReadConfig(p.Files, configFile)
	found := slices.Concat(mistyped(config), blanketAllows(config, finding.Warning))
	// These win over the project's file: the first always, the others in their folder.
	for _, file := range slices.Concat([]string{localFile}, p.Nested(configFile), p.Nested(localFile)) {
		other := p.Committed(file)
		found = slices.Concat(found, mistyped(other), overrides(other, finding.Error, "instructions-overridden"), blanketAllows(other, finding.Warning))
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
		if c.Get("permissions", name) != nil && (!isList || slices.ContainsFunc(list, notText)) {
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

func notText(v settings.Value) bool {
	_, ok := v.(settings.String)
	return !ok
}

// overrides finds import switches that differ from the project's.
func overrides(c client.Config, severity finding.Severity, code string) []finding.Finding {
	var found []finding.Finding
	for _, s := range importSwitches() {
		if !c.Is(!s.on, importsKey, s.name) {
			continue
		}
		f := finding.New(severity, code, "%s.%s = %t overrides the project's setting, so %s", importsKey, s.name, !s.on, s.otherwise)
		if !s.on {
			// More text is a nuisance; less is a loss.
			f.Severity = finding.Warning
		}
		found = append(found, f.At(c.Path, c.Line(importsKey, s.name)).Fixed("Remove it."))
	}
	return found
}

// blanketAllows finds the rules that take away the prompt for a whole tool.
func blanketAllows(c client.Config, severity finding.Severity) []finding.Finding {
	var found []finding.Finding
	for _, item := range c.List("permissions", "allow") {
		if rule, _ := item.(settings.String); slices.Contains([]settings.String{"exec", "Exec(*)", "mcp__*"}, rule) {
			found = append(found, finding.New(severity, "approvals-loosened", "allowing %q keeps Devin from asking first", rule).
				At(c.Path, c.Line("permissions", "allow")).Fixed("Allow single commands or tools instead. The guard still judges every call."))
		}
	}
	return found
}
