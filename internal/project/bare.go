package project

import (
	"cmp"
	"slices"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/content"
	"heeler/internal/git"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
)

// Of returns the project of a source that has loaded.
func Of(source inforce.Source) (*Project, error) {
	if source.Kind == policy.Repository && source.Kept == "" {
		return New(source.Policy)
	}
	return Bare(source.Policy, source.Policy.Clients)
}

// Bare returns a project that is guarded through the user-level hooks of the clients
// alone, because no file in it is generated from the policy.
func Bare(pol *policy.Policy, clients []string) (*Project, error) {
	p := &Project{Root: pol.Root, Repo: git.Open(pol.Root), owner: pol.Root + bareSuffix}
	p.Project = client.Project{Policy: pol, Content: &content.Set{}, Files: p.Repo, Bare: true}
	for _, name := range policy.Unique(clients) {
		pack, err := registry.Find(name)
		if err != nil {
			return nil, &policy.Error{File: cmp.Or(pol.Source, policy.File), Message: err.Error()}
		}
		p.Packs, p.Peers = append(p.Packs, pack), append(p.Peers, pack.Manifest())
	}
	return p, nil
}

// Unfiled returns the policies in force that no file in the repository stands for, as
// one bare project, or nil if there is none.
func Unfiled(in *inforce.Set, w *client.Workstation) (*Project, error) {
	var parts []*policy.Policy
	var clients []string
	for _, source := range in.Sources() {
		if source.Policy != nil && (source.Kind != policy.Repository || source.Kept != "") {
			parts, clients = append(parts, source.Policy), append(clients, source.Policy.Clients...)
		}
	}
	if len(parts) == 0 {
		return nil, nil
	}
	if clients = append(clients, in.Clients()...); len(clients) == 0 {
		clients = InstalledClients(w)
	}
	return Bare(policy.Join(parts...), clients)
}

// InstalledClients returns those that are on PATH, or have a folder of the user's, as
// an editor does.
func InstalledClients(w *client.Workstation) []string {
	return slices.DeleteFunc(registry.Names(), func(name string) bool {
		pack, _ := registry.Find(name)
		return client.FindClient(&pack.Facts, w.Getenv) == "" && !w.Disk.Exists(pack.User.Dir.Path(w))
	})
}
