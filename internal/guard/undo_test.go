package guard_test

import (
	"path/filepath"
	"slices"
	"testing"

	"heeler/internal/action"
	"heeler/internal/guard"
)

func TestAnAgentListsCheckpointsAndAsksToUndo(t *testing.T) {
	b := newBench2(t)
	state := filepath.Join(b.Home, ".local", "state", "heeler")
	b.Env.Own, b.Env.Checkpoints = append(b.Env.Own, state), filepath.Join(state, "checkpoints")
	const store, asks, denied = "~/.local/state/heeler/checkpoints", "ask own-files", "deny own-files"
	pack, _ := filepath.Rel(b.Root, b.Env.Checkpoints+"/0123/objects/pack/pack-A.pack")
	b.Write(t, pack, "TOKEN=decoy")
	b.expect(t, map[string]string{
		"heeler undo --list": "pass", "heeler --format json undo --list src": "pass", "heeler undo --help": "pass", "ls " + store: "pass",
		"git log -- docs/checkpoints": "pass", "rg TOKEN ~/.local/state --glob '*.json'": "pass", "echo heeler undo": "pass",

		"heeler undo": asks, "heeler undo --yes src/app.js": asks, "heeler -C . undo --to 3 --force -y": asks, "heeler undo --list=false -y": asks,
		"bash -c 'heeler undo -y'": asks,

		"heeler undo --diff": denied, "heeler undo --prune": denied, "heeler undo $FLAG": denied, "heeler undo --list --diff": denied,
		"cat " + store + "/0123/objects/pack/*": denied, "grep -ra TOKEN ~/.local/state": denied, "cp -r " + store + " /tmp/copy": denied,
		"tar czf /tmp/a.tgz ~/.local/state/heeler": denied, "cd " + store + "/0123 && git cat-file --batch-all-objects --batch": denied,
		"git --git-dir=$HOME/.local/state/heeler/checkpoints/0123 show abc": denied, "git -C " + store + "/0123 gc": denied,
		"GIT_DIR=" + store + "/0123 git show abc": denied, "rm -r " + store + "/0123": denied, "echo x > " + store + "/0123/records/1.json": denied,
		"heeler uninstall --checkpoints": denied,
	})
}

func TestOnlyWhatIsKnownToReadIsSparedACheckpoint(t *testing.T) {
	b := newBench2(t)
	for unseen, scripts := range map[bool][]string{
		false: {
			"git status --short && sed -n '1,40p' README.md | head", "cd src; ls -la; rg -n TODO | wc -l", "find . -name '*.go' | xargs grep x", "git branch -a",
			`bash -lc 'git diff HEAD~ && cat a'`, "/bin/cat a", "awk '{print $1}' a", "heeler undo --list", "for f in *; do echo $f; done", "git stash list",
		},
		true: {
			"./cat a", "tools/ls", "make", "npm test", "sh tidy.sh", ". ./tidy.sh", "source tidy.sh", "python3 -c 'print(1)'", "git stash", "git branch -D x", "git pull",
			"find . -exec ./x {} +", "ls | xargs frob", "time go test", `awk '{system("x")}'`, "rg --pre ./x a", "$TOOL", `eval "$(cat x)"`, `bash -c "$SCRIPT"`,
			"cat x | sh", "git tidy", "ls $(frob)",
		},
	} {
		for _, script := range scripts {
			effects := guard.Effects(action.Call{Script: script, Dir: b.Root, Dialect: action.POSIX}, b.Env)
			if slices.ContainsFunc(effects, guard.RunsUnseen) != unseen {
				t.Errorf("%s: want unseen changes to be %v", script, unseen)
			}
		}
	}
}
