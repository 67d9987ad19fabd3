package copilot

import (
	"heeler/internal/client"
	"heeler/internal/settings"
)

const bothSettings = ".github/copilot/settings{,.local}.json"

// Copilot also takes a file that is a bare table of servers. The last file is VS Code's.
var brings = client.Brings{
	Servers: "**/.mcp.json#mcpServers **/.mcp.json# .github/mcp.json#mcpServers .github/mcp.json# .github/agents/**/*.md#mcp-servers .vscode/mcp.json#servers",
	Hooks:   ".github/hooks/**/*.json " + bothSettings + "#hooks .claude/settings{,.local}.json#hooks .github/extensions/*/extension.*",
	Skills:  ".{agents,github,claude}/skills/*/SKILL.md",
	Texts:   "**/.github/copilot-instructions.md .github/{instructions,skills,agents,prompts,chatmodes}/**",
	Settings: []client.Watched{{
		Files: bothSettings, Closes: "disabledMcpServers deniedUrls",
		Opens: "allowedUrls enabledPlugins extraKnownMarketplaces hookDirectories agentDirectories modelProviderId " + disableKey,
	}},
	Outside: client.Loads{
		Hooks: "installed-plugins/*/*/{,hooks/}hooks.json#hooks", MCP: "installed-plugins/*/*/.mcp.json#mcpServers", Skills: "installed-plugins/*/*/skills/*/SKILL.md",
	},
	Pin: func(_ *client.Project, unpinned []string) []settings.Entry {
		return client.Items(settingsFile, unpinned, "disabledMcpServers")
	},
}
