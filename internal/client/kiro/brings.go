package kiro

import "heeler/internal/client"

var brings = client.Brings{
	Servers: ".kiro/settings/mcp.json#mcpServers " + agentsDir + "/*.{json,md}#mcpServers",
	Hooks:   ".kiro/hooks/*.{json,hook} " + agentsDir + "/*.json#hooks",
	Skills:  ".kiro/skills/*/SKILL.md", Texts: ".kiro/{steering,skills,agents,prompts}/**",
}
