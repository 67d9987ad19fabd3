// Package kiro describes Kiro, the editor and its CLI.
//
// Kiro keeps a workspace's permissions outside the repository, so only an agent
// profile can carry them, and it falls back to its built-in agent if that profile
// is broken. It runs a call whose hook blocks without a reason on stderr. It needs
// an account, so nothing here has been tried on the real client.
package kiro

import (
	"bytes"
	"cmp"
	_ "embed" // for the ratings
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	settingsFile = ".kiro/settings/cli.json"
	hooksFile    = ".kiro/hooks/heeler.json"
	profileName  = "heeler"
	agentsDir    = ".kiro/agents"
	profileFile  = agentsDir + "/" + profileName + ".json"
)

//go:embed ratings.toml
var ratings string

const pickAgent = "In Kiro's editor, pick the agent " + profileName + " in the chat; without it only the guard holds."

// Spec describes the client.
var Spec = &client.Spec{
	Facts: client.Manifest{
		Name: "kiro", Title: "Kiro", Binaries: []string{"kiro-cli", "kiro"}, Detect: []string{".kiro"},
		InstructionFile: "AGENTS.md", RulesDir: ".kiro/steering", SkillsDir: ".kiro/skills", AgentsDir: agentsDir,
	},
	Short: "Kiro", Ratings: ratings, Brings: &brings, Folders: ".kiro",
	Own:   "/.kiro/settings/ /.kiro/steering/ /.kiro/hooks/ /.kiro/skills/ /.kiro/agents/ ~/.kiro/settings/",
	Hooks: &hooks, Envelope: client.Envelope{MCP: mcpEffects}, Inspects: inspect, Hear: hear,
	Tools: []client.Tool{
		{Names: "execute_bash", Shape: client.ShellShape, Subject: "command", Dir: "cwd working_dir", Dialect: action.POSIX},
		{Names: "execute_pwsh", Shape: client.ShellShape, Subject: "command", Dir: "cwd working_dir", Dialect: action.PowerShell},
		// Only a start has a command.
		{Names: "control_bash_process", Shape: client.TypingShape, Subject: "command", Dir: "cwd path", Dialect: action.POSIX},
		{Names: "control_pwsh_process", Shape: client.TypingShape, Subject: "command", Dir: "cwd path", Dialect: action.PowerShell},
		{Names: "smart_relocate", Shape: client.WriteShape, Subject: "destinationPath", Then: func(call *action.Call, in client.Fields, _ client.Process) error {
			from := in.Text("sourcePath")
			call.Effects = append(call.Effects, action.Effect{Kind: action.Read, Path: from}, action.Effect{Kind: action.Delete, Path: from, NoFollow: true, Moved: true})
			return nil
		}},
		{Names: "read_file read_files", Shape: client.ReadShape, Subject: "path paths"},
		{Names: "fs_write str_replace", Shape: client.WriteShape, Subject: "path paths"},
		{Names: "fs_append", Shape: client.AppendShape, Subject: "path paths"},
		{Names: "delete_file", Shape: client.DeleteShape, Subject: "targetFile path"},
		{Names: "grep_search", Shape: client.SearchShape, Subject: "path paths", Include: "includePattern", Exclude: "excludePattern", SkipIgnored: true},
		{Names: "web_fetch", Shape: client.FetchShape, Subject: "url"},
		{Names: "list_directory file_search disclose_context invoke_sub_agent remote_web_search", Shape: client.ProseShape},
	},
	Layout: client.Layout{
		Native: renderProfile,
		Settings: []settings.Entry{
			{Path: settingsFile, Kind: settings.Key, Key: []string{"chat.agentEngine"}, Value: settings.String("v3"), Why: "Kiro's CLI loads neither the hooks nor the deny rules"},
			{Path: settingsFile, Kind: settings.Key, Key: []string{"chat.defaultAgent"}, Value: settings.String(profileName), Why: "Kiro's own deny rules do not hold, though the guard does"},
		},
		Rule: func(r content.Rule) []content.Field {
			return []content.Field{content.Text("inclusion", "fileMatch"), content.List("fileMatchPattern", r.Globs()...)}
		},
		Agent: func(a content.Agent) string {
			return a.Markdown(content.List("tools", map[bool]string{true: "read", false: "*"}[a.ReadOnly]))
		},
	},
	Checked: []client.SettingsFile{
		{Paths: hooksFile, Void: client.Config.NotPlainJSON, Voided: client.Check{Code: "hook-disabled", Says: unread + "runs without the guard", Fix: savePlain}},
		{Paths: settingsFile, Void: client.Config.NotPlainJSON, Voided: client.Check{Code: "settings-void", Says: unread + "may run an engine that loads no hooks", Fix: savePlain}},
		{Paths: profileFile, Void: client.Config.NotPlainJSON, Voided: client.Check{
			Code: "settings-void", Says: unread + "falls back to its built-in agent, which has none of the deny rules", Fix: savePlain,
		}},
	},
	// Kiro has no trust step. Only its newer releases are reported to load a user's hooks.
	User: client.User{
		Dir: client.UserDir{Usual: ".kiro"}, Unseen: "which agent Kiro's editor uses", ToDo: pickAgent, Lost: client.OnlyAtRoot, Diagnose: diagnose, Unguarded: "a start in a subfolder",
		TrustHooks: func(t *client.Trust, _ *client.Project, _ *client.Workstation) {
			t.Note("Only newer releases of Kiro are reported to load a user's hooks, and its CLI does so only with chat.agentEngine set to v3.")
		},
		Trust: func(t *client.Trust, _ *client.Project, w *client.Workstation) error {
			t.Note("Start Kiro in %s, not in a subfolder.", w.Root)
			return nil
		},
		Loads: client.Loads{
			Settings: "settings/{cli.json,permissions.*}", Rules: "steering/**/*.md", Skills: "skills/*/SKILL.md",
			Agents: "agents/*.{json,md}", Hooks: "hooks/*.json", MCP: "settings/mcp.json#mcpServers",
		},
	},
	Sampler: client.Sampler{
		Envelope: `{"session_id":"sample","hook_event_name":"PreToolUse","cwd":$dir,"tool_name":$tool,"tool_input":$input}`, Adjust: searchByGlob,
		Calls: &client.CallForms{
			Shell: `execute_bash {"command":$command}`, Read: `read_file {"path":$path}`, Write: `fs_write {"path":$path,"text":$text}`,
			Edit: `str_replace {"path":$path,"oldStr":$old,"newStr":$text}`, Search: `grep_search {"query":$text}`,
			Fetch: `web_fetch {"url":$url}`, Spawn: `invoke_sub_agent {"name":$agent,"prompt":$text}`,
			MCP: func(server, tool string) string {
				return strings.NewReplacer("-", "_", ".", "_").Replace("mcp_" + server + "_" + tool)
			},
		},
	},
}

// The guard has no matcher, since a lone "*" does not compile.
var hooks = client.Hooks{
	File: hooksFile, UserFile: "hooks/heeler.json", UserSince: 2, Shim: client.Shim{Client: "kiro", BlocksByExit: true}, EventKey: "trigger", Dropped: client.Config.NotPlainJSON,
	Events: []client.HookEvent{
		{Name: "PreToolUse", In: client.Everywhere, Note: client.PlainText, Why: "guards a start in a subfolder, on the releases that load a user's hooks" + client.Silent},
		{Name: "SessionStart", Kind: client.StartEvent, In: client.InProject, Note: client.PlainText},
		{Name: "PostToolUse", Kind: client.AfterEvent, In: client.Everywhere, Note: client.PlainText, Output: "tool_response"},
		{Name: "UserPromptSubmit", Kind: client.TurnEvent, In: client.Everywhere, Note: client.PlainText},
		{Name: "Stop", Kind: client.EndEvent, In: client.Everywhere},
	},
	Define: define, Later: "heeler-events.json",
	Whole: func(handlers []client.Handler) string {
		var list settings.List
		for _, h := range handlers {
			list = append(list, define(h))
		}
		return client.IndentedJSON(client.Table("version", "v1", "hooks", list))
	},
	Off: func(files client.Files) string {
		other := client.ReadConfig(files, settingsFile).Text("chat.agentEngine") != "v3"
		return cmp.Or(client.If(other, settingsFile+" does not select the engine v3, and no other loads "+hooksFile)...)
	},
}

func define(h client.Handler) settings.Table {
	name := "heeler-" + [...]string{client.ToolEvent: "guard", client.StartEvent: "status", client.AfterEvent: "after", client.TurnEvent: "turn", client.EndEvent: "end"}[h.Kind]
	// A user's hook would otherwise share its name with the project's.
	name += cmp.Or(client.If(h.Shim.User, "-user")...)
	return client.Table("name", name, "trigger", h.Name, "action", client.Table("type", "command", "command", command(h.Shim)), "timeout", client.HookTimeout)
}

// command returns the hook for every system, because Kiro has no other for
// Windows, where cmd.exe runs it. The first line is for cmd.exe, which exits there
// and takes only the last redirection. To sh that line is an echo and a comment.
func command(shim client.Shim) string {
	steps := []string{
		`echo >/dev/null # >nul`,
		// Otherwise a heeler.bat in the project would be taken for the guard.
		`set "NoDefaultCurrentDirectoryInExePath=1"`,
		`set "PATH=%PATH%;%USERPROFILE%\go\bin;%USERPROFILE%\.local\bin"`,
	}
	ending := []string{
		`(if exist ` + strings.ReplaceAll(client.WarnMarker, "/", `\`) + ` (where /q $PATH:heeler || exit 0))`,
		`(` + shim.Command() + ` && exit 0)`,
		`(echo heeler: this call is blocked. If no rule is named above, ask the user to install Heeler as .heeler/README.md says.) 1>&2`,
		`exit 2`,
	}
	if shim.User {
		ending[0] = `(if not exist ` + strings.ReplaceAll(policy.File+` if not exist "%USERPROFILE%/`+client.BlockMarker, "/", `\`) + `" (where /q $PATH:heeler || exit 0)) & ` + ending[0]
	}
	if shim.Harmless() {
		ending = []string{`(` + shim.Line() + ` 2>nul)`, `exit 0`}
	}
	return strings.Join(append(steps, ending...), " & ") + "\n" + shim.POSIX()
}

// mcpEffects knows both names of an MCP tool: mcp_server_tool and @server/tool.
func mcpEffects(name string, in client.Fields) []action.Effect {
	if rest, ok := strings.CutPrefix(name, "@"); ok {
		server, tool, _ := strings.Cut(rest, "/")
		return []action.Effect{{Kind: action.MCP, Server: server, Tool: tool}}
	}
	return client.UnderscoredMCP(name, in)
}

// searchByGlob follows the search tool, which takes no folder.
func searchByGlob(step client.Step, at client.Scene, envelope client.Fields) bool {
	if step.Kind != client.SearchStep || step.Path == at.Dir {
		return true
	}
	glob := strings.ReplaceAll(strings.TrimPrefix(step.Path, at.Dir)[1:], `\`, "/")
	envelope["tool_input"] = client.Object("query", step.Text, "includePattern", "{"+glob+","+glob+"/**}")
	return client.Within(at.Dir, step.Path)
}

func hear(reply client.Reply) action.Decision {
	if reply.Code == 2 && len(bytes.TrimSpace(reply.Stderr)) > 0 {
		return action.Deny
	}
	return action.Pass
}
