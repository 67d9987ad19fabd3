package cli

import (
	"encoding/json"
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
	var summary bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what was decided in this checkout",
		Long: "Lists the guard's verdicts and every grant and mode change, the oldest first. The log holds no commands,\n" +
			"paths of calls or content. With --format json it prints JSON Lines.",
		Example: "  heeler log --since 24h --verdict deny\n  heeler log --summary",
		RunE: func(*cobra.Command, []string) error {
			verdicts := []string{string(action.Pass), string(action.Ask), string(action.Deny)}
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
			return a.log(f, summary)
		},
	}
	cmd.Flags().StringVar(&since, "since", "", "only since `WHEN`: 30m, 7d, 2027-01-31 or an RFC 3339 time")
	cmd.Flags().StringVar(&f.Client, "client", "", "only calls from this `CLIENT`")
	cmd.Flags().StringVar(&f.Rule, "rule", "", "only lines about this `RULE`")
	cmd.Flags().StringVar((*string)(&f.Verdict), "verdict", "", "only calls with this `VERDICT`: pass, ask or deny")
	cmd.Flags().StringVar(&f.Conversation, "conversation", "", "only the conversation whose `ID` starts so")
	cmd.Flags().IntVarP(&f.Last, "last", "n", 0, "only the newest `N` lines")
	cmd.Flags().BoolVar(&summary, "summary", false, "count by rule")
	return cmd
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

func (a *app) log(f state.Filter, summary bool) error {
	s, err := store()
	if err != nil {
		return err
	}
	entries, skipped, err := s.ReadLog(f)
	if err != nil {
		return err
	}
	if skipped > 0 {
		newPrinter(os.Stderr).printf("heeler: skipped %s in %s\n", count(skipped, "unreadable line"), s.LogPath())
	}
	switch {
	case summary && a.format == "json":
		return a.json(struct {
			Rules []state.RuleCount `json:"rules"`
		}{list(state.Summarize(entries))})
	case a.format == "json":
		encoder := json.NewEncoder(a.out)
		for _, e := range entries {
			if err := encoder.Encode(e); err != nil {
				return err
			}
		}
	case len(entries) == 0:
		a.printf("Nothing of that kind is logged in %s.\n", s.LogPath())
	case summary:
		a.table(summaryRows(state.Summarize(entries)))
	default:
		a.table(logRows(entries))
	}
	return nil
}

func summaryRows(counts []state.RuleCount) [][]string {
	rows := [][]string{{"RULE", "DENY", "ASK", "PASS", "GRANTS", "LAST"}}
	for _, c := range counts {
		if c.Rule == "" {
			c.Rule = "(none)"
		}
		rows = append(rows, []string{c.Rule, strconv.Itoa(c.Deny), strconv.Itoa(c.Ask), strconv.Itoa(c.Pass), strconv.Itoa(c.Grants), c.Last.Local().Format(time.DateTime)})
	}
	return rows
}

func logRows(entries []state.Entry) [][]string {
	rows := [][]string{{"TIME", "WHAT", "RULE", "CLIENT", "TOOL", "CONVERSATION"}}
	for _, e := range entries {
		what := string(e.Verdict)
		if e.Event != state.EventCall {
			what = strings.TrimSpace(string(e.Event) + " " + e.Mode)
		}
		rows = append(rows, []string{e.Time.Local().Format(time.DateTime), what, e.Rule, e.Client, e.Tool, e.Conversation})
	}
	return rows
}
