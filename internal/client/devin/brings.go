package devin

import "heeler/internal/client"

const bothConfigs = ".devin/config{,.local}.json"

var brings = client.Brings{
	Servers: ".devin/mcp_config{,.local}.json#mcpServers " + bothConfigs + "#mcpServers", Hooks: bothConfigs + "#hooks .devin/hooks.v1.json#",
	Skills: ".{devin,windsurf,agents}/skills/*/SKILL.md", Texts: "**/AGENTS.local.md .windsurfrules **/.{devin,windsurf}/{rules,skills,agents,workflows}/**",
	Settings: []client.Watched{{Files: bothConfigs, Opens: "permissions.allow", Closes: "permissions.deny permissions.ask"}},
}
