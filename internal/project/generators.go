package project

import (
	"slices"

	"heeler/internal/finding"
)

// generator is another tool that writes the clients' files.
type generator struct {
	name string
	// signs are its own files, and the first that is there is the finding's place.
	signs []string
	// does is what it does to Heeler's entries, and both how to use the two together.
	does, both string
}

func generators() []generator {
	return []generator{
		{
			"Ruler", []string{".ruler/ruler.toml", ".ruler"},
			"rewrites AGENTS.md without Heeler's block, and makes git ignore the clients' files",
			"run `ruler apply --no-gitignore && heeler sync` wherever you run Ruler, and take its block out of .gitignore",
		},
		{
			"rulesync", []string{"rulesync.jsonc", ".rulesync"},
			"rewrites the clients' files without Heeler's entries, the guard's hook among them",
			"in rulesync.jsonc set \"delete\": false and take \"hooks\" and \"permissions\" out of \"features\", " +
				"then run `rulesync generate && heeler sync` wherever you run rulesync",
		},
	}
}

// OtherGenerators names the tools in the repository that write the same files.
func (p *Project) OtherGenerators() []finding.Finding {
	var findings []finding.Finding
	for _, g := range generators() {
		if i := slices.IndexFunc(g.signs, p.Repo.Exists); i >= 0 {
			findings = append(findings, finding.New(finding.Notice, "other-generator", "%s %s", g.name, g.does).
				At(g.signs[i], 0).Fixed("To use both, %s.", g.both))
		}
	}
	return findings
}
