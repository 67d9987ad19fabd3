package audit

import (
	"errors"
	"io/fs"

	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
)

// Against returns a finding for every way in which the policy is looser than it
// was at a git revision.
func Against(p *project.Project, revision string) ([]finding.Finding, error) {
	read := func(file string) ([]byte, error) { return p.Repo.Show(revision, file) }
	text, err := read(policy.File)
	if errors.Is(err, fs.ErrNotExist) {
		return []finding.Finding{finding.New(finding.Notice, "policy-new", "there is no policy at %s to compare with", revision).At(policy.File, 0)}, nil
	}
	if err != nil {
		return nil, err
	}
	old, err := policy.ParseWith(p.Root, text, read)
	if err != nil {
		return []finding.Finding{finding.New(finding.Error, "policy-loosened", "the policy at %s blocked every call, because it does not load: %v", revision, policy.Errors(err)[0]).
			At(policy.File, 0).Fixed("Review the whole policy, or compare with an earlier commit.")}, nil
	}
	var findings []finding.Finding
	for _, e := range p.Policy.Looser(old) {
		findings = append(findings, finding.New(finding.Error, "policy-loosened", "%s", e.Message).At(e.File, e.Line).
			Fixed("Have the policy's owner approve this, or undo it."))
	}
	return findings, nil
}
