package project

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/policy"
	"heeler/internal/project/install"
	"heeler/internal/settings"
	"heeler/internal/version"
)

// Removal is the plan that takes Heeler out of a repository.
type Removal struct {
	*install.Plan
	// Deleted and Kept divide the policy and the project's rules, skills and
	// agents, as paths from the root.
	Deleted, Kept []string

	root string
}

// Uninstall plans the removal. It works with a broken policy too. What the user
// wrote is kept unless purge is set; a policy that is still as init wrote it is
// not theirs.
func Uninstall(root string, force, purge bool) (*Removal, error) {
	want := install.Want{Version: version.Current, Force: force, Sides: mergedLocks(root)}
	p, openErr := Open(root)
	// Where the lock file is lost, these are how Heeler's entries are known.
	if openErr == nil {
		want.Former, _, _ = p.entries()
	} else {
		want.Former = likelyEntries(root)
	}
	plan, err := site(root).Plan(want)
	if err != nil {
		return nil, err
	}
	r := &Removal{Plan: plan, root: root}
	untouched := openErr == nil && p.untouched(plan.Source)
	for _, path := range []string{policy.Dir + "/rules", policy.Dir + "/skills", policy.Dir + "/agents", policy.RemoteDir, policy.File} {
		switch _, err := os.Lstat(filepath.Join(root, path)); {
		case err != nil:
		case purge || path == policy.File && untouched && len(r.Kept) == 0:
			r.Deleted = append(r.Deleted, path)
		default:
			r.Kept = append(r.Kept, path)
		}
	}
	return r, nil
}

// likelyEntries returns what init would have written under any version.
func likelyEntries(root string) []settings.Entry {
	var all []settings.Entry
	for version := policy.Format; version > 0; version-- {
		p := likely(root, version)
		if p == nil {
			continue
		}
		entries, _, _ := p.entries()
		all = append(all, slices.DeleteFunc(entries, func(e settings.Entry) bool {
			return slices.ContainsFunc(all, func(known settings.Entry) bool {
				return known.Path == e.Path && known.Name == e.Name && slices.Equal(known.Key, e.Key)
			})
		})...)
	}
	return all
}

// likely stands in for a project whose policy is gone or broken: it is what init
// would make for the clients that still have Heeler's hook.
func likely(root string, version int) *Project {
	s := Starter{Version: version}
	for _, pack := range registry.All() {
		if _, err := pack.Hook(git.Open(root)); err == nil {
			s.Clients = append(s.Clients, pack.Name())
		}
	}
	s.Presets = DetectPresets(root)
	pol, err := policy.Parse(root, s.Text(root))
	if err != nil {
		return nil
	}
	p, err := New(pol)
	if err != nil {
		return nil
	}
	return p
}

// untouched reports whether the policy is still as init wrote it. The lock
// file's word is not enough, since anyone can edit that.
func (p *Project) untouched(source string) bool {
	text, err := p.Repo.Read(policy.File)
	return err == nil && source == p.source()+starterMark &&
		bytes.Equal(fsys.Normalize(text), Starter{Version: p.Policy.Version, Clients: p.Policy.Clients, Presets: p.Policy.Presets, Minimal: p.Policy.Minimal}.Text(p.Root))
}

// Apply removes Heeler's entries, and then the policy, so that an interrupted
// run can be repeated.
func (r *Removal) Apply() error {
	if err := r.Plan.Apply(); err != nil {
		return err
	}
	for _, path := range r.Deleted {
		if err := os.RemoveAll(filepath.Join(r.root, path)); err != nil {
			return err
		}
	}
	_ = os.Remove(filepath.Join(r.root, policy.Dir)) // it stays if anything is left in it
	return nil
}
