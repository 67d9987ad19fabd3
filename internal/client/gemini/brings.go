package gemini

import (
	"path/filepath"
	"slices"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

var brings = client.Brings{
	Servers: "**/" + settingsFile + "#mcpServers **/" + agentsDir + "/*.md#mcp_servers", Hooks: "**/" + settingsFile + "#hooks",
	Skills: ".{agents,gemini}/skills/*/SKILL.md", Texts: "**/GEMINI.md .gemini/system.md .gemini/{skills,agents,commands,policies}/**",
	Settings: []client.Watched{{
		Files: "**/" + settingsFile,
		Opens: `tools.allowed tools.core tools.autoAccept tools.discoveryCommand tools.callCommand tools.sandboxAllowedPaths tools.sandboxNetworkAccess mcp.allowed
			mcp.serverCommand mcp.autoAllowInHeadless context.includeDirectories hooksConfig.disabled policyPaths adminPolicyPaths
			security.enablePermanentToolApproval security.environmentVariableRedaction.allowed telemetry.otlpEndpoint`,
		Closes: `tools.exclude tools.confirmationRequired tools.sandbox mcp.excluded policyPaths adminPolicyPaths security.disableYoloMode security.toolSandboxing
			security.blockGitExtensions security.environmentVariableRedaction.enabled security.environmentVariableRedaction.blocked`,
		Ranks: []string{`general.defaultApprovalMode "plan"|"default"|-`, "context.fileFiltering.respectGitIgnore true|-", "context.fileFiltering.respectGeminiIgnore true|-"},
	}},
	Outside: client.Loads{
		Hooks: "extensions/*/hooks/hooks.json#hooks /{settings,system-defaults}.json#hooks",
		MCP:   "extensions/*/gemini-extension.json#mcpServers /{settings,system-defaults}.json#mcpServers",
	},
	Pin: pin,
}

// pin cannot simply list the pins under mcp.allowed: Gemini runs the tools of a server
// there unasked. So it does only where the project has waived those prompts already.
func pin(p *client.Project, unpinned []string) []settings.Entry {
	project, waived := client.ReadConfig(p.Files, settingsFile), true
	var names []string
	for _, server := range p.Policy.Servers {
		names, waived = append(names, server.Name), waived && project.Is(true, "mcpServers", server.Name, "trust")
	}
	return append(client.If(waived, client.Items(settingsFile, policy.Unique(names), "mcp", "allowed")...), client.Items(settingsFile, unpinned, "mcp", "excluded")...)
}

func admit(r *client.Setup, stubs []policy.Server) []client.Edit {
	file := filepath.Join(r.Project, settingsFile)
	allowed := slices.Clone(client.ReadConfig(r.Disk, file).List("mcp", "allowed"))
	if len(allowed) == 0 {
		return nil
	}
	for _, stub := range stubs {
		allowed = append(allowed, settings.String(stub.Name))
	}
	return []client.Edit{client.Set(file, allowed, "mcp", "allowed")}
}
