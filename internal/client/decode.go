package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// Envelope says how a client's hook input differs from Claude Code's, which most
// have taken up.
type Envelope struct {
	// These name fields, each with its other spellings after spaces.
	Event, Conversation, CallID, Dir, Tool, Input, Context, Agent string
	// Adjust mends an event before the tool's input is read. If it gives the call
	// effects, the input counts only for the strings in it.
	Adjust func(e *Event, in Fields, proc Process)
	// MCP returns the effects of a tool that has no row, if its name shows a server.
	// The form mcp__server__tool is known anyway.
	MCP func(tool string, in Fields) []action.Effect
	// Borrows is set where the client also runs Claude Code's hooks, and reports
	// whether it sent the envelope.
	Borrows func(envelope []byte, proc Process) bool
	// CanAsk and LacksInstructions are those of Codec; nil means never.
	CanAsk            func(e Event, p *policy.Policy, w *Workstation) bool
	LacksInstructions func(w *Workstation) bool
}

// Fields is a JSON object. It is no struct, because encoding/json would match that
// without regard to case, and so see another path than the client does.
type Fields map[string]json.RawMessage

// Raw returns the first of the fields, named with spaces between, that is there.
func (f Fields) Raw(names string) json.RawMessage {
	for name := range strings.FieldsSeq(names) {
		if raw, present := f[name]; present {
			return raw
		}
	}
	return nil
}

// Text returns the string in such a field, or "".
func (f Fields) Text(names string) (text string) {
	_ = json.Unmarshal(f.Raw(names), &text)
	return text
}

// Object returns the object in such a field, or nil.
func (f Fields) Object(names string) (inner Fields) {
	_ = json.Unmarshal(f.Raw(names), &inner)
	return inner
}

// Moment returns a field's time, which is in Unix milliseconds or RFC 3339, in the first form.
func (f Fields) Moment(name string) string {
	if at, err := time.Parse(time.RFC3339, f.Text(name)); err == nil {
		return fmt.Sprint(at.UnixMilli())
	}
	return string(f[name])
}

// At returns what lies at a dotted path, or nil.
func (f Fields) At(path string) json.RawMessage {
	if outer, rest, nested := strings.Cut(path, "."); nested {
		return f.Object(outer).At(rest)
	}
	return f.Raw(path)
}

// Strings returns all the strings, and lists of them, in the fields.
func (f Fields) Strings(names string) ([]string, error) {
	var all []string
	for name := range strings.FieldsSeq(names) {
		var one *string
		var many []string
		switch raw, present := f[name]; {
		case !present:
		case json.Unmarshal(raw, &one) == nil:
			if one != nil {
				all = append(all, *one)
			}
		case json.Unmarshal(raw, &many) == nil:
			all = append(all, many...)
		default:
			return nil, fmt.Errorf("%q has the wrong type", name)
		}
	}
	return all, nil
}

// ReadFields decodes an envelope, or a tool's input, which must be an object.
func ReadFields(data []byte) (in Fields, err error) {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, errors.New("it is not a JSON object")
	}
	err = json.Unmarshal(data, &in)
	return in, err
}

// Decode implements Codec.
func (s *Spec) Decode(data []byte, proc Process) (Event, error) {
	in, err := ReadFields(data)
	text := func(own, usual string) (value string) {
		names := cmp.Or(own, usual)
		if raw := in.Raw(names); raw != nil && json.Unmarshal(raw, &value) != nil {
			err = fmt.Errorf("%q has the wrong type", strings.Fields(names)[0])
		}
		return value
	}
	form := s.Envelope
	e := Event{
		Kind: OtherEvent, Name: cmp.Or(text(form.Event, "hook_event_name"), proc.Event), Start: proc.Dir,
		Conversation: text(form.Conversation, "session_id"), CallID: text(form.CallID, "tool_use_id"), Context: text(form.Context, "agent_id"),
		Call: action.Call{Tool: text(form.Tool, "tool_name"), Dir: cmp.Or(text(form.Dir, "cwd"), proc.Dir), Agent: text(form.Agent, "agent_type")},
	}
	if err != nil {
		return Event{}, err
	}
	if variable := s.Hooks.Shim.StartVar; variable != "" {
		e.Start = cmp.Or(proc.Getenv(variable), proc.Dir)
	}
	if event, known := s.Hooks.event(Event{Name: e.Name}); known {
		event.describe(&e)
		e.Output = in.At(event.Output)
	}
	e.Resumed = in.Text("source") == "resume"
	if form.Adjust != nil {
		form.Adjust(&e, in, proc)
	}
	if e.Kind != ToolEvent && e.Kind != AfterEvent {
		return e, nil
	}
	e.Input = Unquoted(in.Raw(cmp.Or(form.Input, "tool_input")))
	// A call that has run has its output looked at, whatever its input was.
	if err := s.describe(&e.Call, in, proc); err != nil && e.Kind == ToolEvent {
		return Event{}, err
	}
	return e, nil
}

// Expected implements Codec.
func (s *Spec) Expected(proc Process) Event {
	e := Event{Name: proc.Event, Start: proc.Dir}
	if event, known := s.Hooks.event(e); known {
		event.describe(&e)
	} else {
		e.Kind = OtherEvent
	}
	return e
}

func (h HookEvent) describe(e *Event) {
	e.Kind, e.WantsRules, e.WantsStatus, e.Failed = h.Kind, h.Rules, h.Status, h.Failed
	e.Can = Powers{Note: h.Note != "", Notice: h.Notice != "", Replace: h.Replace != "", Hold: h.Held}
	e.Can.AsError = e.Can.Replace && h.Replace == h.Deny
}

// event returns the row with the event's name, or without one the first of its kind.
func (h *Hooks) event(e Event) (HookEvent, bool) {
	for _, event := range h.Events {
		if strings.EqualFold(event.Name, e.Name) || e.Name == "" && event.Kind == e.Kind {
			return event, true
		}
	}
	return HookEvent{}, false
}

// CanAsk implements Codec.
func (s *Spec) CanAsk(e Event, _ action.Verdict, p *policy.Policy, w *Workstation) bool {
	return s.Envelope.CanAsk != nil && s.Envelope.CanAsk(e, p, w)
}

// LacksInstructions implements Codec.
func (s *Spec) LacksInstructions(w *Workstation) bool {
	return s.Envelope.LacksInstructions != nil && s.Envelope.LacksInstructions(w)
}

// Args returns every string, and every true, in a tool's input, with the name of its field.
func Args(input json.RawMessage) []action.Arg {
	type frame struct {
		key             string
		object, wantKey bool
	}
	var args []action.Arg
	stack := []frame{{}}
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return args
		}
		top := &stack[len(stack)-1]
		text, isText := token.(string)
		switch {
		case token == json.Delim('}') || token == json.Delim(']'):
			stack = stack[:len(stack)-1]
		case top.wantKey:
			top.key, top.wantKey = text, false
		case isText:
			top.wantKey = top.object
			args = append(args, action.Arg{Key: top.key, Value: text})
		case token == true:
			// A switch such as "force" says as much as a string.
			top.wantKey = top.object
			args = append(args, action.Arg{Key: top.key, Value: "true"})
		default:
			top.wantKey = top.object
			if open, nested := token.(json.Delim); nested {
				stack = append(stack, frame{key: top.key, object: open == '{', wantKey: open == '{'})
			}
		}
	}
}

// HasField reports whether an envelope has one of the fields at its top level.
// It reads no further than the first, which spares a large tool input.
func HasField(envelope []byte, names ...string) bool {
	decoder := json.NewDecoder(bytes.NewReader(envelope))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return false
	}
	for decoder.More() {
		token, _ := decoder.Token()
		if name, ok := token.(string); ok && slices.Contains(names, name) {
			return true
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			return false
		}
	}
	return false
}

// Unquoted returns a tool's input, which some clients send as a string of JSON.
func Unquoted(input json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(input, &text) == nil && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return input
}
