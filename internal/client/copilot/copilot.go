// Package copilot is the pack for GitHub Copilot CLI.
//
// A repository can commit no deny rule for Copilot, so the guard is the only
// layer. Copilot skips a project's hooks in silence until the folder is trusted.
// It also loads most of Claude Code's files, whose hook it calls with an envelope
// that is half its own.
package copilot

import (
	_ "embed" // for the manifest
	"path"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	hooksFile       = ".github/hooks/heeler.json"
	settingsFile    = ".github/copilot/settings.json"
	localFile       = ".github/copilot/settings.local.json"
	claudeFile      = ".claude/settings.json"
	claudeLocalFile = ".claude/settings.local.json"
	claudeRulesDir  = ".claude/rules"
)

const (
	projectVar = "COPILOT_PROJECT_DIR"
	disableKey = "disableAllHooks"
	toolEvent  = "preToolUse"
)

//go:embed manifest.toml
var manifestText []byte

//go:embed ratings.toml
var ratingsText []byte

// Pack implements client.Pack.
type Pack struct{}

var manifest = client.LazyManifest(manifestText, ratingsText)

// Name implements client.Pack.
func (Pack) Name() string { return "copilot" }

// Manifest implements client.Pack.
func (Pack) Manifest() *client.Manifest { return manifest() }

// Render implements client.Pack.
func (Pack) Render(p *client.Project) (client.Rendering, error) {
	m := manifest()
	entries := append(p.SharedSkills(),
		p.Instructions(m.InstructionFile),
		settings.Entry{Path: hooksFile, Kind: settings.File, Text: hooksText(false, toolEvent, "sessionStart"), Why: "the guard does not run"},
		// This also overrules the same key in Claude Code's settings, which Copilot reads.
		settings.Entry{Path: settingsFile, Kind: settings.Key, Key: []string{disableKey}, Value: settings.Bool(false), Why: "the guard does not run"})
	// Copilot loads Claude Code's rules too, and would send each one twice.
	if !slices.ContainsFunc(p.Peers, func(peer *client.Manifest) bool { return peer.RulesDir == claudeRulesDir }) {
		for _, rule := range p.Content.Rules {
			entries = append(entries, settings.Entry{
				Path: path.Join(m.RulesDir, rule.Name+".instructions.md"), Kind: settings.File,
				Text: rule.Markdown(content.Text("description", rule.Description), content.Text("applyTo", strings.Join(rule.Globs(), ","))),
			})
		}
	}
	for _, agent := range p.Content.Agents {
		// Without this field a custom agent is not shown AGENTS.md.
		fields := []content.Field{content.Bool("include-custom-instructions", true)}
		if agent.ReadOnly {
			fields = append(fields, content.List("tools", "read", "search"))
		}
		entries = append(entries, settings.Entry{Path: path.Join(m.AgentsDir, agent.Name+".agent.md"), Kind: settings.File, Text: agent.Markdown(fields...)})
	}
	return client.Rendering{Entries: entries}, nil
}

func shim(user bool) client.Shim {
	return client.Shim{Client: Pack{}.Name(), User: user, Deny: `{"permissionDecision":"deny","permissionDecisionReason":"%s"}`}
}

// hooksText returns a hooks file that calls the guard at the events.
func hooksText(user bool, events ...string) string {
	var hooks settings.Table
	for _, event := range events {
		hooks = append(hooks, settings.Field{Name: event, Value: settings.List{settings.Table{
			{Name: "type", Value: settings.String("command")},
			{Name: "bash", Value: settings.String(shim(user).POSIX())},
			{Name: "powershell", Value: settings.String(shim(user).PowerShell())},
			{Name: "timeoutSec", Value: settings.Int(client.HookTimeout)},
		}}})
	}
	return client.IndentedJSON(settings.Table{{Name: "version", Value: settings.Int(1)}, {Name: "hooks", Value: hooks}})
}
