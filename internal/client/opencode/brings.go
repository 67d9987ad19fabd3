package opencode

import (
	_ "embed" // for the plugin
	"path/filepath"
	"strings"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// OpenCode has no setting that limits which servers start, but a plugin may change
// the merged configuration before any does.
const serversFile = ".opencode/plugins/heeler-servers.js"

//go:embed servers.js
var serversSource []byte

var brings = client.Brings{
	Servers: anyConfig + "#mcp", Hooks: "**/.opencode/{plugin,plugins,tool,tools}/*.{js,ts}",
	Skills: "**/.{opencode,agents,claude}/skills/*/SKILL.md **/.opencode/skill/*/SKILL.md",
	Texts:  "**/.opencode/{skill,skills,agent,agents,command,commands,mode,modes}/**",
	Settings: []client.Watched{{
		Files: anyConfig, Opens: "permission tools agent plugin formatter lsp shell provider instructions skills command", Closes: "permission",
		Ranks: []string{`share "disabled" -|"manual"`},
	}},
	Outside: client.Loads{Hooks: "{plugin,plugins}/*.{js,ts}", MCP: "/opencode.{json,jsonc}#mcp"},
	Pin: func(p *client.Project, _ []string) []settings.Entry {
		text := strings.Replace(string(fsys.Normalize(serversSource)), "PINS", pinList(p.Policy.Servers), 1)
		return []settings.Entry{client.File(serversFile, text, "MCP servers start although they are not pinned")}
	},
}

func pinList(pins []policy.Server) string {
	list := settings.List{}
	for _, pin := range pins {
		if pin.URL != "" {
			list = append(list, client.Table("name", pin.Name, "url", pin.URL))
		} else {
			list = append(list, client.Table("name", pin.Name, "command", settings.Strings(pin.Words()...)))
		}
	}
	return settings.JSON(list)
}

// admit leaves the rest of the plugin as the project has it.
func admit(r *client.Setup, stubs []policy.Server) []client.Edit {
	const list = "const pins = ["
	file := filepath.Join(r.Project, serversFile)
	text, err := r.Disk.Read(file)
	return client.If(err == nil, client.Edit{Path: file, Text: strings.Replace(string(text), list, list+"..."+pinList(stubs)+",", 1)})
}
