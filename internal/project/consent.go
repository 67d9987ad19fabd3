package project

import (
	"errors"
	"slices"

	"heeler/internal/client"
	"heeler/internal/git"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
)

// Consent is all that trust does for a repository.
type Consent struct {
	Plans []*TrustPlan
	// Sources are those whose loosenings are shown, and then recorded.
	Sources []inforce.Source

	in *inforce.Set
}

// PlanConsent plans the trust in the nearest project, and in what the personal policy loosens.
func PlanConsent(in *inforce.Set, w *client.Workstation) (*Consent, error) {
	c := &Consent{in: in}
	for i, source := range in.Sources() {
		if i > 0 && source.Kind == policy.Repository {
			continue
		}
		if source.Err != nil {
			return nil, source.Err
		}
		if source.Kind != policy.Machine {
			c.Sources = append(c.Sources, source)
		}
	}
	var p *Project
	var err error
	switch nearest := in.Sources()[0]; {
	case nearest.Kind == policy.Repository:
		p, err = Of(nearest)
	case len(in.Clients()) > 0:
		return c, nil // init --user has written the hooks
	default:
		p, err = Unfiled(in, w)
	}
	if err != nil {
		return nil, err
	}
	others := p.worktrees(in, w)
	for _, pack := range p.Packs {
		c.Plans = append(c.Plans, p.trust(pack, w, others))
	}
	return c, nil
}

// worktrees returns the repository's other checkouts that have a policy which loads.
// From a linked one they are taken along only the first time, so that trust in each
// of many does not plan them all.
func (p *Project) worktrees(in *inforce.Set, w *client.Workstation) (others []worktree) {
	if shared := git.Shared(w.Root); p.Bare || shared != w.Root && in.Trusts(shared) {
		return nil
	}
	for _, root := range git.Worktrees(w.Root)[1:] {
		if other, err := Open(root); err == nil {
			there := client.NewWorkstation(root, root, w.Getenv)
			there.ProjectOnly = w.ProjectOnly
			others = append(others, worktree{other, there})
		}
	}
	return others
}

// Changing reports whether there is anything to agree to.
func (c *Consent) Changing() bool {
	return slices.ContainsFunc(c.Plans, (*TrustPlan).Changing) || slices.ContainsFunc(c.Sources, func(s inforce.Source) bool { return len(s.Waiting) > 0 })
}

// Apply keeps the policy, lets what was shown count, and serves every client that it can.
func (c *Consent) Apply() (err error) {
	for _, source := range c.Sources {
		err = errors.Join(err, c.in.Trust(source))
	}
	if err != nil {
		return err
	}
	return applyAll(c.Plans)
}

// TrustAll plans the entries of each of the project's clients. One client's fault is in
// its plan, so that the others are served.
func (p *Project) TrustAll(w *client.Workstation) (plans []*TrustPlan, err error) {
	if _, err := records(w); err != nil {
		return nil, err
	}
	for _, pack := range p.Packs {
		plans = append(plans, p.trust(pack, w, nil))
	}
	return plans, nil
}
