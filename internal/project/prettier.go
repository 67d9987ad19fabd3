package project

import (
	"slices"
	"strings"

	"heeler/internal/policy"
	"heeler/internal/settings"
)

// usesPrettier reports whether the repository has settings for that formatter.
// It rewrites Markdown and JavaScript, which would be drift after every commit.
func (p *Project) usesPrettier() bool {
	manifest, _ := p.Repo.Read("package.json")
	return strings.Contains(string(manifest), `"prettier"`) || slices.ContainsFunc(p.Repo.Paths(), func(path string) bool {
		return strings.HasPrefix(path, ".prettierrc") || strings.HasPrefix(path, "prettier.config.")
	})
}

// prettierIgnore returns the block that keeps Prettier from the generated files.
// In a shared Markdown file, sparedByPrettier does that for Heeler's part alone.
func (p *Project) prettierIgnore(entries []settings.Entry) settings.Entry {
	lines := []string{"/" + LockFile + "\n"}
	if p.Repo.Exists(policy.RemoteFile) {
		lines = append(lines, "/"+policy.RemoteDir+"/\n")
	}
	for _, entry := range entries {
		if path := entry.Path; entry.Kind == settings.File {
			if entry.Owners[0] != Owner {
				path = Area(path)
			}
			lines = append(lines, "/"+path+"\n")
		}
	}
	slices.Sort(lines)
	return settings.Entry{Path: ".prettierignore", Kind: settings.Block, Text: strings.Join(slices.Compact(lines), ""), Owners: []string{Owner}}
}

func sparedByPrettier(entries []settings.Entry) {
	for i, entry := range entries {
		if entry.Kind == settings.Block && strings.HasSuffix(entry.Path, ".md") {
			entries[i].Text = "<!-- prettier-ignore-start -->\n\n" + entry.Text + "\n<!-- prettier-ignore-end -->\n"
		}
	}
}
