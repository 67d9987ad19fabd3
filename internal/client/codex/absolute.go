package codex

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// absolute is the half of a permission profile that trust writes.
type absolute struct {
	sandbox
	w      *client.Workstation
	access access
}

// absolutePaths returns the paths that hold wherever in the project Codex
// starts, or nil if the committed profile is enough. It is, unless it is split
// or the project lies in a folder that is writable from anywhere.
func (s sandbox) absolutePaths(w *client.Workstation) settings.Table {
	a := absolute{sandbox: s, w: w}
	if s.Policy.Sandbox.Level == policy.Off || !nameable(w.Root) || !a.split() && !s.exposes(w.Root, w) {
		return nil
	}
	var protected []string
	if !s.thawed() {
		protected = a.Frozen(a.strict())
	}
	for _, path := range protected {
		if top, _, _ := strings.Cut(path, "/"); keptByCodex(path) && !slices.ContainsFunc(s.inProject, keptByCodex) {
			path = top // one path cannot be missing twice, on a commit without that folder
		}
		a.access.set(accessRead, a.full(path))
	}
	for _, path := range a.inProject {
		if path != ".git" {
			a.open(path)
		} else if w.GitDir != "" {
			a.access.set(accessWrite, w.GitDir, w.IndexDir)
			a.access.set(accessRead, filepath.Join(w.GitDir, "hooks"), filepath.Join(w.GitDir, "config"))
		}
	}
	if a.strict() {
		a.pin(append(protected, a.hide()...))
	}
	if s.fleeting(w) {
		a.access = slices.DeleteFunc(a.access, func(f settings.Field) bool {
			return client.Within(w.Root, f.Name) && (f.Value != settings.String(accessDeny) || nameable(f.Name))
		})
	}
	if len(a.access) == 0 {
		return nil
	}
	return settings.Table(a.access)
}

// fleeting reports whether the checkout is a worktree in a place that is writable
// from another. No exact path in it may be listed: once it is removed, two would
// fail every command in the others, and a writable one could be made a link.
func (s sandbox) fleeting(w *client.Workstation) bool {
	return w.Nested || w.GitDir != w.IndexDir && s.exposes(w.Root, w)
}

// unfrozen reports whether that leaves the project's files open to scripts.
func (s sandbox) unfrozen(w *client.Workstation) bool {
	return s.fleeting(w) && s.split() && s.Policy.Version < 2
}

const (
	unfrozenSays = "The sandbox does not keep scripts from the protected files in %s, because that worktree lies in a writable folder"
	unfrozenFix  = "Put it beside the checkout, or run `heeler upgrade`: version 2 restores them."
)

func (a *absolute) full(path string) string { return filepath.Join(a.w.Root, filepath.FromSlash(path)) }

// linked reports whether a path leads through a link. Codex would open the
// target of a writable one, and fail on a read-only one.
func (a *absolute) linked(path string) bool { return a.w.Disk.Resolve(a.full(path)) != a.full(path) }

func (a *absolute) open(path string) {
	if !a.linked(path) {
		a.access.set(accessWrite, a.full(path))
	}
}

// writable reports whether a start at the root could write to a folder anyway.
func (a *absolute) writable(dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if kind, listed := settings.Table(a.access).Get(a.full(dir)); listed {
			return kind == settings.String(accessWrite)
		}
		if dir == ".aws" {
			return false
		}
	}
	return !a.readOnly
}

func expandHome(path string, w *client.Workstation) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(w.Home, rest)
	}
	return path
}

// exposes reports whether a path lies in a folder that is writable from anywhere.
func (s sandbox) exposes(path string, w *client.Workstation) bool {
	writable := []string{"/tmp", w.Getenv("TMPDIR")}
	for _, dir := range s.outside {
		writable = append(writable, expandHome(dir, w))
	}
	return slices.ContainsFunc(writable, func(dir string) bool {
		return dir != "" && strings.HasPrefix(path, w.Disk.Resolve(dir)+string(filepath.Separator))
	})
}

// hide denies the secrets from the root down, and returns paths to pin so that
// the folders among them keep their names.
func (a *absolute) hide() []string {
	hidden := hiddenPaths(a.Project)
	for _, glob := range hidden.globs {
		a.access.set(accessDeny, a.full(glob))
	}
	var paths []string
	for _, dir := range hidden.dirs {
		for _, found := range a.w.Disk.Glob(a.w.Root, dir.glob) {
			path := filepath.ToSlash(strings.TrimPrefix(found, a.w.Root))[1:]
			if isDir := a.w.Disk.Exists(found + "/."); !isDir || a.linked(path) {
				continue
			}
			if !dir.whole {
				// The folder stays writable. Should it go, a read-only path below it
				// keeps a script from putting a link in its place.
				path += "/.codex"
			}
			// Not "deny": Codex fails to start if a glob matches inside a denied folder.
			a.access.set(accessRead, a.full(path))
			paths = append(paths, path)
		}
	}
	return paths
}

// pin lists the folders above the paths. A script could otherwise lift a path's
// protection by renaming its parent, which it cannot do to a listed folder.
func (a *absolute) pin(paths []string) {
	for _, p := range paths {
		if top, _, _ := strings.Cut(p, "/"); keptByCodex(p) {
			a.access.set(accessRead, a.full(top))
			continue
		}
		for dir := path.Dir(p); dir != "."; dir = path.Dir(dir) {
			if a.writable(dir) {
				a.open(dir)
			}
		}
	}
}

func frozenCarried(p *policy.Policy) []client.Carry {
	var carried []client.Carry
	for _, rule := range client.FrozenRules(p, true) {
		carry := client.Carry{Rule: rule.ID, Layer: client.Sandbox, Note: "files that existed when heeler trust ran"}
		if rule.Effect == action.Ask {
			carry.Note += "; wider than the rule: a sandbox cannot ask"
		}
		carried = append(carried, carry)
	}
	return carried
}

// placeholders returns the folders that the root lacks and should have.
//
// On Linux each sandbox puts an empty folder at every missing .git, .codex,
// .agents and .aws in a writable folder, and removes it when it ends. Under
// strict each also walks the project first, and fails if a folder vanishes on
// the way. A start runs many sandboxes at once, and a placeholder at the root is
// exposed for the whole walk. Codex leaves a folder alone that was there before.
//
// An empty .git would mislead other tools, and marking a missing path writable
// is no way out: see sandbox.inProject.
func placeholders(p *client.Project, w *client.Workstation) []string {
	if w.OS != "linux" || p.Policy.Sandbox.Level != policy.Strict {
		return nil
	}
	var missing []string
	for _, name := range []string{".agents", ".aws"} {
		if path := filepath.Join(w.Root, name); !w.Disk.Exists(path) && p.Files.Link(name) == "" {
			missing = append(missing, path)
		}
	}
	return missing
}

// transientFault finds where a placeholder below the root vanished under a walk.
func transientFault(output string) string {
	for line := range strings.Lines(output) {
		if strings.Contains(line, "failed to enumerate unreadable glob paths") && strings.Contains(line, "No such file or directory") {
			return "a folder vanished while Codex searched for files to hide"
		}
	}
	return ""
}
