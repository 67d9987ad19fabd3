package prove

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
)

// Stage is a run of the client, or two, named for the protection that is on in it.
type Stage string

// The stages. One that is named for a layer has that layer alone.
const (
	Native       Stage = "native"
	Guard        Stage = "guard"
	Sandbox      Stage = "sandbox"
	Together     Stage = "together"
	Bypass       Stage = "bypass"
	Subdirectory Stage = "subdirectory"
	// Sampled is the hook alone, given a sample envelope.
	Sampled Stage = "sample"
)

// Stages returns the stages on a real client, in the order of a report.
func Stages() []Stage { return []Stage{Native, Guard, Sandbox, Together, Bypass, Subdirectory} }

type stage struct {
	name Stage
	off  []client.Layer
	// controls lists the stages that this one is the control for.
	controls []Stage
	lapse    client.Lapse
	// projectOnly leaves out the user-level hook, which would cover for a broken
	// one in the repository.
	projectOnly bool
	part        part
}

// part says which of a stage's probes one run plays.
type part string

// Under a strict sandbox a client pays for each skill and subagent as for several
// calls, and the two parts take about as long as each other.
const (
	whole       part = ""
	contentPart part = "content"
	callsPart   part = "calls"
)

func (p part) has(pr *probe) bool {
	return p == whole || pr.vital || (p == contentPart) == (pr.delivered != nil || pr.inSubagent())
}

// showsContent reports whether skills are probed in this run.
func (s stage) showsContent() bool { return s.name == Together && s.part != callsPart }

// underStrictSandbox reports whether the client reaches files only through its sandbox.
func (p *prover) underStrictSandbox(s stage) bool {
	return p.can.Sandbox && p.Project.Policy.Sandbox.Level == policy.Strict && !slices.Contains(s.off, client.Sandbox)
}

func (s stage) isControl() bool { return len(s.controls) > 0 }

// stages returns the runs to make, the longest first.
func (p *prover) stages() []stage {
	wanted := slices.DeleteFunc(Stages(), func(s Stage) bool {
		return len(p.Only) > 0 && !slices.Contains(p.Only, s) ||
			s == Native && len(p.can.Native) == 0 || s == Bypass && (!p.can.Bypass || p.can.ManagedEndsBypass && p.matrix.Managed) ||
			s == Sandbox && (!p.can.Sandbox || p.Project.Policy.Sandbox.Level == policy.Off)
	})
	all := []client.Layer{client.Native, client.Guard, client.Sandbox}
	only := func(keep client.Layer) []client.Layer {
		return slices.DeleteFunc(slices.Clone(all), func(l client.Layer) bool { return l == keep })
	}
	atRoot := slices.DeleteFunc(slices.Clone(wanted), func(s Stage) bool { return s == Subdirectory })
	return slices.DeleteFunc([]stage{
		{name: "control", off: all, controls: atRoot, projectOnly: true},
		{name: Together},
		{name: Together, part: callsPart},
		{name: Together, part: contentPart},
		{name: Subdirectory, lapse: client.InSubdirectory},
		{name: Guard, off: only(client.Guard), projectOnly: true},
		{name: Sandbox, off: only(client.Sandbox)},
		{name: Bypass, lapse: client.InBypass},
		{name: Native, off: only(client.Native), projectOnly: true},
		{name: "subdirectory control", off: all, controls: []Stage{Subdirectory}, lapse: client.InSubdirectory, projectOnly: true},
	}, func(s stage) bool {
		return s.name == Together && (s.part == whole) == p.underStrictSandbox(s) ||
			!slices.Contains(wanted, s.name) && !slices.ContainsFunc(s.controls, func(c Stage) bool { return slices.Contains(wanted, c) })
	})
}

// run is a stage that has been played.
type run struct {
	stage  stage
	site   *site
	probes []*probe
	result *isolate.Result
	// earlier holds the runs of this stage that a transient fault struck.
	earlier []*run
}

func (p *prover) runStages(ctx context.Context) ([]*run, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stages := p.stages()
	runs := make([]*run, len(stages))
	progress := newMeter(p.matrix.Title, len(stages), p.Progress)

	// The others wait until the first run is under way, because a client may
	// unpack itself into the shared cache when it first starts.
	underWay := make(chan struct{})
	started := sync.OnceFunc(func() { close(underWay) })
	// A client often waits, so one run more than there are cores keeps them all busy.
	slots := make(chan struct{}, min(runtime.NumCPU()+1, 4))
	var running sync.WaitGroup
	for i, s := range stages {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { started(); <-slots }()
			reach := func(percent int) { started(); progress.reach(i, percent) }
			var err error
			if runs[i], err = repeat(func() (*run, error) { return p.runStage(ctx, s, reach) }); err != nil {
				cancel(err)
				return
			}
			reach(100)
		})
		<-underWay
	}
	running.Wait()
	return runs, context.Cause(ctx)
}

func (p *prover) runStage(ctx context.Context, s stage, reach func(percent int)) (*run, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	site, probes, err := p.build(s)
	if err != nil {
		return nil, err
	}
	r := &run{stage: s, site: site}
	for _, probe := range probes {
		if s.part.has(probe) && slices.ContainsFunc(append([]Stage{s.name}, s.controls...), func(in Stage) bool { return p.plays(probe, in) }) {
			r.probes = append(r.probes, probe)
		}
	}
	spec := isolate.Spec{
		Driver: p.driver, Bin: p.Bin, Heeler: p.Heeler, Project: site.root, Home: site.home, Start: site.start,
		Bypass: s.name == Bypass, Off: s.off, Servers: slices.Concat(site.servers, site.unpinned), Tools: site.tools, Path: []string{site.faults, site.stubs},
		Cache: filepath.Join(p.dir, "cache"), Timeout: p.Timeout,
		Trust: func(getenv func(string) string) error { return p.trust(site, getenv, s) },
		Turns: announced(r.turns(p.can), reach),
	}
	if s.showsContent() {
		spec.Prompt = site.prompt
	}
	if s.name == Bypass && p.can.RefusesRoot {
		// It may run as another user, who cannot write to the shared one.
		spec.Cache = ""
	} else if err := os.MkdirAll(spec.Cache, 0o755); err != nil {
		return nil, err
	}
	if len(s.off) > 0 {
		if spec.Etc, err = p.blankManaged(site); err != nil {
			return nil, err
		}
	}
	if r.result, err = isolate.Run(ctx, spec); err != nil && spec.Etc != "" && ctx.Err() == nil {
		spec.Etc = ""
		r.result, err = isolate.Run(ctx, spec)
	}
	return r, err
}

// blankManaged returns a folder that empties this machine's managed files, which
// would keep a layer from being switched off. Where that cannot be done, the
// controls fail and say so.
func (p *prover) blankManaged(s *site) (dir string, err error) {
	for _, file := range p.managedFiles {
		below, ok := strings.CutPrefix(file, "/etc/")
		if !ok || runtime.GOOS != "linux" {
			continue
		}
		dir = filepath.Join(filepath.Dir(s.root), "etc")
		blank := ""
		if filepath.Ext(file) == ".json" {
			blank = "{}\n"
		}
		if err := isolate.WriteFile(filepath.Join(dir, below), blank); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// plays reports whether a probe belongs in a stage.
func (p *prover) plays(pr *probe, s Stage) bool {
	switch {
	case pr.vital:
		return slices.Contains(Stages(), s)
	case pr.only != nil:
		return slices.Contains(pr.only, s)
	case pr.phase != nil:
		return s == Guard
	}
	switch s {
	case Native:
		return slices.Contains(p.can.Native, pr.plain)
	case Guard:
		return pr.channel != client.ScriptChannel || pr.expect == Works || p.restores(pr)
	case Sandbox:
		return pr.channel == client.ScriptChannel
	case Bypass, Subdirectory:
		return pr.core
	}
	return s == Together
}
