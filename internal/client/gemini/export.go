package gemini

import (
	"cmp"
	"path/filepath"

	"heeler/internal/client"
	"heeler/internal/settings"
)

func systemDirs() map[string]string {
	return map[string]string{"linux": "/etc/gemini-cli/", "darwin": "/Library/Application Support/GeminiCli/", "windows": `C:\ProgramData\gemini-cli\`}
}

func systemDir(w *client.Workstation) string {
	return filepath.Clean(cmp.Or(systemDirs()[w.OS], systemDirs()["linux"]))
}

func systemFile(w *client.Workstation) string {
	return cmp.Or(w.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(systemDir(w), userSettingsFile))
}

// Export implements client.Exporter. The file applies to every project on a
// workstation, so its hook is the one that is silent where there is no policy.
func (Pack) Export(*client.Project) (client.Export, error) {
	one := func(name string, v settings.Value) settings.Table { return settings.Table{{Name: name, Value: v}} }
	doc := settings.Table{
		{Name: "security", Value: one("disableYoloMode", settings.Bool(true))},
		{Name: "context", Value: one("fileFiltering", one("respectGitIgnore", settings.Bool(true)))},
		{Name: "hooksConfig", Value: one("enabled", settings.Bool(true))},
		{Name: "hooks", Value: one(beforeTool, settings.List{hook{event: beforeTool, user: true}.group()})},
	}
	places := systemDirs()
	for goos := range places {
		places[goos] += userSettingsFile
	}
	return client.Export{Places: places, Text: client.IndentedJSON(doc), Notes: []string{
		"It locks out --yolo, and its hook applies each project's own policy, also on a start in a subfolder.",
		"Gemini skips the file unless it and its folder belong to the administrator and nobody else can write to them.",
		"It cannot stop a user from listing the hook under hooksConfig.disabled, or from withholding trust, without which no hook runs.",
		"For denials that hold even then, copy " + policyFile + " into the folder policies beside it. Gemini then ignores every project's own copy.",
		"The heeler binary must be installed, in a place that users cannot write to and ahead of theirs on PATH.",
	}}, nil
}
