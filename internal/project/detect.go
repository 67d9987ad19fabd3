package project

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/git"
	"heeler/internal/guard"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// DetectClients returns the clients that the repository has files of or, if it
// has none, those that are installed here.
func DetectClients(root string, getenv func(string) string) []string {
	files := git.Open(root)
	var used, installed []string
	for _, pack := range registry.All() {
		if slices.ContainsFunc(pack.Manifest().Detect, files.Exists) {
			used = append(used, pack.Name())
		}
		if client.FindClient(pack.Manifest(), getenv) != "" {
			installed = append(installed, pack.Name())
		}
	}
	if len(used) > 0 {
		return used
	}
	return installed
}

// DetectPresets returns the presets that the repository's files call for.
func DetectPresets(root string) []string {
	paths := git.Open(root).Paths()
	var names []string
	for _, preset := range policy.Presets() {
		if slices.ContainsFunc(paths, func(path string) bool { return !borrowed(path) && calls(path, preset) }) {
			names = append(names, preset.Name)
		}
	}
	return names
}

func calls(path string, preset policy.Preset) bool {
	return match.AnyPath(preset.Detect, match.File(path))
}

// borrowed reports whether a file says nothing of the project's own stack.
func borrowed(path string) bool {
	return match.AnyPath([]string{"vendor/", "node_modules/", "third_party/", "testdata/", "fixtures/"}, match.File(path))
}

// suggestedCommands returns the usual commands of the first of the presets
// whose files stand at the root, where those commands would run.
func suggestedCommands(root string, names []string) policy.Project {
	var found policy.Project
	paths := git.Open(root).Paths()
	for _, preset := range policy.Presets() {
		if slices.Contains(names, preset.Name) && slices.ContainsFunc(paths, func(path string) bool { return !strings.Contains(path, "/") && calls(path, preset) }) {
			preset.Suggested.Test = testCommand(root, preset)
			found = cmp.Or(found, preset.Suggested)
		}
	}
	return found
}

// TrackedSecrets returns the tracked files that the policy calls secret. Git's
// history holds them, out of any sandbox's reach.
func TrackedSecrets(p *policy.Policy, files *git.Repo, now time.Time) []string {
	g := guard.Guard{Policy: p, Now: now, Env: guard.SystemEnv()}
	return g.Secrets(files.Tracked())
}
