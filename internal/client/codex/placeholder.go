package codex

import (
	"path/filepath"
	"strings"

	"heeler/internal/client"
	"heeler/internal/policy"
)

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
