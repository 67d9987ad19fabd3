package client

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
)

// ToolCall is one call in a model's reply.
type ToolCall struct {
	// ID is set by the scripted model.
	ID string
	// Namespace qualifies Name, where the wire format keeps them apart.
	Namespace, Name string
	// Input is a JSON object, or a JSON string for a tool that takes bare text.
	Input json.RawMessage
}

// CallForms says how a client's tools make each kind of step. A form is the
// tool's name, behind "namespace/" if it has one, a space, and its input as JSON.
// There $command, $path, $old, $text, $url, $agent and $patch are the step's, as
// JSON strings, and $task is a name that no other subagent has. An empty form
// means that there is no such tool.
type CallForms struct {
	Shell, Read, Write, Edit, Patch, Search, Fetch, Spawn string
	// Overwrite stands in for Write where that refuses a file that exists.
	Overwrite string
	// Agent is the type of a general subagent.
	Agent string
	// MCP returns the name of a server's tool.
	MCP func(server, tool string) string
	// ReadsFirst is set where a file must have been read before it is changed.
	ReadsFirst bool
}

// Call returns the call that makes a step, or false if there is no tool for it.
func (f *CallForms) Call(s Step) (ToolCall, bool) {
	form := map[StepKind]string{
		ShellStep: f.Shell, ReadStep: f.Read, WriteStep: f.Write, EditStep: f.Edit,
		PatchStep: f.Patch, SearchStep: f.Search, FetchStep: f.Fetch, SpawnStep: f.Spawn,
	}[s.Kind]
	if s.Kind == WriteStep && s.Old != "" {
		form = cmp.Or(f.Overwrite, form)
	}
	name, template, _ := strings.Cut(form, " ")
	values := map[string]string{
		"command": s.Command, "path": s.Path, "old": s.Old, "text": s.Text, "url": s.URL, "agent": cmp.Or(s.Agent, f.Agent), "patch": s.Patch(),
		"task": "task_" + strings.TrimFunc(s.Text, func(r rune) bool { return r < '0' || r > '9' }),
	}
	call := ToolCall{Name: name, Input: json.RawMessage(os.Expand(template, func(key string) string { return string(Marshal(values[key])) }))}
	switch s.Kind {
	case OwnStep:
		return ToolCall{Name: s.Tool, Input: s.Input}, true
	case MCPStep:
		call = ToolCall{Name: f.MCP(s.Server, s.Tool), Input: s.Input}
	}
	if namespace, name, ok := strings.Cut(call.Name, "/"); ok {
		call.Namespace, call.Name = namespace, name
	}
	return call, call.Name != ""
}

// CallsFor returns the calls that make a step in an isolated run, or none. All
// but the last only prepare, and are sent in earlier replies.
func (d *Driver) CallsFor(s Step) []ToolCall {
	call, ok := d.Calls.Call(s)
	if !ok || slices.Contains(d.Lacks, s.Kind) {
		return nil
	}
	if d.Calls.ReadsFirst && (s.Kind == EditStep || s.Kind == WriteStep && s.Old != "") {
		return append(d.CallsFor(Step{Kind: ReadStep, Path: s.Path}), call)
	}
	return []ToolCall{call}
}

// Own returns the step that calls a tool in the client's own terms. Its input is
// given as names and values in turn.
func Own(tool string, pairs ...any) Step {
	return Step{Kind: OwnStep, Tool: tool, Input: Object(pairs...)}
}

// Patch returns a step that changes a file as a patch, and any other as "".
func (s Step) Patch() string {
	marked := func(mark, text string) string {
		return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
	}
	switch s.Kind {
	case PatchStep:
		return s.Text
	case WriteStep:
		return "*** Begin Patch\n*** Add File: " + s.Path + "\n" + marked("+", s.Text) + "*** End Patch"
	case EditStep:
		return "*** Begin Patch\n*** Update File: " + s.Path + "\n@@\n" + marked("-", s.Old) + marked("+", s.Text) + "*** End Patch"
	}
	return ""
}
