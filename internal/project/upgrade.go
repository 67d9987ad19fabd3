package project

import (
	"fmt"
	"path/filepath"

	"heeler/internal/fsys"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// Upgrade is the plan that moves a policy to the newest version.
type Upgrade struct {
	// Project is the project as it will be, and Sync brings its files up to that.
	*Project
	Sync    *Sync
	Changes []policy.Change
	Notes   []string
	// Before and After are the policy's text.
	Before, After []byte
}

// Upgrade plans the move. The grants are those in force in this checkout.
func (p *Project) Upgrade(grants []state.Grant) (*Upgrade, error) {
	text, err := fsys.Read(filepath.Join(p.Root, policy.File), policy.MaxSize)
	if err != nil {
		return nil, err
	}
	next, err := p.Policy.Upgrade(text)
	if err != nil {
		return nil, err
	}
	if next.Version != policy.Format {
		return nil, fmt.Errorf("cannot change the version in %s; save it as UTF-8", policy.File)
	}
	u := &Upgrade{Changes: next.Changes(p.Policy), Notes: next.Notes, Before: text, After: next.Text}
	for _, g := range grants {
		for _, m := range policy.Moves() {
			if m.From == g.Rule {
				u.Notes = append(u.Notes, fmt.Sprintf("Your grant %s names %s. What moves to %s needs `heeler grant %[3]s`.", g.ID, g.Rule, m.To))
			}
		}
	}
	if u.Project, err = New(next.Policy); err != nil {
		return nil, err
	}
	if u.Sync, err = u.Plan(false); err != nil {
		return nil, err
	}
	return u, u.Sync.Refusal()
}

// WritePolicy stores the new text. The sync is the caller's to apply.
func (u *Upgrade) WritePolicy() error { return writePolicy(u.Root, u.After) }
