package project

import (
	"fmt"
	"strings"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/guard"
	"heeler/internal/policy"
	"heeler/internal/project/install"
	"heeler/internal/settings"
	"heeler/internal/version"
)

// Sync is the plan that brings a repository up to its policy.
type Sync struct {
	*install.Plan
	// Budgets holds each limit on the instructions, with how much of it is used.
	Budgets []Budget
	// InputsChanged says that the policy or the project's content is not what the
	// lock file was written from.
	InputsChanged bool
	// Forced says that conflicting settings are set aside, not left.
	Forced bool

	policy  *policy.Policy
	content *content.Set
}

// Budget is how much of a client's limit an instruction file uses after the
// sync, the user's own text included.
type Budget struct {
	Client string `json:"client"`
	File   string `json:"file"`
	Bytes  int    `json:"bytes"`
	Limit  int    `json:"limit"`
}

// Err says why the client would cut the file off, or is nil.
func (b Budget) Err() error {
	if b.Bytes <= b.Limit {
		return nil
	}
	return fmt.Errorf("%s would have %d bytes, and %s loads only the first %d", b.File, b.Bytes, b.Client, b.Limit)
}

// BudgetFix is the way out of an exceeded Budget.
const BudgetFix = "Shorten your own text in it, or move some into " + policy.Dir + "/rules with `paths:`, which loads only when needed."

// starterMark ends the lock file's source while the policy is as init wrote it.
const starterMark = ", as written by init"

func (p *Project) source() string {
	return fmt.Sprintf("content %.12s, policy %.12s", p.Content.Digest, p.Policy.Hash)
}

// Plan returns what a sync would do. With force it replaces hand edits and
// displaces conflicting settings.
func (p *Project) Plan(force bool) (*Sync, error) { return p.plan(force, false) }

// entries returns all that the repository should hold.
func (p *Project) entries() ([]settings.Entry, []client.Rendering, error) {
	renderings, err := p.Renderings()
	var entries []settings.Entry
	for _, r := range renderings {
		entries = append(entries, r.Entries...)
	}
	prettier := p.usesPrettier()
	if prettier {
		sparedByPrettier(entries)
	}
	return p.trimmed(append(entries, p.ownEntries(entries, prettier)...)), renderings, err
}

func (p *Project) plan(force, starter bool) (*Sync, error) {
	entries, renderings, err := p.entries()
	if err != nil {
		return nil, err
	}
	// The list is of the tree before the sync, and must be whole by then.
	p.Repo.Paths()
	sameInputs := func(source string) bool { return strings.TrimSuffix(source, starterMark) == p.source() }
	stamp := func(release, source string, changes bool) (string, string) {
		switch {
		case starter:
			return version.Current, p.source() + starterMark
		case !sameInputs(source):
			return version.Current, p.source()
		case changes:
			return version.Current, source
		}
		// One teammate's upgrade must not force itself on all while it changes nothing.
		return release, source
	}
	plan, err := site(p.Root).Plan(install.Want{Entries: entries, Stamp: stamp, Force: force, Meanings: p.Policy.Version > 1, Sides: mergedLocks(p.Root)})
	if err != nil {
		return nil, err
	}
	return &Sync{Plan: plan, InputsChanged: !sameInputs(plan.Source), Forced: force, Budgets: p.budgets(renderings, plan), policy: p.Policy, content: p.Content}, nil
}

func (p *Project) budgets(renderings []client.Rendering, plan *install.Plan) []Budget {
	var budgets []Budget
	for i, m := range p.Peers {
		b := Budget{Client: m.Name, File: m.InstructionFile, Limit: m.InstructionLimit}
		if own := renderings[i].InstructionLimit; own > 0 {
			b.Limit = own
		}
		if b.Limit == 0 || p.Content.Instructions == "" {
			continue
		}
		text, _ := p.Repo.Read(b.File)
		for _, change := range plan.Changes {
			if change.Path == b.File || change.Path == p.Repo.Link(b.File) {
				text = change.After
			}
		}
		b.Bytes = len(text)
		budgets = append(budgets, b)
	}
	return budgets
}

// Refusal says why the plan must not be applied at all, or is nil.
func (s *Sync) Refusal() error {
	if version.Newer(s.Version) {
		return fmt.Errorf("%s was written by Heeler %s, and this is %s; upgrade to %[2]s or later", LockFile, s.Version, version.Current)
	}
	// A credential in a rule would be copied into every client's files.
	if len(s.Changes) > 0 {
		if err := s.content.Secret(s.policy, guard.FindSecret); err != nil {
			return err
		}
	}
	for _, b := range s.Budgets {
		if err := b.Err(); err != nil {
			return fmt.Errorf("%w\n%s", err, BudgetFix)
		}
	}
	return nil
}
