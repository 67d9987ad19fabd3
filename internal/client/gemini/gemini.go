// Package gemini is the pack for Google's Gemini CLI.
//
// Gemini reads a project's settings only from the very folder where it starts,
// and only if the user has trusted it. It has one hook command for all systems,
// runs a call whose hook fails quietly, and ignores the block form of other
// clients. Only a hook that runs after a tool can tell the model anything.
package gemini

import (
	_ "embed" // for the manifest
	"path"
	"strings"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	settingsFile = ".gemini/settings.json"
	policyFile   = ".gemini/policies/heeler.toml"
	contextFile  = "GEMINI.md"
)

//go:embed manifest.toml
var manifestText []byte

//go:embed ratings.toml
var ratingsText []byte

// Pack implements client.Pack.
type Pack struct{}

var manifest = client.LazyManifest(manifestText, ratingsText)

// Name implements client.Pack.
func (Pack) Name() string { return "gemini" }

// Manifest implements client.Pack.
func (Pack) Manifest() *client.Manifest { return manifest() }

// Render implements client.Pack.
func (Pack) Render(p *client.Project) (client.Rendering, error) {
	rules, carried := renderPolicy(p)
	r := client.Rendering{Carried: carried, Entries: []settings.Entry{
		p.Instructions(manifest().InstructionFile),
		{Path: policyFile, Kind: settings.File, Text: rules},
		// Gemini loads no project's rules unasked. Unlike policyPaths, this key
		// keeps the user's own; naming the file keeps its neighbours unloaded.
		{Path: settingsFile, Kind: settings.Item, Key: []string{"adminPolicyPaths"}, Name: "heeler", Sign: policyFile, Value: settings.String(policyFile)},
		{Path: settingsFile, Kind: settings.Key, Key: []string{"hooksConfig", "enabled"}, Value: settings.Bool(true), Why: "the guard does not run"},
	}}
	for _, h := range append(toolHooks(p, false), hook{event: beforeAgent}) {
		r.Entries = append(r.Entries, h.entry(settingsFile))
	}
	if !loadsInstructions(p) {
		r.Entries = append(r.Entries, settings.Entry{Path: contextFile, Kind: settings.Block, Text: importText})
	}
	r.Entries = append(r.Entries, p.SharedSkills()...)
	for _, agent := range p.Content.Agents {
		r.Entries = append(r.Entries, agentEntry(agent))
	}
	return r, nil
}

// importText loads the instructions also on a start in a subfolder, where the
// setting context.fileName would be lost.
const importText = "The project's instructions are in @./AGENTS.md\n"

// loadsInstructions reports whether the repository's own files already make
// Gemini load AGENTS.md, which an import would then send a second time.
func loadsInstructions(p *client.Project) bool {
	target := manifest().InstructionFile
	if path.Clean(p.Files.Link(contextFile)) == target || path.Clean(p.Files.Link(target)) == contextFile ||
		client.Mentions(client.ReadConfig(p.Files, settingsFile).Get("context", "fileName"), target) {
		return true
	}
	data, _ := p.Files.Read(contextFile)
	theirs := strings.ReplaceAll(string(data), strings.TrimSpace(importText), "")
	// Gemini leaves what stands between backticks alone.
	for i, part := range strings.Split(strings.ReplaceAll(theirs, "```", "`"), "`") {
		for word := range strings.FieldsSeq(strings.TrimPrefix(part, "\ufeff")) {
			if i%2 == 0 && (word == "@"+target || word == "@./"+target) {
				return true
			}
		}
	}
	return false
}

// agentEntry holds a read-only agent by its list of tools, since no hook is told
// which agent calls.
func agentEntry(agent content.Agent) settings.Entry {
	var fields []content.Field
	if agent.ReadOnly {
		fields = append(fields, content.List("tools", readTool, searchTool, "glob", "list_directory"))
	}
	return settings.Entry{Path: path.Join(manifest().AgentsDir, agent.Name+".md"), Kind: settings.File, Text: agent.Markdown(fields...)}
}
