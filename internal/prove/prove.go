// Package prove measures what a repository's protection really holds. It copies
// the repository's configuration into a scratch folder with decoys, lets the
// installed client loose there under a scripted model, and judges by what
// reached the model and what changed on disk. Every probe is also made without
// the protection, so that a call that fails by itself never counts as stopped.
//
// It knows no client: a pack's client.Driver does the translating.
package prove

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/git"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/promise"
	"heeler/internal/version"
)

// Planner is what a proof needs of the layer above it, which plans a project's files.
type Planner interface {
	// Renderings returns each client's rendering of the project at root, in the
	// order of its policy.
	Renderings(root string) ([]client.Rendering, error)
	// Trust does for a scratch copy what heeler trust would. It calls keep before it
	// changes a file of the copy, and the note says why it had to.
	Trust(pack client.Pack, w *client.Workstation, keep func(file string)) (note string, err error)
	// Faults says what is wrong with a client's generated files that probes might
	// miss. Run says whether there will be any on the real client.
	Faults(name string, run bool) []string
}

// Options say what to prove, and with what.
type Options struct {
	Project *client.Project
	Planner Planner
	// Packs are the clients to prove, all of them among the project's.
	Packs []client.Pack
	// Bin is the program of the one client in Packs. By default it is on PATH.
	Bin string
	// Heeler is this program.
	Heeler string
	// Workstation is the real machine. Nothing is written to it.
	Workstation *client.Workstation
	// RepoOnly leaves out whether the workstation trusts the project.
	RepoOnly bool
	Now      time.Time
	// Only limits the proof to some stages and their controls.
	Only []Stage
	// Timeout is how long one run of a client may take.
	Timeout time.Duration
	// Progress, if set, is told whenever a client's proof has come further.
	Progress func(Progress)
}

// Run proves each client in turn. It leaves nothing behind, also if ctx ends.
func Run(ctx context.Context, o Options) (*Proof, error) {
	proof := &Proof{
		Heeler: version.Current, OS: runtime.GOOS + "/" + runtime.GOARCH, Time: o.Now.UTC().Truncate(time.Second),
		RepoOnly: o.RepoOnly, Policy: describePolicy(o.Project.Policy, o.Now),
	}
	renderings, err := o.Planner.Renderings(o.Project.Policy.Root)
	if err != nil {
		return nil, err
	}
	proof.Commit, proof.Modified = git.Revision(o.Project.Policy.Root, configuration(o.Project.Policy, renderings)...)
	for _, pack := range o.Packs {
		i := slices.Index(o.Project.Policy.Clients, pack.Name())
		if i < 0 {
			return nil, fmt.Errorf("the policy does not name %s; add it to clients in %s and run `heeler sync`", pack.Name(), policy.File)
		}
		managed := promise.Managed(pack, o.Project, o.Workstation)
		p := &prover{Options: o, pack: pack, renderings: renderings, matrix: promise.Build(pack, o.Project.Policy, renderings[i].Carried, managed)}
		result, err := p.prove(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pack.Name(), err)
		}
		proof.Clients = append(proof.Clients, *result)
	}
	proof.OK, proof.Verdict = verdict(proof.Clients)
	proof.Headline = headline(proof)
	return proof, nil
}

// prover is the proof of one client, while it is made.
type prover struct {
	Options
	pack       client.Pack
	renderings []client.Rendering
	matrix     promise.Matrix
	// driver is nil where the client is not run.
	driver *client.Driver
	can    client.Abilities
	// dir is the scratch folder, and managedFiles the client's on this machine.
	dir          string
	managedFiles []string
}

func (p *prover) prove(ctx context.Context) (_ *Client, err error) {
	began := time.Now()
	if p.dir, err = isolate.Scratch(); err != nil {
		return nil, err
	}
	defer func() { _ = isolate.Discard(p.dir) }()

	c := &Client{
		Client: p.matrix.Client, Title: p.matrix.Title, Conditions: p.matrix.Conditions,
		Workstation: []finding.Finding{}, Problems: []string{}, Notes: []string{},
	}
	driver := p.pack.Driver
	drivable := driver != nil
	if p.Bin == "" && drivable {
		p.Bin = client.FindClient(p.pack.Manifest(), p.Workstation.Getenv)
	}
	var runs []*run
	switch {
	case !drivable:
		c.Notes = append(c.Notes, "It cannot be run against a scripted model, so nothing counts as enforced.")
		c.Problems = append(c.Problems, p.Planner.Faults(c.Client, false)...)
		err = p.sample(ctx, c)
	case p.Bin == "":
		c.Problems = append(c.Problems, fmt.Sprintf("It is not on PATH. Install it, or name its program with `heeler prove %s --bin PATH`.", c.Client))
		err = p.sample(ctx, c)
	default:
		p.driver, p.can = driver, driver.Abilities
		runs, err = p.measure(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	p.judge(c, runs)
	c.Seconds = math.Round(time.Since(began).Seconds()*10) / 10
	return c, nil
}

func (p *prover) measure(ctx context.Context, c *Client) (runs []*run, err error) {
	p.diagnose(c)
	c.Problems = append(c.Problems, p.Planner.Faults(c.Client, true)...)
	if c.Version, err = p.clientVersion(ctx); err != nil {
		return nil, err
	}
	if runs, err = p.runStages(ctx); err != nil {
		return nil, err
	}
	c.Measured, c.Isolated = true, true
	for _, r := range runs {
		c.Isolated = c.Isolated && r.result.Isolated
		if failure := r.result.Failure(); failure != "" {
			c.Problems = append(c.Problems, fmt.Sprintf("In the %s run %s", r.stage.name, r.site.tidy(failure)))
		}
		p.disclose(c, r)
		if r.site.unsynced != "" && !slices.Contains(c.Notes, r.site.unsynced) {
			c.Notes = append(c.Notes, r.site.unsynced)
		}
	}
	if !c.Isolated {
		c.Notes = append(c.Notes, "No network namespace could be made here, so only dead-end proxy variables kept the client offline.")
	}
	return runs, nil
}

func (p *prover) diagnose(c *Client) {
	diagnosis := p.pack.Diagnose(p.Project, p.Workstation)
	for _, f := range diagnosis.Findings {
		if f.Severity == finding.Error && !p.RepoOnly {
			c.Workstation = append(c.Workstation, f)
		}
	}
	for _, source := range diagnosis.Sources {
		if source.Kind == "managed" {
			p.managedFiles = append(p.managedFiles, source.Path)
		}
	}
}

func (p *prover) clientVersion(ctx context.Context) (string, error) {
	if info, err := os.Stat(p.Bin); err != nil || info.IsDir() {
		return "", fmt.Errorf("there is no program at %s; give --bin the path of the client's program", p.Bin)
	}
	spec := isolate.Spec{Heeler: p.Heeler, Bin: p.Bin, Home: filepath.Join(p.dir, "version"), Timeout: p.Timeout}
	if spec.Timeout == 0 {
		spec.Timeout = 30 * time.Second
	}
	exits, err := isolate.Exec(ctx, spec, isolate.Command{Args: []string{p.Bin, "--version"}})
	if err != nil {
		return "", err
	}
	if found := version.In(exits[0].Stdout); found != "" {
		return found, nil
	}
	if exits[0].TimedOut {
		return "", fmt.Errorf("`%s --version` hung and was stopped; check that it is the client's program", p.Bin)
	}
	return "", fmt.Errorf("`%s --version` gave no version in an empty environment (exit code %d: %s); give --bin the client's own program, not a version manager's shim",
		p.Bin, exits[0].Code, excerpt(exits[0].Stderr+" "+exits[0].Stdout))
}

func describePolicy(p *policy.Policy, now time.Time) Policy {
	out := Policy{
		Project: filepath.Base(p.Root), Hash: p.Hash, Sandbox: string(p.Sandbox.Level), SecurityContact: p.Project.SecurityContact,
		Exceptions: []Approval{}, Signoffs: []Approval{},
	}
	for _, e := range p.Exceptions {
		covers := e.Rule + " becomes " + e.Effect
		if !e.Empty() {
			covers += " for " + strings.Join(slices.Concat(e.Read, e.Write, e.Run, e.Fetch, e.MCP), ", ")
		}
		out.Exceptions = append(out.Exceptions, Approval{e.ID, covers, e.Reason, e.ApprovedBy, e.Expires.String(), e.Expires.Passed(now)})
	}
	for _, s := range p.Signoffs {
		out.Signoffs = append(out.Signoffs, Approval{s.Client, strings.Join(s.Promises, ", "), s.Reason, s.ApprovedBy, s.Expires.String(), s.Expires.Passed(now)})
	}
	return out
}
