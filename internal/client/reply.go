package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"heeler/internal/action"
	"heeler/internal/settings"
)

// Forms of reply that several clients read. None says "allow", which would skip the
// client's own prompt.
const (
	// PlainText is the text itself.
	PlainText = "%s"
	// Codex runs the call if a reply has any key it doesn't know, so these must not grow.
	SpecificDeny  = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"%s"}}`
	SpecificAsk   = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"%s"}}`
	SpecificNote  = `{"hookSpecificOutput":{"hookEventName":"%e","additionalContext":"%s"}}`
	SystemMessage = `{"systemMessage":"%s"}`
	Block         = `{"decision":"block","reason":"%s"}`
)

// shaped stands in a form for a call's output as the client shapes it.
const shaped = `"%o"`

// OutputText returns a call's output for a form that takes only text.
func OutputText(output json.RawMessage) (text string) {
	if json.Unmarshal(output, &text) != nil {
		return string(output)
	}
	return text
}

// Encode implements Codec.
func (s *Spec) Encode(e Event, a Answer) Reply {
	event, _ := s.Hooks.event(e)
	if s.Hooks.Amend != nil {
		a = s.Hooks.Amend(e, a)
	}
	var reply Reply
	var object settings.Table
	say := func(form, text string) {
		switch {
		case form == "" || text == "":
		case form == PlainText:
			reply.Stdout = append(reply.Stdout, text+"\n"...)
		default:
			parsed, _ := settings.ReadSettings("form.json", []byte(form)) // the conformance tests parse every form
			value, _ := parsed.Get()
			object, _ = fill(object, value, strings.NewReplacer("%s", text, "%e", event.Name)).(settings.Table)
		}
	}
	// Without a reason some clients run the call.
	message := cmp.Or(strings.TrimSpace(a.Message), "heeler: this call is blocked.")
	switch {
	case a.Output != nil && strings.Contains(event.Replace, shaped):
		say(event.Replace, shaped)
	case a.Output != nil:
		say(event.Replace, OutputText(a.Output))
	case a.Decision == action.Ask && s.Envelope.CanAsk != nil:
		say(event.Ask, message)
	case a.Decision == action.Ask || a.Decision == action.Deny:
		say(event.Deny, message)
		if s.Hooks.Shim.BlocksByExit && event.Kind == ToolEvent {
			reply.Stderr, reply.Code, a.Context = []byte(message+"\n"), 2, ""
		}
	}
	say(event.Note, a.Context)
	say(event.Notice, a.Notice)
	say(event.Entry, a.Entry)
	if a.Command != "" {
		object = append(object, s.Entry.Rewrite(e, a.Command)...)
	}
	if object != nil {
		text := settings.JSON(object)
		if a.Output != nil && strings.Contains(event.Replace, shaped) {
			// The form came first, so no other text is taken for its place.
			text = strings.Replace(text, shaped, string(a.Output), 1)
		}
		reply.Stdout = ascii(text + "\n")
	} else if reply.Stdout == nil && reply.Code == 0 && s.Hooks.Shim.Pass != "" {
		reply.Stdout = []byte(s.Hooks.Shim.Pass + "\n")
	}
	return reply
}

// fill sets texts into a form, and merges that into what the reply holds so far.
func fill(into, form settings.Value, texts *strings.Replacer) settings.Value {
	switch form := form.(type) {
	case settings.String:
		return settings.String(texts.Replace(string(form)))
	case settings.Table:
		table, _ := into.(settings.Table)
		for _, field := range form {
			i := slices.IndexFunc(table, func(f settings.Field) bool { return f.Name == field.Name })
			if i < 0 {
				i, table = len(table), append(table, settings.Field{Name: field.Name})
			}
			table[i].Value = fill(table[i].Value, field.Value, texts)
		}
		return table
	}
	return form
}

// ascii escapes JSON so that it survives whatever code page a Windows shell passes
// it through.
func ascii(text string) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range text {
		if r < 0x7f {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

// ClaudeHost is the client whose hooks others borrow.
const ClaudeHost = "claude-code"

// Borrow returns the codec for an envelope that this client sent to the hook of the
// client named host, or nil if someone else sent it.
func (s *Spec) Borrow(host string, envelope []byte, proc Process) Codec {
	if host != ClaudeHost || s.Envelope.Borrows == nil || !s.Envelope.Borrows(envelope, proc) {
		return nil
	}
	return borrowed{s}
}

type borrowed struct{ *Spec }

// Decode promises nothing that Encode would not say.
func (b borrowed) Decode(envelope []byte, proc Process) (Event, error) {
	e, err := b.Spec.Decode(envelope, proc)
	e.Can = Powers{}
	return e, err
}

// Encode leaves all but the verdict to the client's own hook, and exits with 0,
// because Claude Code's shim takes any other code for a failure.
func (b borrowed) Encode(e Event, a Answer) Reply {
	return Reply{Stdout: b.Spec.Encode(e, Answer{Decision: a.Decision, Message: a.Message}).Stdout}
}

// HookOutput is a reply in the forms above, for hearing one as a client does.
type HookOutput struct {
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
	Notice   string `json:"systemMessage"`
	Specific struct {
		Event    string          `json:"hookEventName"`
		Decision action.Decision `json:"permissionDecision"`
		Reason   string          `json:"permissionDecisionReason"`
		Context  string          `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}
