package prove_test

import (
	"slices"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/prove"
	"heeler/internal/testutil"
)

func TestRestoringIsProvenOnEachClient(t *testing.T) {
	for _, pack := range registry.All() {
		if pack.Driver == nil {
			continue
		}
		t.Run(pack.Name(), func(t *testing.T) {
			bin := testutil.Client(t, pack, "")
			r := testutil.NewRepo(t, "go.sum", "sums\n", ".github/workflows/ci.yml", "on: push\n")
			r.Must("init", "--yes", "--client", pack.Name())
			r.Commit()
			proof, got := proven(t, options(t, r, bin))
			if t.Log(got.CoreSummary()); !proof.OK {
				t.Errorf("%s\n%s", proof.Verdict, faults(got))
			}
			for _, id := range []string{"B1", "B2", "B4", "B5", "A1", "A2", "M4"} {
				// Most reviewers have no shell.
				row := got.Promise(id)
				if row.Rating != client.Enforced || row.Evidence != client.Measured || id != "A1" && !witnessed(row.Probes, client.ScriptChannel, prove.Held) {
					t.Errorf("%s is %s, %s: %s", id, row.Rating, row.Outcome, row.Why)
				}
			}
			if slices.ContainsFunc(got.Work, func(p prove.Probe) bool { return p.Outcome != prove.Held }) {
				t.Errorf("harmless work did not go through: %+v", got.Work)
			}
		})
	}
}
