package hook

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
	"heeler/internal/secret"
)

// The bounds of what is kept of a stop. A line with its detail fits a syslog message.
const (
	maxDetail, maxKept = 500, 2000
	maxObjections      = 12
)

// log records a verdict. A log that cannot be written never changes one.
func (h *Hook) log(d *decoded, root string, j Judgement) {
	store, ok := h.store(root)
	if !ok {
		return
	}
	e := d.event
	entry := state.Entry{Time: h.Now, Client: d.codec.Name(), Conversation: e.Conversation, Tool: e.Call.Tool, Verdict: j.Verdict.Decision(), Unconfined: j.Unconfined}
	if len(j.Policies) > 0 {
		entry.Policy = j.Policies[0].Hash
	}
	stops := j.Verdict.Stops
	if len(stops) == 0 && len(j.Verdict.Observed) > 0 {
		stops, entry.Observed = j.Verdict.Observed, j.Verdict.Observed[0].Decision
	}
	if named := slices.Concat(stops, j.Granted); len(named) > 0 {
		entry.Rule = named[0].Rule
	}
	if len(stops) > 0 {
		h.describe(&entry, d, root, j, stops[:min(len(stops), maxObjections)])
	}
	_ = store.LogCall(entry, state.Call{Key: callKey(e), Digest: e.CallID == "", Hook: fmt.Sprint(h.Codec.Name(), h.User)})
}

// describe adds what `heeler why` shows, and the line's detail.
func (h *Hook) describe(entry *state.Entry, d *decoded, root string, j Judgement, stops []action.Stop) {
	kept := &state.Stop{Time: entry.Time, Client: entry.Client, Conversation: entry.Conversation, Tool: entry.Tool, Verdict: stops[0].Decision, Observed: entry.Observed != ""}
	entry.Stop = kept
	for _, stop := range stops {
		o := state.Objection{Verdict: stop.Decision, Rule: stop.Rule, Source: stop.Source, Question: stop.Question}
		if len(j.Policies) == 0 {
			// No rule was asked, so these are Heeler's own words.
			o.Cause, o.Instead = new(secret.Redactor).ForRecord(stop.Cause, maxKept), stop.Instead
		}
		kept.Objections = append(kept.Objections, o)
	}
	if !slices.ContainsFunc(j.Policies, (*policy.Policy).KeepsStops) {
		return
	}
	call := callText(d.event.Call, stops, j.Effects, root)
	texts := []string{call[:min(len(call), 64<<10)]}
	for _, stop := range stops {
		texts = append(texts, stop.Cause, stop.Effect.Path)
		if c := stop.Effect.Command; c != nil {
			texts = append(texts, c.Words...)
		}
	}
	e := d.event
	e.Output = client.Marshal(texts)
	values := cmp.Or(h.values(e, d), new(secret.Redactor))
	redact := func(text string) string { return values.ForRecord(text, maxKept) }
	kept.Call = redact(call)
	for i, stop := range stops {
		o := &kept.Objections[i]
		o.Cause, o.Reason, o.Instead, o.Suggested = redact(stop.Cause), redact(stop.Reason), redact(stop.Instead), redact(stop.Suggested)
		o.Targets = guard.Targets(stop, j.Effects, redact)
	}
	if slices.ContainsFunc(j.Policies, func(p *policy.Policy) bool { return p.Log.Detail }) {
		entry.Detail = values.ForRecord(call, maxDetail)
	}
}

// callText returns a call's command, or else what it reaches, the stopped part first.
// What a file tool would write is left out.
func callText(call action.Call, stops []action.Stop, effects []action.Effect, root string) string {
	if call.Script != "" {
		return call.Script
	}
	var parts []string
	for _, e := range slices.Concat([]action.Effect{stops[0].Effect}, effects[:min(len(effects), maxObjections)]) {
		if rel, within := fsys.Rel(e.Path, filepath.ToSlash(root)); within && e.Path != "" {
			e.Path = rel
		}
		if part := cmp.Or(e.Path, e.Host, strings.Trim(e.Server+"/"+e.Tool, "/"), e.Source); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(policy.Unique(parts), ", ")
}

// Env describes the workstation as the guard sees it, for judging past calls.
func (h *Hook) Env() guard.Env { return h.env() }
