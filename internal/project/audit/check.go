// Package audit makes the findings of check, which reads only the working tree,
// and of doctor, which looks at the workstation. What is particular to a client
// comes from its pack.
package audit

import (
	"errors"
	"slices"
	"time"

	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/git"
	"heeler/internal/guard"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/settings"
)

// Options says how far a check goes.
type Options struct {
	Now time.Time
	// Strict adds the sign-off gate.
	Strict bool
	// Whole adds what the policy leaves out: other clients, and subfolders with their own.
	Whole bool
}

// Check returns the findings on the project at root, and the project if it
// loads.
func Check(root string, o Options) ([]finding.Finding, *project.Project) {
	pol, err := policy.Load(root)
	if err != nil {
		return invalidPolicy(err), nil
	}
	p, err := project.New(pol)
	var invalid *policy.Error
	switch {
	case errors.As(err, &invalid):
		return invalidPolicy(err), nil
	case err != nil:
		if problems := contentProblems(pol, git.Open(root)); finding.Failed(problems) {
			return problems, nil
		}
		return []finding.Finding{unreadable(err)}, nil
	}
	generated := make(chan []finding.Finding, 1)
	go func() { generated <- Generated(p) }()
	findings := append(written(p, o.Now), <-generated...)
	if o.Whole {
		findings = slices.Concat(findings, Ungoverned(p), checkBelow(p, o))
	}
	if o.Strict {
		findings = append(findings, gate(p, o.Now)...)
	}
	return findings, p
}

func invalidPolicy(err error) []finding.Finding {
	var findings []finding.Finding
	for _, e := range policy.Errors(err) {
		findings = append(findings, finding.New(finding.Error, "policy-invalid", "%s", e.Message).At(e.File, e.Line).
			Fixed("Mend the policy. Until then the guard blocks all but the way out."))
	}
	return findings
}

func unreadable(err error) finding.Finding {
	var fileErr *settings.FileError
	if errors.As(err, &fileErr) {
		return finding.New(finding.Error, "file-unreadable", "%s", fileErr.Cause).At(fileErr.Path, fileErr.Line).Fixed("%s", fileErr.Fix)
	}
	return finding.New(finding.Error, "file-unreadable", "%v", err).At(policy.File, 0).Fixed("Mend that, then run `heeler sync`.")
}

func contentProblems(pol *policy.Policy, files *git.Repo) []finding.Finding {
	var findings []finding.Finding
	for _, problem := range content.Check(pol, files.Paths(), guard.FindSecret) {
		f := finding.New(finding.Error, problem.Code, "%s", problem.Message).At(problem.File, problem.Line).Fixed("%s", problem.Fix)
		if problem.Warning {
			f.Severity = finding.Warning
		}
		findings = append(findings, f)
	}
	return findings
}
