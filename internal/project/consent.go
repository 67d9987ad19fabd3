package project

import (
	"errors"
	"slices"

	"heeler/internal/client"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
)

// Consent is all that trust does in one checkout.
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
	if err == nil {
		c.Plans, err = p.TrustAll(w)
	}
	return c, err
}

// Changing reports whether there is anything to agree to.
func (c *Consent) Changing() bool {
	return slices.ContainsFunc(c.Plans, (*TrustPlan).Changing) || slices.ContainsFunc(c.Sources, func(s inforce.Source) bool { return len(s.Waiting) > 0 })
}

// Record keeps the policy, and lets what was shown count.
func (c *Consent) Record() (err error) {
	for _, source := range c.Sources {
		err = errors.Join(err, c.in.Trust(source))
	}
	return err
}

// TrustAll plans the entries of each of the project's clients.
func (p *Project) TrustAll(w *client.Workstation) (plans []*TrustPlan, err error) {
	for _, pack := range p.Packs {
		plan, err := p.Trust(pack, w)
		if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	return plans, nil
}
