package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
)

// Shape says what kind of thing a client's tool does.
type Shape int

// The shapes of tool.
const (
	// UnknownShape is a tool that has no row.
	UnknownShape Shape = iota
	// ProseShape carries only prose, or lists names: it has no effects.
	ProseShape
	// ShellShape runs its subject, and TypingShape types it into a running process.
	ShellShape
	TypingShape
	ReadShape
	// SearchShape reads all below its subject, or with none below the call's folder.
	SearchShape
	WriteShape
	AppendShape
	DeleteShape
	PatchShape
	FetchShape
	// MCPShape reaches the MCP server that its subject names, if that is known.
	MCPShape
)

// Tool is a row that describes some of a client's tools. Where it names tools or
// fields, spaces part them.
type Tool struct {
	Names string
	Shape Shape
	// Subject names the fields that may hold the command, path, patch or URL, as
	// a string or a list. All that are there count: a client may read any of them.
	Subject string
	// Dir names the fields that may hold a command's working directory.
	Dir     string
	Dialect action.Dialect
	// Include and Exclude name the fields with a search's globs. SkipIgnored is set
	// where it leaves out what git ignores; hidden files always count.
	Include, Exclude string
	SkipIgnored      bool
	// Unignored names a field that makes it search those too.
	Unignored string
	// Typed is set where a field "type" narrows a search to one of ripgrep's types.
	Typed bool
	// Then adds what is peculiar to the tool, which may be of an unknown shape.
	Then func(call *action.Call, in Fields, proc Process) error
}

// Row returns the row for a tool, or the zero one.
func Row(tools []Tool, name string) Tool {
	for _, tool := range tools {
		if slices.Contains(strings.Fields(tool.Names), name) {
			return tool
		}
	}
	return Tool{}
}

// describe fills in a call, which has its Tool and Dir, from the tool's input.
func (s *Spec) describe(call *action.Call, envelope Fields, proc Process) error {
	if call.Tool == "" {
		return errors.New("it names no tool")
	}
	var tool Tool
	if len(call.Effects) == 0 {
		if tool = Row(s.Tools, call.Tool); tool.Shape == UnknownShape {
			call.Effects = s.mcpEffects(call.Tool, envelope)
		}
	}
	input := envelope.Raw(cmp.Or(s.Envelope.Input, "tool_input"))
	var text string
	if bytes.HasPrefix(input, []byte(`"`)) && json.Unmarshal(input, &text) == nil {
		if action.IsPatch(text) || tool.Shape == PatchShape && text != "" && text[0] != '{' {
			call.Patch = text
			return nil
		}
		input = Unquoted(input)
	}
	if err := tool.describe(call, input, proc); err != nil {
		return fmt.Errorf("the input of %s: %w", call.Tool, err)
	}
	return nil
}

func (s *Spec) mcpEffects(name string, envelope Fields) []action.Effect {
	if s.Envelope.MCP != nil {
		if effects := s.Envelope.MCP(name, envelope); effects != nil {
			return effects
		}
	}
	rest, ok := strings.CutPrefix(name, "mcp__")
	server, tool, _ := strings.Cut(rest, "__")
	return If(ok, action.Effect{Kind: action.MCP, Server: server, Tool: tool})
}

// JoinedTool is the effect of an MCP call whose client joins the server's name
// and the tool's with a character that may stand in either. The two are a guess.
func JoinedTool(server, tool string) action.Effect {
	return action.Effect{Kind: action.MCP, Server: server, Tool: tool, Joined: true}
}

// UnderscoredMCP is Envelope.MCP for names of the form mcp_server_tool.
func UnderscoredMCP(name string, _ Fields) []action.Effect {
	rest, ok := strings.CutPrefix(name, "mcp_")
	server, tool, _ := strings.Cut(rest, "_")
	return If(ok && server != "", JoinedTool(server, tool))
}

func (t Tool) describe(call *action.Call, input json.RawMessage, proc Process) error {
	in, err := ReadFields(input)
	switch {
	case t.Shape == UnknownShape:
		call.Args, err = Args(input), nil
	case t.Shape == ProseShape:
		call.Content, err = newText(input, ""), nil
	case err == nil:
		err = t.effects(call, in, input)
	}
	if err == nil && t.Then != nil {
		return t.Then(call, in, proc)
	}
	return err
}

func (t Tool) effects(call *action.Call, in Fields, input json.RawMessage) error {
	subjects, err := in.Strings(t.Subject)
	switch {
	case err != nil:
		return err
	case t.Shape == SearchShape:
		return t.search(call, in, subjects)
	case t.Shape == MCPShape:
		call.Args, call.Effects = Args(input), []action.Effect{{Kind: action.MCP, Server: cmp.Or(subjects...), Tool: call.Tool}}
		return nil
	case len(subjects) == 0 && t.Shape == PatchShape:
		// Not every client says what it calls the field.
		for _, arg := range Args(input) {
			subjects = append(subjects, If(action.IsPatch(arg.Value), arg.Value)...)
		}
	}
	names := strings.Fields(t.Subject)
	if len(subjects) == 0 && t.Shape != TypingShape {
		return fmt.Errorf("it has no %q", names[0])
	}
	effect := action.Effect{Kind: action.Read}
	switch t.Shape {
	case ShellShape, TypingShape:
		// A list would be a program's arguments, not lines of a script.
		if slices.ContainsFunc(names, func(name string) bool { return bytes.HasPrefix(in[name], []byte("[")) }) {
			return fmt.Errorf("%q has the wrong type", names[0])
		}
		call.Script, call.Dialect = strings.Join(subjects, "\n"), t.Dialect
		dirs, err := in.Strings(t.Dir)
		for _, dir := range dirs {
			call.Dir = Below(call.Dir, dir)
		}
		return err
	case PatchShape:
		call.Patch = strings.Join(subjects, "\n")
		return nil
	case FetchShape:
		for _, url := range subjects {
			call.Effects = append(call.Effects, action.Effect{Kind: action.Fetch, Host: url})
		}
		call.Content = newText(input, "")
		return nil
	case WriteShape, AppendShape:
		effect.Kind, effect.Preserves, call.Content = action.Write, t.Shape == AppendShape, newText(input, t.Subject)
		for _, arg := range Args(input) {
			if strings.HasPrefix(arg.Key, "old") {
				call.Replaced = append(call.Replaced, arg.Value)
			}
		}
	case DeleteShape:
		effect.Kind, effect.NoFollow = action.Delete, true
	}
	for _, effect.Path = range subjects {
		call.Effects = append(call.Effects, effect)
	}
	return nil
}

func (t Tool) search(call *action.Call, in Fields, paths []string) error {
	include, err := in.Strings(t.Include)
	exclude, excludeErr := in.Strings(t.Exclude)
	tree := action.Tree{SkipIgnored: t.SkipIgnored && (in.Raw(t.Unignored) == nil || string(in.Raw(t.Unignored)) == "false")}
	tree.Exclude = slices.DeleteFunc(exclude, func(glob string) bool { return glob == "" })
	for _, glob := range include {
		if rest, negated := strings.CutPrefix(glob, "!"); negated {
			tree.Exclude = append(tree.Exclude, rest)
		} else if glob != "" {
			tree.Include = append(tree.Include, glob)
			// A client may take one string for several globs.
			if parts := strings.FieldsFunc(glob, func(r rune) bool { return r == ' ' || r == ',' && !strings.Contains(glob, "{") }); len(parts) > 1 {
				tree.Include = append(tree.Include, parts...)
			}
		}
	}
	// In ripgrep a glob overrules a type.
	if types, _ := in.Strings("type"); t.Typed && len(types) > 0 && types[0] != "" && len(tree.Include) == 0 {
		tree.Pick = func(e action.Entry) action.Choice { return action.Choice{Take: !e.Dir && match.HasType(e.Rel, types)} }
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		call.Effects = append(call.Effects, action.Effect{Kind: action.Read, Path: path, Tree: &tree})
	}
	return errors.Join(err, excludeErr)
}

// newText returns the text that a call would store or send. What an edit
// replaces is left out, so that a credential can be taken out of a file.
func newText(input json.RawMessage, skip string) []string {
	var texts []string
	for _, arg := range Args(input) {
		if !strings.HasPrefix(arg.Key, "old") && !slices.Contains(strings.Fields(skip), arg.Key) {
			texts = append(texts, arg.Value)
		}
	}
	return texts
}
