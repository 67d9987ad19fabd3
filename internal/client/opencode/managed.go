package opencode

import (
	"path"

	"heeler/internal/client"
	"heeler/internal/settings"
)

const (
	linuxDir   = "/etc/opencode/"
	darwinDir  = "/Library/Application Support/opencode/"
	windowsDir = `%ProgramData%\opencode\`
)

var managed = client.Managed{Linux: linuxDir, Darwin: darwinDir, Windows: windowsDir, File: "opencode.json", Plugin: "./heeler.js", Render: export, Beside: managedPlugins}

// managedPlugins returns the files that hold the hooks. Version 1 has none.
func managedPlugins(p *client.Project) (files []client.ManagedFile) {
	for _, entry := range client.If(p.Policy.Version >= 2, hooks.UserEntries(p)...) {
		files = append(files, client.Managed{Linux: linuxDir, Darwin: darwinDir, Windows: windowsDir}.At(path.Base(entry.Path), entry.Text))
	}
	return files
}

func export(p *client.Project) (text string, notes []string) {
	denials, _ := permissions(p, false)
	for i := range denials {
		denials[i].Name += managedSuffix
	}
	doc := client.Table("$schema", schema, "permission", denials)
	notes = []string{"Its denials hold in every project on the workstation, also with --pure and --auto. An agent's own permissions still come after them."}
	var plugins []string
	for _, file := range managedPlugins(p) {
		plugins = append(plugins, "./"+path.Base(file.Places["linux"]))
	}
	if plugins == nil {
		return client.IndentedJSON(doc), append(notes, "It cannot carry the guard, which is a plugin, and it cannot lock out --pure, which drops every plugin.")
	}
	return client.IndentedJSON(append(doc, client.Table("plugin", settings.Strings(plugins...))...)),
		append(notes, "The guard is in the plugins beside it. It cannot lock out --pure, which drops every plugin.", client.InstallFirst)
}
