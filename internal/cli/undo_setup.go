package cli

import (
	"context"
	"errors"
	"os"

	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// checkpoints returns the store that covers dir, or nil. The policy only gives
// the bounds, so it may be broken or gone.
func checkpoints(dir string) (*checkpoint.Store, error) {
	home, err := state.Home(os.Getenv)
	if err != nil {
		return nil, err
	}
	bounds := policy.DefaultUndo()
	if joined := policy.JoinUndo(inforce.At(dir, os.Getenv).Policies()...); joined.Enabled {
		bounds = joined
	}
	return checkpoint.Find(home, dir, checkpoint.LimitsOf(bounds)), nil
}

// firstCheckpoint reads the whole tree now, so that no call has to wait for that.
// A failure does not undo the trust: it is said, and left for doctor.
func (a *app) firstCheckpoint() {
	in, _, err := guarded()
	if err != nil {
		return
	}
	store, err := checkpoint.For(os.Getenv, in.Policies()...)
	if err != nil {
		return
	}
	if records, _ := store.Records(); len(records) > 0 && store.Trouble() == nil {
		return
	}
	if _, err := store.Take(context.Background(), checkpoint.Record{Time: a.now, Reason: checkpoint.Baseline}); err != nil {
		store.NoteTrouble(err)
		newPrinter(os.Stderr).printf("heeler: no checkpoint could be taken: %s\n", checkpoint.Explain(err))
		return
	}
	if store.ClearTrouble(); a.format == "text" {
		a.printf("Took a first checkpoint, for `heeler undo`.\n")
	}
}

// leftCheckpoints is what uninstall did about the store.
type leftCheckpoints struct {
	Path    string `json:"path"`
	Bytes   int64  `json:"bytes"`
	Deleted bool   `json:"deleted"`
}

// offerCheckpoints deletes the store if the user wants that. A plain --yes does
// not say so, because the store may hold the only copy of some work.
func (a *app) offerCheckpoints(root string, f uninstallFlags, applied bool) (*leftCheckpoints, error) {
	store, err := checkpoint.Of(os.Getenv, root, policy.Undo{})
	if err != nil || !store.Exists() {
		return nil, nil //nolint:nilerr // without a state folder there is no store
	}
	left := &leftCheckpoints{Path: store.Dir, Bytes: store.Size()}
	if !applied {
		return left, nil
	}
	what := "the checkpoints of `heeler undo` (" + checkpoint.Megabytes(left.Bytes) + ", with copies of files such as .env)"
	if f.purge || f.checkpoints || !f.yes && a.interactive() && a.agrees("Also delete "+what+"?") {
		err = errors.Join(store.Remove(), a.removeWatch(root))
		left.Deleted = err == nil
	}
	if a.format == "text" && left.Deleted {
		a.printf("Deleted %s.\n", what)
	} else if a.format == "text" {
		a.printf("Kept %s in %s. `heeler uninstall --checkpoints` deletes them.\n", what, left.Path)
	}
	return left, err
}
