package cli

import (
	"slices"

	"heeler/internal/finding"
	"heeler/internal/project"
	"heeler/internal/project/audit"
)

// announce says, before init writes, what of the project's own would fail check
// afterwards, and returns it. Only on a terminal is there a choice.
func (a *app) announce(p *project.Project, sync *project.Sync, asking bool) ([]finding.Finding, error) {
	clashes := asWarnings(audit.Clashes(p, sync, a.now))
	if len(clashes) == 0 || a.format != "text" {
		return clashes, nil
	}
	a.printf("Nothing is written yet. `heeler check` will fail until these of the project's own settings and files are mended:\n")
	a.findings(clashes)
	a.printf("\n")
	return clashes, a.confirm(!asking, "Write Heeler's files all the same?")
}

// told returns the findings with the clashes among them once, or without them where
// they have been printed. A sync moves their lines.
func (a *app) told(findings, clashes []finding.Finding) []finding.Finding {
	among := func(others []finding.Finding) func(finding.Finding) bool {
		return func(f finding.Finding) bool {
			return slices.ContainsFunc(others, func(o finding.Finding) bool { return o.Code == f.Code && o.File == f.File && o.Message == f.Message })
		}
	}
	if a.format == "text" {
		return slices.DeleteFunc(findings, among(clashes))
	}
	return append(findings, slices.DeleteFunc(slices.Clone(clashes), among(findings))...)
}
