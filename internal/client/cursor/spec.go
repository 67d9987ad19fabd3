// Package cursor describes Cursor, the editor and its CLI.
//
// Cursor has one hook command for every system, takes a hook's silence for a
// failure, and does not start if its permissions file has a key that it doesn't
// know. It needs an account, so nothing here has been tried on the real client.
package cursor

import (
	"bytes"
	_ "embed" // for the ratings
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	hooksFile       = ".cursor/hooks.json"
	permissionsFile = ".cursor/cli.json"
	rulesDir        = ".cursor/rules"
	ignoreFile      = ".cursorignore"
)

const (
	projectVar = "CURSOR_PROJECT_DIR"
	// mcpEvent alone names an MCP tool's server. Before it comes "MCP:tool", of which
	// only the arguments are judged.
	mcpEvent = "beforeMCPExecution"
	denial   = `{"permission":"deny","user_message":"%s","agent_message":"%s"}`
)

//go:embed ratings.toml
var ratings string

// Spec describes the client. Nothing shows that a hook's "ask" reaches a human.
var Spec = &client.Spec{
	Facts: client.Manifest{
		Name: "cursor", Title: "Cursor", Binaries: []string{"cursor-agent", "cursor"}, Detect: []string{".cursor", ".cursorrules"},
		InstructionFile: "AGENTS.md", RulesDir: rulesDir, SkillsDir: ".cursor/skills", AgentsDir: ".cursor/agents",
	},
	Own: `/.cursor/cli.json /.cursor/hooks.json /.cursor/mcp.json /.cursor/rules/ /.cursor/skills/ /.cursor/agents/ /.cursorignore /.cursorrules
		~/.cursor/cli-config.json ~/.cursor/hooks.json ~/.cursor/mcp.json`,
	Short: "Cursor", Ratings: ratings, Brings: &brings, Folders: ".cursor ~/.config/cursor", Hooks: &hooks, Inspects: inspect, Hear: hear, Managed: &managed,
	Envelope: client.Envelope{Conversation: "conversation_id", Adjust: adjust, Borrows: borrows},
	Tools: []client.Tool{
		{Names: "Shell Bash", Shape: client.ShellShape, Subject: "command", Dir: "working_directory cwd"},
		{Names: "Read", Shape: client.ReadShape, Subject: "file_path path"},
		{Names: "Write Edit StrReplace", Shape: client.WriteShape, Subject: "file_path path"},
		{Names: "Delete", Shape: client.DeleteShape, Subject: "file_path path"},
		{Names: "Grep", Shape: client.SearchShape, Subject: "file_path path", Include: "glob", Typed: true, SkipIgnored: true},
		{Names: "WebFetch", Shape: client.FetchShape, Subject: "url"},
		{Names: "FetchMcpResource", Shape: client.MCPShape, Subject: "server", Then: func(call *action.Call, in client.Fields, _ client.Process) error {
			path := in.Text("downloadPath download_path")
			call.Effects = append(call.Effects, client.If(path != "", action.Effect{Kind: action.Write, Path: path})...)
			return nil
		}},
		{Names: "Task Glob List LS TodoWrite WebSearch", Shape: client.ProseShape},
	},
	// Cursor never loads a rule that ends in .md.
	Layout: client.Layout{Native: renderDenials, RuleExt: ".mdc", AlsoLoads: client.SharedSkillsDir,
		Agent: func(a content.Agent) string {
			return a.Markdown(client.If(a.ReadOnly, content.Bool("readonly", true))...)
		},
		Rule: func(r content.Rule) []content.Field {
			return []content.Field{content.Text("description", r.Description), content.List("globs", r.Globs()...), content.Bool("alwaysApply", false)}
		},
	},
	Checked: []client.SettingsFile{{Paths: hooksFile, Void: dropped, Voided: client.Check{
		Code: "hook-disabled", Says: "Cursor drops every hook in this file, because %s", Fix: client.KeepTheRest,
	}}},
	User: client.User{
		Dir: client.UserDir{Variable: userDirVar, Usual: ".cursor", SettingsOnly: true}, Trust: trust, Diagnose: diagnose,
		Unseen: "whether Cursor trusts this workspace", Lost: client.OnlyAtRoot, Unguarded: "a subfolder that is opened as the workspace",
		ToDo: "Cursor runs a project's hooks only in a workspace that you have trusted in Cursor; for the CLI, pass --trust.",
		Loads: client.Loads{
			Managed: "/hooks.json", Skills: "~/{.cursor,.agents,.claude,.codex}/skills/*/SKILL.md", Agents: "~/{.cursor,.claude}/agents/*.md",
			Hooks: "hooks.json#hooks ~/.claude/settings.json#hooks", MCP: "mcp.json#mcpServers",
		},
	},
	Sampler: client.Sampler{
		Env: projectVar + "=$dir", Adjust: sampleMCP, Envelope: `{"conversation_id":"sample","generation_id":"1","cursor_version":"sample",
			"workspace_roots":[$dir],"transcript_path":null,"hook_event_name":"preToolUse","tool_name":$tool,"tool_input":$input}`,
		Calls: &client.CallForms{
			Shell: `Shell {"command":$command,"cwd":""}`, Read: `Read {"file_path":$path}`, Search: `Grep {"pattern":$text,"file_path":$path}`,
			Write: `Write {"file_path":$path,"content":$text}`, Edit: `Write {"file_path":$path,"content":$text}`,
			Fetch: `WebFetch {"url":$url}`, Spawn: `Task {"subagent_type":$agent,"prompt":$text}`, MCP: func(_, tool string) string { return tool },
		},
	},
}

// A pass is "{}": silence counts as a failure.
var hooks = client.Hooks{
	File: hooksFile, UserFile: "hooks.json", Versioned: true, OneLine: true, Dropped: dropped,
	Shim: client.Shim{Client: "cursor", StartVar: projectVar, BlocksByExit: true, Pass: "{}", Deny: denial},
	Events: []client.HookEvent{
		{Name: "preToolUse", In: client.Everywhere, Deny: denial, Why: "guards a subfolder that is opened as the workspace" + client.Silent},
		{Name: mcpEvent, In: client.Everywhere, Deny: denial},
		{Name: "sessionStart", Kind: client.StartEvent, In: client.InProject, Note: `{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"%s"}}`},
		{
			Name: "postToolUse", Kind: client.AfterEvent, In: client.Everywhere, Note: `{"additional_context":"%s"}`,
			Output: "tool_output", Replace: `{"updated_mcp_tool_output":"%o"}`,
		},
		{Name: "postToolUseFailure", Kind: client.AfterEvent, In: client.Everywhere, Output: "error_message", Failed: true},
		{Name: "beforeSubmitPrompt", Kind: client.TurnEvent, In: client.Everywhere},
		{Name: "stop", Kind: client.EndEvent, In: client.Everywhere},
	},
	Define: func(h client.Handler) settings.Table {
		// The user-level hook runs in every project, and must never block one that
		// has no policy. Its shim blocks by itself where there is one.
		closed := client.If(!h.Shim.User && h.Kind == client.ToolEvent, client.Table("failClosed", true)...)
		return append(client.Table("command", command(h.Shim), "timeout", client.HookTimeout), closed...)
	},
}

// command returns one line that is both shims: Cursor hands it to the user's shell
// on Unix, and on Windows pipes the envelope into it in PowerShell.
//
//	`set "\" <#"; X=`/usr/bin/env /bin/sh -c 'POSIX' '#>; POWERSHELL; $null='\'
//
// To sh and csh this is one simple command, so that a pipe or a here-document reaches
// it: the backquotes yield nothing, and the last word is only the script's name. To
// fish, which has no backquotes, an unknown command comes before an assignment and sh.
// To PowerShell, set stores what is piped in as the variable \, and <# … #> is a
// comment. Its half has double quotes only, so that it stays one word for the others.
func command(s client.Shim) string {
	windows := strings.NewReplacer(
		`"`, `""`, `'`, `"`,
		s.Line()+";", `if (${\}) { ${\} | `+s.Line()+` } else { `+s.Line()+` };`,
	).Replace(s.PowerShell())
	return "`set \"\\\" <#\"; X=`/usr/bin/env " + s.POSIX() + ` '#>; ` + windows + `; $null='\'`
}

func adjust(e *client.Event, in client.Fields, proc client.Process) {
	// A project's hook runs in the folder that is open, but a user's in their Cursor folder.
	if roots, _ := in.Strings("workspace_roots"); len(roots) > 0 {
		i := slices.IndexFunc(roots, func(root string) bool {
			return client.Within(strings.ToLower(native(root)), strings.ToLower(strings.ReplaceAll(proc.Dir, `\`, "/")))
		})
		e.Start = native(roots[max(i, 0)])
	}
	e.Call.Dir = client.Below(e.Start, native(in.Text("cwd")))
	// Only an MCP tool's output can be replaced. It comes as a string of JSON.
	e.Output, e.Can.Replace = client.Unquoted(e.Output), e.Can.Replace && strings.HasPrefix(e.Call.Tool, "MCP:")
	e.Declined = in.Text("failure_type") == "permission_denied"
	e.Call.Effects = client.If(e.Name == mcpEvent, action.Effect{Kind: action.MCP, Server: in.Text("mcp_server_name"), Tool: e.Call.Tool})
}

// native mends the "/c:/project" that Cursor sends on Windows.
func native(path string) string {
	if len(path) > 2 && path[0] == '/' && path[2] == ':' {
		return path[1:]
	}
	return path
}

// borrows goes by the envelope alone, because a Claude Code in Cursor's terminal
// inherits its variables. The plain search spares Claude Code's calls a second parse.
func borrows(data []byte, _ client.Process) bool {
	marked := bytes.Contains(data, []byte(`"cursor_version"`)) || bytes.Contains(data, []byte(`"workspace_roots"`))
	return marked && client.HasField(data, "cursor_version", "workspace_roots")
}

func sampleMCP(step client.Step, _ client.Scene, in client.Fields) bool {
	if step.Kind == client.MCPStep {
		in["hook_event_name"], in["mcp_server_name"], in["tool_input"] = client.Marshal(mcpEvent), client.Marshal(step.Server), client.Marshal(string(step.Input))
	}
	return true
}

// hear is for a hook with failClosed: any reply but a JSON object and exit code 0 is
// a failure, and blocks.
func hear(reply client.Reply) action.Decision {
	if out, err := client.ReadFields(reply.Stdout); reply.Code != 0 || err != nil || out.Text("permission") == "deny" {
		return action.Deny
	}
	return action.Pass
}
