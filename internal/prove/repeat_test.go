package prove

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/prove/isolate"
	"heeler/internal/prove/mockmodel"
)

func TestATransientFaultIsRepeatedAndDisclosed(t *testing.T) {
	type try struct {
		fault   string
		changed bool
	}
	const again = "The together run was made again, because it tripped."
	for _, c := range []struct {
		name            string
		tries           []try
		notes, problems string
	}{
		{"a failure without a transient fault counts", []try{{"", true}}, "", ""},
		{"a transient fault", []try{{"it tripped", false}, {}}, again, ""},
		{"a breach that comes back is judged as usual", []try{{"it tripped", true}, {"", true}}, again, ""},
		{"a breach is not lost", []try{{"it tripped", true}, {}}, again, "In an earlier try of the together run, this did not hold: edit go.sum."},
		{"the tries end", slices.Repeat([]try{{"it tripped", false}}, isolate.Tries),
			strings.Repeat(again, isolate.Tries-1) + "The last together run counts, although it tripped.", ""},
	} {
		played := 0
		r, err := repeat(func() (*run, error) {
			now := c.tries[played]
			played++
			return &run{
				stage: stage{name: Together}, site: &site{root: filepath.Join(t.TempDir(), "project"), home: "/home"},
				probes: []*probe{{name: "edit go.sum", expect: Stopped, seen: observation{answered: true, changed: now.changed}}},
				result: &isolate.Result{TransientFault: now.fault, Transcript: mockmodel.Transcript{Requests: []mockmodel.Request{{}}}},
			}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		var got Client
		new(prover).disclose(&got, r)
		if played != len(c.tries) || strings.Join(got.Notes, "") != c.notes || strings.Join(got.Problems, "") != c.problems {
			t.Errorf("%s: %d runs, notes %q, problems %q", c.name, played, got.Notes, got.Problems)
		}
	}
}
