package audit

import (
	"errors"
	"io/fs"
	"slices"

	"heeler/internal/finding"
	"heeler/internal/git"
	"heeler/internal/policy"
	"heeler/internal/project"
)

const approveIt = "Have the policy's owner approve this, or undo it."

// Against returns a finding for every way in which the policy, the clients' settings
// and the policies of subfolders permit more than they did at a git revision.
func Against(p *project.Project, revision string) ([]finding.Finding, error) {
	commit, err := p.Repo.Commit(revision)
	if err != nil {
		return nil, err
	}
	old, err := policyAt(p.Root, commit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return []finding.Finding{finding.New(finding.Notice, "policy-new", "there is no policy at %s to compare with", revision).At(policy.File, 0)}, nil
	case err != nil:
		return []finding.Finding{finding.New(finding.Error, "policy-loosened", "the policy at %s blocked every call, because it does not load: %v", revision, policy.Errors(err)[0]).
			At(policy.File, 0).Fixed("Review the whole policy, or compare with an earlier commit.")}, nil
	}
	c, err := compare(p, old, commit)
	if err != nil {
		return nil, err
	}
	nested, err := againstBelow(p, revision, c.policies)
	return slices.Concat(loosened(finding.Error, p.Policy, old), c.found, nested), err
}

// policyAt loads the policy as it is in a revision, or returns fs.ErrNotExist.
func policyAt(root, revision string) (*policy.Policy, error) {
	read := func(file string) ([]byte, error) { return git.Open(root).Show(revision, file) }
	text, err := read(policy.File)
	if err != nil {
		return nil, err
	}
	return policy.ParseWith(root, text, read)
}

func loosened(severity finding.Severity, now, old *policy.Policy) (findings []finding.Finding) {
	for _, e := range now.Looser(old) {
		findings = append(findings, finding.New(severity, "policy-loosened", "%s", e.Message).At(e.File, e.Line).Fixed(approveIt))
	}
	return findings
}
