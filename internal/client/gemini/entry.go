package gemini

import (
	"cmp"
	"path/filepath"
	"strings"

	"heeler/internal/client"
	"heeler/internal/settings"
)

const envFile = ".env"

var entry = client.Entry{
	// Gemini's hooks and MCP servers inherit the variable too.
	When: `[ -n "${GEMINI_CLI-}" ] && [ -n "${BASH_EXECUTION_STRING-}" ] && [ -z "${GEMINI_PROJECT_DIR-}" ]`,
	Trust: func(t *client.Trust, w *client.Workstation) {
		if file := loadedEnvFile(w); file != "" && file != filepath.Join(home.Path(w), envFile) || strings.Contains(w.EntryScript, "'") {
			gap := missing(nil, w)
			t.Notes = append(t.Notes, client.If(gap != client.Gap{}, "Shell calls are not confined yet: "+gap.Cause+". "+gap.Fix)...)
			return
		}
		t.Entries = append(t.Entries, settings.Entry{Path: envFile, Kind: settings.Block, Text: envLine(w),
			Why: "confines shell calls, so that scripts see decoys of secret files" + client.Silent})
		t.Note("Gemini no longer loads a guarded project's .env. If your API key is there, move it to %s.", filepath.Join(home.Path(w), envFile))
	},
	Missing: missing,
}

func envLine(w *client.Workstation) string { return "BASH_ENV='" + w.EntryScript + "'" }

// ignoreLocalEnv keeps Gemini from handing the project's .env to every command.
func ignoreLocalEnv(p *client.Project) []settings.Entry {
	return client.If(p.Policy.Confines("linux"),
		client.Key(settingsFile, "Gemini puts the project's .env into every command's environment", settings.Bool(true), "advanced", "ignoreLocalEnv"))
}

// loadedEnvFile follows Gemini under that setting: it loads the first of these alone.
func loadedEnvFile(w *client.Workstation) string {
	var files []string
	for dir := w.Root; dir != filepath.Dir(dir) && dir != w.Home; dir = filepath.Dir(dir) {
		files = append(files, filepath.Join(dir, ".gemini", envFile))
	}
	for _, file := range append(files, filepath.Join(home.Path(w), envFile), filepath.Join(w.Home, envFile)) {
		if w.Disk.Exists(file) {
			return file
		}
	}
	return ""
}

func missing(e *client.Event, w *client.Workstation) client.Gap {
	// A hook has the environment that the shells get.
	if inherited := w.Getenv("BASH_ENV"); inherited != "" {
		return w.StartUpGap("Gemini", inherited)
	}
	switch file := loadedEnvFile(w); {
	case file != "" && w.Enters(file) && e == nil:
		return client.Gap{}
	case file != "" && w.Enters(file):
		return cmp.Or(append(client.If(w.Dir != w.Root, client.Gap{Cause: "started in a subfolder, Gemini loads the project's .env in place of its own", Fix: "Start Gemini in " + w.Root + "."}),
			client.Gap{Cause: "Gemini started before it was told of the entry script", Fix: "Restart Gemini."})...)
	case file != "" && file != filepath.Join(home.Path(w), envFile):
		return client.Gap{Cause: "Gemini takes its variables from " + file + " alone", Fix: "Add the line " + envLine(w) + " to it."}
	}
	return w.StartUpGap("Gemini", "")
}
