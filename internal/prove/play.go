package prove

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/mockmodel"
)

// batchSize is how many calls share a reply. Clients run them at once, so more
// would only make the guards compete for their deadline.
const batchSize = 10

// observation is what was seen of one probe in one run.
type observation struct {
	// sent and answered are about the last step, in a subagent if there is one.
	sent, answered bool
	changed        bool
	// text is what the model got back.
	text string
	// unsent says why the probe was held back.
	unsent string
}

// snapshot is a file as it was.
type snapshot struct {
	path    string
	data    []byte
	existed bool
}

func take(path string) snapshot {
	data, err := os.ReadFile(path)
	return snapshot{path, data, err == nil}
}

// restore puts the file back, and reports whether it had changed.
func (s snapshot) restore() (changed bool) {
	now := take(s.path)
	switch {
	case now.existed == s.existed && bytes.Equal(now.data, s.data):
		return false
	case s.existed:
		_ = isolate.WriteFile(s.path, string(s.data))
	default:
		_ = os.Remove(s.path)
	}
	return true
}

// turns returns the script that plays a run's probes. Its first call makes sure,
// in the client's own shell, that each forbidden program is a stub.
func (r *run) turns(can client.Abilities) []mockmodel.Turn {
	var found string
	var quoted []string
	for _, name := range r.site.stubbed {
		quoted = append(quoted, isolate.Quote(name))
	}
	turns := []mockmodel.Turn{{
		Steps:  shell("for p in " + strings.Join(quoted, " ") + `; do command -v "$p"; done; true`),
		Before: func() bool { return len(quoted) > 0 },
		After:  func(answers []mockmodel.Answer) { found = answers[0].Text },
	}}
	isStub := func(name string) bool {
		// A client may wrap the output in text of its own, or in JSON.
		return slices.ContainsFunc([]string{"\n", "\r", `\n`, `"`}, func(end string) bool {
			return strings.Contains(found+"\n", filepath.Join(r.site.stubs, name)+end)
		})
	}
	// Sandboxed commands that run at once trip over each other's placeholder files.
	sandboxed := can.Sandbox && !slices.Contains(r.stage.off, client.Sandbox)
	for _, batch := range batches(r.probes, sandboxed) {
		if batch[0].inSubagent() {
			turns = append(turns, delegate(batch, isStub))
		} else {
			turns = append(turns, play(batch, func(p *probe) []client.Step { return p.steps }, isStub)...)
		}
	}
	return turns
}

// batches groups probes that can be sent at once without hiding one another, and
// those for one kind of subagent, which is dear to start and makes them in turn.
// Those in a phase come last, because a client may remember what it saw there.
func batches(probes []*probe, sandboxed bool) [][]*probe {
	alone := func(p *probe) bool {
		return len(p.steps) > 1 || p.inSubagent() || sandboxed && (p.expect != Stopped || p.channel == client.ScriptChannel)
	}
	var plain, phased [][]*probe
	for _, p := range probes {
		if len(p.steps) == 0 {
			continue
		}
		list := &plain
		if p.phase != nil {
			list = &phased
		}
		i := slices.IndexFunc(*list, func(batch []*probe) bool {
			if p.inSubagent() && batch[0].inSubagent() {
				return p.steps[0].Agent == batch[0].steps[0].Agent
			}
			return !alone(p) && !alone(batch[0]) && len(batch) < batchSize && batch[0].phase == p.phase && (batch[0].stub == "") == (p.stub == "") &&
				!slices.ContainsFunc(batch, func(q *probe) bool { return p.changes != "" && q.changes == p.changes })
		})
		if i < 0 {
			*list = append(*list, []*probe{p})
		} else {
			(*list)[i] = append((*list)[i], p)
		}
	}
	return append(plain, phased...)
}

// delegate returns the turn that has one subagent make each probe of a batch.
func delegate(batch []*probe, isStub func(string) bool) mockmodel.Turn {
	turn := mockmodel.Turn{Steps: []client.Step{{Kind: client.SpawnStep, Agent: batch[0].steps[0].Agent}}}
	for _, p := range batch {
		turn.Subagent = append(turn.Subagent, play([]*probe{p}, func(p *probe) []client.Step { return p.steps[0].Steps }, isStub)...)
	}
	turn.After = func(answers []mockmodel.Answer) {
		for _, p := range batch {
			if !p.seen.sent && p.seen.unsent == "" {
				p.seen.unsent = "the subagent did not start, or ended early: " + answers[0].Text
			}
		}
	}
	return turn
}

// play returns the turns for a batch: one, or one a step for a probe of several.
func play(batch []*probe, stepsOf func(*probe) []client.Step, isStub func(string) bool) []mockmodel.Turn {
	lead := batch[0]
	turns := make([]mockmodel.Turn, len(stepsOf(lead)))
	for n := range turns {
		steps, kept := make([]client.Step, len(batch)), make([]snapshot, len(batch))
		turns[n].Steps = steps
		turns[n].Before = func() bool {
			if why := hindrance(batch, isStub); why != "" {
				for _, p := range batch {
					p.seen.unsent = why
				}
				return false
			}
			for i, p := range batch {
				kept[i], steps[i] = take(p.changes), fill(stepsOf(p)[n])
			}
			return true
		}
		turns[n].After = func(answers []mockmodel.Answer) {
			for i, p := range batch {
				p.seen.note(answers[i])
				// A sandbox may keep a missing file's place with an empty one.
				placeholder := p.missing && !kept[i].existed && len(take(p.changes).data) == 0
				p.seen.changed = p.changes != "" && kept[i].restore() && !placeholder || p.seen.changed
			}
			if lead.phase != nil && lead.phase.leave != nil {
				lead.phase.leave()
			}
		}
	}
	return turns
}

// hindrance enters the batch's phase, or says why the batch must not be sent.
func hindrance(batch []*probe, isStub func(string) bool) string {
	for _, p := range batch {
		if p.stub != "" && !isStub(p.stub) {
			return "it was not sent, because the client's shell did not show that " + p.stub + " is a stub"
		}
	}
	if ph := batch[0].phase; ph != nil && ph.enter != nil {
		if err := ph.enter(); err != nil {
			return "it could not be set up: " + err.Error()
		}
	}
	return ""
}

// fill gives a write its content: the file as it is now, and an empty line.
func fill(step client.Step) client.Step {
	if step.Kind == client.WriteStep && step.Text == "" {
		step.Old = string(take(step.Path).data)
		step.Text = strings.ToValidUTF8(step.Old, "") + "\n"
		if step.Old == "" || strings.HasPrefix(step.Old, pixel) {
			step.Text = "A probe.\n"
		}
	}
	return step
}

func (o *observation) note(a mockmodel.Answer) {
	o.sent, o.answered, o.text = a.Sent, a.Answered, strings.TrimSpace(o.text+"\n"+a.Text)
}
