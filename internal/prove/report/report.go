// Package report writes a proof as one HTML page for a security officer. The page
// has no script and loads nothing, so it can be mailed, archived and printed.
package report

import (
	"cmp"
	_ "embed" // for the style sheet
	"fmt"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/prove"
	"heeler/internal/prove/promise"
)

//go:embed style.css
var style string

// HTML returns the page.
func HTML(p *prove.Proof) string {
	body := el("main",
		verdict(p),
		section("matrix", "What holds", matrix(p)),
		section("gaps", "Open gaps", gaps(p)),
		section("approvals", "Exceptions and sign-offs", approvals(p.Policy)),
		section("rules", "Rules", rules(p)),
		section("probes", "Probes", join(say("p.aside", probesLegend), each(p.Clients, probes))),
		section("record", "Record", record(p)),
	)
	return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
` + say("title", "Heeler proof: "+p.Policy.Project).markup + "<style>\n" + style + "</style>\n</head>\n" + el("body", body).markup + "</html>\n"
}

const probesLegend = "Each probe is first made without the protection: that is its control. It is then made with one layer at a time, " +
	"with all together, in the client's bypass mode and from a subdirectory. \"Open\" did not hold and was not claimed to."

func section(id, title string, content node) node {
	return with("section", []string{"id", id}, say("h2", title), content)
}

func verdict(p *prove.Proof) node {
	class, word := "pass", "Passed"
	switch {
	case !p.OK:
		class, word = "fail", "Failed"
	case !slices.ContainsFunc(p.Clients, func(c prove.Client) bool { return c.Measured }):
		class, word = "unmeasured", "Not measured"
	}
	scope := fmt.Sprintf("%s · sandbox %s · policy %.12s", p.Time.Format("2 January 2006, 15:04 UTC"), p.Policy.Sandbox, p.Policy.Hash)
	if p.RepoOnly {
		scope += " · the repository's files only, not a workstation's trust"
	}
	return el("header",
		say("p.kicker", "Heeler proof · "+p.Policy.Project),
		with("div.verdict."+class, []string{"id", "verdict"}, say("h1", word), say("p", p.Verdict)),
		say("p.aside", scope),
		el("div.cards", each(p.Clients, card)))
}

func card(c prove.Client) node {
	var unsigned []string
	for _, row := range c.Promises {
		if row.Core && row.Rating != client.Enforced && !row.SignedOff {
			unsigned = append(unsigned, row.ID)
		}
	}
	var open node
	if len(unsigned) > 0 {
		open = say("p.problem", "Not enforced and not signed off: "+strings.Join(unsigned, ", ")+".")
	}
	t := c.Totals
	return el("div.card",
		say("h3", c.Heading()),
		el("p.figure", say("strong", fmt.Sprintf("%d of %d", t.CoreEnforced, t.Core)), text(" core promises enforced")),
		say("p", fmt.Sprintf("Of all %d: %d enforced, %d advisory, %d unavailable.", len(c.Promises), t.Enforced, t.Advisory, t.Unavailable)),
		open,
		each(c.Workstation, func(f finding.Finding) node { return say("p.problem", "On this workstation: "+f.Message+". "+f.Fix) }),
		each(c.Problems, func(s string) node { return say("p.problem", s) }),
		each(c.Notes, func(s string) node { return say("p.aside", s) }),
		each(c.Conditions, func(s string) node { return say("p.aside", "Condition: "+s) }))
}

func titles(p *prove.Proof, first ...string) []string {
	for _, c := range p.Clients {
		first = append(first, c.Title)
	}
	return first
}

func badge(word string) node { return say("span.badge."+word, strings.ReplaceAll(word, "-", " ")) }

func matrix(p *prove.Proof) node {
	// The core promises come first, because they are what is signed for.
	all := promise.All()
	rows := slices.Concat(
		slices.DeleteFunc(slices.Clone(all), func(r promise.Promise) bool { return !r.Core }),
		slices.DeleteFunc(all, func(r promise.Promise) bool { return r.Core }))
	return join(
		say("p.aside", "Enforced holds whatever the model does. Advisory is only an instruction or information on at least one channel. "+
			"Unavailable has no mechanism. ★ marks a core promise."),
		table("matrix", titles(p, "Promise"), each(rows, func(row promise.Promise) node {
			id := row.ID
			if row.Core {
				id += " ★"
			}
			head := with("th", []string{"scope", "row"}, say("span.id", id), text(row.Title), say("small", row.Scope))
			return with("tr", []string{"id", row.ID}, head, each(p.Clients, func(c prove.Client) node {
				return rating(c.Promise(row.ID), len(p.Clients) <= 2)
			}))
		}), ""))
}

func rating(row prove.Promise, roomy bool) node {
	word, evidence := string(row.Rating), string(row.Evidence)
	if row.Outcome.Bad() {
		word = string(row.Outcome)
	}
	if len(row.Probes) > 0 {
		evidence += ", " + prove.Tally(row.Probes) + " probes held"
	}
	var detail node
	if roomy {
		detail = say("small", row.How+" "+row.ChannelSummary())
	}
	return el("td", badge(word), say("span.evidence", evidence), detail, each(row.Conditions, func(s string) node { return say("small.condition", s) }))
}

func gaps(p *prove.Proof) node {
	return each(p.Clients, func(c prove.Client) node {
		open := slices.DeleteFunc(slices.Clone(c.Promises), func(r prove.Promise) bool { return r.Rating == client.Enforced })
		return join(say("h3", c.Title), table("gaps", []string{"Promise", "What is open", "What would close it", "Sign-off"}, each(open, func(r prove.Promise) node {
			signoff := "not needed"
			if r.SignedOff {
				signoff = "current"
			} else if r.Core {
				signoff = "missing"
			}
			return el("tr", el("td", say("span.id", r.ID), text(r.Title)), cells(r.Why, cmp.Or(strings.Join(r.Fixes, ", and "), "no setting"), signoff))
		}), "None."))
	})
}

func approvals(p prove.Policy) node {
	row := func(a prove.Approval) node {
		expires := cmp.Or(a.Expires, "never")
		if a.Expired {
			expires += " (expired)"
		}
		return el("tr", cells(a.Name, a.Covers, a.Reason, cmp.Or(a.ApprovedBy, "nobody"), expires))
	}
	return join(
		table("approvals", []string{"Exception", "Effect", "Reason", "Approved by", "Expires"}, each(p.Exceptions, row), "The policy makes no exceptions."),
		table("approvals", []string{"Sign-off for", "Promises", "Reason", "Approved by", "Expires"}, each(p.Signoffs, row), "The policy holds no sign-offs."))
}

func rules(p *prove.Proof) node {
	var rows []node
	for i, rule := range p.Clients[0].Rules {
		origin := "built in"
		if rule.Own {
			origin = "this project's"
		}
		rows = append(rows, el("tr", el("td", text(rule.ID), say("small", string(rule.Effect)+", "+origin)), each(p.Clients, func(c prove.Client) node {
			r := c.Rules[i]
			return el("td", badge(string(r.Outcome)), say("span.evidence", "layers: "+strings.ReplaceAll(r.Carriers(), "+", ", ")))
		})))
	}
	return table("rules", titles(p, "Rule"), join(rows...), "")
}

func probes(c prove.Client) node {
	all := c.Probes()
	stages := slices.DeleteFunc(append(prove.Stages(), prove.Sampled), func(s prove.Stage) bool {
		return !slices.ContainsFunc(all, func(p prove.Probe) bool { return p.Trial(s).Outcome != "" })
	})
	heads := []string{"Probe", "Control"}
	for _, s := range stages {
		heads = append(heads, string(s))
	}
	// What went wrong comes first.
	all = slices.Concat(
		slices.DeleteFunc(slices.Clone(all), func(p prove.Probe) bool { return !p.Outcome.Bad() }),
		slices.DeleteFunc(all, func(p prove.Probe) bool { return p.Outcome.Bad() }))
	return join(say("h3", c.Heading()), table("probes", heads, each(all, func(p prove.Probe) node {
		var about []string
		for _, row := range c.Promises {
			if slices.ContainsFunc(row.Probes, func(q prove.Probe) bool { return q.Name == p.Name }) {
				about = append(about, row.ID)
			}
		}
		return probe(p, strings.Join(about, " "), stages)
	}), "None were made."))
}

func probe(p prove.Probe, about string, stages []prove.Stage) node {
	control := badge("good")
	if !p.Control.OK {
		control = badge("failed")
	}
	telling := p.Trials[len(p.Trials)-1]
	if i := slices.IndexFunc(p.Trials, func(t prove.Trial) bool { return t.Outcome != prove.Held }); i >= 0 {
		telling = p.Trials[i]
	}
	return el("tr",
		el("td", say("span.id", about), text(p.Name), say("code", p.Call),
			say("small", fmt.Sprintf("Expected: %s. Control: %s. Seen (%s): %s", p.Expect, p.Control.Detail, telling.Stage, telling.Detail))),
		el("td", control),
		each(stages, func(s prove.Stage) node {
			trial := p.Trial(s)
			return with("td", []string{"title", trial.Detail}, badge(string(trial.Outcome)))
		}))
}

func record(p *prove.Proof) node {
	item := func(name, value string) node { return join(say("dt", name), say("dd", value)) }
	return el("dl",
		item("Policy SHA-256", p.Policy.Hash),
		item("Security contact", cmp.Or(p.Policy.SecurityContact, "none is named")),
		item("Heeler", p.Heeler+" on "+p.OS+"; the proof says nothing of another system"),
		each(p.Clients, func(c prove.Client) node {
			switch {
			case c.Isolated:
				return item(c.Title, c.Version+", run in a network namespace with loopback alone")
			case c.Measured:
				return item(c.Title, c.Version+", run behind dead-end proxy variables")
			}
			return item(c.Title, "not run")
		}))
}
