package client

import (
	"encoding/json"

	"heeler/internal/action"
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

// Sampler stands in for a client's side of a hook call. Every pack is one, so
// that its hook can be tried without the client.
type Sampler interface {
	// Sample returns what the client would send to its hook before the step, or
	// false if it has no tool for that.
	Sample(step Step, at Scene) (Sample, bool)
	// Hear returns what the client makes of a hook's reply. It is as strict as
	// the client: a denial in a form that the client ignores is a Pass.
	Hear(reply Reply) action.Decision
	// Hook finds Heeler's pre-tool hook in the repository's files as they are.
	// The error says why the client would run none.
	Hook(files Files) (Hook, error)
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
}

// Process returns the sample's process, as Decode wants it.
func (s Sample) Process() Process {
	return Process{Dir: s.Dir, Getenv: func(name string) string { return s.Env[name] }}
}

// Hook is a configured hook.
type Hook struct {
	// File is the path from the root of the file that holds it.
	File string
	// Command is a line for sh, and PowerShell the line for Windows, if any.
	Command, PowerShell string
}
