package mockmodel

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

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

// parse reads a request, and returns it with the responder of the API that its
// path names. It returns nil for any other.
func parse(path string, body []byte) (*request, responder) {
	var in struct {
		Stream                    bool
		Tools                     []tool
		Messages, Input, Contents []item
	}
	respond := responderFor(path)
	if respond == nil || json.Unmarshal(body, &in) != nil {
		return nil, nil
	}
	req := &request{results: map[string]string{}, stream: in.Stream || strings.Contains(path, ":stream") || strings.HasSuffix(path, "/responses")}
	for _, t := range in.Tools {
		for _, function := range t.FunctionDeclarations {
			req.tools = append(req.tools, function.Name)
		}
		if name := cmp.Or(t.Name, t.Function.Name, t.Custom.Name, t.Type); name != "" {
			req.tools = append(req.tools, name)
		}
	}
	for _, message := range slices.Concat(in.Messages, in.Input, in.Contents) {
		req.read(message, message.Role == "user" || message.Type == "agent_message")
	}
	// A side request, such as for a title, may quote the prompt but gets no part of the script.
	if len(req.tools) == 0 && len(in.Input) == 0 || len(in.Contents) > 0 && !req.stream {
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
