package opencode

import (
	"cmp"
	"path/filepath"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// The folders of the organisation-level file.
const (
	linuxManagedDir  = "/etc/opencode"
	darwinManagedDir = "/Library/Application Support/opencode"
)

func managedDir(w *client.Workstation) string {
	switch w.OS {
	case "windows":
		return filepath.Join(cmp.Or(w.Getenv("ProgramData"), `C:\ProgramData`), "opencode")
	case "darwin":
		return darwinManagedDir
	}
	return linuxManagedDir
}

// Export implements client.Exporter.
func (Pack) Export(p *client.Project) (client.Export, error) {
	denials, _ := permissions(p, false)
	for i := range denials {
		denials[i].Name += managedSuffix
	}
	return client.Export{
		Places: map[string]string{
			"linux": linuxManagedDir + "/opencode.json", "darwin": darwinManagedDir + "/opencode.json", "windows": `%ProgramData%\opencode\opencode.json`,
		},
		Text: client.IndentedJSON(settings.Table{{Name: "$schema", Value: settings.String(schema)}, {Name: "permission", Value: denials}}),
		Notes: []string{
			"Its denials hold in every project on the workstation, also with --pure and --auto. An agent's own permissions still come after them.",
			"It cannot carry the guard, which is a plugin, and it cannot lock out --pure, which drops every plugin.",
		},
	}, nil
}
