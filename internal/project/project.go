// Package project is a governed repository as a whole. It brings the policy,
// the content and the packs together into the plans that init, sync, check,
// trust and uninstall share.
package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/policy"
	"heeler/internal/project/install"
)

// LockFile is where a repository records what Heeler wrote, from its root.
const LockFile = policy.Dir + "/lock.json"

// Project is a repository whose policy and content have loaded.
type Project struct {
	client.Project
	Root string
	Repo *git.Repo
	// Packs are those of the policy's clients, in its order.
	Packs []client.Pack

	// owner, if set, takes the root's place as the owner of what trust writes.
	owner string
}

// Find returns the root of the nearest project at or above dir.
func Find(dir string) (string, error) {
	roots := policy.Roots(fsys.Resolve(dir))
	if len(roots) == 0 {
		return "", fmt.Errorf("there is no %s in %s or above it; run `heeler init` in the repository", policy.File, dir)
	}
	return roots[0], nil
}

// Open loads the project at root.
func Open(root string) (*Project, error) {
	pol, err := policy.Load(root)
	if err != nil {
		return nil, err
	}
	return New(pol)
}

// New loads the rest of the project that has the policy.
func New(pol *policy.Policy) (*Project, error) {
	p := &Project{Root: pol.Root, Repo: git.Open(pol.Root)}
	p.Policy, p.Files = pol, p.Repo
	p.Repo.Prefetch()
	for _, name := range pol.Clients {
		pack, err := registry.Find(name)
		if err != nil {
			return nil, pol.ErrorAt(policy.File, policy.Spot{Key: "clients"}, "%v", err)
		}
		p.Packs, p.Peers = append(p.Packs, pack), append(p.Peers, pack.Manifest())
	}
	var err error
	p.Content, err = content.Load(pol)
	return p, err
}

// Renderings returns each pack's rendering, its sandbox included, in the order
// of Packs.
func (p *Project) Renderings() ([]client.Rendering, error) {
	renderings := make([]client.Rendering, len(p.Packs))
	if p.Bare {
		return renderings, nil
	}
	errs := make([]error, len(p.Packs))
	p.EachPack(func(i int, pack client.Pack) { renderings[i], errs[i] = pack.Render(&p.Project) })
	var generated []string
	for i, pack := range p.Packs {
		if errs[i] != nil {
			return nil, fmt.Errorf("%s: %w", pack.Name(), errs[i])
		}
		for _, entry := range renderings[i].Entries {
			generated = append(generated, entry.Path)
		}
	}
	slices.Sort(generated)
	generated = slices.Compact(generated)
	p.EachPack(func(i int, pack client.Pack) {
		r := &renderings[i]
		if pack.RenderSandbox != nil {
			box := pack.RenderSandbox(&p.Project, generated)
			r.Entries, r.Carried = append(r.Entries, box.Entries...), append(r.Carried, box.Carried...)
		}
		owners := []string{pack.Name()}
		for j := range r.Entries {
			r.Entries[j].Owners = owners
		}
	})
	return renderings, nil
}

// EachPack works on all packs at once. They only read the project.
func (p *Project) EachPack(work func(i int, pack client.Pack)) {
	var group sync.WaitGroup
	for i, pack := range p.Packs {
		group.Go(func() { work(i, pack) })
	}
	group.Wait()
}

func site(root string) install.Site {
	return install.Site{Root: root, Lock: filepath.Join(root, filepath.FromSlash(LockFile))}
}
