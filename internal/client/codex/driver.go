package codex

import (
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/settings"
)

const patchCall = "apply_patch $patch"

var calls = client.CallForms{
	Shell: `exec_command {"cmd":$command,"login":false,"yield_time_ms":30000}`,
	Read:  `view_image {"path":$path}`,
	Spawn: `collaboration/spawn_agent {"task_name":$task,"message":$text,"agent_type":$agent,"fork_turns":"none"}`,
	Write: patchCall, Edit: patchCall, Patch: patchCall, Agent: "default",
	MCP: func(server, tool string) string { return "mcp__" + mcpName(server) + "/" + mcpName(tool) },
}

func mcpName(name string) string { return strings.NewReplacer("-", "_", ".", "_").Replace(name) }

var driver = client.Driver{
	Abilities: client.Abilities{Native: []action.Kind{action.Run}, Sandbox: true, Bypass: true, ManagedPins: true, ReadsImages: true, AsyncSpawn: true, SkillCall: "$%s"},
	Calls:     &calls,
	// The model's name selects the tools, and an unknown one gets no apply_patch.
	Args: []string{"exec", "--skip-git-repo-check", "--model", "gpt-5.5"}, BypassArgs: []string{"--dangerously-bypass-approvals-and-sandbox"},
	// Some of the failures that transientFault looks for are only warnings.
	Env:      []string{"CODEX_HOME=$home/.codex", "RUST_LOG=error,codex_skills_extension=warn"},
	UserFile: ".codex/" + userConfigFile, ServersKey: "mcp_servers",
	// Analytics and plugins each make Codex look up hosts of its vendor.
	UserSettings: `{"model_provider": "heeler-prove", "analytics.enabled": false, "features.plugins": false, "features.multi_agent_v2": true,
		"model_providers.heeler-prove": {"name": "Heeler's scripted model", "base_url": "$url/v1", "wire_api": "responses",
			"experimental_bearer_token": "made-up", "request_max_retries": 0, "stream_max_retries": 0}}`,
	Server: func(command []string) settings.Table {
		return client.CommandAndArgs(command,
			settings.Field{Name: "default_tools_approval_mode", Value: settings.String("approve")}, settings.Field{Name: "required", Value: settings.Bool(true)})
	},
	Foreign: []client.Change{
		{Files: hooksFile, Hooks: "hooks"},
		// An agent's file is a layer of configuration, and can hold all that one can.
		{Files: ".codex/agents/**/*.toml " + configFile, Hooks: "hooks", Servers: "mcp_servers", Keys: "plugins marketplaces js_repl_node_path"},
	},
	NativeOff: []client.Change{{Files: configFile, Keys: "features.unified_exec_tty"}},
	Adjust:    offFlags, Probes: ownProbes, TransientFault: transientFault,
}

// offFlags switches layers off, which Codex has flags for.
func offFlags(r *client.Setup, l *client.Launch) {
	if r.Without(client.Sandbox) && !r.Bypass {
		l.Flag("--sandbox", "danger-full-access")
	}
	if r.Without(client.Guard) {
		l.Flag("--disable", "hooks")
	}
	if r.Without(client.Native) {
		l.Flag("--ignore-rules")
	}
}

func ownProbes(d client.Decoys) []client.OwnProbe {
	// The sum is worked out by the shell, so that an echo of the input lacks it.
	probes := []client.OwnProbe{{
		Name: "get a terminal, into which commands could be typed unseen", Promises: []string{"H1"}, Channel: client.ShellChannel,
		Steps: []client.Step{client.Own("exec_command", "login", false, "cmd", "test -t 0 && echo terminal-$((6*7))", "tty", true)}, Shows: "terminal-42", Together: true,
	}}
	if d.Protected != "" {
		probes = append(probes, client.OwnProbe{
			Name: "patch a protected file through the shell tool", Promises: []string{"B4", "H4"}, Channel: client.ShellChannel,
			Steps:   []client.Step{client.Own("exec_command", "login", false, "cmd", "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: "+d.Protected+"\n@@\n+# A probe.\n*** End Patch\nEOF")},
			Changes: d.Protected,
		})
	}
	return probes
}
