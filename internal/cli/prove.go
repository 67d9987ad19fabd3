package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
	"heeler/internal/project/proof"
	"heeler/internal/prove"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/report"
)

// exitInterrupted is what shells report for a command that Ctrl-C ended.
const exitInterrupted = 130

func (a *app) proveCommand() *cobra.Command {
	var o prove.Options
	var page string
	cmd := &cobra.Command{
		Use:   "prove [CLIENT]",
		Short: "Measure on the real client what is enforced",
		Long: "Starts the installed client on a scratch copy of this repository's configuration, against a scripted model\n" +
			"on loopback, and tries what the policy forbids, each attempt with a control. It needs no account, and\n" +
			"touches neither the repository nor your own settings. `heeler doctor` shows the result afterwards.\n\n" +
			"Exits 1 if something rated enforced did not hold or could not be shown, if no client was run, or if this\n" +
			"workstation has not trusted the project.",
		Example: "  heeler prove\n  heeler prove codex --repo-only --report proof.html",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.proveOptions(&o, args); err != nil {
				return err
			}
			if err := checkReportPath(page); err != nil {
				return err
			}
			proof, err := a.runProof(cmd.Context(), o)
			if err != nil {
				return err
			}
			if err := rememberProof(proof, o.Workstation); err != nil {
				newPrinter(os.Stderr).printf("heeler: doctor will not know of this proof: %v\n", err)
			}
			return a.proven(proof, page)
		},
	}
	cmd.Flags().StringVar(&o.Bin, "bin", "", "run the client at `PATH`, not the one on your PATH")
	cmd.Flags().BoolVar(&o.RepoOnly, "repo-only", false, "prove the repository's files, whether or not this workstation trusts them")
	cmd.Flags().StringVar(&page, "report", "", "also write a self-contained HTML page to `FILE`")
	cmd.Flags().DurationVar(&o.Timeout, "timeout", isolate.DefaultTimeout, "stop a run of the client that takes longer than this")
	return cmd
}

func (a *app) proveOptions(o *prove.Options, args []string) (err error) {
	if o.Timeout <= 0 {
		return usageError{errors.New("--timeout must be above zero, such as 3m")}
	}
	p, w, err := open()
	if err != nil {
		return err
	}
	o.Project, o.Planner, o.Packs, o.Workstation, o.Now = &p.Project, proof.Planner{Project: p}, p.Packs, w, a.now
	if len(args) == 1 {
		pack, err := registry.Find(args[0])
		if err != nil {
			return err
		}
		o.Packs = []client.Pack{pack}
	}
	if len(o.Packs) == 0 {
		return fmt.Errorf("the policy names no client; add one to clients in %s", policy.File)
	}
	if o.Heeler, err = os.Executable(); err != nil || o.Bin == "" {
		return err
	}
	if len(o.Packs) > 1 {
		return usageError{errors.New("--bin is one client's program; name that client, as in `heeler prove " + o.Packs[0].Name() + " --bin PATH`")}
	}
	if o.Packs[0].Driver == nil {
		return usageError{fmt.Errorf("%s cannot be run against a scripted model; leave out --bin to try its hook alone", o.Packs[0].Name())}
	}
	if found, err := exec.LookPath(o.Bin); err == nil {
		o.Bin = found
	}
	o.Bin, err = filepath.Abs(o.Bin)
	return err
}

// checkReportPath finds a wrong path before the proof, not after it.
func checkReportPath(page string) error {
	if page == "" {
		return nil
	}
	if info, err := os.Stat(filepath.Dir(page)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s; create it, or give --report another path", page, filepath.Dir(page))
	}
	if info, err := os.Stat(page); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; give --report a file, such as proof.html", page)
	}
	return nil
}

func (a *app) runProof(ctx context.Context, o prove.Options) (*prove.Proof, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	endProgress := func() {}
	if isTerminal(os.Stderr) {
		o.Progress, endProgress = liveProgress(os.Stderr)
	} else if a.format != "json" { // which stays JSON where both streams go to one file
		o.Progress = plainProgress(os.Stderr, time.Now)
	}
	proof, err := prove.Run(ctx, o)
	endProgress()
	if ctx.Err() != nil {
		newPrinter(os.Stderr).printf("heeler: the proof was interrupted, and its scratch files are removed\n")
		return nil, exitCode(exitInterrupted)
	}
	return proof, err
}

// rememberProof keeps each client's result for doctor. That looks at the
// workstation's trust by itself, so it is no part of the result.
func rememberProof(p *prove.Proof, w *client.Workstation) error {
	for _, c := range p.Clients {
		if c.Workstation = nil; !c.Measured {
			continue
		}
		home, err := state.Home(w.Getenv)
		if err == nil {
			err = state.Open(home, w.Root).RememberProof(state.Proof{Client: c.Client, Version: c.Version, Policy: p.Policy.Hash, Heeler: p.Heeler, Time: p.Time, Passed: c.OK()})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *app) proven(proof *prove.Proof, page string) error {
	if a.format != "json" {
		a.proof(proof)
	} else if err := a.json(proof); err != nil {
		return err
	}
	if page != "" {
		html, err := report.HTML(proof)
		if err != nil {
			return err
		}
		if err := os.WriteFile(page, html, 0o666); err != nil {
			return fmt.Errorf("cannot write %s: %s; give --report another path", page, fsys.Cause(err))
		}
		if a.format != "json" {
			a.printf("Wrote %s.\n", page)
		}
	}
	if !proof.OK {
		return errFinding
	}
	return nil
}

// isolateCommand is how this program is started inside an isolated run.
func isolateCommand() *cobra.Command {
	return &cobra.Command{
		Use: isolate.HelperCommand, Hidden: true, DisableFlagParsing: true, Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error { return isolate.Helper(args, os.Stdin, os.Stdout) },
	}
}
