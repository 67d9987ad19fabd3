package client

import (
	"encoding/json"
	"io/fs"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// Codec translates one hook call: the client's envelope in, its reply out.
type Codec interface {
	// Name is the client's name on the command line and in the policy.
	Name() string
	// Decode reads an envelope, which has no byte order mark. Unknown fields are
	// ignored, and an unknown event is OtherEvent.
	Decode(envelope []byte, proc Process) (Event, error)
	// Expected is what is known of an event before its envelope is read.
	Expected(proc Process) Event
	// Encode words an answer. It gets the Expected event if Decode failed or never
	// ran, and must block a call then too.
	Encode(e Event, a Answer) Reply
	// CanAsk reports whether a human is certain to be asked about this very
	// call if Encode gets an Ask. Where not, the call is denied instead.
	CanAsk(e Event, v action.Verdict, p *policy.Policy, w *Workstation) bool
	// LacksInstructions reports whether the client, started in w.Dir, loads the
	// always-on text from none of the repository's files. The start hook then gives it.
	LacksInstructions(w *Workstation) bool
}

// Process is what the hook's process knows apart from its input.
type Process struct {
	Dir    string
	Getenv func(string) string
	// Environ lists the variables, whose secret values are redacted. It may be nil.
	Environ func() []string
	// Event is the event that the hook's command line names, if it names one.
	Event string
	// Stat is for a tool whose reach depends on what its path names. It may be nil.
	Stat func(path string) (fs.FileInfo, error)
}

// EventKind says why a hook was called.
type EventKind int

// The kinds of event.
const (
	// ToolEvent comes before a tool call.
	ToolEvent EventKind = iota
	// StartEvent comes when a conversation starts, resumes or is compacted.
	StartEvent
	// AfterEvent comes when a tool call has run, whether it worked or not.
	AfterEvent
	// TurnEvent comes when the user has sent a message, and EndEvent when the agent
	// has finished answering it.
	TurnEvent
	EndEvent
	// BatchEvent comes when calls have run, just before their results go to the model.
	BatchEvent
	// OtherEvent is any event that Heeler has nothing to say to.
	OtherEvent
)

// Event is a decoded envelope.
type Event struct {
	Kind EventKind
	// Name is the client's own name for the event, for Encode.
	Name string
	// Start is the folder where the client started. It selects the policies.
	Start string
	// Conversation and CallID are the client's ids, where it gives them.
	// Context identifies a subagent that has a context of its own.
	Conversation, CallID, Context string
	Call                          action.Call
	// Moment is set where the client would put each hook's question to the user in
	// turn. It is the same in all hooks that see one call.
	Moment string
	// Resumed says that a StartEvent continues a conversation with all that the
	// model was told before.
	Resumed bool
	// UserHook says that the user-level hook was called, which is no sign that
	// the client loaded the project's files. The caller sets it.
	UserHook bool
	// Unattended says that the client's prompts are off or reach nobody.
	Unattended bool
	// WantsRules says that the client does not load path-bound rules itself, so
	// that they should come back in Answer.Context.
	WantsRules bool
	// WantsStatus says that a TurnEvent stands in for the client's StartEvent.
	WantsStatus bool
	// Failed says that the call of an AfterEvent did not work, where the client tells,
	// and Declined that it never ran.
	Failed, Declined bool
	// Input is the tool's input, as the client sent it.
	Input json.RawMessage
	// Output is what the call of an AfterEvent gave, in the client's own shape.
	Output json.RawMessage
	// Can says what a reply to this event is able to carry.
	Can Powers
}

// Powers are what a reply can do: give the model a note, show the user a line,
// and replace a call's output or hold it at the next BatchEvent.
// AsError says that a replacement reaches
// the model as a failure, joined to that of any other hook.
type Powers struct{ Note, Notice, Replace, Hold, AsError bool }

// Answer is what Heeler has to say to an event.
type Answer struct {
	Decision action.Decision
	// Message explains an Ask or a Deny. After a call, a Deny withholds its output.
	Message string
	// Context is text for the model: the start status, or path-bound rules.
	Context string
	// Notice is a line for the user.
	Notice string
	// Command, if set, replaces a shell call's, and Entry names the entry script.
	Command, Entry string
	// Output, if set, replaces Event.Output, whose shape it has.
	Output json.RawMessage
}

// Reply is what the hook's process writes, and its exit code.
type Reply struct {
	Stdout, Stderr []byte
	Code           int
}
