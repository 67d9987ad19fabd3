package audit

import (
	"slices"
	"time"

	"heeler/internal/finding"
	"heeler/internal/project"
)

// Clashes returns what would still fail check once a plan has been applied.
func Clashes(p *project.Project, sync *project.Sync, now time.Time) []finding.Finding {
	return slices.DeleteFunc(slices.Concat(written(p, now), Obstacles(p, sync)), func(f finding.Finding) bool { return f.Severity != finding.Error })
}

// written returns the findings on what people wrote, which no sync changes.
func written(p *project.Project, now time.Time) []finding.Finding {
	return slices.Concat(policyFindings(p, now), copies(p), texts(p, now), servers(p))
}
