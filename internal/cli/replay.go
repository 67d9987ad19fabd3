package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
	"heeler/internal/project/replay"
)

// replayMemory makes the collector work harder before the process nears 100 MB.
const replayMemory = 48 << 20

func (a *app) replayCommand() *cobra.Command {
	var since string
	var all bool
	cmd := &cobra.Command{
		Use:   "replay [FILE...]",
		Short: "Judge your past conversations under the policy; runs nothing",
		Long: "Reads your own transcripts of Claude Code, Codex, Gemini CLI and Copilot CLI, or the files and folders given.\n" +
			"Reports what each rule would have stopped, and which secret files have reached a model, never their\n" +
			"values. Without a policy it tries the built-in rules. Exits 1 if it finds either.",
		Example: "  heeler replay --since 30d\n  heeler replay --all --format json",
		RunE: func(_ *cobra.Command, paths []string) error {
			from, err := parseSince(since, a.now)
			if err != nil {
				return err
			}
			return a.replay(paths, replay.Options{Since: from, Now: a.now, Getenv: os.Getenv, Everywhere: all || len(paths) > 0})
		},
	}
	sinceFlag(cmd, &since, "")
	cmd.Flags().BoolVar(&all, "all", false, "also the conversations in other projects, as if they had this policy")
	return cmd
}

func (a *app) replay(paths []string, o replay.Options) error {
	dir, err := workingDir()
	if err != nil {
		return err
	}
	in := inforce.At(dir, os.Getenv)
	if err := in.Err(); err != nil {
		return err
	}
	o.Root, o.Policies = cmp.Or(append(slices.Clone(in.Roots), git.Top(fsys.Resolve(dir)), fsys.Resolve(dir))...), in.Policies()
	// A policy from outside the repository holds in all of them.
	o.Everywhere, o.Env = o.Everywhere || !in.Governed(), newHook(dir, a.now).Env
	if len(o.Policies) == 0 {
		builtIn, err := policy.Parse(o.Root, fmt.Appendf(nil, "version = %d\n", policy.Format))
		if o.Policies = append(o.Policies, builtIn); err != nil {
			return err
		}
	}
	var files []replay.File
	var folders []string
	switch {
	case len(paths) > 0:
		if files, err = replay.Named(paths); err != nil {
			return err
		}
	case in.Home == "":
		return in.Lost
	default:
		files, folders = replay.Find(client.NewWorkstation(o.Root, dir, os.Getenv))
	}
	debug.SetMemoryLimit(replayMemory)
	var done func()
	o.Progress, done = progress()
	r := replay.Run(files, o)
	if done(); len(paths) > 0 && r.Files == 0 && len(r.Problems) > 0 {
		return errors.New(r.Problems[0] + "; name a transcript of Claude Code, Codex, Gemini CLI or Copilot CLI")
	}
	if err := a.show(r, func() { a.replayed(r, folders, len(in.Roots) == 0) }); err != nil || r.Stopped+len(r.Secrets) == 0 {
		return err
	}
	return errFinding
}

// progress keeps one line up to date, if errors go to a terminal.
func progress() (tell func(done, total int64), end func()) {
	if !isTerminal(os.Stderr) {
		return nil, func() {}
	}
	var last time.Time
	var width int
	return func(done, total int64) {
			if time.Since(last) > 200*time.Millisecond {
				n, _ := fmt.Fprintf(os.Stderr, "\rReading transcripts: %d of %d MB", done>>20, max(done, total)>>20)
				last, width = time.Now(), max(width, n)
			}
		}, func() {
			fmt.Fprintf(os.Stderr, "\r%*s\r", width, "")
		}
}

func (a *app) replayed(r *replay.Report, folders []string, builtIn bool) {
	switch {
	case r.Calls > 0:
		if builtIn {
			a.printf("There is no policy here, so these are the built-in rules.\n")
		}
		a.printf("%s in %s: %d would have been stopped, interrupting %d of the conversations (%.0f%%).\n",
			count(r.Calls, "call"), count(r.Conversations, "conversation"), r.Stopped, r.Interrupted, 100*r.Share)
	case r.Files+r.Elsewhere == 0 && len(folders) > 0:
		a.printf("No transcript was found in %s.\n", strings.Join(folders, ", "))
	default:
		a.printf("No tool call was found to judge.\n")
	}
	if len(r.Rules) > 0 {
		rows := [][]string{{"RULE", "DENY", "ASK", "CONVERSATIONS", "FOR EXAMPLE"}}
		for _, rule := range r.Rules {
			rows = append(rows, []string{rule.Rule, strconv.Itoa(rule.Deny), strconv.Itoa(rule.Ask), strconv.Itoa(rule.Conversations), rule.Examples[0]})
		}
		a.printf("\n")
		a.table(rows)
	}
	a.leaks(r)
	if r.Elsewhere > 0 {
		a.printf("Left out %s of other projects; --all judges those too.\n", count(r.Elsewhere, "transcript"))
	}
	if s := r.Skipped; s != (replay.Skipped{}) {
		a.printf("Skipped %s: %d torn, %d unknown, %d over %d MB.\n", count(s.Torn+s.Unknown+s.TooLong, "line"), s.Torn, s.Unknown, s.TooLong, replay.MaxLine>>20)
	}
	for _, problem := range r.Problems {
		a.printf("Skipped %s.\n", problem)
	}
}

func (a *app) leaks(r *replay.Report) {
	if len(r.Secrets) == 0 {
		if r.Calls > 0 {
			a.printf("\nNo secret file was seen to reach a model.\n")
		}
		return
	}
	a.printf("\nThese secret files have reached a model. Rotate what they held:\n")
	rows := [][]string{{"FILE", "SEEN", "CONVERSATIONS", "CLIENTS", "LAST"}}
	for _, leak := range r.Secrets {
		seen, last := "a call read it", "unknown"
		if leak.Current {
			seen = "a value that it holds today"
		}
		if !leak.Last.IsZero() {
			last = leak.Last.Local().Format(time.DateOnly)
		}
		rows = append(rows, []string{leak.Path, seen, strconv.Itoa(leak.Conversations), strings.Join(leak.Clients, ", "), last})
	}
	a.table(rows)
}
