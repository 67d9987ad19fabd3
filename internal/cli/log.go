package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/action"
	"heeler/internal/client/registry"
	"heeler/internal/guard/state"
	"heeler/internal/match"
)

func (a *app) logCommand() *cobra.Command {
	var f state.Filter
	var since string
	var summary, all, verify bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what was decided in this checkout",
		Long: "Lists the guard's verdicts and every grant and mode change, the oldest first. The log holds no commands,\n" +
			"paths of calls or content, unless the policy sets [log] detail. With --format json it prints JSON Lines.",
		Example: "  heeler log --since 24h --verdict deny\n  heeler log --summary\n  heeler log --all --verify",
		RunE: func(*cobra.Command, []string) error {
			verdicts := []string{string(action.Pass), string(action.Ask), string(action.Deny), string(state.Observed)}
			if f.Verdict != "" && !slices.Contains(verdicts, string(f.Verdict)) {
				return fmt.Errorf("unknown verdict %q; %s", f.Verdict, match.Hint(string(f.Verdict), verdicts))
			}
			if _, err := registry.Find(f.Client); err != nil && f.Client != "" {
				return err
			}
			var err error
			if f.Since, err = parseSince(since, a.now); err != nil {
				return err
			}
			stores, err := storesOf(all)
			if err != nil {
				return err
			} else if verify {
				return a.verify(stores)
			}
			return a.log(stores, f, summary, all)
		},
	}
	sinceFlag(cmd, &since, "")
	cmd.Flags().StringVar(&f.Client, "client", "", "only calls from this `CLIENT`")
	cmd.Flags().StringVar(&f.Rule, "rule", "", "only lines about this `RULE`")
	cmd.Flags().StringVar((*string)(&f.Verdict), "verdict", "", "only calls with this `VERDICT`: pass, ask, deny or observed")
	cmd.Flags().StringVar(&f.Conversation, "conversation", "", "only the conversation whose `ID` starts so")
	cmd.Flags().IntVarP(&f.Last, "last", "n", 0, "only the newest `N` lines")
	cmd.Flags().BoolVar(&summary, "summary", false, "count by rule")
	cmd.Flags().BoolVar(&all, "all", false, "of every checkout")
	cmd.Flags().BoolVar(&verify, "verify", false, "check that no line was changed or removed; exits 1 if one was")
	for _, filter := range []string{"since", "client", "rule", "verdict", "conversation", "last", "summary"} {
		cmd.MarkFlagsMutuallyExclusive("verify", filter)
	}
	return cmd
}

func sinceFlag(cmd *cobra.Command, since *string, usual string) {
	cmd.Flags().StringVar(since, "since", usual, "only since `WHEN`: 30m, 7d, 2027-01-31 or an RFC 3339 time")
}

// storesOf returns the state of this checkout, or of all.
func storesOf(all bool) ([]state.Store, error) {
	if !all {
		s, err := store()
		return []state.Store{s}, err
	}
	home, err := state.Home(os.Getenv)
	if err != nil {
		return nil, err
	}
	return state.All(home)
}

func parseSince(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if d, err := time.ParseDuration(text); err == nil {
		return now.Add(-d), nil
	}
	if days, err := strconv.Atoi(strings.TrimSuffix(text, "d")); err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -days), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("cannot read --since %q; write 30m, 7d, 2027-01-31 or 2027-01-31T09:00:00Z", text)
}

// readLogs returns the lines of the logs as one, by time. One that cannot be read does
// not hide the others.
func readLogs(stores []state.Store, f state.Filter) (all []state.Entry, err error) {
	for _, s := range stores {
		entries, skipped, failure := s.ReadLog(f)
		if err = errors.Join(err, failure); skipped > 0 {
			newPrinter(os.Stderr).printf("heeler: skipped %s in %s\n", count(skipped, "unreadable line"), s.LogPath())
		}
		for i := range entries {
			if len(stores) > 1 {
				entries[i].Repository = cmp.Or(entries[i].Repository, s.Root())
			}
		}
		all = append(all, entries...)
	}
	if len(stores) > 1 {
		slices.SortStableFunc(all, func(a, b state.Entry) int { return a.Time.Compare(b.Time) })
	}
	return state.Newest(all, f.Last), err
}

func (a *app) log(stores []state.Store, f state.Filter, summary, all bool) error {
	entries, err := readLogs(stores, f)
	if err != nil && len(entries) == 0 {
		return err
	}
	switch {
	case summary && a.format == "json":
		return cmp.Or(a.json(struct {
			Rules []state.RuleCount `json:"rules"`
		}{list(state.Summarize(entries))}), err)
	case a.format == "json":
		encoder := json.NewEncoder(a.out)
		for _, e := range entries {
			if err := encoder.Encode(e); err != nil {
				return err
			}
		}
	case len(entries) == 0 && all:
		a.printf("Nothing of that kind is logged for any checkout.\n")
	case len(entries) == 0:
		a.printf("Nothing of that kind is logged in %s.\n", stores[0].LogPath())
	case summary:
		a.table(summaryRows(state.Summarize(entries)))
	default:
		a.table(logRows(entries, all))
	}
	return err
}

func summaryRows(counts []state.RuleCount) [][]string {
	rows := [][]string{{"RULE", "DENY", "ASK", "PASS", "GRANTS", "LAST", "OBSERVED"}}
	for _, c := range counts {
		if c.Rule == "" {
			c.Rule = "(none)"
		}
		rows = append(rows, []string{c.Rule, strconv.Itoa(c.Deny), strconv.Itoa(c.Ask), strconv.Itoa(c.Pass), strconv.Itoa(c.Grants), c.Last.Local().Format(time.DateTime), ""})
		if c.Observed > 0 {
			rows[len(rows)-1][6] = strconv.Itoa(c.Observed)
		}
	}
	return withoutEmpty(rows, 6)
}

func logRows(entries []state.Entry, all bool) [][]string {
	rows := [][]string{{"TIME", "WHAT", "RULE", "CLIENT", "TOOL", "CONVERSATION", "REPOSITORY", "DETAIL"}}
	for _, e := range entries {
		what := string(e.Verdict)
		if e.Event != state.EventCall {
			what = strings.TrimSpace(string(e.Event) + " " + e.Mode)
		} else if e.Observed != "" {
			what = "observed " + string(e.Observed)
		}
		if !all {
			e.Repository = ""
		}
		rows = append(rows, []string{e.Time.Local().Format(time.DateTime), what, e.Rule, e.Client, e.Tool, e.Conversation, e.Repository, e.Detail})
	}
	return withoutEmpty(rows, 6)
}

// withoutEmpty drops the columns, from one on, that have only their heading.
func withoutEmpty(rows [][]string, from int) [][]string {
	for column := len(rows[0]) - 1; column >= from; column-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	return rows
}

func (a *app) verify(stores []state.Store) error {
	result := struct {
		OK   bool                 `json:"ok"`
		Logs []state.Verification `json:"logs"`
	}{true, []state.Verification{}}
	for _, s := range stores {
		v, err := s.Verify()
		if err != nil {
			v = state.Verification{Repository: s.Root(), Log: s.LogPath(), Breaks: []state.Break{{File: s.LogPath(), Message: err.Error()}}}
		}
		result.OK, result.Logs = result.OK && v.OK, append(result.Logs, v)
	}
	err := a.show(result, func() {
		if len(stores) == 0 {
			a.printf("No checkout has a log.\n")
		}
		for _, v := range result.Logs {
			a.verified(v)
		}
	})
	if err == nil && !result.OK {
		return errFinding
	}
	return err
}

func (a *app) verified(v state.Verification) {
	if v.OK {
		a.label(green, "ok      ")
	} else {
		a.label(red, "broken  ")
	}
	a.printf("%s: %s", cmp.Or(v.Repository, v.Log), count(v.Lines, "chained line"))
	if v.OK && v.Lines > 0 {
		a.printf(", up to number %d with hash %.16s", v.Seq, v.Hash)
	}
	a.printf("\n")
	for _, b := range v.Breaks {
		a.printf("        %s: %s\n", strings.TrimSuffix(fmt.Sprint(b.File, ":", b.Line), ":0"), b.Message)
	}
	if v.Unchained+v.Torn+v.Waiting > 0 {
		a.printf("        Outside the chain: %d in format 1, %d torn, %d waiting for the lock.\n", v.Unchained, v.Torn, v.Waiting)
	}
}
