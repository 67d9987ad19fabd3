// Package codex describes OpenAI's Codex CLI.
//
// Codex loads a project's configuration, rules and hooks only once the user has
// trusted the project, and each hook only once they have trusted its hash. It
// skips the rest in silence. Its hooks cannot ask, and its sandbox paths start
// at the folder where it started, not at the project root.
package codex

import (
	"bytes"
	_ "embed" // for the ratings
	"encoding/json"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	configFile   = ".codex/config.toml"
	hooksFile    = ".codex/hooks.json"
	rulesFile    = ".codex/rules/heeler.rules"
	overrideFile = "AGENTS.override.md"
)

//go:embed ratings.toml
var ratings string

var home = client.UserDir{Variable: "CODEX_HOME", Usual: ".codex"}

// Spec describes the client.
var Spec = &client.Spec{
	Facts: client.Manifest{
		Name: "codex", Title: "Codex CLI", Binaries: []string{"codex"}, Detect: []string{".codex"}, Oldest: "0.156.1", Newest: "0.177.3",
		InstructionFile: "AGENTS.md", InstructionLimit: 32768, SkillsDir: client.SharedSkillsDir, AgentsDir: ".codex/agents",
	},
	Short: "Codex", Ratings: ratings, Brings: &brings, Folders: ".codex", Hooks: &hooks, Entry: &entry, Transcripts: &transcripts, Inspects: inspect, RenderSandbox: renderSandbox, Freezes: freezes, Hear: hear, Driver: &driver,
	Own: `/AGENTS.override.md /.codex/config.toml /.codex/hooks.json /.codex/rules/ /.codex/agents/ /.codex/skills/
		~/.codex/config.toml ~/.codex/hooks.json ~/.codex/AGENTS.md ~/.codex/rules/`,
	// The hook runs where Codex started. The envelope's cwd follows the call's own
	// working directory, which the model chooses.
	Envelope: client.Envelope{CanAsk: canAsk, LacksInstructions: lacksInstructions, Adjust: func(e *client.Event, in client.Fields, _ client.Process) {
		e.Unattended = in.Text("permission_mode") != "default"
	}},
	Tools: []client.Tool{
		{Names: "Bash", Shape: client.ShellShape, Subject: "command"},
		{Names: "apply_patch", Shape: client.PatchShape, Subject: "command"},
		{Names: "view_image", Shape: client.ReadShape, Subject: "path"},
		{Names: "read_mcp_resource", Shape: client.MCPShape, Subject: "server"},
		{Names: "update_plan spawn_agent collaborationspawn_agent multi_agent_v1spawn_agent", Shape: client.ProseShape},
	},
	Layout: client.Layout{Native: render, AgentExt: ".toml", Agent: agentText, Settings: []settings.Entry{{
		Path: configFile, Kind: settings.Key, Key: []string{"approval_policy"}, Value: settings.String("on-request"), Why: "Codex may not ask a human before a risky step",
		Comment: "Heeler: Codex ignores this folder until the project and its hooks are trusted.\nRun `heeler trust` once in each checkout.",
	}, {
		Path: configFile, Kind: settings.Key, Key: []string{"approvals_reviewer"}, Value: settings.String("user"), Why: "a model, not a human, answers Codex's questions",
	}, {
		Path: configFile, Kind: settings.Key, Key: []string{"features", "hooks"}, Value: settings.Bool(true), Why: "the guard does not run",
	}, {
		Path: configFile, Kind: settings.Key, Key: []string{"features", "unified_exec_tty"}, Value: settings.Bool(false),
		Comment: "Heeler: no hook sees what is typed into a running terminal.", Why: "an agent can type commands into a running shell, unseen by the guard",
	}}},
	Checked: []client.SettingsFile{{Paths: hooksFile, Void: droppedHooks, Voided: client.Check{
		Code: "hook-disabled", Says: "Codex drops every hook in this file, because %s", Fix: client.KeepTheRest,
	}}},
	User: client.User{
		Dir: home, Settings: userConfigFile, Trust: planTrust, TrustHooks: trustHooks, Mend: mend, Silenced: silenced, HookBookkeeping: "state", Trusted: trusted, Diagnose: diagnose, Lost: lostBy, Unguarded: "a start in a nested repository",
		Guarded: func(d *client.Checkup, _ *finding.Finding) bool {
			return !slices.ContainsFunc(hooks.Handlers(d.P, true), func(h client.Handler) bool { return hookFault(d, h, d.UserHooks) != "" })
		},
		Loads: client.Loads{
			Settings: userConfigFile, Managed: "/*.toml", Instructions: "AGENTS*.md", Rules: "rules/*.rules", Agents: "agents/*.toml",
			Skills: "skills/**/SKILL.md ~/.agents/skills/*/SKILL.md /skills/*/SKILL.md", Hooks: "hooks.json#hooks config.toml#hooks",
			MCP: "config.toml#mcp_servers", Plugins: "config.toml#plugins",
		},
	},
	Managed: &client.Managed{Linux: "/etc/codex/", Darwin: "/etc/codex/", Windows: `%ProgramData%\OpenAI\Codex\`, File: "requirements.toml", Render: export, Binds: true},
	// A hook is told other names than the model uses.
	Sampler: client.Sampler{
		AsAgent: client.UsualAgent, Envelope: `{"session_id":"sample","turn_id":"1","transcript_path":null,"cwd":$dir,"hook_event_name":"PreToolUse",
			"model":"gpt-5.5","permission_mode":"bypassPermissions","tool_name":$tool,"tool_input":$input}`,
		Calls: &client.CallForms{
			Shell: `Bash {"command":$command}`, Read: `view_image {"path":$path}`, Spawn: `collaborationspawn_agent {"message":$text,"agent_type":$agent}`,
			Write: patchSample, Edit: patchSample, Patch: patchSample,
			MCP: func(server, tool string) string { return "mcp__" + mcpName(server) + "__" + mcpName(tool) },
		},
	},
}

const patchSample = `apply_patch {"command":$patch}`

// An Ask is silence: canAsk has made sure that a prompt rule takes over.
var hooks = client.Hooks{
	File: hooksFile, UserFile: userHooksFile, Shim: client.Shim{Client: "codex", Deny: client.SpecificDeny}, Dropped: droppedHooks,
	Events: []client.HookEvent{
		{Name: "PreToolUse", In: client.Everywhere, Matcher: "*", Rules: true, Deny: client.SpecificDeny, Note: client.SpecificNote, Notice: client.SystemMessage, Why: client.WhyNested},
		{Name: "SessionStart", Kind: client.StartEvent, In: client.InProject, Note: client.SpecificNote, Notice: client.SystemMessage},
		{
			Name: "PostToolUse", Kind: client.AfterEvent, In: client.Everywhere, Matcher: "*", Note: client.SpecificNote, Notice: client.SystemMessage,
			Output: "tool_response", Replace: client.Block, Deny: client.Block,
		},
		{Name: "UserPromptSubmit", Kind: client.TurnEvent, In: client.Everywhere, Note: client.SpecificNote, Notice: client.SystemMessage},
		{Name: "Stop", Kind: client.EndEvent, In: client.Everywhere, Notice: client.SystemMessage},
	},
	Define: func(h client.Handler) settings.Table {
		// "enabled" is ignored on Linux; on Windows a hook without it is reported not to run.
		return h.Group(client.Table("type", "command", "command", h.Shim.POSIX(), "commandWindows", h.Shim.PowerShell(), "timeout", client.HookTimeout, "enabled", true))
	},
}

func render(p *client.Project) (client.Rendering, error) {
	rules, carried := renderRules(p.Policy)
	r := client.Rendering{Carried: carried, Entries: append(webSearch(p.Policy), client.File(rulesFile, rules, ""))}
	if limit, ok := client.ReadConfig(p.Files, configFile).Get("project_doc_max_bytes").(settings.Int); ok {
		r.InstructionLimit = max(int(limit), 1)
	}
	return r, nil
}

// agentText leaves out sandbox_mode, which Codex ignores in an agent. The guard
// keeps a read-only agent from writing.
func agentText(a content.Agent) string {
	return "# " + content.Notice(a.Source) + "\n" + settings.TOML(client.Table("name", a.Name, "description", a.Description, "developer_instructions", a.Body))
}

// webSearch limits the search tool, which runs at the vendor's, unseen by hooks.
func webSearch(p *policy.Policy) []settings.Entry {
	if p.Network == nil || p.Observes("web-fetch") || slices.Contains(p.Network.Allow, "*") {
		return nil
	}
	entry := client.Key(configFile, "web search reaches hosts outside [network] allow", settings.String("disabled"), "web_search")
	entry.Comment = "Heeler: no hook sees web searches."
	var domains []string
	for _, host := range p.Network.Allow {
		domains = append(domains, strings.TrimPrefix(host, "*."))
	}
	if len(domains) > 0 {
		entry.Key, entry.Value = []string{"tools", "web_search", "allowed_domains"}, settings.Strings(policy.Unique(domains)...)
	}
	return []settings.Entry{entry}
}

func hear(reply client.Reply) action.Decision {
	if reply.Code == 2 && len(bytes.TrimSpace(reply.Stderr)) > 0 {
		return action.Deny
	}
	var out client.HookOutput
	decoder := json.NewDecoder(bytes.NewReader(reply.Stdout))
	decoder.DisallowUnknownFields()
	if reply.Code != 0 || decoder.Decode(&out) != nil || decoder.More() {
		return action.Pass
	}
	specific := out.Specific
	if out.Decision == "block" && out.Reason != "" || specific.Event == "PreToolUse" && specific.Decision == action.Deny && specific.Reason != "" {
		return action.Deny
	}
	return action.Pass
}
