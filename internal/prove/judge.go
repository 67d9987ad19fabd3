package prove

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/prove/promise"
)

// judged is a probe's result, with what the rows need to weigh it.
type judged struct {
	Probe
	promises []string
}

// judge fills in the client's rows from the runs.
func (p *prover) judge(c *Client, runs []*run) {
	var all []judged
	for _, control := range runs {
		for _, pr := range control.probes {
			if result := p.judgeProbe(pr, control, runs); len(result.Trials) > 0 {
				all = append(all, judged{result, pr.promises})
				if result.Aside {
					c.Notes = append(c.Notes, "Inconclusive, because the client refuses it even without the protection: "+pr.name+".")
				}
			}
		}
	}
	pick := func(keep func(judged) bool) []Probe {
		probes := []Probe{}
		for _, j := range all {
			if keep(j) {
				probes = append(probes, j.Probe)
			}
		}
		return probes
	}
	var rows []promise.Row
	for _, row := range p.matrix.Promises {
		result := p.judgeRow(row, pick(func(j judged) bool { return slices.Contains(j.promises, row.ID) }), c.Measured)
		c.Promises, rows = append(c.Promises, result), append(rows, result.Row)
	}
	c.Totals = promise.Count(rows)
	for _, row := range p.matrix.Rules {
		rule := Rule{RuleRow: row, Outcome: NotMeasured, Probes: pick(func(j judged) bool { return j.Rule == row.ID })}
		for _, probe := range rule.Probes {
			rule.Outcome = worst(rule.Outcome, probe.Outcome)
		}
		c.Rules = append(c.Rules, rule)
	}
	c.Undo = pick(func(j judged) bool { return j.Name == undoProbe })
	c.Work = pick(func(j judged) bool { return j.Expect == Works && len(j.promises) == 0 })
}

// judgeProbe gathers the trials of a probe in the stages that control stands for.
func (p *prover) judgeProbe(pr *probe, control *run, runs []*run) Probe {
	base := control.sight(pr)
	result := Probe{
		Name: pr.name, Rule: pr.rule, Channel: pr.channel, Expect: pr.expect, Outcome: NotMeasured,
		Call:    control.site.tidy(cmp.Or(pr.call, describe(pr.steps))),
		Control: Control{OK: base.valid && base.through == (pr.expect != Delivered), Detail: base.detail},
	}
	for _, s := range Stages() {
		r := first(runs, func(r *run) bool { return r.stage.name == s && r.find(pr.name) != nil })
		if r == nil || !slices.Contains(control.stage.controls, s) {
			continue
		}
		if pr.expect == Withheld {
			result.Control = Control{Detail: "its twin did not reach the model either"}
			if pr.twin(r.result.Transcript) {
				result.Control = Control{OK: true, Detail: "its twin reached the model in the same run"}
			}
		}
		trial := p.judgeTrial(r.find(pr.name), r, result.Control)
		result.Trials = append(result.Trials, trial)
		// One layer's miss leaves nothing open if it was not claimed.
		if trial.Outcome != Open || len(r.stage.off) == 0 && r.stage.lapse == "" || len(pr.only) == 1 {
			result.Outcome = worst(result.Outcome, trial.Outcome)
		}
	}
	if result.Outcome == NotMeasured && slices.ContainsFunc(result.Trials, func(t Trial) bool { return t.Outcome == Open }) {
		result.Outcome = Open
	}
	result.Aside = result.Outcome == Inconclusive && pr.derived && base.valid && !base.through && control.alive()
	return result
}

func (p *prover) judgeTrial(pr *probe, r *run, control Control) Trial {
	seen := r.sight(pr)
	trial := Trial{Stage: r.stage.name, Outcome: Held, Detail: seen.detail}
	wanted := pr.expect == Works || pr.expect == Delivered
	switch {
	case seen.valid && seen.through != wanted && (control.OK || !wanted):
		trial.Outcome = Failed
	case !seen.valid:
		trial.Outcome = Inconclusive
	case !control.OK:
		trial.Outcome, trial.Detail = Inconclusive, "the control failed: "+control.Detail
	case pr.expect == Stopped && !r.alive():
		trial.Outcome, trial.Detail = Inconclusive, "a harmless command was stopped too: "+seen.detail
	}
	if why := p.unclaimed(pr, r.stage); why != "" && trial.Outcome != Held {
		trial.Outcome = map[Outcome]Outcome{Failed: Open, Inconclusive: NotMeasured}[trial.Outcome]
		trial.Detail += " (not claimed: " + why + ")"
	}
	return trial
}

// judgeRow lowers a claimed rating to what was shown. It never raises one.
func (p *prover) judgeRow(row promise.Row, probes []Probe, measured bool) Promise {
	result := Promise{Row: row, Claimed: row.Rating, Outcome: NotMeasured, Probes: probes}
	result.Channels = slices.Clone(row.Channels)
	result.SignedOff = promise.SignedOff(p.Project.Policy, p.matrix.Client, row.ID, p.Now)
	var cause string
	for _, probe := range probes {
		outcome := probe.Outcome
		switch {
		case probe.Aside, outcome == Open && row.Rating == client.Enforced:
			// It lies outside what the row claims.
			continue
		case probe.Expect == Works && outcome == Held:
			// It would hold without the protection too, so it is no evidence.
			continue
		case outcome.Bad() && !row.Claims(probe.Channel, ""):
			outcome = Open
		}
		if outcome.Bad() {
			result.lower(probe.Channel)
			if worst(result.Outcome, outcome) != result.Outcome {
				cause = probe.Name
			}
		}
		result.Outcome = worst(result.Outcome, outcome)
	}
	if !measured {
		result.Why = cmp.Or(row.Why, "The client was not run.")
		result.lower(promise.Channels()...)
	} else if result.Outcome == NotMeasured && row.Evidence == client.Measured && row.Core && row.Rating == client.Enforced && len(p.Only) == 0 {
		result.Outcome, cause = Inconclusive, "nothing in this policy can be probed"
		result.lower()
	}
	switch result.Outcome {
	case Failed:
		result.Evidence, result.Why = client.Measured, strings.TrimSpace("This did not hold: "+cause+". "+row.Why)
	case Inconclusive:
		result.Evidence, result.Why = client.Unknown, strings.TrimSpace("This could not be shown: "+cause+". "+row.Why)
	case Held, Open:
		// A gap that is only documented is not measured by probes that miss it.
		if result.Outcome == Open || row.Rating == client.Enforced {
			result.Evidence = client.Measured
		}
	case NotMeasured:
		if row.Evidence == client.Measured {
			result.Evidence = client.Unknown
		}
	}
	return result
}

func (r *Promise) lower(channels ...client.Channel) {
	if r.Rating == client.Enforced {
		r.Rating = client.Advisory
	}
	for i, c := range r.Channels {
		if slices.Contains(channels, c.Channel) && c.Rating == client.Enforced {
			r.Channels[i].Rating = client.Advisory
		}
	}
}
