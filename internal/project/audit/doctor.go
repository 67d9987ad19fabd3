package audit

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/finding"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/version"
)

// Report is what doctor found.
type Report struct {
	OK       bool              `json:"ok"`
	Findings []finding.Finding `json:"findings"`
	Clients  []Installed       `json:"clients"`
	// Observing says that no policy in force stops anything.
	Observing bool `json:"observing,omitempty"`
}

// Installed is one of the policy's clients on this workstation.
type Installed struct {
	Client string `json:"client"`
	// Binary and Version are empty where the client is not on PATH.
	Binary  string          `json:"binary"`
	Version string          `json:"version"`
	Sources []client.Source `json:"sources"`
	// Loads holds each hook, MCP server and skill, wherever it comes from.
	Loads []client.Loaded `json:"loads"`
	// Unverified says that nothing shows the protection to hold on this version.
	Unverified bool `json:"unverified"`
	// Proof is the last proof of this version under this policy, if there was one.
	Proof *state.Proof `json:"proof,omitempty"`
}

// Doctor says whether the protection of the project at w.Root is really on.
func Doctor(w *client.Workstation, now time.Time) Report {
	in := inforce.At(cmp.Or(w.Dir, w.Root), w.Getenv)
	r := Report{Clients: []Installed{}, Observing: OnlyObserves(in)}
	var projects []*project.Project
	if w.Disk.Exists(filepath.Join(w.Root, policy.File)) || len(in.Policies()) == 0 && (in.Governed() || len(in.Roots) == 0) {
		projects = r.repository(w.Root, now)
	}
	r.Findings = append(r.Findings, Sources(in)...)
	if bare, err := project.Unfiled(in, w); err != nil {
		r.Findings = append(r.Findings, invalidPolicy(err)...)
	} else if bare != nil {
		projects = append(projects, bare)
	}
	if len(projects) > 0 {
		// Confinement and checkpoints serve all the policies at once.
		all := policy.Join(append([]*policy.Policy{projects[0].Policy}, client.If(in.Personal+in.Machine != "", in.Policies()...)...)...)
		stored, proofs := readState(w, now)
		r.Findings = slices.Concat(r.Findings, guardBinary(projects[0].Policy, w), stored, checkpoints(all, w))
		for _, p := range projects {
			r.clients(p, client.If(!in.Homely() && !all.Observe, all), w, proofs, now)
		}
		if len(r.Clients) == 0 && projects[0].Bare {
			r.Findings = append(r.Findings, finding.New(finding.Error, "no-clients", "no client was found, so nothing is guarded").Fixed("Run `heeler init --user --client NAME`."))
		}
	}
	r.OK = !finding.Failed(r.Findings)
	return r
}

// repository adds the findings of check, and returns the project if it loads.
func (r *Report) repository(root string, now time.Time) []*project.Project {
	checked, p := Check(root, Options{Now: now, Whole: true})
	r.Findings = slices.DeleteFunc(checked, func(f finding.Finding) bool { return f.Severity == finding.Notice && f.Code != "policy-nested" })
	if !finding.Failed(r.Findings) {
		r.Findings = append(r.Findings, finding.New(finding.OK, "repository", "the generated files match the policy"))
	}
	if p != nil && p.Policy.Version < policy.Format {
		r.Findings = append(r.Findings, finding.New(finding.Notice, "policy-version", "the policy is version %d; version %d interrupts less and covers databases and the cloud", p.Policy.Version, policy.Format).
			Fixed("Run `heeler upgrade --dry-run` to see what changes."))
	}
	return client.If(p != nil, p)
}

// clients diagnoses those of a project that are not in the report yet. Confining holds
// the policy that says whether calls are confined, unless that is beside the point.
func (r *Report) clients(p *project.Project, confining []*policy.Policy, w *client.Workstation, proofs []state.Proof, now time.Time) {
	for i, c := range installed(p, w) {
		if slices.ContainsFunc(r.Clients, func(known Installed) bool { return known.Client == c.Client }) {
			continue
		}
		pack, local := p.Packs[i], *w
		local.Version, c.Proof = c.Version, lastProof(proofs, c, p.Policy.Hash)
		known, unverified := clientVersion(pack.Manifest(), c)
		d := pack.Diagnose(&p.Project, &local)
		c.Sources, c.Unverified = append([]client.Source{}, d.Sources...), unverified
		c.Loads = pack.Loaded(&p.Project, &local, d.Sources, registry.All())
		d.Add(serversHere(p.Policy, c.Loads)...)
		findings := append([]finding.Finding{known}, d.Findings...)
		for _, pol := range confining {
			findings = append(findings, Confinement(pol, pack, w, now)...)
		}
		for _, f := range append(findings, client.If(!p.Bare, Unsigned(p.Policy, now, pack.Manifest())...)...) {
			f.Client = pack.Name()
			r.Findings = append(r.Findings, f)
		}
		r.Clients = append(r.Clients, c)
	}
}

// Untrusted returns the clients that would skip the project's protection here
// until heeler trust has run.
func Untrusted(p *project.Project, w *client.Workstation) []string {
	names := make([]string, len(p.Packs))
	p.EachPack(func(i int, pack client.Pack) {
		if slices.ContainsFunc(pack.Diagnose(&p.Project, w).Findings, func(f finding.Finding) bool { return f.Code == client.Untrusted }) {
			names[i] = pack.Name()
		}
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func guardBinary(pol *policy.Policy, w *client.Workstation) []finding.Finding {
	binary := GuardBinary(w)
	if binary == "" {
		outcome := map[policy.OnMissing]string{policy.Block: "every tool call is blocked", policy.Warn: "no tool call is guarded"}
		return []finding.Finding{finding.New(finding.Error, "binary-missing", "a hook finds no heeler binary, so %s", outcome[pol.OnMissing]).Fixed(InstallFix)}
	}
	switch found := versionOf(binary, "version"); {
	case found == "":
		return []finding.Finding{finding.New(finding.Error, "binary-broken", "hooks run %s, which does not answer as Heeler does", binary).Fixed("Remove or reinstall it.")}
	case found != version.Current:
		return []finding.Finding{finding.New(finding.Warning, "binary-differs", "hooks run %s, which is Heeler %s, and this is %s", binary, found, version.Current).
			Fixed("Keep one release on PATH.")}
	}
	return []finding.Finding{finding.New(finding.OK, "binary", "hooks run %s", binary)}
}

// versionOf runs a program and returns the first version number that it prints.
func versionOf(program string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output()
	return version.In(string(out))
}

func installed(p *project.Project, w *client.Workstation) []Installed {
	clients := make([]Installed, len(p.Packs))
	var wg sync.WaitGroup
	for i, m := range p.Peers {
		c := &clients[i]
		if c.Client, c.Binary = m.Name, client.FindClient(m, w.Getenv); c.Binary != "" {
			wg.Go(func() { c.Version = versionOf(c.Binary, "--version") })
		}
	}
	wg.Wait()
	return clients
}

func readState(w *client.Workstation, now time.Time) ([]finding.Finding, []state.Proof) {
	home, err := state.Home(w.Getenv)
	if err != nil {
		return []finding.Finding{finding.New(finding.Warning, "state-damaged", "grants, modes and the log do not work: %v", err).Fixed("Set HEELER_STATE_DIR.")}, nil
	}
	store := state.Open(home, w.Root)
	snapshot := store.Snapshot(now)
	var findings []finding.Finding
	proofs, err := store.Proofs()
	if err != nil {
		findings = append(findings, finding.New(finding.Warning, "state-damaged", "%v", err).Fixed("Run `heeler prove`."))
	}
	for _, damage := range []error{snapshot.ModeDamage, snapshot.GrantDamage} {
		if damage != nil {
			findings = append(findings, finding.New(finding.Warning, "state-damaged", "%v", damage))
		}
	}
	for _, line := range stateLines(snapshot, now) {
		findings = append(findings, finding.New(finding.Notice, "state", "%s", line))
	}
	return findings, proofs
}
