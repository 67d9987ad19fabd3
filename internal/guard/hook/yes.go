package hook

import (
	"fmt"

	"heeler/internal/action"
	"heeler/internal/client"
)

// asked notes the questions that the user is about to see, if any, for ran to
// find. Only those with a subject outlast the call.
func (h *Hook) asked(e client.Event, root string, prompted []action.Stop) {
	var questions []string
	for _, stop := range prompted {
		if stop.Subject != "" {
			questions = append(questions, stop.Question)
		}
	}
	if store, ok := h.store(root); ok {
		_ = store.Asked(e.Conversation, answerKey(e), questions) // the user is then asked again
	}
}

// askedByAnother reports whether another of Heeler's hooks has put the same question
// about this very call. A no to that one ends the call before this hook runs.
func (h *Hook) askedByAnother(e client.Event, j Judgement) bool {
	store, ok := h.store(j.Policies[0].Root)
	if !ok || e.Moment == "" || j.Policies[0].Version < 2 {
		return false
	}
	question := e.Moment + callKey(e) + Prompt(j.Verdict)
	return store.FirstTime(e.Conversation, fmt.Sprint(question, h.Codec.Name(), h.User)) && !store.FirstTime(e.Conversation, question)
}

// ran takes a finished call for a yes to what the user was asked about it. A
// call that the user declines never finishes.
func (h *Hook) ran(e client.Event, root string) {
	if store, ok := h.store(root); ok && !e.Unattended && !e.Declined {
		store.Ran(e.Conversation, answerKey(e))
	}
}

// answerKey is the same before and after a call, even if its input was rewritten.
func answerKey(e client.Event) string {
	if e.CallID != "" {
		return e.CallID
	}
	return callKey(e)
}
