// Package devin describes Devin Desktop and its CLI.
//
// Devin keeps deny rules, hooks and import switches in one file. Its bypass mode
// drops the deny rules but not the hooks, and it runs a call whose hook fails
// with any exit code but 2. It needs an account, so nothing here has been tried
// on the real client.
package devin

import (
	"cmp"
	_ "embed" // for the ratings
	"encoding/json"
	"strings"
	"unicode"

	"heeler/internal/action"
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
)

//go:embed ratings.toml
var ratings string

// Spec describes the client.
var Spec = &client.Spec{
	Facts: client.Manifest{
		Name: "devin", Title: "Devin Desktop", Binaries: []string{"devin"}, Detect: []string{".devin"},
		InstructionFile: "AGENTS.md", RulesDir: ".devin/rules", SkillsDir: ".devin/skills", AgentsDir: ".devin/agents",
	},
	Short: "Devin", Ratings: ratings, Brings: &brings, Own: "/AGENTS.local.md /.devin/ /.windsurf/rules/ ~/.config/devin/", Hooks: &hooks, Tools: tools, Inspects: inspect, Hear: hear,
	Folders:  ".devin .windsurf ~/.config/devin ~/appdata/roaming/devin ~/.codeium/windsurf/memories/global_rules.md",
	Envelope: client.Envelope{Adjust: place, Borrows: borrows},
	Layout: client.Layout{Native: render, Rule: ruleFields,
		Skill: func(s content.Skill) []content.Field {
			return []content.Field{content.List("triggers", append([]string{"user"}, client.If(!s.Writes, "model")...)...)}
		},
		Agent: func(a content.Agent) string {
			return a.Markdown(client.If(a.ReadOnly, content.List("allowed-tools", "read", "grep", "glob"))...)
		},
	},
	User: client.User{
		Dir: client.UserDir{Usual: ".config", Below: "devin", AppData: true}, Settings: "config.json", Diagnose: diagnose,
		Unseen: "whether Devin trusts this folder", ToDo: "Devin keeps its trust in a folder to itself. Start it here once, and answer its question.",
		Lost: client.UpToGitRoot, Unguarded: "a start in a nested repository",
		Loads: client.Loads{
			Settings: "config.json", Instructions: "AGENT*.md ./AGENTS.local.md", Rules: "~/.codeium/windsurf/memories/global_rules.md",
			Skills: "skills/*/SKILL.md ~/.codeium/*/skills/*/SKILL.md", Agents: "agents/**/*.md",
			Hooks: "config.json#hooks ./" + localFile + "#hooks", MCP: "config.json#mcpServers mcp_config.json#mcpServers",
		},
	},
	Sampler: client.Sampler{
		Env: projectVar + "=$root", Envelope: `{"hook_event_name":"PreToolUse","tool_name":$tool,"tool_input":$input,"session_id":"sample","prompt_id":"1"}`,
		Calls: &client.CallForms{
			Shell: `exec {"command":$command}`, Read: `read {"file_path":$path}`, Write: `write {"file_path":$path,"content":$text}`,
			Edit: `edit {"file_path":$path,"old_string":$old,"new_string":$text}`, Patch: `apply_patch {"patch":$patch}`,
			Search: `grep {"pattern":$text,"path":$path}`, Fetch: `webfetch {"url":$url}`, Spawn: `run_subagent {"profile":$agent,"task":$text}`,
			MCP: func(server, tool string) string { return "mcp__" + server + "__" + tool },
		},
	},
}

// A denial blocks in both of Devin's ways at once.
var hooks = client.Hooks{
	File: configFile, UserFile: "config.json", Shim: client.Shim{Client: "devin", StartVar: projectVar, BlocksByExit: true},
	Events: []client.HookEvent{
		{Name: "PreToolUse", In: client.Everywhere, Deny: client.Block, Why: client.WhyNested},
		{Name: "SessionStart", Kind: client.StartEvent, In: client.InProject, Note: client.SpecificNote},
		{Name: "PostToolUse", Kind: client.AfterEvent, In: client.Everywhere, Note: client.SpecificNote, Output: "tool_response"},
		{Name: "UserPromptSubmit", Kind: client.TurnEvent, In: client.Everywhere, Note: client.SpecificNote},
		{Name: "Stop", Kind: client.EndEvent, In: client.Everywhere},
	},
	Define: func(h client.Handler) settings.Table {
		return append(client.Table("matcher", ""), h.Group(client.Table("type", "command", "command", h.Shim.POSIX(), "timeout", client.HookTimeout))...)
	},
}

const pathFields = "file_path notebook_path path"

var tools = []client.Tool{
	{Names: "exec", Shape: client.ShellShape, Subject: "command", Dir: "workdir"},
	{Names: "write_to_process", Shape: client.TypingShape, Subject: "text_input bytes_input input text command"},
	{Names: "read notebook_read", Shape: client.ReadShape, Subject: pathFields},
	{Names: "write edit notebook_edit", Shape: client.WriteShape, Subject: pathFields},
	{Names: "apply_patch", Shape: client.PatchShape, Subject: "patch input command patch_text raw_patch"},
	{Names: "grep", Shape: client.SearchShape, Subject: pathFields, Include: "glob_pattern glob", SkipIgnored: true},
	{Names: "webfetch", Shape: client.FetchShape, Subject: "url"},
	{Names: "mcp_call_tool mcp_read_resource", Shape: client.MCPShape, Subject: "server_name server", Then: namedTool},
	{Names: "glob find_file_by_name skill run_subagent read_subagent todo_write exit_plan_mode ask_user_question web_search", Shape: client.ProseShape},
}

// namedTool takes an MCP tool's name and input from the arguments.
func namedTool(call *action.Call, in client.Fields, _ client.Process) error {
	call.Effects[0].Tool = cmp.Or(in.Text("tool_name"), in.Text("tool"), call.Tool)
	if arguments := in["arguments"]; arguments != nil {
		call.Args = client.Args(client.Unquoted(arguments))
	}
	return nil
}

// place makes up for an envelope that names no folder.
func place(e *client.Event, in client.Fields, proc client.Process) {
	e.Failed = string(in.At("tool_response.success")) == "false"
	if client.Within(e.Start, proc.Dir) {
		e.Start = proc.Dir
	}
	e.Call.Dir = e.Start
}

// borrows does not go by the variable alone, because a Claude Code that was started
// from inside Devin may inherit it.
func borrows(data []byte, proc client.Process) bool {
	if client.HasField(data, "transcript_path", "permission_mode", "timestamp", "cursor_version", "conversation_id") {
		return false
	}
	in, err := client.ReadFields(data)
	tool := in.Text("tool_name")
	// Claude Code's own tools start with a capital, and it always sends a cwd.
	return client.Row(tools, tool).Shape != client.UnknownShape ||
		err == nil && proc.Getenv(projectVar) != "" && in["cwd"] == nil && strings.IndexFunc(tool, unicode.IsUpper) != 0
}

func hear(reply client.Reply) action.Decision {
	var out client.HookOutput
	if reply.Code == 2 || reply.Code == 0 && json.Unmarshal(reply.Stdout, &out) == nil && out.Decision == "block" {
		return action.Deny
	}
	return action.Pass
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

func render(p *client.Project) (client.Rendering, error) {
	var list client.DenyList
	for _, rule := range client.Denials(p.Policy) {
		list.Add(rule, "Read(%s)", rule.Globs(rule.Read...)...)
		list.Add(rule, "Write(%s)", rule.Globs(rule.Write...)...)
		list.Add(rule, "Exec(%s)", rule.PlainCommands()...)
		list.Add(rule, "Fetch(domain:%s)", rule.Fetch...)
		list.Add(rule, "mcp__%s", rule.MCPTools("__")...)
		// A built-in skill runs this, and it reads secret files by itself.
		list.Add(rule, "Exec(%s)", client.If(rule.ID == policy.SecretFiles, "devin cloud drs secret-create")...)
	}
	var entries []settings.Entry
	for _, s := range importSwitches() {
		entries = append(entries, client.Key(configFile, s.otherwise, settings.Bool(s.on), importsKey, s.name))
	}
	return client.Rendering{Entries: append(entries, client.Items(configFile, list.Items, "permissions", "deny")...), Carried: list.Carried}, nil
}

func ruleFields(rule content.Rule) []content.Field {
	var globs []string
	for _, glob := range rule.Globs() {
		// A rule never loads if a glob of it starts with a folder.
		globs = append(globs, "**/"+strings.TrimPrefix(glob, "**/"))
	}
	return []content.Field{content.Text("description", rule.Description), content.Text("trigger", "glob"), content.List("globs", policy.Unique(globs)...)}
}
