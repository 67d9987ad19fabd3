package policy

import (
	"slices"

	"heeler/internal/action"
)

// instructionPaths are the files that only tell an agent what to do, and that
// version 1 has under own-files.
var instructionPaths = []string{
	"/AGENTS.md", "/AGENTS.override.md", "/AGENTS.local.md", "/CLAUDE.md", "/CLAUDE.local.md", "/GEMINI.md", "/.agents/skills/",
	"/.codex/agents/", "/.codex/skills/",
	"/.claude/CLAUDE.md", "/.claude/rules/", "/.claude/skills/", "/.claude/agents/", "/.claude/commands/",
	"/.devin/rules/", "/.devin/skills/", "/.devin/agents/", "/.devin/workflows/", "/.windsurf/rules/", "/.windsurf/skills/", "/.windsurf/workflows/",
	"/.cursorrules", "/.cursor/rules/", "/.cursor/skills/", "/.cursor/agents/", "/.cursor/commands/",
	"/.kiro/steering/", "/.kiro/skills/", "/.kiro/agents/", "/.kiro/prompts/",
	"/.gemini/GEMINI.md", "/.gemini/skills/", "/.gemini/agents/", "/.gemini/commands/",
	"/.github/copilot-instructions.md", "/.github/instructions/", "/.github/skills/", "/.github/agents/",
	"/.opencode/skills/", "/.opencode/agents/", "/.opencode/commands/", "/.opencode/skill/", "/.opencode/agent/", "/.opencode/command/",
	"~/.agents/skills/", "~/.codex/AGENTS.md", "~/.codex/AGENTS.override.md", "~/.codex/skills/", "~/.codex/agents/", "~/.codex/prompts/",
	"~/.claude/CLAUDE.md", "~/.claude/rules/", "~/.claude/skills/", "~/.claude/agents/", "~/.claude/commands/",
	"~/.gemini/GEMINI.md", "~/.gemini/skills/", "~/.gemini/agents/", "~/.gemini/commands/",
	"~/.cursor/skills/", "~/.cursor/agents/", "~/.cursor/commands/", "~/.kiro/steering/", "~/.kiro/skills/",
	"~/.copilot/copilot-instructions.md", "~/.copilot/skills/", "~/.copilot/agents/",
	"~/.config/opencode/AGENTS.md", "~/.config/opencode/skills/", "~/.config/opencode/agents/", "~/.config/opencode/commands/",
}

// mixedFolders hold both settings and instructions. The guard tells them apart,
// and a client's own permissions get the settings by name.
var (
	mixedFolders  = []string{"/.devin/", "/.gemini/", "~/.config/opencode/"}
	mixedSettings = []string{
		"/.devin/config.json", "/.devin/config.local.json", "/.devin/hooks.v1.json", "/.gemini/settings.json", "/.gemini/policies/",
		"~/.config/opencode/opencode.json", "~/.config/opencode/opencode.jsonc", "~/.config/opencode/plugins/",
	}
)

// ownRules are version 2's rules on what instructs, limits or checks the agent.
func ownRules() []Rule {
	before := asBefore(OwnFiles, ProjectRules, "ci-config")
	policyDir, clients, content, ci := before[0], before[1], before[3], before[4]
	policyDir.Predicate, policyDir.Native = "own-paths", true
	policyDir.Summary = "changing the policy, what Heeler generates, agent settings or git hooks"
	settings := append(minus(minus(clients.Write, instructionPaths), mixedFolders), mixedSettings...)
	ci.OneYes = true
	return []Rule{
		policyDir,
		{ID: OwnFiles, Predicate: "own-paths", Native: true, Targets: Targets{Write: settings}},
		{ID: OwnFiles, Predicate: "own-paths", Targets: Targets{Write: []string{"/.vscode/mcp.json", "/.github/mcp.json"}}},
		{ID: OwnFiles, Targets: Targets{Run: clients.Run}},
		// What version 1's predicate covers, less instructions that Heeler did not generate.
		{ID: OwnFiles, Predicate: "own-entries", Except: instructionPaths},
		{
			ID: ProjectRules, Effect: action.Ask, Predicate: "own-paths", OneYes: true, Summary: "changing instruction files, rules, skills, agents and commands",
			Targets: Targets{Write: slices.Concat(content.Write, instructionPaths)},
			Reason:  content.Reason, Instead: content.Instead,
		},
		{ID: ProjectRules, Predicate: "nested-instructions"},
		ci,
	}
}
