package cli

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/inforce"
	"heeler/internal/project/fleet"
)

func (a *app) statusCommand() *cobra.Command {
	var all bool
	var since, report string
	cmd := &cobra.Command{
		Use:   "status [DIR...]",
		Short: "Show protection, drift and stops, one line a repository",
		Long: "Covers the folders given, or this checkout; outside one, or with --all, each that you have trusted or worked\n" +
			"in. A folder of checkouts stands for those in it. Stops are counted over 30 days. Exits 1 if one has an error.",
		Example: "  heeler status --all\n  heeler status ~/src --report status.html",
		RunE: func(_ *cobra.Command, dirs []string) error {
			from, err := parseSince(since, a.now)
			if err != nil {
				return err
			}
			roots, err := checkouts(dirs, all)
			if err != nil {
				return err
			}
			return a.status(fleet.Survey(roots, os.Getenv, from, a.now), report)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "every known checkout")
	cmd.Flags().StringVar(&report, "report", "", "also write one HTML page to `FILE`")
	sinceFlag(cmd, &since, "30d")
	return cmd
}

// rememberCheckout makes the checkout known to status before its first call.
func rememberCheckout() {
	if s, err := store(); err == nil {
		s.Remember()
	}
}

func checkouts(dirs []string, all bool) ([]string, error) {
	if len(dirs) == 0 && !all {
		dir, err := workingDir()
		if err != nil {
			return nil, err
		}
		top := git.Top(fsys.Resolve(dir))
		if inforce.At(dir, os.Getenv).Governed() {
			top = dir
		}
		dirs, all = client.If(top != "", top), top == ""
	}
	roots, err := fleet.Named(dirs, os.Getenv)
	if err != nil || !all {
		return roots, err
	}
	known, err := fleet.Known(os.Getenv)
	return append(roots, known...), err
}

func (a *app) status(s *fleet.Status, report string) error {
	if report != "" {
		page, err := s.HTML()
		if err != nil {
			return err
		}
		if err := fsys.WriteFile(fsys.Resolve(report), page, 0o644); err != nil {
			return fmt.Errorf("cannot write %s: %s; name a file in a writable folder", report, fsys.Cause(err))
		}
	}
	if err := a.show(s, func() { a.statusTable(s, report) }); err != nil || s.OK {
		return err
	}
	return errFinding
}

func (a *app) statusTable(s *fleet.Status, report string) {
	if len(s.Repositories) == 0 {
		a.printf("No checkout is known yet. Run `heeler trust` in one, or name folders: heeler status DIR...\n")
		return
	}
	rows := [][]string{{"REPOSITORY", "PROTECTION", "POLICY", "DRIFT", "DENY", "ASK", "OBSERVED", "EXPIRING", "PROBLEM"}}
	for _, r := range s.Repositories {
		var expiring, problem string
		if len(r.Expiring) > 0 {
			expiring = andMore(r.Expiring[0].ID+" "+r.Expiring[0].Expires, len(r.Expiring))
		}
		if len(r.Findings) > 0 {
			problem = andMore(strings.TrimSpace(r.Findings[0].Code+" "+r.Findings[0].Client), len(r.Findings))
		}
		rows = append(rows, []string{
			r.Root, string(r.Protection), cmp.Or(r.PolicyNames(), "none"), strconv.Itoa(r.Drift),
			strconv.Itoa(r.Stops.Deny), strconv.Itoa(r.Stops.Ask), strconv.Itoa(r.Stops.Observed), cmp.Or(expiring, "-"), problem,
		})
	}
	a.table(withoutEmpty(rows, 8))
	a.printf("\nStops are counted since %s.", s.Since.Local().Format(time.DateOnly))
	if !s.OK {
		a.printf(" `heeler -C DIR doctor` explains a problem.")
	}
	if report != "" {
		a.printf(" Wrote %s.", report)
	}
	a.printf("\n")
}

func andMore(first string, all int) string {
	if all > 1 {
		return fmt.Sprintf("%s (+%d)", first, all-1)
	}
	return first
}
