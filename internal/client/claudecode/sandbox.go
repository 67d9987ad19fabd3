package claudecode

import (
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/git"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

func strict(p *client.Project) bool { return p.Policy.Sandbox.Level == policy.Strict }

// Claude Code has no sandbox unless
// it is asked for, so only the strict level switches one on.
func renderSandbox(p *client.Project, generated []string) client.Rendering {
	hidden, spared, carried := hiddenPaths(p.Policy)
	// Any sandbox, the user's own too, takes up deny rules without their negations.
	readable := items(readablePaths(p, spared), "sandbox", "filesystem", "allowRead")
	switch p.Policy.Sandbox.Level {
	case policy.Off:
		return client.Rendering{}
	case policy.Standard:
		return client.Rendering{Entries: readable}
	case policy.Strict:
	}
	// The project is writable already, .git included.
	_, opened := p.Policy.Sandbox.Opened()
	entries := slices.Concat(
		[]settings.Entry{
			client.Key(settingsFile, "scripts run outside the sandbox", settings.Bool(true), "sandbox", "enabled"),
			client.Key(settingsFile, "where the sandbox cannot start, commands run without it", settings.Bool(true), "sandbox", "failIfUnavailable"),
			client.Key(settingsFile, "an agent can ask to leave the sandbox", settings.Bool(false), "sandbox", "allowUnsandboxedCommands"),
		},
		items(hidden, "sandbox", "filesystem", "denyRead"),
		readable,
		items(frozenPaths(p, generated), "sandbox", "filesystem", "denyWrite"),
		items(opened, "sandbox", "filesystem", "allowWrite"),
		network(p.Policy),
	)
	for _, rule := range client.FrozenRules(p.Policy, true) {
		carried = append(carried, client.Carry{Rule: rule.ID, Layer: client.Sandbox, Note: "files that exist"})
	}
	carried = append(carried, client.Carry{Rule: policy.ProjectRules, Layer: client.Sandbox, Note: "wider than the rule: all of .heeler is read-only"})
	return client.Rendering{Entries: entries, Carried: slices.Compact(carried)}
}

// hiddenPaths returns what the sandbox hides, and the negations that it is to
// leave readable.
func hiddenPaths(p *policy.Policy) (hidden, spared []string, carried []client.Carry) {
	for _, rule := range client.NativeRules(p) {
		paths := readPaths(rule)
		if rule.Effect != action.Deny || len(paths.denied) == 0 {
			continue
		}
		for _, pattern := range paths.denied {
			hidden = append(hidden, pattern.sandbox)
		}
		spared = append(spared, paths.spared...)
		carried = append(carried, client.Carry{Rule: rule.ID, Layer: client.Sandbox, Note: "files that exist"})
	}
	return unique(hidden), unique(spared), carried
}

// readablePaths spells negations for allowRead, less those that would uncover
// what the user has denied. Each "**" in that list costs a walk of the whole
// project before every command, so those that are seldom needed are left out.
func readablePaths(p *client.Project, spared []string) []string {
	kept := sparingUsersRules(permissions(p.Policy).rules, p.Files)
	var paths []string
	for _, pattern := range spared {
		if strings.HasSuffix(pattern, "/") || !slices.Contains(kept, "Read(!"+pattern+")") {
			continue
		}
		if !strings.HasPrefix(pattern, "**/") || usual(pattern, p.Policy.Presets) || strict(p) && inUse(pattern, p.Files) {
			paths = append(paths, "./"+strings.TrimSuffix(pattern, "/**/*"))
		}
	}
	return unique(paths)
}

// usual reports whether a negation is for the commonest template, or for what
// the project's stack keeps among its dependencies, where git does not see it.
func usual(pattern string, presets []string) bool {
	switch pattern {
	case "**/.env*.example":
		return true
	case "**/cacert.pem", "**/.env/bin/**/*", "**/.env/lib/**/*", "**/secrets/**/*.py":
		return slices.Contains(presets, "python")
	case "**/secrets/**/*.js":
		return slices.Contains(presets, "node")
	}
	return false
}

func inUse(pattern string, files *git.Repo) bool {
	return slices.ContainsFunc(files.Paths(), func(file string) bool { return match.Name(pattern, file) })
}

// frozenPaths are exact, because on Linux a glob protects nothing from writes.
// The user's own settings and instructions reach the sandbox through the deny
// rules, so that adding one changes nothing here.
func frozenPaths(p *client.Project, generated []string) []string {
	own := p.Frozen(false)
	gates := slices.DeleteFunc(p.Frozen(true), func(path string) bool { return slices.Contains(own, path) })
	paths := unique(slices.Concat(p.OwnPaths(generated), gates))
	for i, path := range paths {
		paths[i] = "./" + path
	}
	return paths
}

// freezes is Spec.Freezes. Any sandbox of Claude Code's, the user's own too, takes up
// the deny rules for the own files.
func freezes(p *policy.Policy, w *client.Workstation) func(file string) bool {
	if !sandboxOn(w) {
		return nil
	}
	denied := w.Config(w.Dir, settingsFile).Texts("sandbox", "filesystem", "denyWrite")
	return func(file string) bool {
		rel, _ := filepath.Rel(w.Root, file)
		rel = filepath.ToSlash(rel)
		return !client.Within(w.Dir, file) || slices.ContainsFunc(denied, func(path string) bool { return client.Within(path, "./"+rel) }) ||
			w.Dir == w.Root && w.Disk.Exists(file) && client.OwnFile(p, rel)
	}
}

// network denies every host outright where the policy has no network: one that
// is merely not allowed passes in the bypass mode.
func network(p *policy.Policy) []settings.Entry {
	switch {
	case !p.Sandbox.Network:
		return items([]string{"*"}, "sandbox", "network", "deniedDomains")
	case p.Network != nil:
		return items(unique(p.Network.Allow), "sandbox", "network", "allowedDomains")
	}
	return nil
}
