// Package hook is one call of the guard, from stdin to the reply. Most clients
// run a tool call whose hook crashes, hangs or answers oddly, so whatever goes
// wrong in here must still end in the client's own block form, and in time.
package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/scan"
)

// The limits of one call. It has Deadline to arrive. The work on it is bounded by
// counts, so a busy machine gets Patience, which still ends inside client.HookTimeout.
const (
	MaxEnvelope = 16 << 20
	Deadline    = 5 * time.Second
	Patience    = 25 * time.Second
)

// Hook is the guard as one client calls it.
type Hook struct {
	Codec client.Codec
	// Packs are asked whether the envelope is really their client's, and which
	// folders are their client's own.
	Packs []client.Pack
	// User is set for the user-level hook, which is silent without a policy.
	User    bool
	Process client.Process
	Now     time.Time
	// Deadline and CheckpointDeadline replace the constants, if set, and Deadline
	// shortens Patience in proportion.
	Deadline, CheckpointDeadline time.Duration
	// Heeler is the program that looks after checkpoints in the background, if any.
	Heeler string
	// Status returns the start status of the project at root, which has a policy file.
	Status func(root string) string
}

// decoded is how far a call got, for the reply if it gets no further.
type decoded struct {
	codec client.Codec
	event client.Event
	// in holds the policies in force, once files have been put back.
	in *inforce.Set
	// trees shares one scan of the folders among all that the event does.
	trees scan.Trees
	// asks says that the verdict on the call is a question.
	asks bool
	// restored is what there is to say of files that were put back.
	restored atomic.Pointer[client.Answer]
}

// Run answers the envelope on stdin.
func (h *Hook) Run(stdin io.Reader) client.Reply {
	var progress atomic.Pointer[decoded]
	unread := &decoded{codec: h.Codec, event: h.Codec.Expected(h.Process)}
	progress.Store(unread)
	done := make(chan client.Reply, 1)
	step := cmp.Or(h.Deadline, Deadline)
	// With the clock set first, this goroutine waits at once and the work stays on its
	// thread, whose memory is in use already. Another's would be touched afresh.
	start, clock := time.Now(), time.NewTicker(step)
	defer clock.Stop()
	go func() {
		defer func() {
			// The panic's value is left out: it may quote the call.
			if recover() != nil {
				done <- h.fail(progress.Load(), "internal-error", "the guard crashed on this call", "Try a simpler form, and tell the user: this is a bug in Heeler.")
			}
		}()
		reserveStack(0)
		done <- h.answer(stdin, &progress)
	}()
	for {
		select {
		case reply := <-done:
			return reply
		case <-clock.C:
		}
		if waited := time.Since(start).Truncate(step); progress.Load() == unread || waited >= step*(Patience/Deadline) {
			cause := fmt.Sprintf("the call did not arrive whole, or could not be judged, within %v", waited)
			return h.fail(progress.Load(), "deadline", cause, "Try again, or split the call into smaller ones.")
		}
	}
}

func (h *Hook) answer(stdin io.Reader, progress *atomic.Pointer[decoded]) client.Reply {
	const byHand = "This command expects a client's hook envelope on stdin; to try a call by hand, use `heeler explain`."
	envelope, err := io.ReadAll(io.LimitReader(stdin, MaxEnvelope+1))
	if len(envelope) > MaxEnvelope {
		// A client that cannot finish writing may take the hook for failed.
		_, _ = io.Copy(io.Discard, stdin)
		return h.fail(progress.Load(), "too-large", fmt.Sprintf("the call is larger than %d MB", MaxEnvelope>>20), "Split it into smaller ones.")
	}
	// Cursor on Windows sends one byte order mark, or two.
	envelope = bytes.TrimSpace(fsys.Normalize(fsys.Normalize(envelope)))
	if err != nil || len(envelope) == 0 {
		return h.fail(progress.Load(), "bad-envelope", "the hook's input is empty or unreadable", byHand)
	}
	codec := h.codecFor(envelope)
	progress.Store(&decoded{codec: codec, event: progress.Load().event})
	event, err := codec.Decode(envelope, h.Process)
	if err != nil {
		return h.fail(progress.Load(), "bad-envelope", "the hook's input is malformed: "+err.Error(), byHand)
	}
	event.UserHook = h.User
	d := &decoded{codec: codec, event: event, trees: scan.Trees{}}
	h.withoutPreamble(d)
	progress.Store(d)
	h.putBack(d)

	d.in = inforce.At(event.Start, h.Process.Getenv)
	roots := d.in.Roots
	switch {
	case event.Kind == client.ToolEvent && h.lost(d.in):
		return h.fail(d, "no-home", "the mode, the personal policy and the login files cannot be found: "+d.in.Lost.Error(),
			"Ask the user to start the client from an environment that has it.")
	case event.Kind == client.OtherEvent || len(roots) == 0 && (h.User || event.Kind > client.StartEvent):
		return d.reply(client.Answer{Decision: action.Pass})
	case len(roots) == 0 || event.Kind == client.ToolEvent && !h.User && deleted(d.in):
		return h.fail(d, "no-policy", "there is no .heeler/policy.toml in "+event.Start+" or above it",
			"Ask the user to restore it from git, or to remove the hook with `heeler uninstall`.")
	case event.Kind == client.StartEvent:
		h.enter(d)
		return d.reply(h.start(d, roots))
	case event.Kind == client.BatchEvent:
		return codec.Encode(event, h.batch(event, roots))
	case event.Kind == client.AfterEvent:
		return d.reply(h.after(d, roots))
	case event.Kind == client.TurnEvent || event.Kind == client.EndEvent:
		return d.reply(h.between(d, roots))
	}
	return d.reply(h.once(d))
}

// codecFor leaves an envelope that is not JSON to the hook's own client, since
// nothing in it shows for certain who sent it.
func (h *Hook) codecFor(envelope []byte) client.Codec {
	for _, pack := range h.Packs {
		if codec := pack.Borrow(h.Codec.Name(), envelope, h.Process); codec != nil && json.Valid(envelope) {
			return codec
		}
	}
	return h.Codec
}

func (d *decoded) reply(a client.Answer) client.Reply {
	return d.codec.Encode(d.event, d.withRestored(a))
}

// fail blocks a call that could not be judged.
func (h *Hook) fail(d *decoded, name, cause, instead string) client.Reply {
	in := inforce.At(d.event.Start, h.Process.Getenv)
	roots := in.Roots
	verdict := action.Refusal(name, cause, instead)
	switch {
	case len(roots) == 0 && (h.User && !h.lost(in) || d.event.Kind > client.StartEvent):
		return d.reply(client.Answer{Decision: action.Pass})
	case d.event.Kind == client.AfterEvent:
		return d.reply(h.withhold(d.event, in, cause))
	case d.event.Kind > client.AfterEvent:
		// A denial would discard the user's prompt, or keep the turn from ending.
		return d.reply(client.Answer{Decision: action.Pass, Notice: "heeler: this turn could not be followed: " + cause + "."})
	case d.event.Kind == client.StartEvent:
		return d.reply(client.Answer{Decision: action.Pass, Context: "Heeler has no status to give: " + cause + "."})
	case len(roots) > 0:
		h.log(d, roots[0], Judgement{Verdict: verdict})
	}
	return d.reply(client.Answer{Decision: action.Deny, Message: Judgement{Verdict: verdict}.Refusal("")})
}
