// Package gemini describes Google's Gemini CLI.
//
// Gemini reads a project's settings only from the very folder where it starts,
// and only if the user has trusted it. It has one hook command for all systems,
// runs a call whose hook fails quietly, and ignores the block form of other
// clients. Only a hook that runs after a tool can tell the model anything.
package gemini

import (
	_ "embed" // for the ratings
	"path"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	settingsFile = ".gemini/settings.json"
	policyFile   = ".gemini/policies/heeler.toml"
	agentsDir    = ".gemini/agents"
	sharedFile   = "AGENTS.md"
	contextFile  = "GEMINI.md"
)

//go:embed ratings.toml
var ratings string

// The variable stands for the home folder itself.
var home = client.UserDir{Variable: "GEMINI_CLI_HOME", Usual: ".", Below: ".gemini"}

// Spec describes the client. Gemini has an "ask", but it turns the user's own denials
// into prompts, and `gemini -p` then hangs or ends without a word. No hook can tell
// whether anybody is there.
var Spec = &client.Spec{
	Facts: client.Manifest{
		Name: "gemini", Title: "Gemini CLI", Binaries: []string{"gemini"}, Oldest: "0.61.0", Newest: "0.72.0",
		Detect:          []string{settingsFile, ".gemini/commands", ".gemini/skills", ".geminiignore", contextFile},
		InstructionFile: sharedFile, SkillsDir: client.SharedSkillsDir, AgentsDir: agentsDir,
	},
	Own: "/GEMINI.md /.gemini/ /.geminiignore ~/.gemini/settings.json ~/.gemini/trustedFolders.json", Folders: ".gemini",
	Short: "Gemini", Ratings: ratings, Brings: &brings, Hooks: &hooks, Entry: &entry, Transcripts: &transcripts, Tools: tools, Envelope: client.Envelope{Adjust: adjust, MCP: client.UnderscoredMCP},
	Layout: client.Layout{Native: render, Agent: agentText, Settings: []settings.Entry{
		// Gemini loads no project's rules unasked. Unlike policyPaths, this key
		// keeps the user's own; naming the file keeps its neighbours unloaded.
		{Path: settingsFile, Kind: settings.Item, Key: []string{"adminPolicyPaths"}, Name: "heeler", Sign: policyFile, Value: settings.String(policyFile)},
		{Path: settingsFile, Kind: settings.Key, Key: []string{"hooksConfig", "enabled"}, Value: settings.Bool(true), Why: "the guard does not run"},
	}},
	Checked: []client.SettingsFile{
		{Paths: settingsFile, Void: unparsable, Voided: refused, Checks: loosenings[:5]},
		// A subfolder's settings win over the user's when Gemini starts there.
		{Paths: "**/" + settingsFile, Void: unparsable, Voided: refused, Checks: loosenings[1:]},
	},
	User: client.User{
		Dir: home, Settings: userSettingsFile, Trust: trust, TrustHooks: trustHooks, Silenced: silenced, Trusted: trusted, Guarded: guarded, Diagnose: diagnose,
		Lost: client.OnlyAtRoot, Unguarded: "a start in a subfolder",
		Loads: client.Loads{
			Settings: "settings.json /system-defaults.json", Managed: "/policies/*.toml", Instructions: "GEMINI.md extensions/*/GEMINI.md",
			Rules: "policies/*.toml", Skills: "skills/*/SKILL.md extensions/*/skills/*/SKILL.md ../.agents/skills/*/SKILL.md", Agents: "agents/*.md",
			Hooks: "settings.json#hooks", MCP: "settings.json#mcpServers", Plugins: "extensions/*/gemini-extension.json",
		},
	},
	Managed: &client.Managed{
		Linux: "/etc/gemini-cli/", Darwin: "/Library/Application Support/GeminiCli/", Windows: `C:\ProgramData\gemini-cli\`, File: userSettingsFile, Render: export,
	},
	Hear: hear, Driver: &driver, Sampler: client.Sampler{
		Calls: &calls, Env: "GEMINI_PROJECT_DIR=$dir GEMINI_CWD=$dir CLAUDE_PROJECT_DIR=$dir", Adjust: sampleMCP,
		Envelope: `{"session_id":"sample","transcript_path":"","cwd":$dir,"hook_event_name":"BeforeTool",
			"timestamp":"2026-01-01T00:00:00.000Z","tool_name":$tool,"tool_input":$input}`,
	},
}

func render(p *client.Project) (client.Rendering, error) {
	rules, carried := renderPolicy(p)
	imported := client.If(p.Content.Instructions != "" && !loadsInstructions(p), settings.Entry{Path: contextFile, Kind: settings.Block, Text: importText})
	return client.Rendering{Carried: carried, Entries: slices.Concat(imported, []settings.Entry{client.File(policyFile, rules, "")}, ignoreLocalEnv(p))}, nil
}

// importText loads the instructions also on a start in a subfolder, where the
// setting context.fileName would be lost.
const importText = "The project's instructions are in @./AGENTS.md\n"

// loadsInstructions reports whether the repository's own files already make
// Gemini load AGENTS.md, which an import would then send a second time.
func loadsInstructions(p *client.Project) bool {
	target := sharedFile
	if path.Clean(p.Files.Link(contextFile)) == target || path.Clean(p.Files.Link(target)) == contextFile ||
		client.Mentions(client.ReadConfig(p.Files, settingsFile).Get("context", "fileName"), target) {
		return true
	}
	data, _ := p.Files.Read(contextFile)
	theirs := strings.ReplaceAll(string(fsys.Normalize(data)), strings.TrimSpace(importText), "")
	// Gemini leaves what stands between backticks alone.
	for i, part := range strings.Split(strings.ReplaceAll(theirs, "```", "`"), "`") {
		for word := range strings.FieldsSeq(part) {
			if i%2 == 0 && (word == "@"+target || word == "@./"+target) {
				return true
			}
		}
	}
	return false
}

// agentText holds a read-only agent by its list of tools, since no hook is told
// which agent calls.
func agentText(a content.Agent) string {
	return a.Markdown(client.If(a.ReadOnly, content.List("tools", readTool, searchTool, "glob", "list_directory"))...)
}

func export(p *client.Project) (text string, notes []string) {
	handlers := hooks.Handlers(p, true)
	if p.Policy.Version == 1 {
		handlers = handlers[:1]
	}
	return client.IndentedJSON(client.Table(
			"security", client.Table("disableYoloMode", !p.Policy.Observe), "context", client.Table("fileFiltering", client.Table("respectGitIgnore", true)),
			"hooksConfig", client.Table("enabled", true), "hooks", client.ByEvent(handlers, define),
		)), []string{
			"It locks out --yolo, and its hook applies each project's own policy, also on a start in a subfolder.",
			"Gemini skips the file unless it and its folder belong to the administrator and nobody else can write to them.",
			"It cannot stop a user from listing the hook under hooksConfig.disabled, or from withholding trust, without which no hook runs.",
			"For denials that hold even then, copy " + policyFile + " into the folder policies beside it. Gemini then ignores every project's own copy.",
			client.InstallFirst,
		}
}
