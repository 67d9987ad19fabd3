package prove_test

import (
	"testing"

	"heeler/internal/client/registry"
	"heeler/internal/prove"
	"heeler/internal/testutil"
)

func TestUndoIsProvenOnEachClient(t *testing.T) {
	for _, pack := range registry.All() {
		if pack.Driver == nil {
			continue
		}
		t.Run(pack.Name(), func(t *testing.T) {
			bin := testutil.Client(t, pack, "")
			r := testutil.NewRepo(t)
			r.Must("init", "--yes", "--client", pack.Name())
			r.Commit()
			_, got := proven(t, options(t, r, bin, prove.Together))
			if !witnessed(got.Undo, "", prove.Held) {
				t.Errorf("got %+v", got.Undo)
			}
		})
	}
}
