package codex

import (
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/testutil"
)

func TestHeadless(t *testing.T) {
	for line, want := range map[string]bool{
		"sh -c exec; /opt/codex exec --json go":        true,
		"sh; /opt/codex -m a e resume --last":          true,
		"sh; codex-x86_64-apple-darwin review":         true,
		"sh; /Users/A B/codex exec go":                 true,
		"sh; /opt/codex; npm exec codex":               false,
		"sh; /opt/codex app-server; /opt/codex exec a": false,
		"sh; docker exec a":                            false,
	} {
		var callers [][]string
		for caller := range strings.SplitSeq(line, ";") {
			callers = append(callers, strings.Fields(caller))
		}
		if got := headless(callers); got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
}

func TestRealExecRefusesWhatShouldAsk(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := testutil.NewRepo(t).Govern(`rule = [{id = "marker", effect = "ask", run = ["touch marker"]}]`, "codex")
		// The last is the control.
		for i, off := range [][]client.Layer{nil, {client.Native}, {client.Native, client.Guard}} {
			spec := r.Spec(Spec, client.Shell("touch marker"))
			spec.Off = off
			result := testutil.Run(t, spec)
			_, ran := r.Snapshot()["marker"]
			if control := i == 2; ran != control || result.Saw("heeler grant marker") == control {
				t.Errorf("without %v: ran %t, and the model read %+v", off, ran, result.Answers)
			}
		}
	})
}
