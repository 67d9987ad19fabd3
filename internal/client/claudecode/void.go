package claudecode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/settings"
)

// fault is why Claude Code drops a settings file.
type fault struct {
	cause string
	line  int
}

// voided reports whether Claude Code drops the file whole, and why.
func voided(c client.Config) (fault, bool) {
	data := fsys.Normalize(c.Data)
	var syntax *json.SyntaxError
	switch {
	case len(bytes.TrimSpace(data)) > 0 && errors.As(json.Unmarshal(data, new(json.RawMessage)), &syntax):
		line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
		return fault{"it is not plain JSON, which has no comments or trailing commas (" + syntax.Error() + ")", line}, true
	case c.Err != nil:
		return fault{"it cannot be read (" + c.Err.Error() + ")", 0}, true
	}
	for _, s := range shapes() {
		for dotted := range strings.FieldsSeq(s.keys) {
			key := strings.Split(dotted, ".")
			if v := c.Get(key...); v != nil && !s.fits(v) {
				return fault{dotted + " must be " + s.want, c.Line(key...)}, true
			}
		}
	}
	// A malformed hook for any other event is skipped alone.
	for _, event := range []string{preToolUse, permissionRequest} {
		if cause := malformedGroups(c.Get("hooks", event)); cause != "" {
			return fault{fmt.Sprintf("hooks.%s %s", event, cause), c.Line("hooks", event)}, true
		}
	}
	return fault{}, false
}

func malformedGroups(v settings.Value) string {
	groups, ok := v.(settings.List)
	if v != nil && !ok {
		return "must be an array"
	}
	for _, group := range groups {
		handlers, ok := client.Field(group, "hooks").(settings.List)
		if !ok {
			return `has an entry without a "hooks" array`
		}
		if matcher := client.Field(group, "matcher"); matcher != nil && !is[settings.String](matcher) {
			return "has a matcher that is not a string"
		}
		for _, handler := range handlers {
			if cause := malformedHandler(handler); cause != "" {
				return "has a hook " + cause
			}
		}
	}
	return ""
}

func malformedHandler(handler settings.Value) string {
	kind := client.TextOf(handler, "type")
	needs, known := map[string]string{"command": "command", "prompt": "prompt", "agent": "prompt", "http": "url", "mcp_tool": "tool"}[kind]
	switch {
	case !known:
		return `whose "type" is missing or unknown`
	case !is[settings.String](client.Field(handler, needs)):
		return fmt.Sprintf("without a %q", needs)
	}
	fields := []shape{
		{"timeout", "a number above 0", isPositive}, {"async once", "true or false", is[settings.Bool]},
		{"if statusMessage", "a string", is[settings.String]}, {"args", "an array of strings", isStrings},
	}
	table, _ := handler.(settings.Table)
	for _, field := range table {
		for _, s := range fields {
			if slices.Contains(strings.Fields(s.keys), field.Name) && !s.fits(field.Value) {
				return fmt.Sprintf("whose %q is not %s", field.Name, s.want)
			}
		}
	}
	return ""
}

// shape is what Claude Code demands of some settings. It lists only keys for
// which another value voids the file: a few others are skipped one by one, as
// unknown keys are.
type shape struct {
	// keys are dotted, parents before their children.
	keys string
	// want words what fits accepts.
	want string
	fits func(settings.Value) bool
}

const (
	objectKeys = `permissions env sandbox sandbox.filesystem sandbox.network statusLine enabledPlugins
		fileSuggestion breakReminder quietHours worktree spinnerVerbs remote voice`
	booleanKeys = `sandbox.enabled sandbox.failIfUnavailable sandbox.allowUnsandboxedCommands sandbox.autoAllowBashIfSandboxed
		sandbox.network.allowLocalBinding sandbox.network.allowAllUnixSockets
		respectGitignore syncClaudeAiSkills syncClaudeAiPlugins wslInheritsWindowsSettings includeCoAuthoredBy includeGitInstructions
		enforceAvailableModels enableAllProjectMcpServers disableClaudeAiConnectors disableBundledSkills disableAllHooks disableReplyCheck
		disableAgentView disableRemoteControl disableWorkflows disableArtifact enableArtifact enableWorkflows workflowKeywordTriggerEnabled
		disableSkillShellExecution disableWindowsBashCommandSplit bashEditDiffEnabled respondToBashCommands allowManagedHooksOnly
		allowManagedPermissionRulesOnly allowManagedMcpServersOnly allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp
		disableCommandPluginSources disableSideloadFlags allowNestedModelAccessUnderForceLogin forceRemoteSettingsRefresh skipWebFetchPreflight
		spinnerTipsEnabled syntaxHighlightingDisabled terminalTitleFromRename alwaysThinkingEnabled fastMode fastModePerSessionOptIn
		promptSuggestionEnabled emojiCompletionEnabled showClearContextOnPlanAccept channelsEnabled prefersReducedMotion autoMemoryEnabled
		autoDreamEnabled showThinkingSummaries skipDangerousModePermissionPrompt verbose autoCompactEnabled precomputeCompactionEnabled
		idleCompaction switchModelsOnFlag autoContinueAtUsageLimit autoScrollEnabled wheelScrollAccelerationEnabled fileCheckpointingEnabled
		showTurnDuration showMessageTimestamps terminalProgressBarEnabled todoFeatureEnabled remoteControlAtStartup isolatePeerMachines
		autoUploadSessions inputNeededNotifEnabled agentPushNotifEnabled`
	stringKeys = `$schema apiKeyHelper awsAuthRefresh awsCredentialExport statusLine.command
		attributionProject model prUrlTemplate otelHeadersHelper outputStyle language advisorModel agent minimumVersion requiredMinimumVersion
		requiredMaximumVersion plansDirectory timeZone autoMemoryDirectory claudeMd pluginTrustMessage`
	arrayKeys = `permissions.allow permissions.ask permissions.deny
		availableModels enabledMcpjsonServers disabledMcpjsonServers allowedHttpHookUrls httpHookAllowedEnvVars pluginSuggestionMarketplaces
		companyAnnouncements allowedChannelPlugins sshConfigs`
	stringArrayKeys = `permissions.additionalDirectories claudeMdExcludes sandbox.excludedCommands
		sandbox.filesystem.allowRead sandbox.filesystem.denyRead sandbox.filesystem.allowWrite sandbox.filesystem.denyWrite
		sandbox.network.allowedDomains sandbox.network.deniedDomains sandbox.network.allowUnixSockets`
)

func shapes() []shape {
	return []shape{
		{objectKeys, "an object", is[settings.Table]},
		{booleanKeys, "true or false", is[settings.Bool]},
		{stringKeys, "a string", is[settings.String]},
		{arrayKeys, "an array", is[settings.List]},
		{stringArrayKeys, "an array of strings", isStrings},
		{"cleanupPeriodDays", "a number above 0", isPositive},
		oneOf("permissions.defaultMode", "default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"),
		oneOf("permissions.disableBypassPermissionsMode permissions.disableAutoMode disableAutoMode", "disable"),
		oneOf("statusLine.type", "command"),
		oneOf("defaultShell", "bash", "powershell"),
		oneOf("autoUpdatesChannel", "latest", "stable", "rc"),
		oneOf("tui", "default", "fullscreen"),
	}
}

func is[T settings.Value](v settings.Value) bool {
	_, ok := v.(T)
	return ok
}

func isStrings(v settings.Value) bool {
	list, ok := v.(settings.List)
	return ok && !slices.ContainsFunc(list, func(item settings.Value) bool { return !is[settings.String](item) })
}

func isPositive(v settings.Value) bool {
	switch n := v.(type) {
	case settings.Int:
		return n > 0
	case settings.Other:
		return n != "null" && !strings.HasPrefix(string(n), "-")
	}
	return false
}

func oneOf(keys string, values ...string) shape {
	return shape{keys, `"` + strings.Join(values, `" or "`) + `"`, func(v settings.Value) bool {
		text, _ := v.(settings.String)
		return slices.Contains(values, string(text))
	}}
}
