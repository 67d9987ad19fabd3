package confine

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"heeler/internal/match"
)

// maxInFolder is how many files of a denied folder get a decoy each.
const maxInFolder = 100

// atHome returns the files that the patterns name in the home folder, and apart
// from them the folders that hold too many.
func atHome(home string, patterns []string) (files, crowded []string) {
	for _, pattern := range patterns {
		g := match.ParseGlob(pattern)
		if !g.Home || home == "" {
			continue
		}
		named, _ := fs.Glob(os.DirFS(home), strings.TrimSuffix(g.Text, "/**")) // the policy has checked its patterns
		for _, name := range named {
			var inside []string
			_ = fs.WalkDir(os.DirFS(home), name, func(file string, e fs.DirEntry, err error) error {
				if err == nil && !e.IsDir() {
					inside = append(inside, filepath.Join(home, file))
				}
				// Whatever else is in ~/.ssh, ssh needs its settings and known hosts.
				if len(inside) > maxInFolder && name != ".ssh" {
					crowded, inside = append(crowded, filepath.Join(home, name)), nil
					return fs.SkipAll
				}
				return nil
			})
			files = append(files, inside...)
		}
	}
	return files, crowded
}
