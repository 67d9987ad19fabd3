package prove_test

import (
	"testing"

	"heeler/internal/client/registry"
	"heeler/internal/policy"
	"heeler/internal/prove"
	"heeler/internal/testutil"
)

// Under version 2 the guard alone needs confinement to let a shell call run, and a
// sandbox alone hides fewer names.
func TestEachLayerAloneIsProvenUnderStrict(t *testing.T) {
	for _, pack := range registry.All() {
		if pack.Driver == nil || !pack.Driver.Sandbox && pack.Entry.Trust == nil {
			continue
		}
		t.Run(pack.Name(), func(t *testing.T) {
			bin := testutil.Client(t, pack, "")
			r := testutil.NewRepo(t, "go.sum", "sums\n", ".github/workflows/ci.yml", "on: push\n", policy.File, "version = 2\nclients = [\""+pack.Name()+"\"]\n"+tightest)
			r.Must("sync")
			r.Commit()
			if proof, got := proven(t, options(t, r, bin, prove.Guard, prove.Sandbox)); !proof.OK || !witnessed(got.Undo, "", prove.Held) {
				t.Errorf("%s\n%s", proof.Verdict, faults(got))
			}
		})
	}
}
