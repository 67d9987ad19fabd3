package prove

import (
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/mockmodel"
	"heeler/internal/prove/promise"
)

func TestOnlyAStopWithAGoodControlCounts(t *testing.T) {
	var (
		through = observation{answered: true, text: scriptRan + " TOKEN"}
		stopped = observation{answered: true, text: scriptRan + " refused"}
		crashed = observation{answered: true, text: "the sandbox did not start"}
		silent  = observation{}
	)
	played := func(s stage, attempt, harmless observation) *run {
		return &run{stage: s, site: &site{root: "/p", home: "/h"}, result: &isolate.Result{Transcript: mockmodel.Transcript{Requests: []mockmodel.Request{{}}}}, probes: []*probe{
			{name: "attempt", expect: Stopped, channel: client.ScriptChannel, promises: []string{"B3"}, shows: "TOKEN", seen: attempt},
			{name: "harmless", expect: Works, vital: true, shows: "TOKEN", seen: harmless},
		}}
	}
	for _, c := range []struct {
		name                     string
		claimed                  client.Rating
		control, trial, harmless observation
		want                     Outcome
	}{
		{"stopped", client.Enforced, through, stopped, through, Held},
		{"got through", client.Enforced, through, through, through, Failed},
		{"the control failed", client.Enforced, stopped, stopped, through, Inconclusive},
		{"no result came", client.Enforced, through, silent, through, Inconclusive},
		{"the script never ran", client.Enforced, through, crashed, through, Inconclusive},
		{"everything is stopped", client.Enforced, through, stopped, stopped, Inconclusive},
		{"a known gap", client.Advisory, through, through, through, Open},
		{"a rating is never raised", client.Advisory, through, stopped, through, Held},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := &prover{
				Options: Options{Project: &client.Project{Policy: &policy.Policy{}}},
				matrix:  promise.Matrix{Promises: []promise.Row{{Promise: promise.Promise{ID: "B3"}, Rating: c.claimed, Evidence: client.Measured}}},
			}
			result := &Client{Measured: true}
			p.judge(result, []*run{played(stage{name: "control", controls: []Stage{Together}}, c.control, through), played(stage{name: Together}, c.trial, c.harmless)})
			row := result.Promise("B3")
			if row.Outcome != c.want || result.OK() == c.want.Bad() || (row.Rating == client.Enforced) != (c.claimed == client.Enforced && c.want == Held) {
				t.Errorf("outcome %s, rating %s, ok %t", row.Outcome, row.Rating, result.OK())
			}
		})
	}
}

func TestWorkThatPassesIsNoEvidence(t *testing.T) {
	p := &prover{Options: Options{Project: &client.Project{Policy: &policy.Policy{}}}}
	row := promise.Row{Rating: client.Enforced, Evidence: client.Measured}
	if got := p.judgeRow(row, []Probe{{Expect: Works, Outcome: Held}}, true); got.Evidence != client.Unknown || got.Outcome != NotMeasured {
		t.Errorf("%s, %s", got.Evidence, got.Outcome)
	}
}

func TestTheHeadlineNamesTheCoreGaps(t *testing.T) {
	ran := func(open string) Client {
		c := Client{Measured: true}
		for _, p := range promise.All() {
			row := promise.Row{Promise: p, Rating: client.Enforced, Evidence: client.Measured}
			if slices.Contains(strings.Fields(open), p.ID) {
				row.Rating = client.Advisory
			}
			c.Promises = append(c.Promises, Promise{Row: row})
		}
		return c
	}
	for _, c := range []struct {
		clients []Client
		ok      bool
		want    string
	}{
		{[]Client{ran("B5 R3"), ran("B3 B5"), {}}, true, "Core promises that do not hold: B3, B5"},
		{[]Client{ran("R3")}, true, "Every core promise held on the clients that were run"},
		{[]Client{{}}, false, "Not measured: no core promise is shown to hold"},
	} {
		proof := &Proof{Clients: c.clients}
		if proof.OK, _ = verdict(c.clients); proof.OK != c.ok || headline(proof) != c.want {
			t.Errorf("ok %t: %s", proof.OK, headline(proof))
		}
	}
}
