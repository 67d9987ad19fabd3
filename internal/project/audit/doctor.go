package audit

import (
	"context"
	"os/exec"
	"slices"
	"sync"
	"time"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/fsys"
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
}

// Installed is one of the policy's clients on this workstation.
type Installed struct {
	Client string `json:"client"`
	// Binary and Version are empty where the client is not on PATH.
	Binary  string          `json:"binary"`
	Version string          `json:"version"`
	Sources []client.Source `json:"sources"`
	// Unverified says that nothing shows the protection to hold on this version.
	Unverified bool `json:"unverified"`
	// Proof is the last proof of this version under this policy, if there was one.
	Proof *state.Proof `json:"proof,omitempty"`
}

// Doctor says whether the protection of the project at w.Root is really on.
func Doctor(w *client.Workstation, now time.Time) Report {
	checked, p := Check(w.Root, Options{Now: now})
	r := Report{Findings: slices.DeleteFunc(checked, func(f finding.Finding) bool { return f.Severity == finding.Notice }), Clients: []Installed{}}
	if !finding.Failed(r.Findings) {
		r.Findings = append(r.Findings, finding.New(finding.OK, "repository", "the generated files match the policy"))
	}
	if p != nil {
		stored, proofs := readState(w, now)
		r.Findings = slices.Concat(r.Findings, guardBinary(p.Policy, w), stored, checkpoints(p.Policy, w))
		if p.Policy.Version < policy.Format {
			r.Findings = append(r.Findings, finding.New(finding.Notice, "policy-version", "the policy is version %d; version %d interrupts less and covers databases and the cloud", p.Policy.Version, policy.Format).
				Fixed("Run `heeler upgrade --dry-run` to see what changes."))
		}
		r.Clients = installed(p, w)
		for i, pack := range p.Packs {
			c, local := &r.Clients[i], *w
			local.Version, c.Proof = c.Version, lastProof(proofs, *c, p.Policy.Hash)
			known, unverified := clientVersion(pack.Manifest(), *c)
			d := pack.Diagnose(&p.Project, &local)
			c.Sources, c.Unverified = append([]client.Source{}, d.Sources...), unverified
			for _, f := range slices.Concat([]finding.Finding{known}, d.Findings, Confinement(p.Policy, pack, w, now), Unsigned(p.Policy, now, pack.Manifest())) {
				f.Client = pack.Name()
				r.Findings = append(r.Findings, f)
			}
		}
	}
	r.OK = !finding.Failed(r.Findings)
	return r
}

// Untrusted returns the clients that would skip the project's protection here
// until heeler trust has run.
func Untrusted(p *project.Project, w *client.Workstation) []string {
	var names []string
	for _, pack := range p.Packs {
		if slices.ContainsFunc(pack.Diagnose(&p.Project, w).Findings, func(f finding.Finding) bool { return f.Code == client.Untrusted }) {
			names = append(names, pack.Name())
		}
	}
	return names
}

// GuardBinary returns the heeler that a hook would run, or "".
func GuardBinary(w *client.Workstation) string {
	return fsys.LookPath("heeler", client.BinaryDirs(w))
}

// InstallFix is the way out of a missing GuardBinary.
const InstallFix = "Put heeler in a folder on PATH, or run `go install ./cmd/heeler` in a clone of Heeler."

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
