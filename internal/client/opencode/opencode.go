// Package opencode is the pack for OpenCode.
//
// OpenCode has no hooks but plugins, so the envelope and the failing closed are
// Heeler's own, in plugin.js. A plugin can refuse a call, but cannot ask. In
// OpenCode's own permissions the last matching key wins, whatever it says.
package opencode

import (
	_ "embed" // for the manifest
	"path"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	// configFile is merged after the user's and after opencode.json at the root.
	configFile = ".opencode/opencode.json"
	pluginFile = ".opencode/" + pluginName
	pluginName = "plugins/heeler.js"
)

// schema is what OpenCode writes into a configuration that has no "$schema".
const schema = "https://opencode.ai/config.json"

//go:embed manifest.toml
var manifestText []byte

//go:embed ratings.toml
var ratingsText []byte

// Pack implements client.Pack.
type Pack struct{}

var manifest = client.LazyManifest(manifestText, ratingsText)

// Name implements client.Pack.
func (Pack) Name() string { return "opencode" }

// Manifest implements client.Pack.
func (Pack) Manifest() *client.Manifest { return manifest() }

// Render implements client.Pack.
func (Pack) Render(p *client.Project) (client.Rendering, error) {
	denials, carried := permissions(p, true)
	r := client.Rendering{Carried: carried, Entries: []settings.Entry{
		p.Instructions(manifest().InstructionFile),
		{Path: pluginFile, Kind: settings.File, Text: plugin(false)},
	}}
	if own := client.ReadConfig(p.Files, configFile).Text("$schema"); own == "" || own == schema {
		r.Entries = append(r.Entries, settings.Entry{Path: configFile, Kind: settings.Key, Key: []string{"$schema"}, Value: settings.String(schema)})
	}
	for _, tool := range denials {
		r.Entries = append(r.Entries, settings.Entry{
			Path: configFile, Kind: settings.Key, Key: []string{"permission", tool.Name + projectSuffix}, Value: tool.Value,
			Why: "OpenCode's own permissions do not hold the policy",
		})
	}
	r.Entries = append(r.Entries, p.SharedSkills()...)
	for _, agent := range p.Content.Agents {
		r.Entries = append(r.Entries, agentEntry(agent))
	}
	return r, nil
}

func agentEntry(agent content.Agent) settings.Entry {
	fields := []content.Field{content.Text("mode", "subagent")}
	if agent.ReadOnly {
		fields = append(fields, content.Map("permission", content.Text("edit", deny), content.Text("bash", deny), content.Text("task", deny)))
	}
	return settings.Entry{Path: path.Join(manifest().AgentsDir, agent.Name+".md"), Kind: settings.File, Text: agent.Markdown(fields...)}
}
