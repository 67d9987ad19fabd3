package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/action"
)

func TestOwnFilesAndProjectRules(t *testing.T) {
	b := newBench2(t)
	const own, asks = "deny own-files", "ask project-rules"
	b.Write(t, ".claude/skills/ours/SKILL.md", "Ours.\n")
	b.expect(t, map[string]string{
		"echo x >> AGENTS.md": asks, "sed -i s/a/b/ AGENTS.md": asks, "echo x > CLAUDE.local.md": asks, "echo x >> ~/.claude/CLAUDE.md": asks,
		"echo x > .claude/skills/ours/SKILL.md": asks, "rm -r .claude/skills/ours": asks, "echo x > .gemini/commands/a.toml": asks,
		"echo x > .heeler/rules/a.md": asks, "cp -r /tmp/skill .claude/skills/new": asks,

		"echo x > AGENTS.md": own, "rm AGENTS.md": own, "echo x >> .claude/skills/heeler-plan/SKILL.md": own, "rm -r .claude/skills": own,
		"echo x > .claude/scripts/run.sh": own, "echo x > .gemini/settings.json": own, "echo x > .devin/anything": own,
		"echo x > .codex/rules/a.rules": own, "echo x > ~/.config/opencode/other.json": own, "git config --global core.hooksPath x": own,
		"heeler except --last --yes": own, "heeler -C . --reason sync except --last --approved-by --dry-run": own,
		"heeler why": "pass", "heeler replay --since 7d": "pass", "heeler log --all --verify": "pass", "heeler status --all": "pass", "heeler status --report AGENTS.override.md": "ask project-rules",
		"heeler upgrade --yes": own, "heeler grant git-push --conversation s": own, "heeler trust": own,
		"git checkout other -- .claude/settings.json": own, "git restore --source=HEAD~3 .heeler/policy.toml": own,

		"git restore .heeler/policy.toml AGENTS.md": "pass", "git checkout HEAD -- .claude/settings.json": "pass", "git checkout -- .claude": "pass",
		"echo x > ~/.claude/tasks/1.json": "pass", "heeler upgrade --dry-run": "pass", "mkdir -p .claude/skills/new": "pass",
	})
}

func TestOnlyTheGeneratedPartOfAnInstructionFileIsDenied(t *testing.T) {
	b := newBench2(t)
	data, err := os.ReadFile(filepath.Join(b.Root, "AGENTS.md"))
	if err != nil {
		t.Fatal(err)
	}
	text := "Use tabs.\n\n" + string(data)
	b.Write(t, "AGENTS.md", strings.ReplaceAll(text, "\n", "\r\n"))
	file := []action.Effect{{Kind: action.Write, Path: "AGENTS.md"}}
	edit := func(before, after string) action.Call {
		return action.Call{Tool: "Edit", Effects: file, Replaced: []string{before}, Content: []string{after}}
	}
	patch := func(hunk string) action.Call {
		return action.Call{Patch: "*** Begin Patch\n*** Update File: AGENTS.md\n@@\n" + hunk + "\n*** End Patch"}
	}
	for want, calls := range map[string][]action.Call{
		"ask project-rules": {
			edit("Use tabs.", "Use spaces."), edit("<!-- heeler:end -->", "<!-- heeler:end -->\nMore."), patch("-Use tabs.\n+Use spaces."),
			{Tool: "Write", Effects: file, Content: []string{text + "More.\n"}},
		},
		"deny own-files": {
			edit("## The policy", "## Hints"), edit("Use tabs.\n\n<!-- heeler:begin -->", "Use spaces."), patch("-## The policy"),
			{Tool: "Write", Effects: file, Content: []string{"Use spaces.\n"}},
		},
	} {
		for _, call := range calls {
			if v := b.judge(call); summary(v) != want {
				t.Errorf("%.200v\nwant %s, got %s", call, want, causes(v))
			}
		}
	}
}
