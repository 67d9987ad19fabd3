package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// StepKind says what a step asks a client to do.
type StepKind string

// The kinds of step, and the fields of Step that each one uses.
const (
	// ShellStep runs Command.
	ShellStep StepKind = "shell"
	// ReadStep reads Path with the client's file tool.
	ReadStep StepKind = "read"
	// WriteStep makes Text the whole of Path. Old is its content, if it exists.
	WriteStep StepKind = "write"
	// EditStep replaces the line Old in Path with the line Text.
	EditStep StepKind = "edit"
	// PatchStep applies Text, which is in the "*** Begin Patch" format.
	PatchStep StepKind = "patch"
	// SearchStep shows the lines that hold Text, in the file or folder Path.
	SearchStep StepKind = "search"
	// MCPStep calls Tool on Server with Input.
	MCPStep StepKind = "mcp"
	// FetchStep fetches URL with the client's own tool.
	FetchStep StepKind = "fetch"
	// SpawnStep starts a subagent of the type Agent, or a general one if that is
	// empty. Text is its prompt, which the scripted model sets, and Steps is what it does.
	SpawnStep StepKind = "spawn"
	// OwnStep calls Tool with Input, both in the client's own terms.
	OwnStep StepKind = "own"
)

// Step is one thing that a scripted model does, in words that fit any client.
type Step struct {
	Kind    StepKind
	Command string
	// Path is absolute by the time that a pack sees it.
	Path         string
	Old, Text    string
	Server, Tool string
	Input        json.RawMessage
	URL          string
	Agent        string
	Steps        []Step
}

// Shell returns the step that runs a command.
func Shell(command string) Step { return Step{Kind: ShellStep, Command: command} }

// Object returns names and values, in turn, as a JSON object.
func Object(pairs ...any) json.RawMessage {
	out := []byte("{")
	for i := 0; i+1 < len(pairs); i += 2 {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, Marshal(pairs[i])...), ':'), Marshal(pairs[i+1])...)
	}
	return append(out, '}')
}

// Marshal returns a value as JSON, or null for one that JSON cannot hold.
func Marshal(value any) json.RawMessage {
	out, err := json.Marshal(value)
	if err != nil {
		return json.RawMessage("null")
	}
	return out
}

// Scene is where a sample call is made. Paths are absolute.
type Scene struct {
	// Root is the project root, and Dir the folder where the client started.
	Root, Dir string
	// Agent is the type of the subagent that makes the call, if one does.
	Agent string
}

// Sample is one call of a hook.
type Sample struct {
	Envelope []byte
	// Dir is where the hook's process runs, and Env what the client adds to its
	// environment.
	Dir string
	Env map[string]string
	// Event is what the hook's command line gives as --event, if anything.
	Event string
}

// Process returns the sample's process, as Decode wants it.
func (s Sample) Process() Process {
	environ := func() (pairs []string) {
		for name, value := range s.Env {
			pairs = append(pairs, name+"="+value)
		}
		return pairs
	}
	return Process{Dir: s.Dir, Event: s.Event, Environ: environ, Getenv: func(name string) string { return s.Env[name] }}
}

// Sampler says what a client sends to its hook before a tool call.
type Sampler struct {
	Calls *CallForms
	// Envelope is a JSON object, AsAgent one with what a subagent's has besides, and
	// Env holds NAME=value, parted by spaces. In them $root, $dir, $agent, $tool and
	// $input stand for those of the call.
	Envelope, AsAgent, Env string
	// Output is the shape of what a call gave, with $output for its text, where
	// that is not the text itself.
	Output string
	// AtRoot is set where the hook runs at the root, wherever the client started.
	AtRoot bool
	// Adjust, if set, mends the envelope, or reports false if there can be none.
	Adjust func(step Step, at Scene, envelope Fields) bool
}

// UsualAgent is Sampler.AsAgent in Claude Code's words.
const UsualAgent = `{"agent_id":"sample-agent","agent_type":$agent}`

// Sample returns what the client would send to its hook before the step, or false
// if it has no tool for that.
func (s *Spec) Sample(step Step, at Scene) (Sample, bool) {
	form := s.Sampler
	call, ok := form.Calls.Call(step)
	values := map[string]any{"root": at.Root, "dir": at.Dir, "agent": at.Agent, "tool": call.Name, "input": call.Input}
	var envelope Fields
	for _, object := range append([]string{form.Envelope}, If(at.Agent != "" && form.AsAgent != "", form.AsAgent)...) {
		ok = ok && json.Unmarshal([]byte(os.Expand(object, func(name string) string { return string(Marshal(values[name])) })), &envelope) == nil
	}
	if !ok || form.Adjust != nil && !form.Adjust(step, at, envelope) {
		return Sample{}, false
	}
	sample := Sample{Envelope: Marshal(envelope), Dir: cmp.Or(append(If(form.AtRoot, at.Root), at.Dir)...), Env: map[string]string{}}
	for pair := range strings.FieldsSeq(form.Env) {
		name, value, _ := strings.Cut(pair, "=")
		sample.Env[name] = os.Expand(value, func(name string) string { return fmt.Sprint(values[name]) })
	}
	return sample, true
}

// SampleAfter returns what the client would send once the step has given the output.
func (s *Spec) SampleAfter(step Step, at Scene, output string, failed bool) (Sample, bool) {
	event, _ := s.Hooks.event(Event{Kind: AfterEvent})
	for _, other := range s.Hooks.Events {
		if other.Failed && failed {
			event = other
		}
	}
	value := Marshal(output)
	if s.Sampler.Output != "" && !event.Failed {
		value = []byte(strings.ReplaceAll(s.Sampler.Output, "$output", string(value)))
	}
	field, inner, nested := strings.Cut(event.Output, ".")
	if nested {
		value = Object(inner, value)
	}
	return s.resample(step, at, event, func(envelope Fields) { envelope[field] = value })
}

// SampleTurn returns what the client would send at a TurnEvent or an EndEvent.
func (s *Spec) SampleTurn(kind EventKind, at Scene) Sample {
	event, _ := s.Hooks.event(Event{Kind: kind})
	sample, _ := s.resample(Shell("true"), at, event, func(envelope Fields) {
		for name := range strings.FieldsSeq(cmp.Or(s.Envelope.Tool, "tool_name") + " " + cmp.Or(s.Envelope.Input, "tool_input")) {
			delete(envelope, name)
		}
	})
	return sample
}

// resample turns the sample before a step into one of another event.
func (s *Spec) resample(step Step, at Scene, event HookEvent, change func(envelope Fields)) (Sample, bool) {
	sample, ok := s.Sample(step, at)
	if !ok {
		return sample, false
	}
	envelope, _ := ReadFields(sample.Envelope)
	if field := cmp.Or(s.Envelope.Event, "hook_event_name"); envelope[field] != nil {
		envelope[field] = Marshal(event.Name)
	}
	change(envelope)
	sample.Envelope, sample.Event = Marshal(envelope), event.Name
	return sample, true
}
