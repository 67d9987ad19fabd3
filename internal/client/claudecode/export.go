package claudecode

import (
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/settings"
)

const managedName = "managed-settings.json"

// managedDir returns the folder of the managed settings on a system.
func managedDir(goos string) string {
	switch goos {
	case "darwin":
		return "/Library/Application Support/ClaudeCode/"
	case "windows":
		return `C:\Program Files\ClaudeCode\`
	}
	return "/etc/claude-code/"
}

func managedSettings(w *client.Workstation) []client.Config {
	var all []client.Config
	for _, pattern := range []string{managedName, "managed-settings.d/*.json"} {
		for _, file := range w.Disk.Glob(managedDir(w.OS), pattern) {
			all = append(all, client.ReadConfig(w.Disk, file))
		}
	}
	return all
}

// Export implements client.Exporter. The file applies to every project on a
// workstation, so its hooks are those that are silent where there is no policy.
func (Pack) Export(p *client.Project) (client.Export, error) {
	var events settings.Table
	for _, h := range hooks(true) {
		events = append(events, settings.Field{Name: h.event, Value: settings.List{h.group()}})
	}
	// A rule that starts with "/" would start at the managed file's own folder.
	rules := slices.DeleteFunc(permissions(p.Policy).rules, func(rule string) bool { return strings.Contains(rule, "(/") })
	doc := settings.Table{
		{Name: "disableAllHooks", Value: settings.Bool(false)},
		{Name: "hooks", Value: events},
		{Name: "permissions", Value: settings.Table{
			{Name: "disableBypassPermissionsMode", Value: settings.String("disable")},
			{Name: "disableAutoMode", Value: settings.String("disable")},
			{Name: "deny", Value: settings.Strings(rules...)},
		}},
	}
	notes := []string{
		"Its deny rules hold in every project on the workstation; its hooks apply each project's own policy. Paths that start at a project's root are left to those hooks.",
		"It locks out the bypass mode and the auto mode.",
		"The heeler binary must be installed, in a place that users cannot write to and ahead of theirs on PATH.",
	}
	if strict(p) {
		doc = append(doc, settings.Field{Name: "sandbox", Value: settings.Table{
			{Name: "enabled", Value: settings.Bool(true)},
			{Name: "failIfUnavailable", Value: settings.Bool(true)},
			{Name: "allowUnsandboxedCommands", Value: settings.Bool(false)},
		}})
		notes = append(notes, "It keeps the sandbox on in every project. What a project freezes and leaves readable stays with its own settings.")
	}
	places := map[string]string{}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		places[goos] = managedDir(goos) + managedName
	}
	return client.Export{Places: places, Text: client.IndentedJSON(doc), Notes: notes}, nil
}
