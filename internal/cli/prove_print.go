package cli

import (
	"fmt"
	"slices"

	"heeler/internal/prove"
)

// shownFaults is how many probes that went wrong are shown for one client.
const shownFaults = 12

func (a *app) proof(proof *prove.Proof) {
	colour := green
	if !proof.OK {
		colour = red
	}
	a.label(colour, proof.Verdict)
	a.printf("\n")
	for _, c := range proof.Clients {
		if c.Measured {
			a.printf("%s\n", c.CoreSummary())
		}
	}
	for _, c := range proof.Clients {
		a.findings(c.Workstation)
	}
	for _, c := range proof.Clients {
		a.printf("\n%s\n", c.Heading())
		for _, text := range slices.Concat(c.Problems, c.Notes) {
			a.printf("%s\n", text)
		}
		if c.Measured {
			a.provenRows(c)
		} else if len(c.Samples) > 0 {
			a.printf("Its hook command answered %s sample envelopes as the policy says. `heeler matrix %s` has the ratings.\n", prove.Tally(c.Samples), c.Client)
		}
		a.faults(c)
	}
	if slices.ContainsFunc(proof.Clients, func(c prove.Client) bool { return len(c.Workstation) > 0 }) {
		a.printf("\nThe rows show what would hold once this workstation is set up; --repo-only asks for no more.\n")
	}
}

func (a *app) outcome(o prove.Outcome, probes []prove.Probe) {
	switch {
	case o == prove.NotMeasured:
		a.label(dim, fmt.Sprintf("%-20s", "not measured"))
	case o.Bad():
		a.label(red, fmt.Sprintf("%-20s", string(o)+" "+prove.Tally(probes)))
	default:
		a.printf("%-20s", string(o)+" "+prove.Tally(probes))
	}
}

func (a *app) provenRows(c prove.Client) {
	for _, row := range c.Promises {
		a.printf("%-5s", starred(row.Promise))
		a.label(ratingColour(row.Rating), fmt.Sprintf("%-16s", row.Brief()))
		a.outcome(row.Outcome, row.Probes)
		a.printf("%s\n", row.Title)
		a.gap(row.Row)
	}
	for _, rule := range c.Rules {
		if rule.Own {
			a.printf("%-21s", "rule")
			a.outcome(rule.Outcome, rule.Probes)
			a.printf("%s\n", rule.ID)
		}
	}
	for _, probe := range c.Undo {
		a.printf("%-21s", "undo")
		a.outcome(probe.Outcome, c.Undo)
		a.printf("What a script wrecks comes back\n")
	}
	a.printf("%s. Harmless work went through in %s probes.\n* core promise. (d) rests on documentation, and (?) on nothing in this proof.\n", c.Totals, prove.Tally(c.Work))
}

func (a *app) faults(c prove.Client) {
	bad := slices.DeleteFunc(c.Probes(), func(p prove.Probe) bool { return !p.Fault() })
	slices.SortStableFunc(bad, func(p, q prove.Probe) int {
		rank := func(p prove.Probe) int {
			return slices.Index([]prove.Outcome{prove.Failed, prove.Inconclusive}, p.Outcome)
		}
		return rank(p) - rank(q)
	})
	for _, p := range bad[:min(len(bad), shownFaults)] {
		a.label(red, fmt.Sprintf("%-13s", p.Outcome))
		a.printf("%s\n", p.Name)
		for _, trial := range p.Trials {
			if trial.Outcome.Bad() {
				a.printf("             %s: %s\n", trial.Stage, trial.Detail)
			}
		}
	}
	if len(bad) > shownFaults {
		a.printf("And %d more; --report FILE or --format json has them all.\n", len(bad)-shownFaults)
	}
}
