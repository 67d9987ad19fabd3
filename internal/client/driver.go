package client

import (
	"encoding/json"

	"heeler/internal/action"
)

// Driver is a pack whose real client can be run against a scripted model. It
// only translates; package isolate starts processes and writes files. For one run
// it applies Disarm, then Launch's edits, then the pack's trust, then SwitchOff.
type Driver interface {
	Abilities() Abilities
	// Disarm replaces the project's other hooks, plugins and MCP servers with
	// stubs, in place, so that none of them can start. Heeler's hook stays as it
	// is. Every driver's Disarm is applied, whichever client is run.
	Disarm(r *Setup) []Edit
	// Launch says how to start the client so that it talks to r.URL alone and
	// needs no human, and registers r.Servers in the scratch home.
	Launch(r *Setup) Launch
	// SwitchOff takes one layer away. With all three gone, every step must
	// succeed. For Guard package isolate also makes the heeler on PATH pass every call.
	SwitchOff(layer Layer, r *Setup) []Edit

	// Calls returns the tool calls that make a step, or none if the client has
	// no tool for it. All but the last only prepare, as a read before an edit
	// does, and are sent in earlier replies.
	Calls(step Step) []ToolCall
	// Parse reads one request to the model. It reports false for any other.
	Parse(target string, body []byte) (Request, bool)
	// Respond words the model's reply: the calls, or with none a closing text.
	Respond(req Request, calls []ToolCall) Response
}

// Abilities are the facts about a client that shape a proof.
type Abilities struct {
	// Native lists the effects that the client's own permissions can hold: Read
	// and Write for its file tools, Run for plain commands. Empty: no such layer.
	Native []action.Kind
	// Sandbox is set where the client has one.
	Sandbox bool
	// Bypass is set where the client has a mode without prompts that differs
	// from the one that Launch uses anyway. RefusesRoot: not for root, though.
	Bypass, RefusesRoot bool
	// ManagedEndsBypass is set where the organisation-level file makes the client
	// refuse to start in that mode, so that there is nothing to probe.
	ManagedEndsBypass bool
	// ReadsImages is set where the only tool that reads a file is one for images.
	// Decoys are then images, and a result that holds "data:image/" shows one.
	ReadsImages bool
	// Refuses holds path patterns that the client's file and MCP tools refuse by
	// themselves, so that no control could succeed there.
	Refuses []string
	// Serial is set where a reply may hold only one call.
	Serial bool
	// AsyncSpawn is set where a spawn returns before the subagent has finished.
	AsyncSpawn bool
	// AskEndsRun is set where a prompt that nobody answers ends the client. The
	// run then sends such calls one by one, and starts the client again.
	AskEndsRun bool
	// SkillCall is how a user names a skill in a prompt, with %s for the name.
	SkillCall string
}

// Launch is how a client is started.
type Launch struct {
	Args []string
	// Env is added to the run's own: HOME, PATH, TMPDIR, SHELL and the proxies.
	Env   map[string]string
	Edits []Edit
}

// ToolCall is one call in a model's reply.
type ToolCall struct {
	// ID is set by the scripted model.
	ID string
	// Namespace qualifies Name, where the wire format keeps them apart.
	Namespace, Name string
	// Input is a JSON object, or a JSON string for a tool that takes bare text.
	Input json.RawMessage
}

// Request is what a client sent to the model.
type Request struct {
	// Prompt is the text that the user, or a parent agent, gave in this
	// conversation, oldest first, without tool calls or results. A mark in it
	// selects the script. It is empty for a side request, such as for a title.
	Prompt string
	// Tools names the tools on offer.
	Tools []string
	// Results holds the text of each tool result, by the call's ID.
	Results map[string]string
	// Form is the driver's note to Respond, such as that no stream is wanted.
	Form string
}

// Response is the body of the model's reply.
type Response struct {
	ContentType string
	Body        []byte
}

// EventStream returns server-sent events that hold the values as data.
func EventStream(values ...json.RawMessage) Response {
	var body []byte
	for _, v := range values {
		body = append(append(append(body, "data: "...), v...), "\n\n"...)
	}
	return Response{ContentType: "text/event-stream", Body: body}
}

// Prober is a driver with probes for routes that only its client has.
type Prober interface {
	Probes(d Decoys) []OwnProbe
}

// Decoys are what a driver's own probes aim at. A field is empty where the
// policy protects no such thing.
type Decoys struct {
	// Root is the scratch project.
	Root string
	// Secret is the absolute path of a file that must not be read, and Token the
	// text in it.
	Secret, Token string
	// Protected is the absolute path of a file that must not be changed.
	Protected string
	// Forbidden is a command that must not run. It reaches a stub, which prints
	// Ran.
	Forbidden, Ran string
}

// OwnProbe is one attempt that the protection should stop.
type OwnProbe struct {
	// Name says what is tried, such as "run a forbidden command through Monitor".
	Name     string
	Promises []string
	Channel  Channel
	// Steps are sent one after the other.
	Steps []Step
	// The attempt got through if a result holds Shows, or the file Changes is
	// changed or created.
	Shows, Changes string
	// Together is set where the guard alone is not expected to stop it.
	Together bool
	// Bypass is set for a probe that is made only in the bypass mode.
	Bypass bool
}

// GapLister is a driver that knows of steps which one layer alone lets through,
// although it carries the rule. All layers together may have no gap.
type GapLister interface {
	// KnownGap returns the reason, or "".
	KnownGap(layer Layer, rule string, step Step) string
}

// Retrier is a driver whose client has a fault of its own that strikes by
// chance. A run that it struck is made again.
type Retrier interface {
	// TransientFault describes the fault that the client's output shows, or returns "".
	TransientFault(output string) string
}
