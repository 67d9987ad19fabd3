package checkpoint

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	// The stamps are those of what all this was read from.
	RefsStamp  uint64 `json:"refs_stamp,omitempty"`
	IndexStamp uint64 `json:"index_stamp,omitempty"`
}

type stagedFile struct {
	Mode   string  `json:"mode"`
	Object string  `json:"object"`
	Path   rawName `json:"path"`
}

const maxStaged = 200

// readGitState notes nothing where git has no answer. It asks only about what may have
// changed since the last state.
func readGitState(root string, last gitState) (g gitState) {
	if _, err := os.Lstat(filepath.Join(root, ".git")); err != nil {
		return g
	}
	now, failed := time.Now(), false
	ask := func(args ...string) string {
		out, err := git.Command(root, args...).Output()
		failed = failed || err != nil
		return strings.TrimSuffix(string(out), "\n")
	}
	refs, index := RefsStamp(root, now), indexStamp(root, now)
	if refs != 0 && refs == last.RefsStamp {
		g = last
	} else if g = readRefs(ask); g.Head == "" {
		return g
	}
	if index == 0 || index != g.IndexStamp {
		g.Staged = readStaged(ask, g.Head)
	}
	if g.RefsStamp, g.IndexStamp = refs, index; failed {
		g.RefsStamp = 0
	}
	return g
}

func readRefs(ask func(args ...string) string) gitState {
	g := gitState{Branches: map[string]string{}}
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
		g.Head = ask("rev-parse", "--quiet", "--verify", "HEAD")
	}
	return g
}

func readStaged(ask func(args ...string) string, head string) (files []stagedFile) {
	// Unlike diff-index, diff leaves a sparse index unexpanded, and so .git unwritten.
	staged := git.ParseRaw(ask("diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-renames", "--diff-filter=AMT", "--ita-invisible-in-index", head, "--"))
	for _, blob := range staged[:min(len(staged), maxStaged)] {
		files = append(files, stagedFile{blob.Mode, blob.ID, rawName(blob.Path)})
	}
	return files
}

// RefsStamp changes whenever a ref or a stash of the checkout at top does, since git
// replaces a ref's file. Zero vouches for nothing.
func RefsStamp(top string, now time.Time) uint64 {
	if top == "" {
		return 1
	}
	common, own := git.Dirs(top)
	names := []string{
		filepath.Join(own, "HEAD"), filepath.Join(own, "reftable"),
		filepath.Join(common, "packed-refs"), filepath.Join(common, "reftable"), filepath.Join(common, "logs", "refs", "stash"),
	}
	// The separator leads through a link. The walk skips what it cannot read.
	_ = filepath.WalkDir(filepath.Join(common, "refs")+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	total := uint64(2)
	for _, name := range names {
		stamp := Stamp(name, now)
		if stamp == 0 {
			return 0
		}
		total = total*31 + stamp
	}
	return total
}

func indexStamp(top string, now time.Time) uint64 {
	_, own := git.Dirs(top)
	return Stamp(filepath.Join(own, "index"), now)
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
	if now.Branches == nil && now.Head == "" {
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
