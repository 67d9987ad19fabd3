package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/guard/state"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/project/audit"
)

// store opens the state of the checkout that the user is in.
func store() (state.Store, error) {
	_, w, err := guarded()
	if err != nil {
		return state.Store{}, err
	}
	home, err := state.Home(os.Getenv)
	if err != nil {
		return state.Store{}, err
	}
	return state.Open(home, w.Root), nil
}

func (a *app) grantCommand() *cobra.Command {
	var g state.Grant
	var length time.Duration
	var revoke, listOnly bool
	cmd := &cobra.Command{
		Use:   "grant [RULE...]",
		Short: "Say yes to a rule that asks, for a while",
		Long: "A grant answers a rule that asks, in this checkout, for at most 8 hours. It never lifts a denial.\n" +
			"With --conversation it counts in that conversation alone; a stop names the whole command.\n" +
			"`grant reveal` lets the agent's commands see the real secret files; their output is still redacted.\n" +
			"Without a rule, lists the grants in force.",
		Example: "  heeler grant ci-config --for 30m --path .github/workflows/ci.yml\n  heeler grant --revoke ci-config",
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := store()
			switch {
			case err != nil:
				return err
			case revoke && len(args) > 1:
				return usageError{errors.New("revoke one rule or id at a time")}
			case revoke:
				return a.revoke(s, strings.Join(args, ""))
			case g.Conversation == "" && (cmd.Flags().Changed("conversation") || cmd.Flags().Changed("only")):
				return usageError{errors.New("name the conversation: --conversation ID, as the stop or `heeler log` shows it")}
			case len(g.Questions) == 0 && cmd.Flags().Changed("only"):
				return usageError{errors.New("--only needs the code that the stop shows")}
			case len(args) == 0 && (cmd.Flags().Changed("for") || len(g.Paths)+len(g.MCP)+len(g.Conversation) > 0):
				return usageError{errors.New("name the rule to grant")}
			case listOnly || len(args) == 0:
				return a.listGrants(s)
			}
			if g.Conversation != "" && !cmd.Flags().Changed("for") {
				length = state.MaxDuration
			}
			return a.grant(s, args, g, length)
		},
	}
	cmd.Flags().DurationVar(&length, "for", 30*time.Minute, "how long it lasts, such as 30m or 2h")
	cmd.Flags().StringArrayVar(&g.Paths, "path", nil, "only for this `PATH` or pattern; repeatable")
	cmd.Flags().StringArrayVar(&g.MCP, "mcp", nil, "only for this MCP `SERVER` or server/tool; repeatable")
	cmd.Flags().StringVar(&g.Conversation, "conversation", "", "only in the conversation with this `ID`, and then for 8 hours unless --for says less")
	cmd.Flags().StringSliceVar(&g.Questions, "only", nil, "only for what the stop with this `CODE` asked")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "end the grants with this rule or id, or all of them")
	cmd.Flags().BoolVar(&listOnly, "list", false, "list the grants in force")
	cmd.MarkFlagsMutuallyExclusive("revoke", "list")
	cmd.MarkFlagsMutuallyExclusive("revoke", "conversation")
	cmd.MarkFlagsMutuallyExclusive("only", "path")
	cmd.MarkFlagsMutuallyExclusive("only", "mcp")
	return cmd
}

func (a *app) grant(s state.Store, rules []string, g state.Grant, length time.Duration) error {
	in, w, err := guarded()
	if err != nil {
		return err
	}
	for i, path := range g.Paths {
		g.Paths[i] = grantPattern(path, w)
	}
	var objections []string
	grants := make([]state.Grant, len(rules))
	for i, rule := range rules {
		g.Rule = rule
		notes, err := project.Grantable(in, g, a.now)
		if err != nil {
			return err
		}
		grants[i], objections = g, policy.Unique(append(objections, notes...))
	}
	for i := range grants {
		if grants[i], err = s.AddGrant(grants[i], a.now, length); err != nil {
			return err
		}
	}
	if a.format == "json" {
		return a.json(struct {
			Grant state.Grant `json:"grant"`
			// More holds the grants for the other rules.
			More  []state.Grant `json:"more,omitempty"`
			Notes []string      `json:"notes"`
		}{grants[0], grants[1:], list(objections)})
	}
	for _, g := range grants {
		a.printf("Granted %s for %s. To end it sooner: heeler grant --revoke %s\n", audit.Scope(g), audit.Left(g.Expires, a.now), g.ID)
	}
	for _, note := range objections {
		a.printf("%s\n", note)
	}
	return nil
}

// grantPattern turns a path as the user typed it into a pattern from the root.
func grantPattern(typed string, w *client.Workstation) string {
	g := match.ParseGlob(filepath.ToSlash(typed))
	if g.Home || !g.Anchored && !g.Literal() {
		return typed
	}
	if !filepath.IsAbs(typed) {
		typed = filepath.Join(w.Dir, typed)
	}
	for _, base := range [][2]string{{w.Root, "/"}, {w.Home, "~/"}} {
		if rel, err := filepath.Rel(base[0], w.Disk.Resolve(typed)); err == nil && filepath.IsLocal(rel) {
			if rel == "." {
				rel = "**"
			}
			return base[1] + filepath.ToSlash(rel)
		}
	}
	return filepath.ToSlash(typed)
}

func (a *app) revoke(s state.Store, name string) error {
	var ended []state.Grant
	var err error
	if name == "" {
		ended, err = s.RevokeAll(a.now)
	} else {
		ended, err = s.Revoke(name, a.now)
	}
	switch {
	case err != nil:
		return err
	case name != "" && len(ended) == 0:
		return fmt.Errorf("no grant in force has the rule or id %q; `heeler grant` lists them", name)
	case a.format == "json":
		return a.json(struct {
			Revoked []state.Grant `json:"revoked"`
		}{list(ended)})
	}
	a.printf("Revoked %s.\n", count(len(ended), "grant"))
	return nil
}

func (a *app) listGrants(s state.Store) error {
	grants, err := s.Grants(a.now)
	switch {
	case err != nil:
		return err
	case a.format == "json":
		return a.json(struct {
			Grants []state.Grant `json:"grants"`
		}{list(grants)})
	case len(grants) == 0:
		a.printf("No grant is in force.\n")
		return nil
	}
	rows := [][]string{{"ID", "RULE", "LEFT"}}
	for _, g := range grants {
		rows = append(rows, []string{g.ID, audit.Scope(g), audit.Left(g.Expires, a.now)})
	}
	a.table(rows)
	return nil
}
