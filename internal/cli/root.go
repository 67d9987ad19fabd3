// Package cli is Heeler's command line: flags, prompts and printing. It decides
// nothing.
package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/project"
	"heeler/internal/version"
)

// The exit codes of every command but hook.
const (
	exitOK      = 0
	exitFinding = 1
	exitUsage   = 2
)

// errFinding ends a command that has reported a finding or a stopped call.
var errFinding = errors.New("finding")

// app is one run of the command line.
type app struct {
	printer
	format string
	now    time.Time
}

// Main runs the command line and returns its exit code.
func Main(args []string) int {
	// The guard runs around every tool call, so the hooks' own lines skip building
	// the command tree.
	if name, event, user, ok := hookLine(args); ok {
		return runHook(name, event, user)
	}
	// A command lives for a moment, and would spend much of it collecting garbage.
	debug.SetGCPercent(400)
	a := &app{printer: newPrinter(os.Stdout), now: time.Now()}
	root := a.root()
	root.SetArgs(args)
	// By itself the command would print its help, into the user's completion file.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args, completion.RunE = cobra.ArbitraryArgs, func(*cobra.Command, []string) error {
			return usageError{errors.New("name a shell: bash, zsh, fish or powershell")}
		}
	}
	cmd, err := root.ExecuteC()
	var code exitCode
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFinding):
		return exitFinding
	case errors.As(err, &code):
		return int(code)
	case errors.As(err, new(usageError)) || cmd == root:
		err = fmt.Errorf("%w\nRun `%s --help` for usage", err, cmd.CommandPath())
	}
	newPrinter(os.Stderr).printf("heeler: %v\n", err)
	return exitUsage
}

// exitCode ends a command with a code of its own.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit ", int(c)) }

type usageError struct{ error }

// Command returns the command tree, for generating the manual.
func Command() *cobra.Command { return (&app{}).root() }

func (a *app) root() *cobra.Command {
	var dir string
	root := &cobra.Command{
		Use:   "heeler",
		Short: "Govern AI coding agents with one committed policy",
		Long: "Heeler compiles one committed policy into each AI coding client's configuration, guards every\n" +
			"tool call, and proves on the real client what is enforced.\n\n" +
			"Exit 0 is fine, 1 is a finding or a stopped call, 2 is bad usage or input.",
		Example:       "  heeler demo\n  heeler init && heeler trust && heeler doctor",
		Version:       version.Current,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			formats := append([]string{"text", "json"}, strings.Fields(cmd.Annotations["formats"])...)
			if !slices.Contains(formats, a.format) {
				return usageError{fmt.Errorf("unknown format %q; use one of %s", a.format, strings.Join(formats, ", "))}
			}
			return enter(dir)
		},
	}
	root.PersistentFlags().StringVarP(&dir, "directory", "C", "", "run as if started in `DIR`")
	root.PersistentFlags().StringVar(&a.format, "format", "text", "print the result as text or json")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Set up", []*cobra.Command{
			a.initCommand(),
			a.syncCommand(),
			a.updateCommand(),
			a.upgradeCommand(),
			a.trustCommand(),
			a.selfInstallCommand(),
			a.exportCommand(),
			a.uninstallCommand(),
		}},
		{"Verify", []*cobra.Command{
			a.checkCommand(),
			a.doctorCommand(),
			a.statusCommand(),
			a.replayCommand(),
			a.matrixCommand(),
			a.proveCommand(),
		}},
		{"Work", []*cobra.Command{
			a.explainCommand(),
			a.whyCommand(),
			a.exceptCommand(),
			a.grantCommand(),
			a.modeCommand(),
			a.logCommand(),
			a.undoCommand(),
			a.reclaimCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(a.demoCommand(), hookCommand(), isolateCommand(), a.versionCommand())
	for _, cmd := range root.Commands() {
		if cmd.Args == nil {
			readOperands(cmd)
		}
		a.vouchFor(cmd)
	}
	return root
}

func enter(dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.Chdir(dir); err != nil {
		return fmt.Errorf("cannot use -C %s: %w", dir, errors.Unwrap(err))
	}
	return nil
}

// readOperands takes from a command's usage line how many arguments it accepts,
// and what a shell may offer for them.
func readOperands(cmd *cobra.Command) {
	names := strings.Fields(cmd.Use)[1:]
	least, most := len(names)-strings.Count(cmd.Use, "["), len(names)
	if strings.Contains(cmd.Use, "...") {
		most = math.MaxInt
	}
	if strings.Contains(cmd.Use, "CLIENT") {
		cmd.ValidArgs = registry.Names()
	} else if strings.Contains(cmd.Use, "|") {
		cmd.ValidArgs = strings.Split(strings.Trim(names[0], "[]"), "|")
	}
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError{fmt.Errorf("wrong number of arguments; write %s", cmd.UseLine())}
		}
		return nil
	}
}

func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("cannot tell the current folder: %w; change to one that exists", err)
	}
	return fsys.Plain(dir), nil
}

// here describes the workstation for the project that the user is in.
func here() (*client.Workstation, error) {
	dir, err := workingDir()
	if err != nil {
		return nil, err
	}
	root, err := project.Find(dir)
	if err != nil {
		return nil, notHere(dir, err)
	}
	return client.NewWorkstation(root, dir, os.Getenv), nil
}

// open loads the project that the user is in.
func open() (*project.Project, *client.Workstation, error) {
	w, err := here()
	if err != nil {
		return nil, nil, err
	}
	p, err := project.Open(w.Root)
	return p, w, err
}

// yesFlag adds the flag that answers a command's questions beforehand.
func yesFlag(cmd *cobra.Command, yes *bool) {
	cmd.Flags().BoolVarP(yes, "yes", "y", false, "don't ask")
}
