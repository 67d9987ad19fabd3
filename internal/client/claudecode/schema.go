package claudecode

import (
	"slices"
	"strings"

	"heeler/internal/settings"
)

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
	return ok && len(texts(list)) == len(list)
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
