package audit

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/fsys"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/secret"
)

// privateTerms finds the policy's private terms in what a client gives to its model unasked.
func privateTerms(p *project.Project) (findings []finding.Finding) {
	if len(p.Policy.Privacy.Terms) == 0 {
		return nil
	}
	var terms secret.Redactor
	terms.AddTerms(p.Policy.Privacy.Terms)
	for _, file := range p.Repo.Paths() {
		if !instructs(file, p.Peers) {
			continue
		}
		data, _ := p.Repo.Read(file) // a client cannot load it either
		text := string(fsys.Normalize(data))
		if found := terms.Known(text); len(found) > 0 {
			findings = append(findings, finding.New(finding.Error, "private-term", "the text holds one of the [privacy] terms, which would be sent to every model").
				At(file, 1+strings.Count(text[:found[0].From], "\n")).Fixed("Reword it; if the file is generated, reword its source and run `heeler sync`."))
		}
	}
	return findings
}

func instructs(file string, clients []*client.Manifest) bool {
	below := func(dir string) bool { return dir != "" && strings.HasPrefix(file, dir+"/") }
	return slices.Contains([]string{"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", ".cursorrules"}, path.Base(file)) ||
		below(policy.Dir) && path.Ext(file) == ".md" ||
		slices.ContainsFunc(clients, func(m *client.Manifest) bool { return below(m.RulesDir) || below(m.SkillsDir) || below(m.AgentsDir) })
}
