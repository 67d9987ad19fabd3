package hook

import (
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
)

// after answers a call that has run.
func (h *Hook) after(d *decoded, roots []string) client.Answer {
	a := client.Answer{Decision: action.Pass}
	h.ran(d.event, roots[0])
	h.noteReport(d.event, roots)
	h.redact(d, roots, &a)
	h.callReturned(d, roots)
	if d.event.WantsRules {
		addLine(&a.Context, h.boundRules(d.event, h.judge(d.event.Call, d.in, d.event.Conversation, nil, d.trees)))
	}
	h.tellTrouble(d, roots, &a)
	return a
}

// between answers the start or the end of a turn.
func (h *Hook) between(d *decoded, roots []string) client.Answer {
	a := client.Answer{Decision: action.Pass}
	if d.event.WantsStatus && !d.event.UserHook {
		a = h.start(d, roots)
	}
	h.noteReport(d.event, roots)
	a.Entry = h.enter(d)
	addLine(&a.Notice, h.endTurn(d, roots, d.event.Kind == client.TurnEvent))
	h.tellTrouble(d, roots, &a)
	return a
}

// addLine appends a line, if there is one, to a note or a notice.
func addLine(text *string, line string) { *text = strings.TrimSpace(*text + "\n" + line) }
