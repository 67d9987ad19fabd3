// Package claudecode is the pack for Anthropic's Claude Code.
//
// Claude Code has all three layers, and reads them from one file, which it drops
// whole and in silence if anything in it is malformed. It looks for that file
// only in the folder where it starts, so below the project root the user-level
// hook is all that holds.
package claudecode

import (
	_ "embed" // for the manifest
	"path"
	"slices"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/settings"
)

// The settings of a project, from its root.
const (
	settingsFile = ".claude/settings.json"
	localFile    = ".claude/settings.local.json"
	serversFile  = ".mcp.json"
)

//go:embed manifest.toml
var manifestText []byte

//go:embed ratings.toml
var ratingsText []byte

// Pack implements client.Pack.
type Pack struct{}

var manifest = client.LazyManifest(manifestText, ratingsText)

// Name implements client.Pack.
func (Pack) Name() string { return "claude-code" }

// Manifest implements client.Pack.
func (Pack) Manifest() *client.Manifest { return manifest() }

// Render implements client.Pack.
func (Pack) Render(p *client.Project) (client.Rendering, error) {
	m, denied := manifest(), permissions(p.Policy)
	entries := slices.Concat(instructions(p), p.Skills(m.SkillsDir, client.UserOnly))
	for _, rule := range p.Content.Rules {
		entries = append(entries, markdown(m.RulesDir, rule.Name, rule.Markdown(content.List("paths", rule.Globs()...))))
	}
	for _, agent := range p.Content.Agents {
		var fields []content.Field
		if agent.ReadOnly {
			// Only a list without Bash holds: a pattern for it grants all of it.
			fields = append(fields, content.Text("tools", "Read, Grep, Glob"))
		}
		entries = append(entries, markdown(m.AgentsDir, agent.Name, agent.Markdown(fields...)))
	}
	entries = append(entries, setting("the guard does not run", settings.Bool(false), "disableAllHooks"))
	for _, h := range hooks(false) {
		entries = append(entries, h.entry(settingsFile))
	}
	entries = append(entries, items(sparingUsersRules(denied.rules, p.Files), "permissions", "deny")...)
	return client.Rendering{Entries: entries, Carried: denied.carried}, nil
}

func markdown(dir, name, text string) settings.Entry {
	return settings.Entry{Path: path.Join(dir, name+".md"), Kind: settings.File, Text: text}
}

func setting(why string, value settings.Value, key ...string) settings.Entry {
	return settings.Entry{Path: settingsFile, Kind: settings.Key, Key: key, Value: value, Why: why}
}

// items returns an entry for each text in a list that the user may add to.
func items(texts []string, key ...string) []settings.Entry {
	entries := make([]settings.Entry, len(texts))
	for i, text := range texts {
		entries[i] = settings.Entry{Path: settingsFile, Kind: settings.Item, Key: key, Name: text, Value: settings.String(text)}
	}
	return entries
}

// texts returns the strings in a list.
func texts(list settings.List) []string {
	var found []string
	for _, item := range list {
		if text, ok := item.(settings.String); ok {
			found = append(found, string(text))
		}
	}
	return found
}

// unique keeps the last of equal texts, because a later rule overrides an earlier.
func unique(all []string) []string {
	var kept []string
	for i, text := range all {
		if !slices.Contains(all[i+1:], text) {
			kept = append(kept, text)
		}
	}
	return kept
}
