package prove

import (
	"fmt"
	"heeler/internal/client"
	"slices"
	"strings"
)

// verdict sums up the clients, the gravest news first.
func verdict(clients []Client) (ok bool, sentence string) {
	var off, failed, unshown, measured, unmeasured []string
	for _, c := range clients {
		switch {
		case len(c.Workstation) > 0:
			off = append(off, c.Title)
		case slices.ContainsFunc(c.Probes(), func(p Probe) bool { return p.Outcome == Failed }):
			failed = append(failed, c.Title+c.naming(Failed))
		case !c.OK():
			unshown = append(unshown, c.Title+c.naming(Inconclusive))
		case c.Measured:
			measured = append(measured, c.Title)
		default:
			unmeasured = append(unmeasured, c.Title)
		}
	}
	var parts []string
	say := func(format string, names []string) {
		if len(names) > 0 {
			parts = append(parts, fmt.Sprintf(format, strings.Join(names, ", ")))
		}
	}
	say("Protection is not on for %s on this workstation.", off)
	say("Something that is claimed did not hold on %s.", failed)
	say("Something that is claimed could not be shown on %s.", unshown)
	say("Everything that was probed held as claimed on %s.", measured)
	say("Not measured, so nothing counts as enforced: %s.", unmeasured)
	return len(off)+len(failed)+len(unshown) == 0 && len(measured) > 0, strings.Join(parts, " ")
}

// headline leads with the core promises that do not hold on every client that ran.
func headline(p *Proof) string {
	ran := slices.DeleteFunc(slices.Clone(p.Clients), func(c Client) bool { return !c.Measured })
	if len(ran) == 0 {
		return "Not measured: no core promise is shown to hold"
	}
	gaps := ran[0].IDs(func(row Promise) bool {
		return slices.ContainsFunc(ran, func(c Client) bool { return c.Promise(row.ID).Gap() })
	})
	text := "Core promises that do not hold: " + strings.Join(gaps, ", ")
	if len(gaps) == 0 {
		text = "Every core promise held on the clients that were run"
	}
	if !p.OK {
		return "Failed. " + text
	}
	return text
}

// Gap reports whether the promise is a core one that was not measured as enforced.
func (p Promise) Gap() bool {
	return p.Core && (p.Rating != client.Enforced || p.Evidence != client.Measured)
}

// CoreSummary names the core promises that do not hold on the client.
func (c *Client) CoreSummary() string {
	text := fmt.Sprintf("%d of %d core promises hold on %s", c.Totals.CoreEnforced, c.Totals.Core, c.Title)
	if gaps := c.IDs(Promise.Gap); len(gaps) > 0 {
		text += "; not " + strings.Join(gaps, ", ")
	}
	return text + "."
}

// naming returns, in brackets, the promises and the project's rules that have an
// outcome, and the built-in rules if no promise has; or "".
func (c *Client) naming(o Outcome) string {
	const most = 8
	ids := c.IDs(func(p Promise) bool { return p.Outcome == o })
	explained := len(ids) > 0
	for _, r := range c.Rules {
		if (r.Own || !explained) && r.Outcome == o && slices.ContainsFunc(r.Probes, Probe.Fault) {
			ids = append(ids, "the rule "+r.ID)
		}
	}
	if slices.ContainsFunc(c.Undo, func(p Probe) bool { return p.Outcome == o }) {
		ids = append(ids, "undo")
	}
	if len(ids) > most {
		ids = append(ids[:most], fmt.Sprintf("and %d more", len(ids)-most))
	}
	if len(ids) == 0 {
		return ""
	}
	return " (" + strings.Join(ids, ", ") + ")"
}
