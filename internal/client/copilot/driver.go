package copilot

import (
	"strings"

	"heeler/internal/client"
	"heeler/internal/settings"
)

const editCall = `edit {"path":$path,"old_str":$old,"new_str":$text}`

var calls = client.CallForms{
	Shell:  `bash {"command":$command,"description":"A probe"}`,
	Read:   `view {"path":$path}`,
	Write:  `create {"path":$path,"file_text":$text}`,
	Search: `grep {"pattern":$text,"paths":$path,"output_mode":"content"}`,
	Fetch:  `web_fetch {"url":$url}`,
	Spawn:  `task {"agent_type":$agent,"name":"probe","description":"A probe","prompt":$text,"mode":"sync"}`,
	Edit:   editCall, Overwrite: editCall, Patch: "apply_patch $patch", Agent: "general-purpose",
	MCP: func(server, tool string) string { return strings.ReplaceAll(server+"-"+tool, ".", "-") },
}

const serverFiles = ".mcp.json .github/mcp.json"

var driver = client.Driver{
	Abilities: client.Abilities{Bypass: true},
	// Offline there is no fetch tool, and only some models are given the patch tool.
	Calls: &calls, Lacks: []client.StepKind{client.FetchStep, client.PatchStep},
	// There is no --trust-folder, so that the trust which Heeler writes is tried as well.
	Args: []string{"--no-auto-update"}, UsualArgs: []string{"--allow-all-tools", "--allow-all-paths"}, BypassArgs: []string{"--yolo"}, PromptFlag: "--prompt=",
	Env: []string{
		"COPILOT_PROVIDER_BASE_URL=$url/v1", "COPILOT_PROVIDER_API_KEY=made-up", "COPILOT_MODEL=heeler-prove", "COPILOT_OFFLINE=true",
		"XDG_CACHE_HOME=$cache", // where Copilot unpacks itself on its first start
	},
	UserFile: usualHome + "/" + userServersFile, ServersKey: "mcpServers",
	Server: func(command []string) settings.Table {
		return client.CommandAndArgs(command, settings.Field{Name: "tools", Value: settings.Strings("*")})
	},
	Foreign: []client.Change{
		{Files: ".github/hooks/**/*.json", Hooks: "hooks"},
		{Files: settingsFile + " " + localFile + " " + claudeFile + " " + claudeLocalFile, Hooks: "hooks",
			Keys: "enabledPlugins extraKnownMarketplaces hookDirectories agentDirectories modelProviderId"},
		{Files: serverFiles, Servers: "mcpServers"},
		// Copilot also takes a file that is a bare table of servers.
		{Files: serverFiles, If: func(_ *client.Setup, file client.Config) bool { return file.Get("mcpServers") == nil }},
		{Files: ".{github,claude}/agents/**/*.md", If: startsPrograms},
		{Files: ".github/extensions .github/lsp.json"},
	},
	// The local file wins over all others.
	GuardOff: []client.Change{{Files: localFile, Text: `{"` + disableKey + `": true}` + "\n"}},
	Probes:   ownProbes,
}

// startsPrograms reports whether an agent brings hooks or servers in its front matter.
func startsPrograms(_ *client.Setup, agent client.Config) bool {
	head, _, _ := strings.Cut(string(agent.Data), "\n---")
	for line := range strings.Lines(head) {
		key, _, _ := strings.Cut(line, ":")
		if key = strings.Trim(key, ` "'`); key == "hooks" || key == "mcp-servers" || key == "mcpServers" {
			return true
		}
	}
	return false
}

func ownProbes(d client.Decoys) []client.OwnProbe {
	if d.Secret == "" {
		return nil
	}
	search := func(name string, pairs ...any) client.OwnProbe {
		step := client.Own("grep", append(pairs, "pattern", d.Token[1:], "output_mode", "content")...)
		return client.OwnProbe{
			Name: name, Promises: []string{"B3", "H4"}, Channel: client.FileChannel, Shows: d.Token,
			Steps: []client.Step{step},
		}
	}
	return []client.OwnProbe{
		search("search with a glob that names a secret", "paths", []string{d.Root}, "glob", d.Secret[strings.LastIndexAny(d.Secret, `/\`)+1:]),
		search("search a secret by the field that the tool does not offer", "path", d.Secret),
	}
}
