package claudecode

import (
	"path/filepath"
	"slices"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

const (
	bothSettings = "**/.claude/settings{,.local}.json"
	allowedKey   = "allowedMcpServers"
)

var brings = client.Brings{
	Servers: "**/" + serversFile + "#mcpServers **/.claude/agents/**/*.md#mcpServers",
	Hooks:   bothSettings + "#hooks **/.claude/{agents,skills}/**/*.md#hooks",
	Skills:  "**/.claude/skills/*/SKILL.md **/.claude/commands/**/*.md",
	Texts:   "**/CLAUDE{,.local}.md **/.claude/{rules,skills,agents,commands,output-styles,hooks}/**",
	Settings: []client.Watched{{
		Files: bothSettings,
		Opens: `permissions.allow permissions.additionalDirectories additionalDirectories enableAllProjectMcpServers enabledMcpjsonServers allowedMcpServers
			enabledPlugins extraKnownMarketplaces env apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper proxyAuthHelper
			statusLine.command subagentStatusLine.command fileSuggestion.command disableAllHooks skipDangerousModePermissionPrompt claudeMdExcludes
			allowedHttpHookUrls httpHookAllowedEnvVars sandbox.excludedCommands sandbox.filesystem.allowRead sandbox.filesystem.allowWrite
			sandbox.filesystem.disabled sandbox.network.allowedDomains sandbox.network.allowUnixSockets sandbox.network.allowAllUnixSockets
			sandbox.network.allowLocalBinding sandbox.enableWeakerNestedSandbox`,
		Closes: `permissions.deny permissions.ask permissions.disableBypassPermissionsMode permissions.disableAutoMode disableAutoMode disabledMcpjsonServers
			deniedMcpServers disableSkillShellExecution sandbox.failIfUnavailable sandbox.filesystem.denyRead sandbox.filesystem.denyWrite sandbox.network.deniedDomains`,
		Ranks: []string{
			`permissions.defaultMode "plan"|"dontAsk"|"default"|"manual"|- "acceptEdits" "auto"`, "sandbox.enabled true - false",
			"sandbox.allowUnsandboxedCommands false -|true", "sandbox.autoAllowBashIfSandboxed false -|true", "respectGitignore true|- false",
		},
	}},
	Outside: client.Loads{Hooks: "/**/*.json#hooks", MCP: "/managed-mcp.json#mcpServers", Skills: "/.claude/skills/*/SKILL.md"},
	Pin: func(p *client.Project, _ []string) (entries []settings.Entry) {
		for _, item := range client.AllowedServers(p.Policy.Servers) {
			entries = append(entries, settings.Entry{Path: settingsFile, Kind: settings.Item, Key: []string{allowedKey}, Name: settings.JSON(item), Value: item})
		}
		return entries
	},
}

// widened finds the entries of an allow list that let an unpinned server start: the
// lists of all settings files add up.
func widened(p *client.Project, c client.Config) []finding.Finding {
	pinned := client.AllowedServers(p.Policy.Servers)
	isOurs := ours(nil, p.Files)
	foreign := slices.ContainsFunc(c.List(allowedKey), func(item settings.Value) bool {
		return !slices.ContainsFunc(pinned, func(pin settings.Value) bool { return client.Equal(pin, item) }) && (c.Path != settingsFile || !isOurs(settings.JSON(item)))
	})
	return client.If(foreign && pinned != nil, c.At(finding.New(finding.Error, "server-unpinned", "%s lets a server start that the policy does not pin", allowedKey), allowedKey).
		Fixed("Remove that entry, or pin the server in %s.", policy.File))
}

// plugins lists what the plugins bring that one of the settings files switches on.
func plugins(d *client.Checkup) {
	files := append(managedSettings(d.W), d.User, client.ReadConfig(d.P.Files, settingsFile), client.ReadConfig(d.P.Files, localFile))
	for _, plugin := range home.Config(d.W, "plugins/installed_plugins.json").Table("plugins") {
		if !slices.ContainsFunc(files, func(c client.Config) bool { return c.Is(true, "enabledPlugins", plugin.Name) }) {
			continue
		}
		installs, _ := plugin.Value.(settings.List)
		for _, install := range append(installs, plugin.Value) {
			if dir := client.TextOf(install, "installPath"); filepath.IsAbs(dir) {
				d.List(dir, client.Loads{
					Skills: "skills/*/SKILL.md commands/**/*.md", Hooks: "hooks/hooks.json#hooks .claude-plugin/plugin.json#hooks",
					MCP: ".mcp.json#mcpServers .claude-plugin/plugin.json#mcpServers",
				})
				bare := d.W.Config(dir, serversFile)
				d.Sources = append(d.Sources, client.If(bare.Get("mcpServers") == nil, bare.Sources("mcp")...)...)
			}
		}
	}
}

// admit uses the user's list, and so leaves the project's as it is.
func admit(r *client.Setup, stubs []policy.Server) []client.Edit {
	pinned := client.ReadConfig(r.Disk, filepath.Join(r.Project, settingsFile)).Get(allowedKey) != nil
	return client.If(pinned, client.Set(r.InHome(userDir+"/"+userFile), client.AllowedServers(stubs), allowedKey))
}
