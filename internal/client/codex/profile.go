package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// anywhere stands between a root and the glob for a name in any of its folders.
const anywhere = "/**/"

// fold makes one key of the globs that hold anywhere in the checkout, since Codex
// and Heeler both read every checkout's. Only on Linux is Codex known to take braces.
func fold(paths settings.Table, w *client.Workstation) settings.Table {
	var names []string
	rest := slices.DeleteFunc(slices.Clone(paths), func(f settings.Field) bool {
		name, folds := strings.CutPrefix(f.Name, w.Root+anywhere)
		folds = folds && w.OS == "linux" && f.Value == settings.String(accessDeny) && !strings.ContainsAny(name, `{},\`)
		names = append(names, client.If(folds, name)...)
		return folds
	})
	if len(names) < 2 {
		return paths
	}
	return append(rest, settings.Field{Name: w.Root + anywhere + "{" + strings.Join(names, ",") + "}", Value: settings.String(accessDeny)})
}

// listed returns the access of each path in the user's half of a profile, with this
// checkout's globs unfolded.
func listed(user client.Config, profile string, w *client.Workstation) map[string]string {
	all := map[string]string{}
	for _, field := range user.Table("permissions", profile, "filesystem") {
		kind, _ := field.Value.(settings.String)
		all[field.Name] = string(kind)
		if names, folded := strings.CutPrefix(field.Name, w.Root+anywhere+"{"); folded {
			for name := range strings.SplitSeq(strings.TrimSuffix(names, "}"), ",") {
				all[w.Root+anywhere+name] = string(kind)
			}
		}
	}
	return all
}

// accessTo returns that of the nearest listed path at or above one, or "".
func accessTo(path string, paths map[string]string) string {
	for paths[path] == "" && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return paths[path]
}

// blockedTwice returns a missing folder that makes every command fail, or "". In a
// writable place Codex blocks the first missing part of a protected path with an
// empty file, and cannot do that twice.
func (s sandbox) blockedTwice(paths map[string]string, w *client.Workstation) string {
	var blocked []string
	for path, kind := range paths {
		if kind != accessRead && kind != accessDeny || !filepath.IsAbs(path) || !nameable(path) || w.Disk.Exists(path) {
			continue
		}
		for path != filepath.Dir(path) && !w.Disk.Exists(filepath.Dir(path)) {
			path = filepath.Dir(path)
		}
		if above := accessTo(filepath.Dir(path), paths); above == accessWrite || above == "" && (client.Within(w.Root, path) && !s.readOnly || s.exposes(path, w)) {
			blocked = append(blocked, path)
		}
	}
	slices.Sort(blocked)
	for i := 1; i < len(blocked); i++ {
		if blocked[i] == blocked[i-1] {
			return blocked[i]
		}
	}
	return ""
}

// freezes is Spec.Freezes. Where .git is closed, git refuses by itself.
func freezes(p *policy.Policy, w *client.Workstation) func(file string) bool {
	if opened, _ := p.Sandbox.Opened(); p.Sandbox.Level == policy.Off || !slices.Contains(opened, ".git") || !sandboxed(w) {
		return nil
	}
	project := w.Config(w.Root, configFile)
	profile := project.Text("default_permissions")
	paths := listed(userConfig(w), profile, w)
	if paths[w.IndexDir] != accessWrite {
		return nil
	}
	paths[w.Dir] = accessWrite
	for _, name := range codexFolders {
		if dir := filepath.Join(w.Dir, name); paths[dir] == "" {
			paths[dir] = project.Text("permissions", profile, "filesystem", ":workspace_roots", name)
			if paths[dir] == "" {
				paths[dir] = accessRead
			}
		}
	}
	var hidden []string
	for path, kind := range paths {
		glob, here := strings.CutPrefix(path, w.Root+string(filepath.Separator))
		hidden = append(hidden, client.If(here && kind == accessDeny, filepath.ToSlash(glob))...)
	}
	return func(file string) bool {
		kind := accessTo(file, paths)
		rel, _ := filepath.Rel(w.Root, file)
		return kind != accessWrite && (kind != "" || !(sandbox{}).exposes(file, w)) ||
			slices.ContainsFunc(hidden, func(glob string) bool { return doublestar.MatchUnvalidated(glob, filepath.ToSlash(rel)) })
	}
}
