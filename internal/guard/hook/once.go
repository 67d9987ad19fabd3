package hook

import (
	"fmt"

	"heeler/internal/client"
	"heeler/internal/guard/state"
)

// once answers a tool call that both the project's hook and the user-level one may
// see. The first does all the work, and the other repeats its pass or its denial.
// Whether a question reaches a human depends on the hook, so each settles that itself.
func (h *Hook) once(d *decoded) client.Answer {
	store := d.in.Store()
	snapshot := store.Snapshot(h.Now)
	key := fmt.Sprint(h.Codec.Name(), d.event.Conversation, d.event.Context, d.event.Call.Dir, callKey(d.event), string(d.event.Input),
		snapshot.Mode, snapshot.ModePaths, snapshot.Grants, d.in.Err())
	for _, p := range d.in.Policies() {
		key += p.Hash
	}
	claim := store.Claim(key, h.User)
	defer claim.Release()
	if shared := claim.Shared; shared != nil {
		return client.Answer{Decision: shared.Decision, Message: shared.Message}
	}
	d.in.Keep()
	a := h.tool(d, d.in.Roots)
	if !d.asks {
		claim.Share(state.Answer{Decision: a.Decision, Message: a.Message})
	}
	return a
}
