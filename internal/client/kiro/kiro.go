// Package kiro is the pack for Kiro, the editor and its CLI.
//
// Kiro keeps a workspace's permissions outside the repository, so only an agent
// profile can carry them, and it falls back to its built-in agent if that profile
// is broken. It runs a call whose hook blocks without a reason on stderr. It needs
// an account, so nothing here has been tried on the real client.
package kiro

import (
	_ "embed" // for the manifest
	"fmt"
	"path"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	settingsFile = ".kiro/settings/cli.json"
	hooksFile    = ".kiro/hooks/heeler.json"
	profileName  = "heeler"
	profileFile  = ".kiro/agents/" + profileName + ".json"
)

//go:embed manifest.toml
var manifestText []byte

//go:embed ratings.toml
var ratingsText []byte

// Pack implements client.Pack.
type Pack struct{}

var manifest = client.LazyManifest(manifestText, ratingsText)

// Name implements client.Pack.
func (Pack) Name() string { return "kiro" }

// Manifest implements client.Pack.
func (Pack) Manifest() *client.Manifest { return manifest() }

// Render implements client.Pack.
func (Pack) Render(p *client.Project) (client.Rendering, error) {
	m := manifest()
	profile, carried := renderProfile(p.Policy)
	entries := append(p.Skills(m.SkillsDir, client.UserOnly),
		p.Instructions(m.InstructionFile),
		settings.Entry{Path: hooksFile, Kind: settings.File, Text: hooksText(), Why: "the guard does not run"},
		settings.Entry{Path: profileFile, Kind: settings.File, Text: profile, Why: "Kiro's own deny rules do not hold"},
		settings.Entry{
			Path: settingsFile, Kind: settings.Key, Key: []string{"chat.agentEngine"}, Value: settings.String("v3"),
			Why: "Kiro's CLI loads neither the hooks nor the deny rules",
		},
		settings.Entry{
			Path: settingsFile, Kind: settings.Key, Key: []string{"chat.defaultAgent"}, Value: settings.String(profileName),
			Why: "Kiro's own deny rules do not hold, though the guard does",
		})
	for _, rule := range p.Content.Rules {
		entries = append(entries, settings.Entry{
			Path: path.Join(m.RulesDir, rule.Name+".md"), Kind: settings.File,
			Text: rule.Markdown(content.Text("inclusion", "fileMatch"), content.List("fileMatchPattern", rule.Globs()...)),
		})
	}
	for _, agent := range p.Content.Agents {
		if agent.Name == profileName {
			return client.Rendering{}, fmt.Errorf("%s: the agent name %q is taken by the profile that holds Kiro's deny rules; rename the agent", agent.Source, profileName)
		}
		tools := "*"
		if agent.ReadOnly {
			tools = "read"
		}
		entries = append(entries, settings.Entry{Path: path.Join(m.AgentsDir, agent.Name+".md"), Kind: settings.File, Text: agent.Markdown(content.List("tools", tools))})
	}
	return client.Rendering{Entries: entries, Carried: carried}, nil
}
