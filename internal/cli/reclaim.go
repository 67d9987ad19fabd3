package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/fsys"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/restore"
)

func (a *app) reclaimCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reclaim [PATH...]",
		Short: "Bring back a change of yours that Heeler took for a script's",
		Long: "A protected file that changes while an agent's command runs is put back, whoever changed it, and what\n" +
			"stood there is kept. This brings back the last such version of each path, and keeps the present one in\n" +
			"turn. Without a path, lists the kept versions.",
		Example: "  heeler reclaim\n  heeler reclaim .github/workflows/ci.yml",
		RunE: func(cmd *cobra.Command, paths []string) error {
			_, station, err := guarded()
			if err != nil {
				return err
			}
			w, err := newHook(station.Root, a.now).Watch(station.Root)
			if err != nil {
				return err
			}
			if len(paths) == 0 {
				return a.showReplaced(w.Replaced())
			}
			return a.reclaim(cmd.Context(), w, paths)
		},
	}
}

func (a *app) showReplaced(versions []restore.Replaced) error {
	return a.show(struct {
		Versions []restore.Replaced `json:"versions"`
	}{append([]restore.Replaced{}, versions...)}, func() {
		rows := [][]string{{"TIME", "PATH", "COPY"}}
		for _, v := range versions {
			rows = append(rows, []string{v.Time.Local().Format(time.DateTime), v.Path, v.Copy})
		}
		if len(versions) == 0 {
			a.printf("Nothing has been put aside in this project.\n")
		} else {
			a.table(rows)
		}
	})
}

func (a *app) reclaim(ctx context.Context, w *restore.Watch, paths []string) error {
	versions := w.Replaced()
	slices.Reverse(versions)
	var chosen []restore.Replaced
	for _, given := range paths {
		// A message gives the path from the root, and a shell completes it from here.
		full := filepath.Join(fsys.Resolve(filepath.Dir(given)), filepath.Base(given))
		i := slices.IndexFunc(versions, func(v restore.Replaced) bool { return filepath.Join(w.Root, v.Path) == full })
		if i < 0 {
			i = slices.IndexFunc(versions, func(v restore.Replaced) bool { return v.Path == filepath.ToSlash(given) })
		}
		if i < 0 {
			return fmt.Errorf("no version of %s has been put aside; `heeler reclaim` lists those that have", given)
		}
		if !slices.Contains(chosen, versions[i]) {
			chosen = append(chosen, versions[i])
		}
	}
	for _, version := range chosen {
		if err := w.Reclaim(ctx, version); err != nil {
			return fmt.Errorf("cannot bring back %s: %w; it lies in %s", version.Path, err, version.Copy)
		}
	}
	return a.show(struct {
		Reclaimed []restore.Replaced `json:"reclaimed"`
	}{chosen}, func() {
		for _, version := range chosen {
			a.printf("Brought back %s as it was at %s.\n", version.Path, version.Time.Local().Format(time.DateTime))
		}
	})
}

// vouchFor keeps what a command changes from being put back, should an agent's call
// be running meanwhile.
func (a *app) vouchFor(cmd *cobra.Command) {
	fromSources := slices.Contains([]string{"init", "sync", "upgrade", "except", "update"}, cmd.Name())
	anyFile := cmd.Name() == "undo" || cmd.Name() == "reclaim"
	run := cmd.RunE
	if !fromSources && !anyFile && cmd.Name() != "uninstall" && cmd.Name() != "trust" {
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, err := workingDir()
		if err != nil || slices.ContainsFunc([]string{"dry-run", "list", "diff", "prune", "warm"}, cmd.Flags().Changed) || cmd.Name() == "reclaim" && len(args) == 0 {
			return run(cmd, args)
		}
		if fromSources {
			defer func() { inforce.At(dir, os.Getenv).Keep() }()
		}
		for _, w := range newHook(dir, a.now).Watches(dir) {
			done, err := w.Vouch(cmd.Context(), fromSources, anyFile)
			defer func() {
				if err := errors.Join(err, done()); err != nil {
					newPrinter(os.Stderr).printf("heeler: an agent's call is running, and these changes may be put back when it ends: %v\n", err)
				}
			}()
		}
		return run(cmd, args)
	}
}

func (a *app) removeWatch(root string) error {
	w, err := newHook(root, a.now).Watch(root)
	if err != nil {
		return err
	}
	return w.Remove()
}
