package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/restore"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// restoreMargin is how long before the hook's deadline a watch stops waiting for
// another hook or reading the tree, to store what it has and answer.
const restoreMargin = 700 * time.Millisecond

// reportsEnds marks a conversation whose client has loaded the hooks after a call.
// In any other, a change is laid to a call only if that does return: else every edit
// of the user's between two calls would be put back.
const reportsEnds = "reports ends"

func (h *Hook) noteReport(e client.Event, roots []string) {
	for _, root := range roots {
		if store, ok := h.store(root); ok && (!e.WantsStatus || h.Process.Event != "") {
			store.FirstTime(e.Conversation, reportsEnds)
		}
	}
}

// Watches returns the watches at and above dir that are following a call.
func (h *Hook) Watches(dir string) []*restore.Watch {
	home, err := state.Home(h.Process.Getenv)
	if err != nil {
		return nil
	}
	watches := restore.Pending(home, fsys.Home(h.Process.Getenv), dir)
	for _, w := range watches {
		w.Guard = h.guardNow
	}
	return watches
}

// Watch returns the watch on the project at root.
func (h *Hook) Watch(root string) (*restore.Watch, error) {
	home, err := state.Home(h.Process.Getenv)
	if err != nil {
		return nil, err
	}
	w := restore.Open(home, fsys.Home(h.Process.Getenv), root)
	w.Guard = h.guardNow
	return w, nil
}

// guardNow returns a guard that knows nothing of the disk yet.
func (h *Hook) guardNow(p *policy.Policy, conversation string) *guard.Guard {
	return h.guardOf(p, h.env(), conversation)
}

func (h *Hook) restoreEvent(e client.Event) restore.Event {
	moment := restore.BeforeCall
	switch e.Kind {
	case client.AfterEvent:
		moment = restore.AfterCall
	case client.BatchEvent:
		// Its reply is redaction's, so any words wait for the next.
		moment, e.Can = restore.AfterBatch, client.Powers{}
	case client.TurnEvent:
		moment = restore.TurnStart
	case client.EndEvent:
		moment = restore.TurnEnd
	}
	return restore.Event{
		Moment: moment, Conversation: e.Conversation, Context: e.Context, Key: answerKey(e), Hook: fmt.Sprint(h.Codec.Name(), h.User),
		Declined: e.Declined, Note: e.Can.Note, Notice: e.Can.Notice,
	}
}

func (h *Hook) restoreContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), max(time.Until(h.Now.Add(cmp.Or(h.Deadline, Deadline)))-restoreMargin, restoreMargin/2))
}

// putBack undoes what the conversation's calls have done to protected files. It
// comes before all else, because one of those is the policy.
func (h *Hook) putBack(d *decoded) {
	if d.event.Kind == client.OtherEvent || d.event.Kind == client.StartEvent {
		return
	}
	for _, w := range h.Watches(d.event.Start) {
		w.Trees = d.trees
		ctx, cancel := h.restoreContext()
		report, err := w.Check(ctx, h.restoreEvent(d.event))
		cancel()
		h.told(d, w, report, err)
	}
}

// watch follows a call that is about to run. It returns the answer that takes the
// place of the call's own, if there is one.
func (h *Hook) watch(d *decoded, roots []string, j Judgement, prompted []action.Stop) (instead *client.Answer) {
	for _, p := range d.in.Joined(func(p *policy.Policy) bool { return p.Version >= 2 }) {
		call := restore.Describe(p.Root, d.event.Call, j.Effects, slices.Concat(prompted, j.Granted))
		if call == nil {
			continue
		}
		w, err := h.Watch(p.Root)
		if err != nil {
			return nil // checkpoints have told the user that there is no state folder
		}
		store, _ := h.store(p.Root)
		snapshot := store.Snapshot(h.Now)
		call.Asked, call.Attended, call.Mode, call.Paths = prompted != nil, !d.event.Unattended, snapshot.Mode, snapshot.ModePaths
		call.Dormant = !store.Seen(d.event.Conversation, reportsEnds)
		call.ReadOnly = call.Agent != "" && (&guard.Guard{ReadOnlyAgents: content.ReadOnlyAgents(p)}).OnlyReads(call.Agent)
		w.Trees = d.trees
		ctx, cancel := h.restoreContext()
		report, err := w.Begin(ctx, h.restoreEvent(d.event), call, p)
		cancel()
		switch {
		case errors.Is(err, restore.ErrPolicyRestored):
			h.told(d, w, report, nil)
			d.in = inforce.At(d.event.Start, h.Process.Getenv)
			again := h.tool(d, roots)
			return &again
		case errors.Is(err, restore.ErrUnlimited):
			h.told(d, w, report, nil)
			j := Judgement{Verdict: action.Refusal("restoring", "what this call writes could not be put back, as a mode or rule requires: "+err.Error(),
				"Try once more, then tell the user to run `heeler doctor`. Commands that only read still pass.")}
			h.log(d, p.Root, j)
			return &client.Answer{Decision: action.Deny, Message: j.Refusal("")}
		}
		h.told(d, w, report, err)
	}
	return nil
}

// told logs what a watch did, and keeps its words for the reply.
func (h *Hook) told(d *decoded, w *restore.Watch, r restore.Report, failure error) {
	words := client.Answer{Context: r.Note, Notice: r.Notice}
	store, remembers := h.store(w.Root)
	if failure != nil && d.event.Can.Notice && d.event.Kind != client.BatchEvent && (!remembers || store.FirstTime(d.event.Conversation, "restoring failed")) {
		addLine(&words.Notice, "heeler: what scripts do to protected files cannot be put back: "+failure.Error()+".")
	}
	var rules []string
	for _, item := range r.Items {
		if rule := item.Stop.Rule; remembers && item.Failure == nil && !slices.Contains(rules, rule) {
			rules = append(rules, rule)
			store.LogRestore(state.Entry{Time: h.Now, Client: d.codec.Name(), Conversation: d.event.Conversation, Rule: rule})
		}
	}
	words = d.withRestored(words)
	d.restored.Store(&words)
}

// withRestored adds to an answer what there is to say of restored files.
func (d *decoded) withRestored(a client.Answer) client.Answer {
	words := d.restored.Load()
	if words == nil {
		return a
	}
	if a.Decision == action.Deny && d.event.Kind == client.ToolEvent {
		addLine(&a.Message, words.Context)
	} else {
		addLine(&a.Context, words.Context)
	}
	addLine(&a.Notice, words.Notice)
	return a
}
