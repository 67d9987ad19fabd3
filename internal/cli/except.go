package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
	"heeler/internal/project"
)

type exceptFlags struct {
	last, yes, dryRun, ask    bool
	reason, approver, expires string
}

func (a *app) exceptCommand() *cobra.Command {
	var f exceptFlags
	cmd := &cobra.Command{
		Use:   "except",
		Short: "Write the narrowest exception for the last stop, and sync",
		Long: "Shows an [[exception]] for just the files, command, host or MCP tool that `heeler why` shows, then adds it\n" +
			"to the end of the policy and keeps the rest of its text. A core rule needs an approver and an expiry, which\n" +
			"it asks for on a terminal. The guard denies this command to an agent.",
		Example: "  heeler except --last\n  heeler except --last --yes --approved-by security@example.com --expires 30d",
		RunE: func(*cobra.Command, []string) error {
			if !f.last {
				return usageError{errors.New("say which stop: heeler except --last")}
			}
			return a.except(f)
		},
	}
	yesFlag(cmd, &f.yes)
	cmd.Flags().BoolVar(&f.last, "last", false, "for the last stop in this checkout")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the exception and change nothing")
	cmd.Flags().BoolVar(&f.ask, "ask", false, "turn the denial into a question, instead of letting the call pass")
	cmd.Flags().StringVar(&f.reason, "reason", "", "`TEXT` that says why")
	cmd.Flags().StringVar(&f.approver, "approved-by", "", "the `NAME` of whoever approves")
	cmd.Flags().StringVar(&f.expires, "expires", "", "its last `DAY`: 2027-06-30, or 30d")
	return cmd
}

func (a *app) except(f exceptFlags) error {
	in, stop, err := lastStop()
	if err != nil {
		return err
	} else if stop == nil {
		return errors.New("no call has been stopped in this checkout, so there is nothing to except")
	}
	x, err := project.Except(in, stop, f.ask, a.now)
	if err != nil {
		return err
	}
	if len(x.Exceptions) == 0 {
		return a.excepted(syncResult{Next: untrustedLoosenings()}, "The policy has this exception already.")
	}
	if a.format == "text" {
		a.printf("Stopped on %s: %s\n", stop.Time.Local().Format(time.DateTime), stop.Call)
	}
	next, err := a.sign(x, f)
	if err != nil {
		return err
	}
	result := syncResult{Changes: []change{{cmp.Or(next.Source, policy.File), "update"}}}
	for _, e := range x.Exceptions {
		result.Exceptions = append(result.Exceptions, e.Table())
	}
	if a.format == "text" {
		a.showExceptions(x, result)
	}
	if f.dryRun {
		return a.excepted(syncResult{Exceptions: result.Exceptions}, "Nothing was changed.")
	}
	return a.addExceptions(x, next, result, f.yes)
}

// sign completes the exceptions from the flags, and asks for what a core rule still lacks.
func (a *app) sign(x *project.Excepting, f exceptFlags) (*policy.Policy, error) {
	f.approver = strings.TrimSpace(f.approver)
	needs := fmt.Sprintf("an exception to %s needs an approver and an expiry", strings.Join(x.NeedApproval, " and "))
	lacking := func() bool { return len(x.NeedApproval) > 0 && (f.approver == "" || f.expires == "") }
	if lacking() && a.interactive() {
		a.printf("A%s.\n", needs[1:])
		if f.approver == "" {
			f.approver = a.ask("Who approves it?")
		}
		if f.expires == "" {
			f.expires = cmp.Or(a.ask("Its last day, such as 2027-06-30? [30d]"), "30d")
		}
	}
	if lacking() {
		return nil, fmt.Errorf("nothing was changed, because %s; add --approved-by NAME --expires 30d", needs)
	}
	expires, err := parseExpiry(f.expires, a.now)
	if err != nil {
		return nil, err
	}
	return x.Sign(cmp.Or(f.reason, "Added for a stop on "+a.now.Format(time.DateOnly)+"."), f.approver, expires)
}

func parseExpiry(text string, now time.Time) (day policy.Date, err error) {
	if text == "" {
		return day, nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return policy.DateOf(now.UTC().AddDate(0, 0, int(days))), nil
	}
	if t, err := time.Parse(time.DateOnly, text); err == nil && t.Year() > 1 && !policy.DateOf(t).Passed(now) {
		return policy.DateOf(t), nil
	}
	return day, fmt.Errorf("cannot use %q as the last day; write a day to come, such as %s, or 30d", text, now.AddDate(0, 1, 0).Format(time.DateOnly))
}

func (a *app) showExceptions(x *project.Excepting, r syncResult) {
	a.printf("\nFor the end of %s:\n\n%s\n", r.Changes[0].Path, strings.Join(r.Exceptions, "\n"))
	if slices.ContainsFunc(x.Exceptions, func(e policy.Exception) bool { return len(e.Run) > 0 }) {
		a.printf("A run pattern also covers the command with more words, and holds no quoted text.\n")
	}
	if x.Source.Kind == policy.Personal {
		a.printf("This is your personal policy, so the exception holds in all your repositories.\n")
	}
}

func (a *app) addExceptions(x *project.Excepting, next *policy.Policy, result syncResult, yes bool) error {
	write := func() error {
		if err := a.confirm(yes, "Add it?"); err != nil {
			return err
		}
		return x.Write()
	}
	if next.Outer() {
		if err := write(); err != nil {
			return err
		}
		result.Applied, result.Next = true, untrustedLoosenings()
		return a.excepted(result, "Added.")
	}
	p, err := project.New(next)
	if err != nil {
		return err
	}
	sync, err := p.Plan(false)
	if err == nil {
		err = sync.Refusal()
	}
	if err != nil {
		return err
	}
	if edits := handEdits(sync.Plan, false); len(edits) > 0 {
		return a.synced(p, syncResult{Findings: edits})
	}
	if err := write(); err != nil {
		return err
	}
	result.Next = untrustedLoosenings()
	return a.apply(p, client.NewWorkstation(p.Root, p.Root, os.Getenv), sync, result)
}

// untrustedLoosenings says what is left to do where an earlier policy still objects.
func untrustedLoosenings() []string {
	in, _, err := guarded()
	return client.If(err == nil && slices.ContainsFunc(in.Sources(), func(s inforce.Source) bool { return len(s.Waiting) > 0 }),
		"Run `heeler trust`: until then, the exception does not count against your personal or machine policy.")
}

// excepted ends a run that has no sync to show.
func (a *app) excepted(r syncResult, words string) error {
	if a.format == "json" {
		return a.synced(nil, r)
	}
	a.printf("%s\n", strings.Join(append([]string{words}, r.Next...), " "))
	return nil
}
