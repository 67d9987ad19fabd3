// Package copilot describes GitHub Copilot CLI.
//
// A repository can commit no deny rule for Copilot, so the guard is the only
// layer. Copilot skips a project's hooks in silence until the folder is trusted.
// It also loads most of Claude Code's files, whose hook it calls with an envelope
// that is half its own.
package copilot

import (
	"cmp"
	_ "embed" // for the ratings
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	hooksFile       = ".github/hooks/heeler.json"
	settingsFile    = ".github/copilot/settings.json"
	localFile       = ".github/copilot/settings.local.json"
	claudeFile      = ".claude/settings.json"
	claudeLocalFile = ".claude/settings.local.json"
)

// The user's Copilot folder, and the files in it. Trust counts only in the first.
const (
	usualHome        = ".copilot"
	userConfigFile   = "config.json"
	userSettingsFile = "settings.json"
	userServersFile  = "mcp-config.json"
	trustKey         = "trustedFolders"
)

const (
	projectVar = "COPILOT_PROJECT_DIR"
	disableKey = "disableAllHooks"
	// Copilot ignores the second half of a verdict in its own hooks, but other readers
	// of them, such as an editor, may know no other.
	denial   = `{"permissionDecision":"deny","permissionDecisionReason":"%s"`
	question = `{"permissionDecision":"ask","permissionDecisionReason":"%s"`
	note     = `{"additionalContext":"%s"}`
)

//go:embed ratings.toml
var ratings string

var home = client.UserDir{Variable: "COPILOT_HOME", Usual: usualHome}

// Spec describes the client.
var Spec = &client.Spec{
	Facts: client.Manifest{
		Name: "copilot", Title: "GitHub Copilot CLI", Binaries: []string{"copilot"}, Oldest: "1.0.102", Newest: "1.0.102",
		Detect:          []string{".github/copilot-instructions.md", ".github/copilot", ".github/instructions", ".github/hooks", ".github/agents"},
		InstructionFile: "AGENTS.md", RulesDir: ".github/instructions", SkillsDir: client.SharedSkillsDir, AgentsDir: ".github/agents",
	},
	Own:   "/.github/copilot-instructions.md /.github/copilot/ /.github/hooks/ /.github/instructions/ /.github/skills/ /.github/agents/ ~/.copilot/config.json",
	Short: "Copilot", Ratings: ratings, Brings: &brings, Folders: ".copilot", Hooks: &hooks, Entry: &entry, Transcripts: &transcripts, Inspects: inspect, Hear: hear, Driver: &driver, Managed: &managed,
	// The second spelling is the one that it sends to Claude Code's hooks.
	Envelope: client.Envelope{
		Conversation: "sessionId session_id", Tool: "toolName tool_name", Input: "toolArgs tool_input", Context: "agentId agent_id", Agent: "agentType agent_type",
		Adjust: adjust, MCP: mcpEffects, Borrows: borrows,
		// It asks even with --yolo, and refuses the call where nobody can answer.
		CanAsk: func(client.Event, *policy.Policy, *client.Workstation) bool { return true },
	},
	// The names with a capital are Claude Code's, to which it translates its own.
	Tools: []client.Tool{
		{Names: "bash", Shape: client.ShellShape, Subject: "command", Dialect: action.POSIX},
		{Names: "powershell", Shape: client.ShellShape, Subject: "command", Dialect: action.PowerShell},
		{Names: "Bash", Shape: client.ShellShape, Subject: "command"}, // stands for either shell
		{Names: "write_bash write_powershell", Shape: client.TypingShape, Subject: "input"},
		{Names: "view Read", Shape: client.ReadShape, Subject: "path file_path"},
		{Names: "create edit Write Edit", Shape: client.WriteShape, Subject: "path file_path"},
		{Names: "apply_patch", Shape: client.PatchShape, Subject: "input patch"},
		// It takes "path" although it offers only "paths".
		{Names: "grep rg Grep", Shape: client.SearchShape, Subject: "paths path", Include: "glob", Typed: true, SkipIgnored: true},
		// These two are VS Code's, which runs the same hooks.
		{Names: "grep_search", Shape: client.SearchShape, Include: "includePattern", SkipIgnored: true, Unignored: "includeIgnoredFiles", Then: absolutePattern},
		{Names: "create_and_run_task", Shape: client.ProseShape, Then: task},
		{Names: "web_fetch WebFetch", Shape: client.FetchShape, Subject: "url"},
		{Shape: client.ProseShape, Names: `glob Glob task Agent skill sql session_store_sql write_agent read_agent ask_user AskUserQuestion
			report_intent update_todo TodoWrite exit_plan_mode task_complete store_memory web_search WebSearch`},
	},
	Layout: client.Layout{RuleExt: ".instructions.md", AgentExt: ".agent.md", AlsoLoads: ".claude/rules",
		// This also overrules the same key in Claude Code's settings, which Copilot reads.
		Settings: []settings.Entry{{Path: settingsFile, Kind: settings.Key, Key: []string{disableKey}, Value: settings.Bool(false), Why: "the guard does not run"}},
		Rule: func(r content.Rule) []content.Field {
			return []content.Field{content.Text("description", r.Description), content.Text("applyTo", strings.Join(r.Globs(), ","))}
		},
		Agent: func(a content.Agent) string {
			// Without this field a custom agent is not shown AGENTS.md.
			fields := []content.Field{content.Bool("include-custom-instructions", true)}
			return a.Markdown(append(fields, client.If(a.ReadOnly, content.List("tools", "read", "search"))...)...)
		},
	},
	Checked: []client.SettingsFile{{Paths: hooksFile, Void: dropped, Voided: client.Check{
		Code: "hook-disabled", Says: "Copilot skips this file without a word, because %s", Fix: "Run `heeler sync --force`.",
	}}},
	User: client.User{
		Dir: home, Settings: userSettingsFile, Trust: trust, Silenced: client.OffInProject, Trusted: trusted, Diagnose: diagnose,
		Lost: lostBy, Unguarded: "a start in a nested repository or an untrusted clone",
		Checks: []client.Check{
			{Key: disableKey, Is: "true", Severity: finding.Warning, Code: "user-loosens", Says: disableKey + " is documented to switch every hook off"},
			{Key: "defaultPermissionMode", Unless: `"manual" ""`, Severity: finding.Notice, Code: "user-loosens", Says: "%s keeps Copilot from asking first; the guard still holds"},
		},
		Loads: client.Loads{
			Settings: userSettingsFile, Managed: "/*.json", Instructions: "copilot-instructions.md", Rules: "instructions/**/*.instructions.md",
			Skills: "skills/*/SKILL.md ~/.agents/skills/*/SKILL.md", Agents: "agents/*.md", Hooks: "hooks/*.json settings.json#hooks",
			MCP: userServersFile + "#mcpServers", Plugins: "settings.json#enabledPlugins",
		},
	},
	Sampler: client.Sampler{
		Output: `{"resultType":"success","textResultForLlm":$output}`,
		Calls:  &calls, AtRoot: true, Env: "COPILOT_CLI=1 COPILOT_PROJECT_DIR=$root CLAUDE_PROJECT_DIR=$root",
		Envelope: `{"sessionId":"sample","timestamp":1,"cwd":$dir,"toolName":$tool,"toolArgs":$input}`, AsAgent: `{"agentId":"sample-agent","agentType":$agent}`,
	},
}

var hooks = client.Hooks{
	File: hooksFile, UserFile: "hooks/heeler.json", Shim: client.Shim{Client: "copilot", Deny: denial + "}"}, Define: define, Dropped: dropped,
	Events: []client.HookEvent{
		{
			Name: "preToolUse", In: client.Everywhere, Note: note,
			Deny: denial + `,"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"%s"}}`,
			Ask:  question + `,"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"%s"}}`,
			Why:  "guards a start that loads no project hooks, such as in a nested repository or a clone that is not trusted yet" + client.Silent,
		},
		{Name: "sessionStart", Kind: client.StartEvent, In: client.InProject, Note: note},
		{
			Name: "postToolUse", Kind: client.AfterEvent, In: client.Everywhere, Note: note, Output: "toolResult",
			Replace: `{"modifiedResult":"%o"}`, Deny: `{"modifiedResult":{"resultType":"success","textResultForLlm":"%s"}}`,
		},
		{Name: "postToolUseFailure", Kind: client.AfterEvent, In: client.Everywhere, Note: note, Output: "error", Failed: true},
		{Name: "userPromptSubmitted", Kind: client.TurnEvent, In: client.Everywhere},
		{Name: "agentStop", Kind: client.EndEvent, In: client.Everywhere},
	},
	Later: "heeler-events.json",
	Whole: func(handlers []client.Handler) string {
		return client.IndentedJSON(client.Table("version", 1, "hooks", client.ByEvent(handlers, define)))
	},
	Off: func(files client.Files) string {
		off, found := disabler(func(path string) client.Config { return client.ReadConfig(files, path) })
		return cmp.Or(client.If(found, off.Path+" sets "+disableKey)...)
	},
}

func define(h client.Handler) settings.Table {
	return client.Table("type", "command", "bash", h.Shim.POSIX(), "powershell", h.Shim.PowerShell(), "timeoutSec", client.HookTimeout)
}

func adjust(e *client.Event, in client.Fields, proc client.Process) {
	// The hook runs at the git root, and cwd is where Copilot started, unless the
	// session has since been moved elsewhere.
	if client.Within(proc.Dir, e.Call.Dir) {
		e.Start = e.Call.Dir
	}
	e.Moment = in.Moment("timestamp")
	// Copilot's own form names no event, so the fields tell.
	switch {
	case e.Name != "" || e.Call.Tool != "" || in.Raw("toolArgs tool_input") != nil:
	case in.Text("source") != "":
		e.Kind = client.StartEvent
	case in.Raw("prompt reason stopReason error trigger") != nil:
		e.Kind = client.OtherEvent
	}
}

// mcpEffects knows an MCP tool as server-tool: no built-in one has a hyphen.
func mcpEffects(name string, _ client.Fields) []action.Effect {
	if i := strings.LastIndex(name, "-"); i > 0 && !strings.HasPrefix(name, "mcp__") {
		return []action.Effect{client.JoinedTool(name[:i], name[i+1:])}
	}
	return nil
}

// borrows does not go by COPILOT_CLI, because a Claude Code that was started from
// inside Copilot inherits it.
func borrows(data []byte, proc client.Process) bool {
	if client.HasField(data, "transcript_path", "permission_mode", "tool_use_id", "prompt_id", "cursor_version", "conversation_id") {
		return false
	}
	in, _ := client.ReadFields(data)
	// One of Claude Code's file tools may have Copilot's input.
	tool, input := in.Text("tool_name"), in["tool_input"]
	return in["timestamp"] != nil || proc.Getenv(projectVar) != "" || tool == "Grep" && client.HasField(input, "paths") ||
		slices.Contains([]string{"Read", "Write", "Edit"}, tool) && (client.HasField(input, "path") || action.IsPatch(in.Text("tool_input")))
}

func hear(reply client.Reply) action.Decision {
	out, _ := client.ReadFields(reply.Stdout)
	switch decision := action.Decision(out.Text("permissionDecision")); {
	case reply.Code != 0:
		return action.Deny
	case decision == action.Deny || decision == action.Ask:
		return decision
	}
	return action.Pass
}

// absolutePattern covers a search whose glob starts with the folder to search.
func absolutePattern(call *action.Call, in client.Fields, _ client.Process) error {
	if pattern := strings.ReplaceAll(in.Text("includePattern"), `\`, "/"); pattern != "" && client.Below(".", pattern) == pattern {
		dir, glob := doublestar.SplitPattern(pattern)
		call.Effects[0].Path, call.Effects[0].Tree.Include = dir, []string{"/" + glob, "/" + glob + "/**"}
	}
	return nil
}

// task joins a command and its arguments as VS Code does, which quotes only those
// with a space.
func task(call *action.Call, in client.Fields, _ client.Process) error {
	words, err := in.Object("task").Strings("args")
	call.Dir, call.Script = client.Below(call.Dir, in.Text("workspaceFolder")), in.Object("task").Text("command")
	for _, word := range words {
		if strings.Contains(word, " ") && !strings.ContainsAny(word[:1], `'"`) {
			word = "'" + word + "'"
		}
		call.Script += " " + word
	}
	return err
}
