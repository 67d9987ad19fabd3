package codex

import (
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// An agent's file is a layer of configuration.
const anyLayer = "**/.codex/{config.toml,agents/**/*.toml}"

// No setting of a project's limits which servers start; see requiredServers.
var brings = client.Brings{
	Servers: anyLayer + "#mcp_servers", Hooks: "**/" + hooksFile + "#hooks " + anyLayer + "#hooks",
	Skills: "**/.{agents,codex}/skills/*/SKILL.md", Texts: "**/AGENTS{,.override}.md **/.{agents,codex}/skills/** **/.codex/{agents,rules}/**",
	Settings: []client.Watched{{
		Files: anyLayer,
		Opens: `sandbox_workspace_write.writable_roots sandbox_workspace_write.network_access permissions default_permissions notify plugins marketplaces
			model_provider model_providers openai_base_url profiles js_repl_node_path shell_environment_policy.set shell_environment_policy.ignore_default_excludes
			tools.web_search.allowed_domains developer_instructions model_instructions_file project_doc_fallback_filenames apps`,
		Closes: "permissions shell_environment_policy.exclude shell_environment_policy.include_only",
		Ranks: []string{
			`sandbox_mode "read-only" -|"workspace-write"`, `approval_policy "untrusted" -|"on-request"`, `approvals_reviewer -|"user"`,
			`web_search "disabled" -|"cached"`, `shell_environment_policy.inherit "none" "core" -|"all"`,
		},
	}},
	Outside: client.Loads{Hooks: "/*.toml#hooks /hooks.json#hooks", MCP: "/config.toml#mcp_servers"},
}

// requiredServers returns the pins for the managed file, which has one place for a name.
func requiredServers(pins []policy.Server) settings.Table {
	var servers settings.Table
	for _, pin := range pins {
		identity := client.Table("url", pin.URL)
		if pin.URL == "" {
			args := settings.List{}
			for _, arg := range pin.Words()[1:] {
				args = append(args, client.Table("match", "exact", "value", arg))
			}
			identity = client.Table("command", client.Table("executable", pin.Words()[0], "args", args))
		}
		if _, known := servers.Get(pin.Name); !known {
			servers = append(servers, client.Table(pin.Name, client.Table("identity", identity))...)
		}
	}
	return client.If(servers != nil, client.Table("mcp_servers", servers)...)
}
