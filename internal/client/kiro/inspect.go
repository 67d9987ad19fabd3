package kiro

import (
	"path"
	"slices"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/match"
	"heeler/internal/settings"
	"heeler/internal/version"
)

const (
	unread    = "Kiro cannot read this file, because %s, and so "
	savePlain = "Save it as plain JSON in UTF-8."
)

func inspect(p *client.Project) []finding.Finding {
	var found []finding.Finding
	for _, file := range p.Files.Paths() {
		if path.Dir(file) == agentsDir && path.Ext(file) == ".json" && file != profileFile {
			found = append(found, inspectProfile(client.ReadConfig(p.Files, file))...)
		}
	}
	return found
}

// inspectProfile looks at one of the team's own agents.
func inspectProfile(c client.Config) []finding.Finding {
	var found []finding.Finding
	if c.Text("name") == profileName {
		found = append(found, finding.New(finding.Error, "settings-void", "this agent has the name of the one that holds the deny rules, and may be loaded in its place").
			At(c.Path, c.Line("name")).Fixed("Rename it."))
	}
	capabilities := []string{
		"fs_read", "fs_write", "shell", "web_fetch", "web_search", "mcp", "subagent", "skill", "power", "context", "diagnostics", "sandbox_network",
		"all", "builtin", "filesystem",
	}
	for _, rule := range c.List("permissions", "rules") {
		switch capability := client.TextOf(rule, "capability"); {
		case !slices.Contains(capabilities, capability):
			found = append(found, finding.New(finding.Warning, "setting-invalid", "Kiro skips the rule for %q without a word", capability).
				At(c.Path, c.Line("permissions", "rules")).Fixed("Correct it: %s", match.Hint(capability, capabilities)))
		case allowsEveryCommand(rule):
			found = append(found, finding.New(finding.Warning, "approvals-loosened", "this agent runs every command unasked").
				At(c.Path, c.Line("permissions", "rules")).Fixed("Allow single commands instead. The guard still judges every call."))
		}
	}
	return found
}

func allowsEveryCommand(rule settings.Value) bool {
	match, _ := client.Field(rule, "match").(settings.List)
	return client.TextOf(rule, "effect") == "allow" && slices.Contains([]string{"shell", "builtin", "all"}, client.TextOf(rule, "capability")) &&
		(len(match) == 0 || slices.Contains(match, settings.Value(settings.String("*"))))
}

// headlessSince is the first CLI that is known to run hooks with --no-interactive.
const headlessSince = "2.27.1"

func diagnose(d *client.Checkup) {
	// The editor counts its versions from 0, and has no such flag.
	if v := d.W.Version; version.Valid(v) && version.Compare(v, "2.0.0") >= 0 && version.Compare(v, headlessSince) < 0 {
		d.Add(finding.New(finding.Warning, "hook-disabled", "Kiro %s may run no hooks with --no-interactive", v).Fixed("Upgrade it to %s or later.", headlessSince))
	}
}
