// Package cursor is the pack for Cursor, the editor and its CLI.
//
// Cursor has one hook command for every system, takes a hook's silence for a
// failure, and does not start if its permissions file has a key that it doesn't
// know. It needs an account, so nothing here has been tried on the real client.
package cursor

import (
	_ "embed" // for the manifest
	"path"
	"slices"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	hooksFile       = ".cursor/hooks.json"
	permissionsFile = ".cursor/cli.json"
	ignoreFile      = ".cursorignore"
)

//go:embed manifest.toml
var manifestText []byte

//go:embed ratings.toml
var ratingsText []byte

// Pack implements client.Pack.
type Pack struct{}

var manifest = client.LazyManifest(manifestText, ratingsText)

// Name implements client.Pack.
func (Pack) Name() string { return "cursor" }

// Manifest implements client.Pack.
func (Pack) Manifest() *client.Manifest { return manifest() }

// Render implements client.Pack.
func (Pack) Render(p *client.Project) (client.Rendering, error) {
	m := manifest()
	r := renderDenials(p.Policy)
	r.Entries = slices.Concat(r.Entries, hooks(hooksFile, false), skills(p), []settings.Entry{p.Instructions(m.InstructionFile)})
	for _, rule := range p.Content.Rules {
		r.Entries = append(r.Entries, settings.Entry{
			// Cursor never loads a rule that ends in .md.
			Path: path.Join(m.RulesDir, rule.Name+".mdc"), Kind: settings.File,
			Text: rule.Markdown(content.Text("description", rule.Description), content.List("globs", rule.Globs()...), content.Bool("alwaysApply", false)),
		})
	}
	for _, agent := range p.Content.Agents {
		var fields []content.Field
		if agent.ReadOnly {
			fields = append(fields, content.Bool("readonly", true))
		}
		r.Entries = append(r.Entries, settings.Entry{Path: path.Join(m.AgentsDir, agent.Name+".md"), Kind: settings.File, Text: agent.Markdown(fields...)})
	}
	return r, nil
}

// skills shares the folder of other clients where there is one, because Cursor
// would load that besides its own.
func skills(p *client.Project) []settings.Entry {
	if slices.ContainsFunc(p.Peers, func(peer *client.Manifest) bool { return peer.SkillsDir == client.SharedSkillsDir }) {
		return p.SharedSkills()
	}
	return p.Skills(manifest().SkillsDir, client.UserOnly)
}
