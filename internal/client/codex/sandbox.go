package codex

import (
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// The kinds of access in a permission profile.
const (
	accessRead  = "read"
	accessWrite = "write"
	accessDeny  = "deny"
)

// globDepth is how many folders deep Codex looks for files to hide.
const globDepth = 32

// access is a filesystem table of a permission profile.
type access settings.Table

// nameable reports whether Codex takes a path for an exact one. It refuses to
// start if one that it takes for a glob has any access but "deny".
func nameable(path string) bool { return !strings.ContainsAny(path, "*?[]") }

func (a *access) set(kind string, paths ...string) {
	for _, path := range paths {
		if _, there := settings.Table(*a).Get(path); !there && (kind == accessDeny || nameable(path)) {
			*a = append(*a, settings.Field{Name: path, Value: settings.String(kind)})
		}
	}
}

// sandbox is a project's permission profile.
//
// Codex takes relative paths from the folder where it started. Below the root
// they miss their files, and it blocks each missing one with an empty file in
// the real tree. That crashes it if anything is denied, gets committed if .git
// is writable, and fails every command if two paths lack the same folder. Then
// the profile is split: the committed half has only what is safe anywhere, and
// trust adds the rest by absolute path.
type sandbox struct {
	*client.Project
	// inProject and outside are the policy's writable paths, less those in a
	// folder that is writable anyway. Codex follows a link at a listed path, so a
	// script that put one there could write wherever it liked.
	inProject, outside []string
	// readOnly says that the project's own setting leaves nothing else writable.
	readOnly bool
	// id is the one in the name of the profile on disk, if that is split.
	id string
	// crowded says that own files had to be left to trust.
	crowded bool
}

func newSandbox(p *client.Project) sandbox {
	config := client.ReadConfig(p.Files, configFile)
	s := sandbox{Project: p, readOnly: config.Text("sandbox_mode") == "read-only"}
	s.inProject, s.outside = p.Policy.Sandbox.Opened()
	if !s.readOnly {
		s.inProject = slices.DeleteFunc(s.inProject, func(path string) bool { return !client.Within(".git", path) && !keptByCodex(path) })
		s.outside = slices.DeleteFunc(s.outside, func(path string) bool { return client.Within("/tmp", path) })
	}
	for _, profile := range config.Table("permissions") {
		if id, ours := strings.CutPrefix(profile.Name, "heeler-"); ours && len(id) == 8 && strings.Trim(id, "0123456789abcdef") == "" {
			s.id, s.crowded = id, true
		}
	}
	return s
}

// keptByCodex reports whether a path lies in one of Codex's own folders, which
// it keeps read-only by itself.
func keptByCodex(path string) bool {
	return strings.HasPrefix(path, ".codex/") || strings.HasPrefix(path, ".agents/")
}

func (s sandbox) strict() bool { return s.Policy.Sandbox.Level == policy.Strict }

func (s sandbox) gitWritable() bool { return slices.Contains(s.inProject, ".git") }

// thawed reports whether git may replace the own files, so that a switch is whole. Version 2
// restores what a script does to them. Version 1 cannot, and strict promises to freeze
// them, so there the guard refuses such a switch.
func (s sandbox) thawed() bool {
	return s.gitWritable() && s.Policy.Version >= 2 && !s.strict() && !s.readOnly
}

// codexFolders are read-only in every writable folder, unless they are listed.
var codexFolders = []string{".codex", ".agents"}

// split reports whether the profile is whole only with trust's absolute paths.
func (s sandbox) split() bool { return s.strict() || len(s.inProject) > 0 || s.crowded }

// name returns the profile's name. Tables of one name merge across files, so a
// split profile has its own: its absolute paths must not reach other projects.
func (s sandbox) name() string {
	switch {
	case !s.split():
		return "heeler"
	case s.id != "":
		return "heeler-" + s.id
	}
	return "heeler-" + s.Files.ID()
}

func renderSandbox(p *client.Project, generated []string) client.Rendering {
	if p.Policy.Sandbox.Level == policy.Off {
		return client.Rendering{}
	}
	s := newSandbox(p)
	var own []string
	own, s.crowded = relativeOwnPaths(p.OwnPaths(generated))
	profile, carried := s.profile(own)
	name := s.name()
	return client.Rendering{Carried: carried, Entries: []settings.Entry{{
		Path: configFile, Kind: settings.Key, Key: []string{"default_permissions"}, Value: settings.String(name),
		Why: "Heeler's sandbox profile is not used",
	}, {
		Path: configFile, Kind: settings.Unset, Key: []string{"sandbox_mode"},
		Why: "it contradicts Heeler's sandbox profile, which Codex prefers; say what you need under [sandbox] in " + policy.File,
	}, {
		Path: configFile, Kind: settings.Key, Key: []string{"permissions", name}, Value: profile,
		Comment: "Heeler: generated from [sandbox] in " + policy.File + ". Any -s flag discards it.",
		Why:     "Heeler's sandbox profile cannot be written",
	}}}
}

func (s sandbox) profile(own []string) (settings.Table, []client.Carry) {
	var global, relative access
	carried := []client.Carry{{Rule: policy.OwnFiles, Layer: client.Sandbox, Note: "the policy and generated files"}}
	if s.strict() {
		global = access{{Name: "glob_scan_max_depth", Value: settings.Int(globDepth)}}
		hidden := hiddenPaths(s.Project)
		global.set(accessDeny, hidden.inHome...)
		relative.set(accessDeny, hidden.globs...)
		carried = slices.Concat(hidden.carried, frozenCarried(s.Policy))
	} else {
		// A relative .git/hooks would fail every command in a worktree, where .git is
		// a file, and .git must not be open without it.
		if !s.gitWritable() {
			relative.set(accessRead, own...)
		}
		relative.set(accessWrite, slices.DeleteFunc(slices.Clone(s.inProject), func(path string) bool { return path == ".git" })...)
	}
	carried = append(carried, client.Carry{Rule: policy.ProjectRules, Layer: client.Sandbox, Note: "wider than the rule: all of .heeler is read-only"})
	if s.thawed() {
		carried = nil
		for _, dir := range codexFolders {
			relative.set(accessWrite, dir)
			// Where the folder is missing, this keeps a script from putting a link there.
			relative.set(accessRead, dir+"/.codex")
		}
	}
	global.set(accessWrite, s.outside...)
	if len(relative) > 0 {
		global = append(global, settings.Field{Name: ":workspace_roots", Value: settings.Table(relative)})
	}

	base := ":workspace"
	if s.readOnly {
		base = ":read-only" // the profile wins over sandbox_mode, and must not loosen it
	}
	profile := settings.Table{{Name: "extends", Value: settings.String(base)}, {Name: "filesystem", Value: settings.Table(global)}}
	if s.Policy.Sandbox.Network {
		profile = append(profile, settings.Field{Name: "network", Value: settings.Table{{Name: "enabled", Value: settings.Bool(true)}}})
	}
	return profile, carried
}

// Once anything is hidden, Codex
// looks for AGENTS.md from inside its sandbox, where a placeholder .git makes
// the start folder look like the project root.
func lacksInstructions(w *client.Workstation) bool {
	config := w.Config(w.Root, configFile)
	return w.OS == "linux" && w.Dir != w.Root && config.Get("permissions", config.Text("default_permissions"), "filesystem", "glob_scan_max_depth") != nil
}

// relativeOwnPaths returns at most one path in each top folder, and whether that
// leaves any out. Codex keeps .codex and .agents read-only by itself.
func relativeOwnPaths(own []string) (paths []string, crowded bool) {
	top := func(path string) string { return strings.SplitN(path, "/", 2)[0] }
	count := map[string]int{}
	for _, path := range own {
		count[top(path)]++
	}
	for _, path := range own {
		switch dir := top(path); {
		case dir == ".codex" || dir == ".agents":
		case count[dir] == 1:
			paths = append(paths, path)
		case dir[0] == '.' && dir != ".github":
			// All of it is another client's, in which Codex has no work to do.
			paths = append(paths, dir)
		default:
			crowded = true
		}
	}
	return slices.Compact(paths), crowded
}
