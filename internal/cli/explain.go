package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"heeler/internal/action"
	"heeler/internal/guard"
	"heeler/internal/match"
	"heeler/internal/policy"
)

type explanation struct {
	Verdict action.Decision `json:"verdict"`
	// Rule and Message are those of the strictest stop.
	Rule    string        `json:"rule,omitempty"`
	Message string        `json:"message,omitempty"`
	Effects []shownEffect `json:"effects"`
	Stops   []shownStop   `json:"stops"`
	// Observed holds what would stop the call if its rule were not only observed.
	Observed []shownStop `json:"observed,omitempty"`
	// Granted names the rules that would ask but for a grant.
	Granted []string `json:"granted,omitempty"`
}

type shownEffect struct {
	Kind      action.Kind `json:"kind"`
	Target    string      `json:"target"`
	Recursive bool        `json:"recursive,omitempty"`
}

type shownStop struct {
	Verdict action.Decision `json:"verdict"`
	Rule    string          `json:"rule"`
	Cause   string          `json:"cause"`
	Reason  string          `json:"reason,omitempty"`
	Instead string          `json:"instead,omitempty"`
	// Suggested is a command that passes.
	Suggested string `json:"suggested,omitempty"`
	// Source is the personal or machine policy that has the rule.
	Source string `json:"source,omitempty"`
}

func shownStops(stops []action.Stop) (shown []shownStop) {
	for _, stop := range stops {
		shown = append(shown, shownStop{stop.Decision, stop.Rule, stop.Cause, stop.Reason, stop.Instead, stop.Suggested, stop.Source})
	}
	return shown
}

func (a *app) explainCommand() *cobra.Command {
	var reads, writes []string
	var shell string
	cmd := &cobra.Command{
		Use:     "explain ['COMMAND']",
		Short:   "Show the guard's verdict on a command or a path; runs nothing",
		Long:    "Prints the verdict, the effects found and the rule behind it. Exits 1 if the call would be stopped.",
		Example: "  heeler explain 'git -C . push'\n  heeler explain --write go.sum",
		Args:    cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			call := action.Call{Tool: "explain", Dialect: action.Dialect(shell)}
			dialects := []string{string(action.POSIX), string(action.PowerShell), string(action.Cmd)}
			switch {
			case len(args) > 1:
				return usageError{errors.New("quote the command as one argument: heeler explain 'git push origin'")}
			case len(args)+len(reads)+len(writes) == 0:
				return usageError{errors.New("give a command in quotes, --read PATH or --write PATH")}
			case shell != "" && !slices.Contains(dialects, shell):
				return fmt.Errorf("unknown shell %q; %s", shell, match.Hint(shell, dialects))
			}
			call.Script = strings.Join(args, "")
			for _, path := range reads {
				call.Effects = append(call.Effects, action.Effect{Kind: action.Read, Path: path})
			}
			for _, path := range writes {
				call.Effects = append(call.Effects, action.Effect{Kind: action.Write, Path: path})
			}
			return a.explain(call)
		},
	}
	cmd.Flags().StringArrayVar(&reads, "read", nil, "judge a file tool reading `PATH`")
	cmd.Flags().StringArrayVar(&writes, "write", nil, "judge a file tool writing `PATH`")
	cmd.Flags().StringVar(&shell, "shell", "", "read the command as `LANGUAGE`: posix, powershell or cmd")
	return cmd
}

func (a *app) explain(call action.Call) error {
	in, w, err := guarded()
	if err != nil {
		return err
	}
	call.Dir = w.Dir
	j := newHook(w.Dir, a.now).Judge(call, in)
	if j.Broken != nil {
		return j.Broken
	}
	e := explanation{Verdict: j.Verdict.Decision(), Effects: []shownEffect{}, Stops: list(shownStops(j.Verdict.Stops)), Observed: shownStops(j.Verdict.Observed)}
	for _, effect := range j.Effects {
		shown := shownEffect{effect.Kind, guard.Redact(target(effect, filepath.ToSlash(w.Root))), effect.Tree != nil}
		if !slices.Contains(e.Effects, shown) {
			e.Effects = append(e.Effects, shown)
		}
	}
	for _, stop := range j.Granted {
		e.Granted = policy.Unique(append(e.Granted, stop.Rule))
	}
	if len(e.Stops) > 0 {
		e.Rule, e.Message, err = e.Stops[0].Rule, j.Refusal(""), errFinding
	}
	if a.format == "json" {
		return cmp.Or(a.json(e), err)
	}
	a.explained(e)
	return err
}

func (a *app) decision(d action.Decision) {
	a.label(map[action.Decision]string{action.Pass: green, action.Ask: yellow, action.Deny: red}[d], fmt.Sprintf("%-6s", d))
}

func (a *app) explained(e explanation) {
	if len(e.Stops) == 0 {
		a.decision(e.Verdict)
		switch {
		case len(e.Granted) > 0:
			a.printf("a grant answers %s\n", strings.Join(e.Granted, ", "))
		case len(e.Observed) > 0:
			a.printf("only observed rules object\n")
		default:
			a.printf("no rule objects\n")
		}
	}
	for _, stop := range e.Stops {
		a.decision(stop.Verdict)
		a.printf("%s: %s\n", stop.Rule, stop.Cause)
		if advice := strings.TrimSpace(stop.Reason + " " + stop.Instead); advice != "" {
			a.printf("      %s\n", advice)
		}
		if stop.Source != "" {
			a.printf("      From %s\n", stop.Source)
		}
		if stop.Suggested != "" {
			a.printf("      This passes: %s\n", stop.Suggested)
		}
		if stop.Verdict == action.Ask && e.Verdict == action.Ask {
			a.printf("      To say yes: heeler grant %s --for 30m\n", stop.Rule)
		}
	}
	for _, stop := range e.Observed {
		a.printf("      observed: %s would %s: %s\n", stop.Rule, stop.Verdict, stop.Cause)
	}
	var rows [][]string
	for _, effect := range e.Effects {
		if effect.Recursive {
			effect.Target += " (recursive)"
		}
		rows = append(rows, []string{"", string(effect.Kind), effect.Target})
	}
	if len(rows) > 0 {
		a.printf("\nEffects:\n")
		a.table(rows)
	}
}

func target(e action.Effect, root string) string {
	switch {
	case e.Command != nil:
		words := []string{e.Command.Program}
		for _, operand := range e.Command.Operands {
			words = append(words, operand.Text)
		}
		return fmt.Sprintf("%.200s", strings.Join(words, " "))
	case e.Kind == action.MCP:
		return e.Server + "/" + e.Tool
	case e.Path == root:
		return "."
	}
	return cmp.Or(strings.TrimPrefix(e.Path, root+"/"), e.Host, "unknown")
}
