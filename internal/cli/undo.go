package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/guard/checkpoint"
)

type undoFlags struct {
	to                                  string
	yes, force, list, diff, prune, warm bool
}

func (a *app) undoCommand() *cobra.Command {
	var f undoFlags
	cmd := &cobra.Command{
		Use:   "undo [PATH...]",
		Short: "Put the working tree back to before the agent's last turn that changed it",
		Long: "Shows what it will do, asks, and takes a checkpoint first, so that --to can take the undo back. A file that\n" +
			"was changed after the turn is left alone and named. Run it again to go back one more turn.",
		Example: "  heeler undo\n  heeler undo src/api .env\n  heeler undo --list\n  heeler undo --to 12 --diff",
		RunE:    func(cmd *cobra.Command, paths []string) error { return a.undo(cmd.Context(), f, paths) },
	}
	yesFlag(cmd, &f.yes)
	cmd.Flags().StringVar(&f.to, "to", "", "go back to the checkpoint with this `ID`")
	cmd.Flags().BoolVar(&f.force, "force", false, "also put back files that were changed after the turn")
	cmd.Flags().BoolVar(&f.list, "list", false, "list the checkpoints, and what changed after each")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "show what the undo would change, line by line, and change nothing")
	cmd.Flags().BoolVar(&f.prune, "prune", false, "drop the checkpoints that are past the policy's bounds; hooks do this in the background")
	// A hook that ran out of time leaves the first reading of the tree to this.
	cmd.Flags().BoolVar(&f.warm, "warm", false, "")
	cmd.Flag("warm").Hidden = true
	return cmd
}

func (f undoFlags) request(paths []string) (req checkpoint.Request, err error) {
	alone := f.list || f.prune || f.warm
	if alone && (f.to != "" || f.force || f.diff || f.list && (f.prune || f.warm) || !f.list && len(paths) > 0) {
		return req, usageError{errors.New("--list takes only paths, and --prune nothing else")}
	}
	if f.to != "" {
		if req.To, err = strconv.Atoi(f.to); err != nil || req.To < 1 {
			return req, fmt.Errorf("%q is not a checkpoint's ID; `heeler undo --list` shows them", f.to)
		}
	}
	req.Force = f.force
	return req, nil
}

func (a *app) undo(ctx context.Context, f undoFlags, paths []string) error {
	req, err := f.request(paths)
	if err != nil {
		return err
	}
	dir, err := workingDir()
	if err != nil {
		return err
	}
	store, err := checkpoints(dir)
	switch {
	case err != nil:
		return err
	case store == nil && f.list:
		return a.showCheckpoints(nil, nil)
	case store == nil:
		return checkpoint.ErrNone
	}
	for _, path := range paths {
		abs, _ := filepath.Abs(path) // the working folder is known
		rel, inside := store.Rel(abs)
		if !inside || path == "" {
			return fmt.Errorf("%q is not inside %s, and checkpoints hold nothing else", path, store.Root)
		}
		req.Paths = append(req.Paths, rel)
	}
	req.Now = a.now
	switch {
	case f.prune:
		return a.prune(ctx, store)
	case f.warm:
		_, err := store.Take(ctx, checkpoint.Record{Time: a.now, Reason: checkpoint.Baseline})
		return err
	case f.list:
		listings, err := store.List(ctx, a.now, req.Paths)
		if err != nil {
			return err
		}
		return a.showCheckpoints(listings, paths)
	}
	plan, err := store.Plan(ctx, req)
	if err != nil {
		return err
	}
	if plan.Target.ID == 0 && slices.ContainsFunc(paths, absent) {
		return fmt.Errorf("there is no %s, and no turn deleted it; `heeler undo --list` shows what each turn changed", paths[slices.IndexFunc(paths, absent)])
	}
	return a.carryOut(ctx, store, plan, f)
}

func absent(path string) bool {
	_, err := os.Lstat(path)
	return err != nil
}

func (a *app) prune(ctx context.Context, store *checkpoint.Store) error {
	if err := store.Prune(ctx, a.now); err != nil {
		return err
	}
	size := store.Size()
	return a.show(struct {
		Bytes int64 `json:"bytes"`
	}{size}, func() { a.printf("The checkpoints take up %s.\n", checkpoint.Megabytes(size)) })
}

func (a *app) carryOut(ctx context.Context, store *checkpoint.Store, plan *checkpoint.Plan, f undoFlags) error {
	var diff string
	var err error
	if f.diff {
		if diff, err = undoDiff(store, plan.Steps); err != nil {
			return err
		}
	}
	if a.format == "text" {
		a.showUndoPlan(plan, diff, f)
		if trouble := store.Trouble(); trouble != nil {
			a.showTrouble(trouble)
		}
	}
	var before checkpoint.Record
	shown := len(plan.Kept)
	if len(plan.Steps) > 0 && !f.diff {
		if err = a.confirm(f.yes, "Undo as shown?"); err == nil {
			before, err = store.Apply(ctx, plan, time.Now())
		}
	}
	applied := before.ID != 0 && err == nil
	return cmp.Or(a.show(undoResult{
		Applied: applied, To: plan.Target.ID, Redo: before.ID, Changes: undoSteps(plan.Steps),
		Kept: list(plan.Kept), Lost: list(plan.Lost), Git: list(plan.Git), Diff: diff,
	}, func() {
		a.undoNotes("kept", plan.Kept[shown:])
		if applied {
			a.printf("Done. `heeler undo --to %d` takes this undo back.\n", before.ID)
		}
	}), err)
}
