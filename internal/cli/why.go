package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/action"
	"heeler/internal/guard/hook"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
	"heeler/internal/project"
)

// whyResult is the JSON of why.
type whyResult struct {
	// Stop is null where there has been none.
	Stop *state.Stop `json:"stop"`
	// Sources says where each rule is written.
	Sources map[string]string `json:"sources"`
	Ways    []way             `json:"ways"`
	// Obstacle says why there can be no exception.
	Obstacle string `json:"obstacle,omitempty"`
}

// way is a command that lets a stopped call through.
type way struct {
	Command string `json:"command"`
	Does    string `json:"does"`
}

func (a *app) whyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "why",
		Short: "Show the last stop in this checkout, and the ways to let it through",
		Long:  "Prints the call with its secrets redacted, each rule that objected, and where that rule is written.",
		RunE: func(*cobra.Command, []string) error {
			in, stop, err := lastStop()
			if err != nil {
				return err
			}
			r := whyResult{Stop: stop, Sources: map[string]string{}, Ways: []way{}}
			if stop != nil {
				a.trace(&r, in)
			}
			return a.show(r, func() { a.why(r) })
		},
	}
}

func lastStop() (*inforce.Set, *state.Stop, error) {
	in, _, err := guarded()
	if err != nil {
		return nil, nil, err
	}
	s, err := store()
	if err != nil {
		return nil, nil, err
	}
	stop, err := s.LastStop()
	return in, stop, err
}

// trace finds the rules of a stop in today's policies, and the ways past them.
func (a *app) trace(r *whyResult, in *inforce.Set) {
	j := hook.Judgement{Policies: in.Policies()}
	for i := range r.Stop.Objections {
		o := &r.Stop.Objections[i]
		j.Verdict.Stops = append(j.Verdict.Stops, action.Stop{Rule: o.Rule, Question: o.Question})
		if p := project.Objector(in, *o); p != nil {
			r.Sources[o.Rule], o.Reason = p.Whence(o.Rule), cmp.Or(o.Reason, p.Rule(o.Rule).Reason)
		}
	}
	if slices.ContainsFunc(r.Stop.Objections, func(o state.Objection) bool { return strings.HasPrefix(o.Rule, "mode-") }) {
		r.Ways = append(r.Ways, way{"heeler mode none", "ends the working mode"})
	}
	if r.Stop.Verdict == action.Ask && !r.Stop.Observed {
		for _, command := range j.Grants(r.Stop.Conversation) {
			r.Ways = append(r.Ways, way{command, "says yes for now"})
		}
	}
	switch x, err := project.Except(in, r.Stop, false, a.now); {
	case err != nil:
		r.Obstacle = err.Error()
	case len(x.Exceptions) == 0:
		r.Obstacle = "the policy has one for this call by now"
	case len(x.NeedApproval) > 0:
		r.Ways = append(r.Ways, way{"heeler except --last", "adds an exception for just this, with an approver and an expiry"})
	default:
		r.Ways = append(r.Ways, way{"heeler except --last", "adds an exception for just this"})
	}
}

func (a *app) why(r whyResult) {
	stop := r.Stop
	if stop == nil {
		a.printf("No call has been stopped in this checkout.\n")
		return
	}
	outcome := map[action.Decision]string{action.Deny: "was denied", action.Ask: "needed approval"}[stop.Verdict]
	if stop.Observed {
		outcome = "ran, and was only observed; it would have met this"
	}
	a.printf("%s: a call of %s %s.\n", stop.Time.Local().Format(time.DateTime), strings.TrimSpace(stop.Client+" "+stop.Tool), outcome)
	for line := range strings.Lines(stop.Call) {
		a.printf("  %s\n", strings.TrimSuffix(line, "\n"))
	}
	a.printf("\n")
	for i, o := range stop.Objections {
		a.decision(o.Verdict)
		a.printf("%s\n", strings.TrimSuffix(o.Rule+": "+o.Cause, ": "))
		if i+1 < len(stop.Objections) && stop.Objections[i+1].Rule == o.Rule {
			continue
		}
		for _, line := range [][2]string{{"", strings.TrimSpace(o.Reason + " " + o.Instead)}, {"This passes: ", o.Suggested}, {"Source: ", r.Sources[o.Rule]}} {
			if line[1] != "" {
				a.printf("      %s%s\n", line[0], line[1])
			}
		}
	}
	if len(r.Ways) > 0 {
		a.printf("\nTo let it through:\n")
	}
	for _, w := range r.Ways {
		a.printf("  %s\n      %s\n", w.Command, w.Does)
	}
	if r.Obstacle != "" && len(r.Sources) > 0 {
		a.printf("\nNo exception is offered: %s.\n", r.Obstacle)
	}
}
