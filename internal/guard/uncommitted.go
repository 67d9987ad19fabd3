package guard

import (
	"slices"

	"heeler/internal/fsys"
)

// Uncommitted returns the files at or below the paths whose content git could
// not bring back: changed and untracked ones, but not ignored ones. Where git
// cannot say, the path itself counts. It starts git, so it is for the calls
// whose checkpoint has failed.
func Uncommitted(env Env, paths []string) []string {
	disk := newFiles(env)
	var files []string
	for _, name := range paths {
		repo := disk.checkouts.Find(disk.View, fsys.Parent(name))
		if repo == nil || repo.Status() == nil && repo.Err != nil {
			files = append(files, name)
			continue
		}
		for _, change := range repo.Status() {
			if file := fsys.Join(repo.Top, change.Path); fsys.Within(file, name) && disk.Exists(file) {
				files = append(files, file)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
