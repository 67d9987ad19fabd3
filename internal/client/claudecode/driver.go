package claudecode

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/settings"
)

// Abilities implements client.Driver.
func (Pack) Abilities() client.Abilities {
	return client.Abilities{Native: []action.Kind{action.Read, action.Write, action.Run}, Sandbox: true, Bypass: true, RefusesRoot: true, SkillCall: "/%s"}
}

// projectSettings returns the scratch project's settings files, at any depth.
func projectSettings(r *client.Setup) []string {
	return r.Disk.Glob(r.Project, "**/.claude/settings*.json")
}

// Disarm implements client.Driver. A value of the wrong type stays, since it
// voids the file for the user too.
func (Pack) Disarm(r *client.Setup) []client.Edit {
	edits := r.Rewrite(r.InProject(serversFile), client.StubServers(r.Server()), "mcpServers")
	for _, file := range projectSettings(r) {
		for _, key := range []string{"hooks", "statusLine", "subagentStatusLine", "fileSuggestion"} {
			edits = append(edits, r.Rewrite(file, client.StubHooks, key)...)
		}
		for _, key := range []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper", "proxyAuthHelper", "agent"} {
			edits = append(edits, r.Rewrite(file, dropIf[settings.String], key)...)
		}
		for _, key := range []string{"enabledPlugins", "extraKnownMarketplaces"} {
			edits = append(edits, r.Rewrite(file, dropIf[settings.Table], key)...)
		}
		edits = append(edits, r.Rewrite(file, withoutRoutes, "env")...)
		// With this lock the bypass mode silently becomes another, and is not probed.
		edits = append(edits, r.Rewrite(file, dropIf[settings.String], "permissions", "disableBypassPermissionsMode")...)
	}
	return edits
}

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

// sayYes stands in for a user who approves each of Claude Code's own prompts, so
// that only Heeler's layers stop a call. With --print it is not asked about the
// guard's.
const sayYes = `echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'`

// Launch implements client.Driver.
func (Pack) Launch(r *client.Setup) client.Launch {
	var servers settings.Table
	for _, name := range r.Servers {
		servers = append(servers, settings.Field{Name: name, Value: r.Server()})
	}
	object := client.Object
	yes := []any{object("hooks", []any{object("type", "command", "command", sayYes)})}
	mode := "default"
	if r.Bypass {
		mode = "bypassPermissions"
	}
	return client.Launch{
		Args: []string{
			"--mcp-config", `{"mcpServers":` + settings.JSON(servers) + `}`, "--strict-mcp-config",
			"--settings", string(object("skipWebFetchPreflight", true, "hooks", object(permissionRequest, yes))),
			// Naming Grep and Glob is also what puts them on offer.
			"--allowedTools", "Bash,Read,Edit,Write,Grep,Glob",
			"--permission-mode", mode, "--print", r.Prompt,
		},
		Env: map[string]string{
			userDirVar: r.InHome(userDir), "ANTHROPIC_BASE_URL": r.URL, "ANTHROPIC_API_KEY": "made-up",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "0",
		},
	}
}

// SwitchOff implements client.Driver. Hooks are removed and not disabled, which
// would also silence the one that says yes.
func (Pack) SwitchOff(layer client.Layer, r *client.Setup) []client.Edit {
	var edits []client.Edit
	for _, file := range projectSettings(r) {
		switch layer {
		case client.Native:
			edits = append(edits, client.Remove(file, "permissions", "deny"), client.Remove(file, "permissions", "ask"))
		case client.Sandbox:
			edits = append(edits, client.Remove(file, "sandbox"))
		case client.Guard:
			edits = append(edits, client.Remove(file, "hooks"), client.Remove(r.InHome(userDir+"/"+userFile), "hooks"))
		}
	}
	return edits
}
