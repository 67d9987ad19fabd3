package checkpoint

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"heeler/internal/git"
)

// gitState is what a checkpoint notes of the project's repository. Heeler never
// writes there: it tells the user how to.
type gitState struct {
	Head string `json:"head,omitempty"`
	// Branch is empty where HEAD is detached.
	Branch   string            `json:"branch,omitempty"`
	Branches map[string]string `json:"branches,omitempty"`
	Stashes  []string          `json:"stashes,omitempty"`
	// Staged is how the index differs from HEAD, up to maxStaged files.
	Staged []stagedFile `json:"staged,omitempty"`
}

type stagedFile struct {
	Mode   string  `json:"mode"`
	Object string  `json:"object"`
	Path   rawName `json:"path"`
}

const maxStaged = 200

// readGitState notes nothing where git has no answer.
func readGitState(root string) (g gitState) {
	if _, err := os.Lstat(filepath.Join(root, ".git")); err != nil {
		return g
	}
	ask := func(args ...string) string {
		out, _ := git.Command(root, args...).Output()
		return strings.TrimSuffix(string(out), "\n")
	}
	g.Branches = map[string]string{}
	for _, ref := range git.ParseRefs(ask("for-each-ref", git.RefFormat, "refs/heads", "refs/stash")) {
		branch, ok := strings.CutPrefix(ref.Name, "refs/heads/")
		if !ok {
			g.Stashes = strings.Fields(ask("rev-list", "--walk-reflogs", "refs/stash", "--"))
			continue
		}
		if g.Branches[branch] = ref.ID; ref.Head {
			g.Head, g.Branch = ref.ID, branch
		}
	}
	if g.Head == "" {
		if g.Head = ask("rev-parse", "--quiet", "--verify", "HEAD"); g.Head == "" {
			return g
		}
	}
	// Unlike diff-index, diff leaves a sparse index unexpanded, and so .git unwritten.
	staged := git.ParseRaw(ask("diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-renames", "--diff-filter=AMT", "--ita-invisible-in-index", g.Head, "--"))
	for _, blob := range staged[:min(len(staged), maxStaged)] {
		g.Staged = append(g.Staged, stagedFile{blob.Mode, blob.ID, rawName(blob.Path)})
	}
	return g
}

// GitCommand brings back something that changed in the project's repository.
type GitCommand struct {
	Cause   string `json:"cause"`
	Command string `json:"command"`
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // it refuses only NUL, which no name holds
	return quoted
}

// lostRefs returns the commands for the branches and stashes that went between
// before and after, and are still gone.
func lostRefs(before, after, now gitState) []GitCommand {
	var commands []GitCommand
	for _, branch := range slices.Sorted(maps.Keys(before.Branches)) {
		if after.Branches[branch] == "" && now.Branches[branch] == "" {
			commands = append(commands, GitCommand{"branch " + branch + " was deleted", "git branch " + quote(branch) + " " + before.Branches[branch]})
		}
	}
	for _, stash := range slices.Backward(before.Stashes) {
		if !slices.Contains(after.Stashes, stash) && !slices.Contains(now.Stashes, stash) {
			commands = append(commands, GitCommand{"a stash was dropped", "git stash store -m recovered " + stash})
		}
	}
	return commands
}

// gitCommands adds those for HEAD and the index. None of them touches a file of
// the working tree, so they hold before an undo and after it.
func gitCommands(before, after, now gitState) []GitCommand {
	if now.Branches == nil {
		return nil // there is no repository to run them in
	}
	commands := lostRefs(before, after, now)
	moved := func(to gitState) bool { return to.Head != before.Head || to.Branch != before.Branch }
	reset := before.Head != "" && moved(after) && moved(now)
	if reset {
		command := "git reset --quiet " + before.Head
		switch before.Branch {
		case now.Branch:
		case "":
			command = "git update-ref --no-deref HEAD " + before.Head + " && " + command
		default:
			command = "git symbolic-ref HEAD " + quote("refs/heads/"+before.Branch) + " && " + command
		}
		commands = append(commands, GitCommand{"HEAD was moved", command})
	}
	var stage string
	for _, file := range before.Staged {
		if reset || !slices.Contains(after.Staged, file) && !slices.Contains(now.Staged, file) {
			stage += " --cacheinfo " + quote(file.Mode+","+file.Object+","+string(file.Path))
		}
	}
	if stage != "" {
		commands = append(commands, GitCommand{"staged changes left the index", "git update-index --add" + stage})
	}
	return commands
}
