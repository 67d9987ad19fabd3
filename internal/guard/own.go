package guard

import (
	"slices"
	"strings"
	"sync"

	"heeler/internal/action"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/match"
)

// clientFolders names the folders in which agent clients keep their settings,
// in a project or in the home folder, and with "~/" those deeper in the latter.
var clientFolders = sync.OnceValue(func() (folders []string) {
	for _, spec := range registry.All() {
		folders = append(folders, strings.Fields(spec.Folders)...)
	}
	return folders
})

// clientFiles holds the patterns of the clients' own files that lie in no such folder.
var clientFiles = sync.OnceValue(func() (patterns []string) {
	for _, spec := range registry.All() {
		for pattern := range strings.FieldsSeq(spec.Own) {
			if rest, inProject := strings.CutPrefix(pattern, "/"); inProject && !slices.Contains(clientFolders(), firstPart(rest)) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
})

// planAreas are the parts of such a folder that hold a client's plans.
func planAreas() []string {
	return []string{"plans", "specs", "tmp", "session-state", "todos", "tasks"}
}

// workArea reports whether a part of a client's folder is the agent's to write.
func workArea(name string) bool {
	return slices.Contains(planAreas(), name) ||
		slices.Contains([]string{"worktrees", "projects", "memory", "memories", "agent-memory", "agent-memory-local"}, name)
}

// own reports whether a file is one that the patterns of own-files leave to
// the guard.
func (j *judge) own(s *subject, p place) bool {
	if j.ownByPolicy(s, p) {
		return true
	}
	if p.InRoot != "" {
		return ownInProject(strings.Split(p.InRoot, "/")) || match.AnyPath(clientFiles(), p.Place)
	}
	// The hooks and settings of a linked worktree lie in its main checkout.
	_, inGit, _ := strings.Cut(strings.ToLower(p.path), "/.git/")
	return ownInHome(p.InHome) || (firstPart(inGit) == "hooks" || ownInGit(strings.Split(inGit, "/"))) && !j.scratch(p.path)
}

// ownByPolicy reports whether a file is an extended policy, or one of Env.Own.
func (j *judge) ownByPolicy(s *subject, p place) bool {
	takesAll := s.Kind == action.Delete && s.Tree != nil && s.Tree.Pick == nil
	for _, file := range slices.Concat(j.Policy.Extends, j.Env.Own) {
		if f := j.folder(j.disk.Abs(j.root.written, file)); f.rel(p.path) != "" || takesAll && f.inside(p.path) {
			return true
		}
	}
	return false
}

// ownInGit reports whether a path below .git holds hooks or settings, or tells
// git where to find them.
func ownInGit(parts []string) bool {
	return slices.Contains(parts, "hooks") && !slices.Contains(parts, "refs") ||
		slices.Contains([]string{"config", "config.worktree", "commondir"}, parts[len(parts)-1])
}

func firstPart(rel string) string {
	first, _, _ := strings.Cut(rel, "/")
	return first
}

func ownInProject(parts []string) bool {
	for i, part := range parts {
		next := ""
		if i+1 < len(parts) {
			next = parts[i+1]
		}
		switch {
		case part == "node_modules":
			return false
		case part == ".git":
			return i == 0 && next == "" || ownInGit(parts[i:])
		case next == "" && (part == "opencode.json" || part == "opencode.jsonc"):
			return true
		case !slices.Contains(clientFolders(), part) || workArea(next):
		case i == 0 || part == ".codex" || part == ".opencode" || strings.HasPrefix(next, "settings."):
			// A client started in a subfolder reads the settings that it finds there.
			return true
		}
	}
	return false
}

func ownInHome(rel string) bool {
	first, rest, _ := strings.Cut(rel, "/")
	if slices.Contains(clientFolders(), first) {
		return !workArea(firstPart(rest))
	}
	return slices.ContainsFunc(append([]string{"~/.agents/skills", "~/.gitconfig", "~/.config/git/config"}, clientFolders()...),
		func(own string) bool { return fsys.Within("~/"+rel, own) })
}

// changesHeeler reports whether a heeler command changes more than it shows.
func changesHeeler(c *action.Command) bool {
	if c.Program != "heeler" {
		return false
	}
	words := operands(c)
	for i, word := range words {
		switch {
		case word == "update":
			return true // even a dry run reaches a server
		case word == "sync", word == "upgrade":
			return !c.DryRun || flagValue(c, "--dry-run") != ""
		case word == "grant":
			return len(words) > i+1 && !onlyLists(c) || hasFlag(c, "--revoke")
		case word == "except", word == "self-install":
			return true
		case word == "mode", word == "reclaim":
			return len(words) > i+1
		case strings.Contains(word, action.Unknown):
			return true
		case !c.Operands[i].MaybeValue:
			return false
		}
	}
	return false
}

// onlyLists is true of "--list", and false of "--list --list=0".
func onlyLists(c *action.Command) bool { return hasFlag(c, "--list") && flagValue(c, "--list") == "" }
