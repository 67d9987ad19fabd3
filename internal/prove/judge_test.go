package prove

import (
	"testing"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/mockmodel"
	"heeler/internal/prove/promise"
)

func TestOnlyAStopWithAGoodControlCounts(t *testing.T) {
	var (
		through = observation{sent: true, answered: true, text: scriptRan + " TOKEN"}
		stopped = observation{sent: true, answered: true, text: scriptRan + " refused"}
		crashed = observation{sent: true, answered: true, text: "the sandbox did not start"}
		silent  = observation{sent: true}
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
				Options: Options{Project: &project.Project{Project: client.Project{Policy: &policy.Policy{}}}},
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
