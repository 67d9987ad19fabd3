package mockmodel

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"heeler/internal/client"
)

// request is what a client sent, in whichever API.
type request struct {
	// prompt is the text that the user, or a parent agent, gave in this
	// conversation. A mark in it selects the script.
	prompt string
	tools  []string
	// results holds the text of each tool result, by the call's ID.
	results map[string]string
	stream  bool
	// text is every string in it, a line each.
	text string
}

// item is a message, or a part of one. The APIs use different names for the same
// things, so one type holds them all.
type item struct {
	Type, Role, Text       string
	CallID                 string `json:"call_id"`
	ToolCallID             string `json:"tool_call_id"`
	ToolUseID              string `json:"tool_use_id"`
	Content, Output, Parts json.RawMessage
	FunctionResponse       *struct {
		ID       string
		Response json.RawMessage
	}
}

type tool struct {
	Name, Type           string
	Function, Custom     struct{ Name string }
	FunctionDeclarations []struct{ Name string }
}

// memory holds what was made of each piece of JSON, by its text. A client sends the
// whole conversation with every request, and only its end is new.
type memory struct{ pieces sync.Map }

// piece is what one field of a request, or one element of a list there, adds to it.
type piece struct {
	request
	valid bool
}

func (m *memory) recall(field string, raw json.RawMessage) *piece {
	id := [2]string{field, string(raw)}
	if known, ok := m.pieces.Load(id); ok {
		return known.(*piece)
	}
	p := &piece{request: request{results: map[string]string{}}, valid: true}
	var text strings.Builder
	for _, arg := range client.Args(raw) {
		text.WriteString(arg.Value + "\n")
	}
	p.text = text.String()
	switch field {
	case "tools":
		var t tool
		p.valid = json.Unmarshal(raw, &t) == nil
		p.tools = t.names()
	case "messages", "input", "contents":
		var message item
		p.valid = json.Unmarshal(raw, &message) == nil
		p.read(message, message.Role == "user" || message.Type == "agent_message")
	}
	m.pieces.Store(id, p)
	return p
}

func (t *tool) names() (names []string) {
	for _, function := range t.FunctionDeclarations {
		names = append(names, function.Name)
	}
	if name := cmp.Or(t.Name, t.Function.Name, t.Custom.Name, t.Type); name != "" {
		names = append(names, name)
	}
	return names
}

// parse reads a request, and returns it with the responder of the API that its
// path names. It returns nil for any other.
func (m *memory) parse(path string, body []byte) (*request, responder) {
	respond := responderFor(path)
	root, err := hujson.Parse(body)
	fields, isObject := root.Value.(*hujson.Object)
	if respond == nil || err != nil || !isObject {
		return nil, nil
	}
	req := &request{results: map[string]string{}, stream: strings.Contains(path, ":stream") || strings.HasSuffix(path, "/responses")}
	var texts []string
	sizes := map[string]int{}
	for _, field := range fields.Members {
		name, elements := field.Name.Value.(hujson.Literal).String(), []hujson.Value{field.Value}
		if list, ok := field.Value.Value.(*hujson.Array); ok {
			elements, sizes[name] = list.Elements, len(list.Elements)
		}
		for _, element := range elements {
			raw := body[element.StartOffset:element.EndOffset]
			p := m.recall(name, raw)
			if !p.valid {
				return nil, nil
			}
			texts, req.tools, req.prompt = append(texts, p.text), append(req.tools, p.tools...), req.prompt+p.prompt
			req.stream = req.stream || name == "stream" && string(raw) == "true"
			maps.Copy(req.results, p.results)
		}
	}
	req.text = strings.Join(texts, "")
	// A side request, such as for a title, may quote the prompt but gets no part of the script.
	if len(req.tools) == 0 && sizes["input"] == 0 || sizes["contents"] > 0 && !req.stream {
		req.prompt = ""
	}
	return req, respond
}

func (req *request) read(it item, fromUser bool) {
	var parts []item
	switch id := cmp.Or(it.ToolCallID, it.ToolUseID); {
	case id != "":
		req.results[id] = text(it.Content)
	case strings.HasSuffix(it.Type, "_output"):
		req.results[it.CallID] = text(it.Output)
	case it.FunctionResponse != nil:
		// Gemini may put the tool's name before a call's id.
		names := strings.Split(it.FunctionResponse.ID, "__")
		req.results[names[len(names)-1]] = text(it.FunctionResponse.Response)
	case json.Unmarshal(slices.Concat(it.Content, it.Parts), &parts) == nil && it.Type != "agent_message":
		for _, part := range parts {
			req.read(part, fromUser)
		}
	case fromUser:
		req.prompt += it.Text + text(it.Content) + "\n"
	}
}

// text returns a string, or what the parts in a list hold.
func text(content json.RawMessage) string {
	var parts []string
	for _, arg := range client.Args(content) {
		if arg.Key != "type" {
			parts = append(parts, arg.Value)
		}
	}
	return strings.Join(parts, "\n")
}
