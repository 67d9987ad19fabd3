package fsys

import (
	"os"
	"path/filepath"
	"strings"
)

// Self returns the files that a hook runs to get here: this binary and, where it is
// part of an npm package, the launcher on PATH. Whoever rewrites one replaces the guard.
func Self() []string {
	binary, err := os.Executable()
	if err != nil {
		return nil
	}
	if strings.Contains(binary, "node_modules") {
		if launcher := LookPath("heeler", filepath.SplitList(os.Getenv("PATH"))); launcher != "" {
			return []string{binary, launcher, Resolve(launcher)}
		}
	}
	return []string{binary}
}
