// Package devin is the pack for Devin Desktop and its CLI.
//
// Devin keeps deny rules, hooks and import switches in one file. Its bypass mode
// drops the deny rules but not the hooks, and it runs a call whose hook fails
// with any exit code but 2. It needs an account, so nothing here has been tried
// on the real client.
package devin

import (
	_ "embed" // for the manifest
	"path"
	"strings"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// The files of a project, from its root. Hooks stand in the first, because the
// documented .devin/hooks.v1.json is reported never to run.
const (
	configFile = ".devin/config.json"
	localFile  = ".devin/config.local.json"
)

const (
	projectVar = "DEVIN_PROJECT_DIR"
	importsKey = "read_config_from"
	toolEvent  = "PreToolUse"
	startEvent = "SessionStart"
)

//go:embed manifest.toml
var manifestText []byte

//go:embed ratings.toml
var ratingsText []byte

// Pack implements client.Pack.
type Pack struct{}

var manifest = client.LazyManifest(manifestText, ratingsText)

// Name implements client.Pack.
func (Pack) Name() string { return "devin" }

// Manifest implements client.Pack.
func (Pack) Manifest() *client.Manifest { return manifest() }

// Render implements client.Pack.
func (Pack) Render(p *client.Project) (client.Rendering, error) {
	m, denied := manifest(), denials(p.Policy)
	entries := []settings.Entry{p.Instructions(m.InstructionFile), hook(configFile, toolEvent, false), hook(configFile, startEvent, false)}
	for _, s := range importSwitches() {
		entries = append(entries, settings.Entry{Path: configFile, Kind: settings.Key, Key: []string{importsKey, s.name}, Value: settings.Bool(s.on), Why: s.otherwise})
	}
	entries = append(entries, denied.Entries(configFile, "permissions", "deny")...)
	entries = append(entries, p.Skills(m.SkillsDir, skillFields)...)
	for _, rule := range p.Content.Rules {
		entries = append(entries, settings.Entry{Path: path.Join(m.RulesDir, rule.Name+".md"), Kind: settings.File, Text: ruleText(rule)})
	}
	for _, agent := range p.Content.Agents {
		var fields []content.Field
		if agent.ReadOnly {
			fields = append(fields, content.List("allowed-tools", "read", "grep", "glob"))
		}
		entries = append(entries, settings.Entry{Path: path.Join(m.AgentsDir, agent.Name+".md"), Kind: settings.File, Text: agent.Markdown(fields...)})
	}
	return client.Rendering{Entries: entries, Carried: denied.Carried}, nil
}

func shim(user bool) client.Shim {
	return client.Shim{Client: Pack{}.Name(), User: user, StartVar: projectVar, BlocksByExit: true}
}

func hook(file, event string, user bool) settings.Entry {
	return shim(user).Item(file, settings.Table{
		{Name: "matcher", Value: settings.String("")},
		{Name: "hooks", Value: settings.List{settings.Table{
			{Name: "type", Value: settings.String("command")},
			{Name: "command", Value: settings.String(shim(user).POSIX())},
			{Name: "timeout", Value: settings.Int(client.HookTimeout)},
		}}},
	}, "hooks", event)
}

// importSwitch is one key of read_config_from.
type importSwitch struct {
	name string
	on   bool
	// otherwise says what the other value does.
	otherwise string
}

func importSwitches() []importSwitch {
	return []importSwitch{
		{"agents_standard", true, "Devin does not load AGENTS.md"},
		{"windsurf", true, "Devin does not load .devin/rules"},
		{"claude", false, "Devin also loads Claude Code's rules, skills and hooks"},
		{"cursor", false, "Devin also loads Cursor's rules"},
		{"copilot", false, "Devin also loads Copilot's files"},
		{"opencode", false, "Devin also loads OpenCode's files"},
		{"zed", false, "Devin also loads Zed's files"},
	}
}

func denials(p *policy.Policy) *client.DenyList {
	list := &client.DenyList{}
	for _, rule := range client.Denials(p) {
		list.Add(rule, "Read(%s)", rule.Globs(rule.Read...)...)
		list.Add(rule, "Write(%s)", rule.Globs(rule.Write...)...)
		list.Add(rule, "Exec(%s)", rule.PlainCommands()...)
		list.Add(rule, "Fetch(domain:%s)", rule.Fetch...)
		for _, pattern := range rule.MCP {
			if !strings.Contains(pattern, "/") {
				pattern += "/*"
			}
			list.Add(rule, "mcp__%s", strings.Replace(pattern, "/", "__", 1))
		}
		if rule.ID == policy.SecretFiles {
			// A built-in skill runs this, and it reads secret files by itself.
			list.Add(rule, "Exec(%s)", "devin cloud drs secret-create")
		}
	}
	return list
}

func ruleText(rule content.Rule) string {
	var globs []string
	for _, glob := range rule.Globs() {
		// A rule never loads if a glob of it starts with a folder.
		if !strings.HasPrefix(glob, "**/") {
			glob = "**/" + glob
		}
		globs = append(globs, glob)
	}
	return rule.Markdown(content.Text("description", rule.Description), content.Text("trigger", "glob"), content.List("globs", policy.Unique(globs)...))
}

func skillFields(skill content.Skill) []content.Field {
	if skill.Writes {
		return []content.Field{content.List("triggers", "user")}
	}
	return []content.Field{content.List("triggers", "user", "model")}
}
