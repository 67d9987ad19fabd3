package cursor

import "heeler/internal/client"

var brings = client.Brings{
	Servers: "**/.cursor/mcp.json#mcpServers", Hooks: "**/" + hooksFile + "#hooks .claude/settings{,.local}.json#hooks",
	Skills: ".{cursor,agents,claude,codex}/skills/*/SKILL.md", Texts: "**/.cursorrules **/.cursor/{rules,skills,agents,commands,hooks}/**",
	Settings: []client.Watched{{Files: "**/" + permissionsFile, Opens: "permissions.allow", Closes: "permissions.deny"}},
}
