// Package claudecode describes Anthropic's Claude Code.
//
// Claude Code has all three layers, and reads them from one file, which it drops
// whole and in silence if anything in it is malformed. It looks for that file
// only in the folder where it starts, so below the project root the user-level
// hook is all that holds.
package claudecode

import (
	_ "embed" // for the ratings
	"errors"
	"slices"
	"strings"

	"heeler/internal/action"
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

// The user's folder below their home, and the settings in it.
const (
	userDir    = ".claude"
	userDirVar = "CLAUDE_CONFIG_DIR"
	userFile   = "settings.json"
)

//go:embed ratings.toml
var ratings string

var home = client.UserDir{Variable: userDirVar, Usual: userDir}

var managed = client.Managed{
	Linux: "/etc/claude-code/", Darwin: "/Library/Application Support/ClaudeCode/", Windows: `C:\Program Files\ClaudeCode\`,
	File: "managed-settings.json", Render: export, Binds: true,
}

// Spec describes the client.
var Spec = &client.Spec{
	Facts: client.Manifest{
		Name: client.ClaudeHost, Title: "Claude Code", Binaries: []string{"claude"}, Detect: []string{".claude", "CLAUDE.md"}, Oldest: "2.1.328", Newest: "2.1.358",
		InstructionFile: sharedFile, RulesDir: ".claude/rules", SkillsDir: ".claude/skills", AgentsDir: ".claude/agents",
	},
	Own: `/CLAUDE.md /CLAUDE.local.md /.mcp.json /.claude/settings.json /.claude/settings.local.json /.claude/CLAUDE.md /.claude/rules/ /.claude/skills/
		/.claude/agents/ /.claude/commands/ /.claude/hooks/ ~/.claude/settings.json ~/.claude/CLAUDE.md ~/.claude.json`,
	Short: "Claude Code", Ratings: ratings, Brings: &brings, Folders: ".claude", Hooks: &hooks, Entry: &entry, Transcripts: &transcripts, Inspects: inspect, Managed: &managed, RenderSandbox: renderSandbox, Freezes: freezes,
	Envelope: client.Envelope{Adjust: adjust, CanAsk: canAsk, LacksInstructions: func(w *client.Workstation) bool { return hidingFile(w) != "" }},
	Tools: []client.Tool{
		{Names: "Bash", Shape: client.ShellShape, Subject: "command", Dialect: action.POSIX}, // on Windows it is Git Bash
		{Names: "Monitor", Shape: client.TypingShape, Subject: "command", Then: webSocket},
		{Names: "PowerShell", Shape: client.ShellShape, Subject: "command", Dialect: action.PowerShell},
		{Names: "Read NotebookRead", Shape: client.ReadShape, Subject: "file_path notebook_path"},
		{Names: "Write Edit MultiEdit NotebookEdit", Shape: client.WriteShape, Subject: "file_path notebook_path"},
		{Names: "Grep", Shape: client.SearchShape, Subject: "path", Include: "glob", Typed: true, SkipIgnored: true},
		{Names: "WebFetch", Shape: client.FetchShape, Subject: "url"},
		{Names: "ReadMcpResourceTool ReadMcpResourceDirTool", Shape: client.MCPShape, Subject: "server"},
		{Names: "Artifact", Then: func(call *action.Call, in client.Fields, _ client.Process) error {
			call.Effects = client.If(in.Raw("file_path files") != nil, action.Effect{Kind: action.Fetch, Host: "https://claude.ai"})
			return nil
		}},
		{Names: "ExitWorktree", Shape: client.ProseShape, Then: func(call *action.Call, in client.Fields, _ client.Process) error {
			// The worktree goes with its work, as it would by these commands.
			if in.Text("action") == "remove" && slices.Contains([]string{"true", `"true"`}, string(in["discard_changes"])) {
				call.Script, call.Dialect = "git reset --hard && git clean -fd", action.POSIX
			}
			return nil
		}},
		{Shape: client.ProseShape, Names: `Glob LS Agent Task Skill ToolSearch WebSearch AskUserQuestion SendMessage SendFeedback
			TodoWrite TaskCreate TaskUpdate TaskGet TaskList TaskStop EnterPlanMode ExitPlanMode
			CronCreate ScheduleWakeup PushNotification ReportFindings ProposeGoal ListMcpResourcesTool`},
	},
	Layout: client.Layout{
		Instructions: instructions, Native: render,
		Settings: []settings.Entry{{Path: settingsFile, Kind: settings.Key, Key: []string{"disableAllHooks"}, Value: settings.Bool(false), Why: "the guard does not run"}},
		Rule:     func(r content.Rule) []content.Field { return []content.Field{content.List("paths", r.Globs()...)} },
		// Only a list without Bash holds: a pattern for it grants all of it.
		Agent: func(a content.Agent) string {
			return a.Markdown(client.If(a.ReadOnly, content.Text("tools", "Read, Grep, Glob"))...)
		},
	},
	// Claude Code asks about a new folder by itself and does nothing until it has an
	// answer, so the user-level hooks are all that it needs.
	User: client.User{
		Dir: home, Settings: userFile, Trust: trust, Silenced: client.OffInProject, Guarded: guarded, Lost: client.OnlyAtRoot, Unguarded: "a start in a subfolder", Diagnose: diagnose,
		Loads: client.Loads{
			Settings: "settings.json ./" + localFile, Managed: "/**/*.json", Instructions: "/CLAUDE.md CLAUDE.md ./CLAUDE.local.md", Rules: "rules/**/*.md",
			Skills: "skills/*/SKILL.md commands/**/*.md", Agents: "agents/**/*.md", Hooks: "settings.json#hooks", Plugins: "settings.json#enabledPlugins",
		},
	},
	Driver: &driver, Hear: hear, Sampler: client.Sampler{
		Output: `{"stdout":$output,"stderr":"","interrupted":false}`,
		Calls:  &calls, AsAgent: client.UsualAgent, Env: projectDirVar + "=$dir", Envelope: `{"session_id":"sample","transcript_path":"sample.jsonl",
			"cwd":$dir,"permission_mode":"default","hook_event_name":"PreToolUse","tool_name":$tool,"tool_input":$input}`,
	},
}

// webSocket covers Monitor, which runs a command or listens to a web socket.
func webSocket(call *action.Call, in client.Fields, _ client.Process) error {
	url := in.Object("ws").Text("url")
	if call.Effects = client.If(url != "", action.Effect{Kind: action.Fetch, Host: url}); in["command"] != nil {
		call.Dialect = action.POSIX
	} else if url == "" {
		return errors.New(`it has no "command"`)
	}
	return nil
}

func render(p *client.Project) (client.Rendering, error) {
	denied := permissions(p.Policy)
	return client.Rendering{Entries: items(sparingUsersRules(denied.rules, p.Files), "permissions", "deny"), Carried: denied.carried}, nil
}

func items(texts []string, key ...string) []settings.Entry {
	return client.Items(settingsFile, texts, key...)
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

func export(p *client.Project) (text string, notes []string) {
	// A rule that starts with "/" would start at the managed file's own folder.
	rules := slices.DeleteFunc(permissions(p.Policy).rules, func(rule string) bool { return strings.Contains(rule, "(/") })
	doc := client.Table("disableAllHooks", false, "hooks", client.ByEvent(hooks.Handlers(p, true), define),
		"permissions", client.Table("disableBypassPermissionsMode", "disable", "disableAutoMode", "disable", "deny", settings.Strings(rules...)))
	notes = []string{
		"Its deny rules hold in every project on the workstation; its hooks apply each project's own policy. Paths that start at a project's root are left to those hooks.",
		"It locks out the bypass mode and the auto mode.", client.InstallFirst,
	}
	if p.Policy.Observe {
		return client.IndentedJSON(doc[:2]), []string{"The policy only observes, so it holds the hooks alone.", client.InstallFirst}
	}
	if strict(p) {
		doc = append(doc, client.Table("sandbox", client.Table("enabled", true, "failIfUnavailable", true, "allowUnsandboxedCommands", false))...)
		notes = append(notes, "It keeps the sandbox on in every project. What a project freezes and leaves readable stays with its own settings.")
	}
	return client.IndentedJSON(doc), notes
}
