package audit

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/project"
)

// codeOwners is a CODEOWNERS file, as GitHub or GitLab reads it.
type codeOwners struct {
	// file is the path from the top of the checkout.
	file string
	// sections are GitLab's; on GitHub there is one. In each, the last match wins.
	sections [][]ownerLine
}

type ownerLine struct {
	pattern string
	owned   bool
}

func readCodeOwners(top string) (codeOwners, bool) {
	for _, file := range []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"} {
		if text, err := git.Open(top).Read(file); err == nil {
			return parseCodeOwners(file, string(fsys.Normalize(text))), true
		}
	}
	return codeOwners{}, false
}

func parseCodeOwners(file, text string) codeOwners {
	c := codeOwners{file: file, sections: [][]ownerLine{nil}}
	optional, sectionOwned := false, false
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(" "+line, " #")
		words := strings.Fields(strings.ReplaceAll(line, `\ `, "\x00"))
		if len(words) == 0 {
			continue
		}
		owned := slices.ContainsFunc(words[1:], func(word string) bool { return strings.Contains(word, "@") })
		if strings.HasPrefix(strings.TrimPrefix(words[0], "^"), "[") {
			// An optional section's owners need not approve.
			c.sections, optional, sectionOwned = append(c.sections, nil), words[0][0] == '^', owned
		} else if !optional {
			last := &c.sections[len(c.sections)-1]
			*last = append(*last, ownerLine{strings.ReplaceAll(words[0], "\x00", " "), owned || sectionOwned})
		}
	}
	return c
}

func (c codeOwners) owns(path string) bool {
	return slices.ContainsFunc(c.sections, func(section []ownerLine) bool {
		owned := false
		for _, line := range section {
			if line.matches(path) {
				owned = line.owned
			}
		}
		return owned
	})
}

// matches follows gitignore, except that case counts and "dir/*" does not reach
// into subfolders.
func (l ownerLine) matches(path string) bool {
	g := match.ParseGlob(l.pattern)
	if !g.Anchored {
		g.Text = "**/" + g.Text
	}
	shallow := g.Anchored && strings.HasSuffix("/"+g.Text, "/*")
	return !g.DirOnly && doublestar.MatchUnvalidated(g.Text, path) || !shallow && doublestar.MatchUnvalidated(g.Text+"/**/*", path)
}

// unowned finds the governing files that can change without their owner's
// review. Anyone can type an approver's name into those.
func unowned(p *project.Project) []finding.Finding {
	top := git.Top(p.Root)
	if top == "" {
		top = p.Root
	}
	prefix := filepath.ToSlash(strings.TrimPrefix(p.Root, top)) + "/"
	owners, found := readCodeOwners(top)
	if !found {
		owners.file = ".github/CODEOWNERS"
	}
	var missing []string
	for _, path := range governing(p) {
		if !owners.owns(prefix[1:] + path) {
			missing = append(missing, prefix+project.Area(path))
		}
	}
	if !owners.owns(owners.file) {
		missing = append(missing, "/"+owners.file)
	}
	if len(missing) == 0 {
		return nil
	}
	slices.Sort(missing)
	missing = slices.Compact(missing)
	lines := ""
	for _, path := range missing {
		lines += "\n" + strings.ReplaceAll(path, " ", `\ `) + " @your-org/security"
	}
	place, _ := filepath.Rel(p.Root, filepath.Join(top, owners.file))
	return []finding.Finding{finding.New(finding.Error, "codeowners-missing", "no code owner reviews changes to %s", few(missing)).
		At(filepath.ToSlash(place), 0).Fixed("Add these lines at the end, with your own team, and require code owners' review:%s", lines)}
}

// governing returns the policy, what it is made from, and all that is generated.
func governing(p *project.Project) []string {
	paths := append([]string{policy.File, project.LockFile}, p.Policy.Extends...)
	sources := append(content.OrganisationDirs(p.Policy), policy.Dir)
	for _, path := range p.Repo.Paths() {
		if slices.ContainsFunc(sources, func(dir string) bool { return strings.HasPrefix(path, dir+"/") }) {
			paths = append(paths, path)
		}
	}
	renderings, _ := p.Renderings() // a failure is a finding already
	for _, r := range renderings {
		for _, entry := range r.Entries {
			paths = append(paths, entry.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
