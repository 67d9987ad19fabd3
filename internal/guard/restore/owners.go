package restore

import (
	"bytes"
	"encoding/json"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard"
	"heeler/internal/guard/shell"
	"heeler/internal/match"
)

// ownedByTools are the files that a program rewrites as it runs, and that would be
// ruined by going back: the state of live infrastructure, a refreshed token, what
// a client keeps for itself.
var ownedByTools = []string{
	"*.tfstate", "*.tfstate.*", "token.json", "/.git/hooks/*.sample", "/.claude/scheduled_tasks.*",
	"/.opencode/package.json", "/.opencode/package-lock.json", "/.opencode/bun.lock", "/.opencode/.gitignore",
}

// remembered are the files in which a client notes "don't ask again".
var remembered = []string{"settings.local.json", "config.local.json", "/.cursor/cli.json"}

// owns reports whether a program in one of the calls has a right to a name.
func (r review) owns(name string) bool {
	return slices.ContainsFunc(slices.Concat(r.suspects, r.vouching), func(c *Call) bool { return !c.Dormant && slices.Contains(c.Tools.Owns, name) })
}

// byTool reports whether a change is the work of a program whose file it is.
func (s *session) byTool(r review, rules *guard.Hindsight, c *change) bool {
	place, name := match.File(c.path), path.Base(c.path)
	attended := slices.ContainsFunc(r.suspects, func(c *Call) bool { return c.Attended })
	switch {
	case match.AnyPath(ownedByTools, place):
		return true
	case attended && match.AnyPath(remembered, place):
		return onlyAllowsMore(s.previous(c), c.content)
	case inGit(c.path):
		return s.byGit(r, c)
	case c.byMode:
		return false
	case c.stop.Rule == "lockfiles":
		// A new project, or a test's copy of one, comes with its lockfile.
		return r.owns(name) || c.before.missing() && (s.inNewFolder(r, c) || rules.Ignored(c.path, false))
	}
	return c.stop.Rule == "secret-overwrite" && (r.owns(name) || strings.Contains(name, "kubeconfig") && r.owns("kubeconfig"))
}

// onlyAllowsMore reports whether settings differ in nothing but one answer to a prompt.
func onlyAllowsMore(before, after []byte) bool {
	var rest [2]map[string]json.RawMessage
	var lists [2]struct {
		Allow []string `json:"allow"`
		Dirs  []string `json:"additionalDirectories"`
	}
	for i, text := range [][]byte{before, after} {
		var settings, permissions map[string]json.RawMessage
		if len(text) > 0 && json.Unmarshal(text, &settings) != nil {
			return false
		}
		if raw, ok := settings["permissions"]; ok && (json.Unmarshal(raw, &permissions) != nil || json.Unmarshal(raw, &lists[i]) != nil) {
			return false
		}
		delete(settings, "permissions")
		delete(permissions, "allow")
		delete(permissions, "additionalDirectories")
		rest[i] = map[string]json.RawMessage{}
		compactInto(rest[i], "", settings)
		compactInto(rest[i], "permissions/", permissions)
	}
	added := slices.DeleteFunc(slices.Concat(lists[1].Allow, lists[1].Dirs), func(entry string) bool {
		return slices.Contains(lists[0].Allow, entry) || slices.Contains(lists[0].Dirs, entry)
	})
	// A prompt offers one command, domain or folder, never a whole tool.
	blanket := func(entry string) bool {
		return match.Listed("Bash Shell Edit Write PowerShell * /", entry) || strings.HasSuffix(entry, "(*)") || strings.HasSuffix(entry, "(**)")
	}
	return len(added) > 0 && !slices.ContainsFunc(added, blanket) && reflect.DeepEqual(rest[0], rest[1])
}

func compactInto(into map[string]json.RawMessage, prefix string, values map[string]json.RawMessage) {
	for key, value := range values {
		var compact bytes.Buffer
		if json.Compact(&compact, value) == nil && compact.String() != "[]" {
			into[prefix+key] = compact.Bytes()
		}
	}
}

// byGit reports whether a change in .git is git's bookkeeping, or a hook installer's work.
func (s *session) byGit(r review, c *change) bool {
	installs := r.owns(installsHooks)
	switch {
	case !fsys.Exists(s.abs(".git/HEAD")):
		return true // a few settings would not make it a repository again
	case strings.HasPrefix(c.path, hooksDir):
		// An installer moves the hook that it finds aside.
		return installs && (c.after.missing() || path.Ext(c.path) != "" || namesInstaller(string(c.content)))
	case c.after.isLink() || !strings.HasPrefix(path.Base(c.path), "config"):
		return false
	}
	before, ok := s.commands(s.previous(c), installs)
	after, readable := s.commands(c.content, installs)
	return ok && readable && slices.Equal(before, after)
}

// commands returns the settings that make git run something, but for an installer's.
func (s *session) commands(config []byte, installs bool) (settings []string, ok bool) {
	// Outside the checkout, whose own settings may be broken.
	cmd := git.Command(s.dir, "config", "--file", "-", "--no-includes", "--list", "-z")
	cmd.Stdin = bytes.NewReader(config)
	out, err := cmd.Output()
	return slices.DeleteFunc(git.Split(out), func(setting string) bool {
		key, value, _ := strings.Cut(setting, "\n")
		return !shell.RunsCode(key) || installs && (key == "core.hookspath" && filepath.IsLocal(value) || strings.HasPrefix(key, "filter.lfs."))
	}), err == nil
}
