package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/fsys"
)

// Shared returns the name that dir has in common with its counterparts in the
// repository's other worktrees: its place in the main checkout, or in a bare
// repository's folder. Outside a linked worktree that is dir. A folder that only
// points at a repository, which does not point back, is no worktree of it.
func Shared(dir string) string {
	top := Top(dir)
	if top == "" {
		return dir
	}
	common, own := Dirs(top)
	if common, own = fsys.Resolve(common), fsys.Resolve(own); filepath.Dir(own) != filepath.Join(common, "worktrees") || worktreeOf(own) != fsys.Resolve(top) {
		return dir
	}
	return filepath.Join(strings.TrimSuffix(common, string(filepath.Separator)+".git"), strings.TrimPrefix(dir, top))
}

func worktreeOf(own string) string {
	if file := pointer(own, filepath.Join(own, "gitdir"), ""); file != "" {
		return fsys.Resolve(filepath.Dir(file))
	}
	return ""
}

// Worktrees returns dir, which must be resolved, and then its counterparts in the
// repository's other checkouts. They need not exist.
func Worktrees(dir string) []string {
	all, top := []string{dir}, Top(dir)
	if top == "" {
		return all
	}
	common, own := Dirs(top)
	shared := Shared(dir)
	if common != own && shared == dir {
		return all
	}
	if shared != dir && shared == fsys.Resolve(Main(dir)) {
		all = append(all, shared)
	}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees")) // most repositories have none
	for _, entry := range linked {
		other := worktreeOf(filepath.Join(common, "worktrees", entry.Name()))
		// Git keeps its note of a worktree that was deleted, whatever has taken its place.
		if counterpart := filepath.Join(other, strings.TrimPrefix(dir, top)); other != "" && Shared(counterpart) == shared && !slices.Contains(all, counterpart) {
			all = append(all, counterpart)
		}
	}
	return all
}
