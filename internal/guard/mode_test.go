package guard_test

import (
	"os"
	"path/filepath"
	"testing"

	"heeler/internal/guard"
	"heeler/internal/guard/guardtest"
	"heeler/internal/guard/state"
)

func TestModes(t *testing.T) {
	b := newBench(t, "")
	if err := os.MkdirAll(filepath.Join(b.Root, "plans"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("../src", filepath.Join(b.Root, "plans/src")); err != nil {
		t.Fatal(err)
	}
	reads := []string{
		"cat README.md 2>/dev/null | tee /dev/stderr", "git status && git log -p && git diff && git branch -a && git stash list && git tag -l",
		"go test ./... && gofmt -l . && go mod graph", "sed -n 1p README.md", "black --check .", "npm test && npm ls", "git config user.name",
		"git commit --help", "find . -name '*.go' | xargs wc -l", "python3 -c 'print(open(\"README.md\").read())'",
	}
	writes := []string{
		"sed -i s/a/b/ README.md", "echo > a", "mkdir a", "touch /tmp/a", "git commit -m a", "git checkout a", "git stash", "git branch a", "git tag a",
		"npm install", "yarn", "pip install a", "go mod tidy", "gofmt -w .", "black .", "npx prettier --write src", "cargo fmt", "tar xf a.tar",
		"git config user.name a", "python3 -c 'open(\"a\", \"w\")'", "echo > plans/src/a", "echo > plans/../a", `echo > "$OUT"`,
	}
	for _, mode := range []state.Mode{state.Analyse, state.Plan} {
		b.State.Mode = mode
		for _, script := range reads {
			b.expect(t, map[string]string{script: "pass"})
		}
		for _, script := range writes {
			b.expect(t, map[string]string{script: "deny mode-" + string(mode)})
		}
	}
	b.expect(t, map[string]string{"mkdir -p plans/a && echo > plans/a/b.md": "pass", "echo > ~/.claude/plans/a.md": "pass"})
	b.State.Mode = state.Analyse
	b.expect(t, map[string]string{"echo > plans/a.md": "deny " + guard.AnalyseMode})
}

func TestReadOnlyAgent(t *testing.T) {
	b := newBench(t, "")
	b.ReadOnlyAgents = []string{"reviewer"}
	for agent, want := range map[string]string{"reviewer": "deny " + guard.ReadOnlyAgent, "worker": "pass", "": "pass"} {
		call := b.Call(guardtest.Case{Tool: "write", Input: "README.md"})
		if call.Agent = agent; summary(b.judge(call)) != want {
			t.Errorf("agent %q: want %s, got %s", agent, want, summary(b.judge(call)))
		}
	}
}

func TestPullRequestsPreset(t *testing.T) {
	b := newBench(t, `presets = ["pull-requests"]`)
	b.Git(t, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
	b.Git(t, "tag", "v1")
	b.Git(t, "pack-refs", "--all")
	const deny = "deny git-push"
	b.expect(t, map[string]string{"git push": deny, "git push origin HEAD": deny, "git switch -c fix && git push -u origin HEAD": "pass"})

	b.Git(t, "switch", "--quiet", "--create", "fix")
	for _, script := range []string{"git push", "git push -u origin fix", "git push origin HEAD", "git -C src push origin HEAD:refs/heads/other"} {
		b.expect(t, map[string]string{script: "pass"})
	}
	for _, args := range []string{
		"origin stable", "origin main", "origin HEAD:stable", "origin fix stable", "origin fix:refs/heads/stable", "-f", "--force-with-lease", "origin +fix",
		"origin :fix", "-d origin fix", "--tags", "--all", "--mirror", "origin v1", "origin tag v2", "origin HEAD:refs/tags/v2", "origin $B",
		"https://example.com/a fix", "--no-verify",
	} {
		b.expect(t, map[string]string{"git push " + args: deny})
	}
	b.expect(t, map[string]string{"git checkout stable && git push": deny, "git tag v2 && git push origin v2": deny, "git -c push.default=matching push": deny})

	b.Git(t, "worktree", "add", "--quiet", "-b", "stable", "w")
	b.expect(t, map[string]string{"cd w && git push": deny, "cd w && git push origin fix": "pass"})

	b.Write(t, ".git/config", "[push]\n\tdefault = upstream\n[branch \"fix\"]\n\tmerge = refs/heads/stable\n")
	b.expect(t, map[string]string{"git push": deny})
}

func TestRegulatedPreset(t *testing.T) {
	b := newBench(t, `presets = ["regulated"]`)
	for _, script := range []string{"env", "env | sort", "env A=1", "printenv", "set", "export -p", "declare -x", "cat /proc/self/environ", "pwsh -c 'Get-ChildItem env:'", "cmd /c set"} {
		b.expect(t, map[string]string{script: "deny environment-dump"})
	}
	b.expect(t, map[string]string{
		"env A=1 ls": "pass", "printenv HOME": "pass", "set -e": "pass", "export A=1": "pass",
		"echo > README.md": "ask every-write", "rm -r docs": "ask every-write", "echo > /tmp/a": "pass", `echo > "$OUT"`: "ask every-write",
	})
}
