package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/policy"
)

// CheckpointDeadline is the longest that a call waits for its checkpoint. It
// leaves time to answer within Deadline.
const CheckpointDeadline = 3 * time.Second

func (h *Hook) agent(d *decoded) checkpoint.Agent {
	return checkpoint.Agent{Client: d.codec.Name(), Conversation: d.event.Conversation, Now: h.Now}
}

// checkpoint takes the checkpoint that a call needs, and lets the verdict say what
// follows from it. It returns a line for the user, if there is one.
func (h *Hook) checkpoint(d *decoded, j *Judgement) (notice string) {
	if !slices.ContainsFunc(j.Policies, func(p *policy.Policy) bool { return p.Undo != policy.Undo{} }) {
		return ""
	}
	for i, stop := range j.Verdict.Stops {
		if stop.Rule == wideDelete && stop.Effect.Path != "" && !stop.Effect.Unresolved() {
			j.Verdict.Stops[i].Loses = []string{filepath.FromSlash(stop.Effect.Path)}
		}
	}
	call, mayChange := changes(j)
	if !mayChange {
		return ""
	}
	var gaps []checkpoint.Gap
	store, err := checkpoint.For(h.Process.Getenv, j.Policies...)
	switch {
	case err != nil:
	case j.Verdict.Decision() == action.Deny:
		if len(call.Loses) > 0 {
			gaps, err = inTime(h, func(ctx context.Context) ([]checkpoint.Gap, error) { return store.Gaps(ctx, call.Loses) })
		}
	case store.Needs(h.agent(d), call):
		gaps, err = inTime(h, func(ctx context.Context) ([]checkpoint.Gap, error) { return store.Before(ctx, h.agent(d), call) })
		notice = h.tend(d, store, err)
	}
	h.weigh(&j.Verdict, gaps, err)
	return notice
}

// changes says what a call may do to the files, if anything.
func changes(j *Judgement) (call checkpoint.Call, mayChange bool) {
	for _, e := range j.Effects {
		if e.Kind == action.Write || e.Kind == action.Delete {
			call.Writes = append(call.Writes, filepath.FromSlash(e.Path))
			call.Unseen = call.Unseen || e.Unresolved()
		}
		if e.Kind == action.Delete && !e.Moved {
			call.Deletes = append(call.Deletes, filepath.FromSlash(e.Path))
		}
		call.Unseen = call.Unseen || guard.RunsUnseen(e)
	}
	for _, stop := range slices.Concat(j.Verdict.Stops, j.Verdict.Relies, j.Verdict.Observed, j.Granted) {
		if destructive(stop) || len(stop.Loses) > 0 {
			call.Discards, call.Loses = true, append(call.Loses, stop.Loses...)
		}
	}
	return call, call.Unseen || call.Discards || len(call.Writes) > 0
}

const wideDelete = "wide-delete"

func destructive(stop action.Stop) bool {
	return stop.Rule == "git-destructive" || stop.Rule == wideDelete
}

// inTime gives up on a job at the deadline, even one that is stuck in the file system.
func inTime[T any](h *Hook, job func(context.Context) (T, error)) (result T, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(h.CheckpointDeadline, CheckpointDeadline))
	defer cancel()
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		o := outcome{err: errors.New("it crashed, which is a bug in Heeler")}
		defer func() { _ = recover(); done <- o }()
		o.result, o.err = job(ctx)
	}()
	select {
	case o := <-done:
		if !errors.Is(o.err, context.DeadlineExceeded) {
			return o.result, o.err
		}
	case <-ctx.Done():
	}
	return result, checkpoint.ErrTooSlow
}

// tend looks after the store once a checkpoint was tried, and tells of a failure once.
func (h *Hook) tend(d *decoded, store *checkpoint.Store, err error) (notice string) {
	background := func(flag string) {
		if h.Heeler != "" {
			store.InBackground(exec.Command(h.Heeler, "-C", store.Root, "undo", flag), h.Now)
		}
	}
	if err == nil {
		if store.ClearTrouble(); store.PruneDue(h.Now) {
			background("--prune")
		}
		return ""
	}
	if store.NoteTrouble(err); errors.Is(err, checkpoint.ErrTooSlow) {
		background("--warm")
	}
	if !d.event.Can.Notice || !store.FirstTelling() {
		return ""
	}
	return troubleLine(checkpoint.Explain(err))
}

func troubleLine(cause string) string {
	return "heeler: no checkpoint could be taken, so `heeler undo` may not cover this turn: " + cause + "."
}

// tellTrouble passes on a failure that the reply to its own call could not carry.
// A client that shows the user no line at all leaves that to the agent.
func (h *Hook) tellTrouble(d *decoded, roots []string, a *client.Answer) {
	can := d.event.Can
	if !can.Notice && !can.Note {
		return
	}
	store, err := checkpoint.Of(h.Process.Getenv, roots[0], policy.Undo{})
	if err != nil {
		return
	}
	switch trouble := store.Trouble(); {
	case trouble == nil || !store.FirstTelling():
	case can.Notice:
		addLine(&a.Notice, troubleLine(trouble.Cause))
	default:
		addLine(&a.Context, troubleLine(trouble.Cause)+" Tell the user.")
	}
}

// weigh asks the questions that relied on a checkpoint which does not hold the
// work, and has each destructive stop say what a checkpoint would bring back.
func (h *Hook) weigh(v *action.Verdict, gaps []checkpoint.Gap, failure error) {
	for _, stop := range v.Relies {
		unheld := stop.Loses
		if failure == nil {
			unheld = nil
			for _, gap := range gapsOf(stop, gaps) {
				unheld = append(unheld, filepath.ToSlash(gap.Path))
			}
		}
		if v.Decision() != action.Deny && len(unheld) > 0 && len(guard.Uncommitted(h.env(), unheld)) > 0 {
			v.Stops = append(v.Stops, stop)
		}
	}
	for i, stop := range v.Stops {
		if !destructive(stop) {
			continue
		}
		// Of a later stop, a message has only the cause.
		if says := outlook(stop, gapsOf(stop, gaps), failure); i == 0 {
			v.Stops[i].Reason = strings.TrimSpace(stop.Reason + " " + says)
		} else {
			v.Stops[i].Cause += ". " + says
		}
	}
}

func gapsOf(stop action.Stop, gaps []checkpoint.Gap) []checkpoint.Gap {
	return slices.DeleteFunc(slices.Clone(gaps), func(gap checkpoint.Gap) bool { return !slices.Contains(stop.Loses, gap.Of) })
}

func outlook(stop action.Stop, gaps []checkpoint.Gap, failure error) string {
	switch {
	case len(stop.Loses) == 0 && stop.Effect.Unresolved():
		return "A checkpoint would bring back only what lies in the project."
	case len(stop.Loses) == 0:
		return "A checkpoint would not bring this back: it holds only the project's working tree."
	case failure != nil:
		return "No checkpoint would bring the files back: " + checkpoint.Explain(failure) + "."
	case len(gaps) > 0:
		return "A checkpoint would not bring everything back: " + gaps[0].Cause + "."
	case stop.Rule == wideDelete:
		return "A checkpoint would bring the files back, with `heeler undo`, but nothing in .git."
	}
	return "A checkpoint would bring the files back, with `heeler undo`."
}

// turnStore returns the store at an event that has no call to judge. It spares a
// turn that never wrote the loading of the policy.
func (h *Hook) turnStore(d *decoded, roots []string) *checkpoint.Store {
	store, err := checkpoint.Of(h.Process.Getenv, roots[0], policy.DefaultUndo())
	if err != nil || !store.Began(d.event.Conversation) {
		return nil
	}
	return store
}

// callReturned follows a call, whether it worked or not.
func (h *Hook) callReturned(d *decoded, roots []string) {
	if store := h.turnStore(d, roots); store != nil {
		store.After(h.agent(d))
	}
}

// endTurn takes a turn's last checkpoint, and returns a line for the user if the
// turn destroyed work. At the start of a turn, the last one was interrupted if it
// is still open.
func (h *Hook) endTurn(d *decoded, roots []string, interrupted bool) (notice string) {
	store := h.turnStore(d, roots)
	if store == nil {
		return ""
	}
	// The turn may have broken the policy, and the usual bounds then hold.
	if bounds := policy.JoinUndo(d.in.Policies()...); bounds.Enabled {
		store.Limits = checkpoint.LimitsOf(bounds)
	}
	destroyed, err := inTime(h, func(ctx context.Context) ([]string, error) { return store.EndTurn(ctx, h.agent(d), interrupted) })
	if notice = h.tend(d, store, err); len(destroyed) == 0 {
		return notice
	}
	files := fmt.Sprintf("%q", destroyed[0])
	if len(destroyed) > 1 {
		files += fmt.Sprintf(" and %d more", len(destroyed)-1)
	}
	return "heeler: the agent deleted uncommitted work in " + files + ". `heeler undo` brings it back."
}
