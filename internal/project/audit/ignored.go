package audit

import (
	"fmt"
	"slices"
	"strings"

	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/project/install"
)

// ignored finds the files that no teammate and no CI will get, all in one finding:
// behind one pattern there may be another.
func ignored(p *project.Project, sync *project.Sync) []finding.Finding {
	paths := slices.Concat([]string{policy.File, project.LockFile}, p.Policy.Extends, project.Copies(p.Root))
	for _, s := range sync.Statuses {
		if s.State != install.Obsolete {
			paths = append(paths, s.Entry.Path)
		}
	}
	slices.Sort(paths)
	hidden := p.Repo.Ignored(slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return strings.HasSuffix(path, "/.DS_Store") }))
	if len(hidden) == 0 {
		return nil
	}
	var areas, names []string
	sizes := map[string]int{}
	for _, path := range hidden {
		areas = append(areas, project.Area(path))
		sizes[project.Area(path)]++
	}
	for i, path := range hidden {
		if n := sizes[areas[i]]; n > 4 {
			path = fmt.Sprintf("%s (%d files)", areas[i], n)
		}
		names = append(names, path)
	}
	areas = policy.Unique(areas)
	return []finding.Finding{finding.New(finding.Error, "generated-ignored", "git ignores these files, so other clones will lack them: %s", strings.Join(policy.Unique(names), ", ")).
		At(hidden[0], 0).Fixed("Add them with `git add --force %s`, or end the root's .gitignore with these lines:\n%s", strings.Join(areas, " "), strings.Join(unignoring(p, areas), "\n"))}
}

// unignoring returns the lines that bring back the areas, and nothing beside them.
func unignoring(p *project.Project, areas []string) (lines []string) {
	var folders []string
	for _, area := range areas {
		if top, rest, _ := strings.Cut(area, "/"); rest != "" {
			folders = append(folders, top+"/")
		}
	}
	// Git does not look into a folder that it ignores.
	for _, folder := range p.Repo.Ignored(policy.Unique(folders)) {
		lines = append(lines, "!/"+folder, "/"+folder+"*")
	}
	for _, area := range areas {
		if lines = append(lines, "!/"+area); strings.HasSuffix(area, "/") {
			lines = append(lines, "!/"+area+"**")
		}
	}
	return lines
}
