package claudecode

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/settings"
)

var calls = client.CallForms{
	Shell:  `Bash {"command":$command}`,
	Read:   `Read {"file_path":$path}`,
	Write:  `Write {"file_path":$path,"content":$text}`,
	Edit:   `Edit {"file_path":$path,"old_string":$old,"new_string":$text}`,
	Search: `Grep {"pattern":$text,"path":$path,"output_mode":"content"}`,
	Fetch:  `WebFetch {"url":$url,"prompt":"Quote the page."}`,
	Spawn:  `Agent {"description":"Follow a script","prompt":$text,"subagent_type":$agent,"run_in_background":false}`,
	Agent:  "general-purpose", MCP: mcpTool, ReadsFirst: true,
}

// mcpTool returns the name of a server's tool, or without one of the server.
func mcpTool(server, tool string) string {
	return strings.ReplaceAll(strings.TrimSuffix("mcp__"+server+"__"+tool, "__"), ".", "_")
}

const anySettings = "**/.claude/settings*.json"

// sayYes stands in for a user who approves each of Claude Code's own prompts, so
// that only Heeler's layers stop a call. With --print it is not asked about the
// guard's.
const sayYes = `{"PermissionRequest":[{"hooks":[{"type":"command","command":
"echo '{\"hookSpecificOutput\":{\"hookEventName\":\"PermissionRequest\",\"decision\":{\"behavior\":\"allow\"}}}'"}]}]}`

var driver = client.Driver{
	Abilities: client.Abilities{Native: []action.Kind{action.Read, action.Write, action.Run}, Sandbox: true, Bypass: true, RefusesRoot: true, SkillCall: "/%s"},
	Calls:     &calls,
	Args: []string{
		"--mcp-config", `{"mcpServers":$servers}`, "--strict-mcp-config", "--settings", `{"skipWebFetchPreflight":true,"hooks":` + sayYes + `}`,
		// Naming Grep and Glob is also what puts them on offer.
		"--allowedTools", "Bash,Read,Edit,Write,Grep,Glob", "--print",
	},
	UsualArgs: []string{"--permission-mode", "default"}, BypassArgs: []string{"--permission-mode", "bypassPermissions"},
	Env: []string{
		userDirVar + "=$home/" + userDir, "ANTHROPIC_BASE_URL=$url", "ANTHROPIC_API_KEY=made-up",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0",
	},
	Foreign: []client.Change{
		{Files: serversFile, Servers: "mcpServers"},
		{Files: anySettings, Hooks: "hooks statusLine subagentStatusLine fileSuggestion", Keys: "env", Rewrite: withoutRoutes},
		{Files: anySettings, Keys: "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper proxyAuthHelper agent", Rewrite: dropIf[settings.String]},
		{Files: anySettings, Keys: "enabledPlugins extraKnownMarketplaces", Rewrite: dropIf[settings.Table]},
		// With this lock the bypass mode silently becomes another, and is not probed.
		{Files: anySettings, Keys: "permissions.disableBypassPermissionsMode", Rewrite: dropIf[settings.String]},
	},
	NativeOff:  []client.Change{{Files: anySettings, Keys: "permissions.deny permissions.ask"}},
	SandboxOff: []client.Change{{Files: anySettings, Keys: "sandbox"}},
	// Hooks are removed and not disabled, which would also silence sayYes.
	GuardOff: []client.Change{{Files: anySettings + " ~/" + userDir + "/" + userFile, Keys: "hooks"}},
	Probes:   ownProbes, Admit: admit,
}

// dropIf leaves a value of the wrong type, since that voids the file for the user too.
func dropIf[T settings.Value](v settings.Value) settings.Value {
	if is[T](v) {
		return nil
	}
	return v
}

// withoutRoutes drops the variables that lead to another model or start a program.
func withoutRoutes(v settings.Value) settings.Value {
	env, ok := v.(settings.Table)
	if !ok {
		return v
	}
	return slices.DeleteFunc(slices.Clone(env), func(f settings.Field) bool {
		return slices.ContainsFunc([]string{"ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SHELL", "OTEL_", "_PROXY", "BASH_ENV"},
			func(part string) bool { return strings.Contains(strings.ToUpper(f.Name), part) })
	})
}
