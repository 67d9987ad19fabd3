// Package codex is the pack for OpenAI's Codex CLI.
//
// Codex loads a project's configuration, rules and hooks only once the user has
// trusted the project, and each hook only once they have trusted its hash. It
// skips the rest in silence. Its hooks cannot ask, and its sandbox paths start
// at the folder where it started, not at the project root.
package codex

import (
	_ "embed" // for the manifest
	"fmt"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	configFile   = ".codex/config.toml"
	hooksFile    = ".codex/hooks.json"
	rulesFile    = ".codex/rules/heeler.rules"
	overrideFile = "AGENTS.override.md"
)

//go:embed manifest.toml
var manifestText []byte

//go:embed ratings.toml
var ratingsText []byte

// Pack implements client.Pack.
type Pack struct{}

var manifest = client.LazyManifest(manifestText, ratingsText)

// Name implements client.Pack.
func (Pack) Name() string { return "codex" }

// Manifest implements client.Pack.
func (Pack) Manifest() *client.Manifest { return manifest() }

// Render implements client.Pack.
func (Pack) Render(p *client.Project) (client.Rendering, error) {
	rules, carried := renderRules(p.Policy)
	r := client.Rendering{Carried: carried}
	r.Entries = append(r.Entries,
		p.Instructions(manifest().InstructionFile),
		settings.Entry{Path: rulesFile, Kind: settings.File, Text: rules},
		guardHook(false).entry(hooksFile), statusHook().entry(hooksFile))
	r.Entries = append(r.Entries, configEntries(p.Policy)...)
	r.Entries = append(r.Entries, p.SharedSkills()...)
	for _, agent := range p.Content.Agents {
		r.Entries = append(r.Entries, renderAgent(agent))
	}
	if limit, ok := client.ReadConfig(p.Files, configFile).Get("project_doc_max_bytes").(settings.Int); ok {
		r.InstructionLimit = max(int(limit), 1)
	}
	return r, nil
}

// renderAgent leaves out sandbox_mode, which Codex ignores in an agent. The
// guard keeps a read-only agent from writing.
func renderAgent(agent content.Agent) settings.Entry {
	text := settings.TOML(settings.Table{
		{Name: "name", Value: settings.String(agent.Name)},
		{Name: "description", Value: settings.String(agent.Description)},
		{Name: "developer_instructions", Value: settings.String(agent.Body)},
	})
	return settings.Entry{
		Path: fmt.Sprintf("%s/%s.toml", manifest().AgentsDir, agent.Name), Kind: settings.File,
		Text: "# " + content.Notice(agent.Source) + "\n" + text,
	}
}
