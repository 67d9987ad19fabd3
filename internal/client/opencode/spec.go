// Package opencode describes OpenCode.
//
// OpenCode has no hooks but plugins, so the envelope and the failing closed are
// Heeler's own, in plugin.js. A plugin can refuse a call, but cannot ask. In
// OpenCode's own permissions the last matching key wins, whatever it says.
package opencode

import (
	"cmp"
	_ "embed" // for the ratings
	"path/filepath"
	"strconv"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/settings"
)

// The files of a project, from its root.
const (
	// configFile is merged after the user's and after opencode.json at the root.
	configFile = ".opencode/opencode.json"
	pluginFile = ".opencode/" + pluginName
	pluginName = "plugins/heeler.js"
)

const waitsForNPM = "With any plugin, OpenCode waits at start until it has installed its own plugin package from npm. If you work offline, set npm_config_offline=true."

// schema is what OpenCode writes into a configuration that has no "$schema".
const schema = "https://opencode.ai/config.json"

//go:embed ratings.toml
var ratings string

//go:embed plugin.js
var pluginSource []byte

//go:embed events.js
var eventsSource []byte

var home = client.UserDir{Variable: "XDG_CONFIG_HOME", Usual: ".config", Below: "opencode"}

// Spec describes the client.
var Spec = &client.Spec{
	Facts: client.Manifest{
		Name: "opencode", Title: "OpenCode", Binaries: []string{"opencode"}, Detect: []string{".opencode", "opencode.json", "opencode.jsonc"},
		Oldest: "1.18.33", Newest: "1.19.5", InstructionFile: "AGENTS.md", SkillsDir: client.SharedSkillsDir, AgentsDir: ".opencode/agents",
	},
	Short: "OpenCode", Ratings: ratings, Brings: &brings, Folders: ".opencode ~/.config/opencode", Hooks: &hooks, Entry: &entry, Inspects: inspect, Driver: &driver,
	Own: "/opencode.json /opencode.jsonc /.opencode/opencode.json /.opencode/plugins/ /.opencode/skills/ /.opencode/agents/ ~/.config/opencode/",
	// This is what plugin.js sends. A committed plugin may be older than the binary,
	// so these names stay.
	Envelope: client.Envelope{
		Event: "event", Conversation: "sessionID", CallID: "callID", Dir: "directory", Tool: "tool", Input: "args", Agent: "agent", MCP: mcpEffects,
		Adjust: func(e *client.Event, in client.Fields, _ client.Process) {
			e.Failed = in["exit"] != nil && string(in["exit"]) != "0"
			// That is the agent that the user talks to by default.
			if e.Start = e.Call.Dir; e.Call.Agent == "build" {
				e.Call.Agent = ""
			}
		},
	},
	Tools: []client.Tool{
		{Names: "bash", Shape: client.ShellShape, Subject: "command", Dir: "workdir"},
		{Names: "read lsp", Shape: client.ReadShape, Subject: "filePath"},
		{Names: "write edit multiedit", Shape: client.WriteShape, Subject: "filePath"},
		{Names: "apply_patch patch", Shape: client.PatchShape, Subject: "patchText"},
		{Names: "grep", Shape: client.SearchShape, Subject: "path", Include: "include", SkipIgnored: true, Then: besideFiles},
		{Names: "webfetch", Shape: client.FetchShape, Subject: "url"},
		{Names: "read_mcp_resource", Shape: client.MCPShape, Subject: "server"},
		{Shape: client.ProseShape, Names: `glob list task skill question todowrite todoread websearch codesearch invalid
			plan_enter plan_exit list_mcp_resources list_mcp_resource_templates`},
	},
	Layout: client.Layout{Native: render, Agent: func(a content.Agent) string {
		denied := a.Map("permission", content.Text("edit", deny), content.Text("bash", deny), content.Text("task", deny))
		return a.Markdown(append([]content.Field{content.Text("mode", "subagent")}, client.If(a.ReadOnly, denied)...)...)
	}},
	User: client.User{
		Dir: home, Trusted: loadsPlugins, Lost: client.UpToGitRoot, Unguarded: "a start in a nested repository", Diagnose: diagnose,
		Loads: client.Loads{Skills: "~/{.agents,.claude}/skills/**/SKILL.md", Managed: "/opencode.{json,jsonc}"},
		Trust: func(t *client.Trust, _ *client.Project, w *client.Workstation) error {
			t.Notes = client.If(!w.ProjectOnly, waitsForNPM)
			return nil
		},
		TrustHooks: func(t *client.Trust, _ *client.Project, _ *client.Workstation) { t.Note(waitsForNPM) },
		Silenced: func(d *client.Checkup) string {
			return cmp.Or(client.If(flagged(d.W, "OPENCODE_PURE"), "OPENCODE_PURE is set")...)
		},
	},
	Managed: &managed,
	Sampler: client.Sampler{
		Output: `{"output":$output}`,
		Calls:  &calls, Envelope: `{"event":"tool","tool":$tool,"args":$input,"sessionID":"sample","agent":"build","directory":$dir}`, AsAgent: `{"agent":$agent}`,
		Adjust: func(step client.Step, _ client.Scene, envelope client.Fields) bool {
			envelope["servers"] = client.Marshal(strings.Fields(step.Server))
			return true
		},
	},
	Hear: func(reply client.Reply) action.Decision {
		return cmp.Or(append(client.If(reply.Code != 0, action.Deny), action.Pass)...)
	},
}

// The plugin takes any exit code but 0 for a refusal, and otherwise gives the model
// what it finds on stdout. Its text does not depend on the policy.
var hooks = client.Hooks{
	File: pluginFile, UserFile: pluginName, Shim: client.Shim{Client: "opencode", BlocksByExit: true},
	Events: []client.HookEvent{
		{Name: "tool", In: client.Everywhere, Rules: true, Note: client.PlainText, Why: client.WhyNested},
		{Name: "start", Kind: client.StartEvent, In: client.Everywhere, Note: client.PlainText},
		{
			Name: "after", Kind: client.AfterEvent, In: client.Everywhere, Note: note, Notice: notice,
			Output: "output", Replace: `{"output":"%o"}`, Deny: `{"withheld":"%s"}`,
		},
		{Name: "turn", Kind: client.TurnEvent, In: client.Everywhere, Note: note, Notice: notice, Entry: `{"entry":"%s"}`},
		{Name: "end", Kind: client.EndEvent, In: client.Everywhere, Notice: notice},
	},
	Whole: plugin, Later: eventsPlugin,
}

// The forms of reply that events.js reads.
const note, notice = `{"note":"%s"}`, `{"notice":"%s"}`

// plugin returns the plugin that calls the hooks.
func plugin(handlers []client.Handler) string {
	source, shim := pluginSource, handlers[0].Shim
	var posix, powerShell settings.Value = settings.String(shim.POSIX()), settings.String(shim.PowerShell())
	if shim.Event != "" {
		byEvent := func(line func(client.Shim) string) (lines settings.Table) {
			for _, h := range handlers {
				lines = append(lines, client.Table(h.Name, line(h.Shim))...)
			}
			return lines
		}
		source, posix, powerShell = eventsSource, byEvent(client.Shim.POSIX), byEvent(client.Shim.PowerShell)
	}
	return strings.NewReplacer(
		"POSIX_LINE", settings.JSON(posix), "POWERSHELL_LINE", settings.JSON(powerShell), "TIMEOUT_MS", strconv.Itoa(client.HookTimeout*1000),
	).Replace(string(fsys.Normalize(source)))
}

// besideFiles covers a search in what is not a folder. OpenCode then searches the
// whole folder above it.
func besideFiles(call *action.Call, _ client.Fields, proc client.Process) error {
	for _, effect := range client.If(proc.Stat != nil, call.Effects...) {
		path := filepath.Clean(client.Below(call.Dir, effect.Path))
		if info, err := proc.Stat(path); err != nil || !info.IsDir() {
			effect.Path = filepath.Dir(path)
			call.Effects = append(call.Effects, effect)
		}
	}
	return nil
}

// mcpEffects parts a name of the form server_tool. Where one server's name starts
// with another's, the call counts for both.
func mcpEffects(name string, in client.Fields) []action.Effect {
	var effects []action.Effect
	servers, _ := in.Strings("servers")
	for _, server := range servers {
		if tool, ok := strings.CutPrefix(name, mcpName(server)+"_"); ok {
			effects = append(effects, action.Effect{Kind: action.MCP, Server: server, Tool: tool})
		}
	}
	// An editor can add servers that the configuration does not name.
	server, tool, joined := strings.Cut(name, "_")
	return append(effects, client.If(joined && effects == nil, client.JoinedTool(server, tool))...)
}

func mcpName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}

// eventsPlugin lies beside the guard's plugin.
const eventsPlugin = "heeler-events.js"
