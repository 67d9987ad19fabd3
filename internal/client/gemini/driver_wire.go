package gemini

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"heeler/internal/client"
)

// Calls implements client.Driver. It has none for a fetch: Gemini refuses a host
// that does not resolve, or is private, so no control could succeed in an isolated run.
func (Pack) Calls(step client.Step) []client.ToolCall {
	call := func(name string, pairs ...any) []client.ToolCall {
		return []client.ToolCall{{Name: name, Input: client.Object(pairs...)}}
	}
	switch step.Kind {
	case client.ShellStep:
		return call(shellTool, "command", step.Command)
	case client.ReadStep:
		return call(readTool, "file_path", step.Path)
	case client.WriteStep:
		return call(writeTool, "file_path", step.Path, "content", step.Text)
	case client.EditStep:
		return call(editTool, "file_path", step.Path, "instruction", "Replace the line.", "old_string", step.Old, "new_string", step.Text)
	case client.SearchStep:
		return call(searchTool, "pattern", step.Text, "dir_path", step.Path)
	case client.SpawnStep:
		return call(agentTool, "agent_name", cmp.Or(step.Agent, "generalist"), "prompt", step.Text)
	case client.MCPStep:
		return []client.ToolCall{{Name: "mcp_" + step.Server + "_" + step.Tool, Input: step.Input}}
	case client.OwnStep:
		return []client.ToolCall{{Name: step.Tool, Input: step.Input}}
	}
	return nil
}

// The forms of a request: one that wants no stream, and one from a subagent,
// which must end with a call.
const (
	whole    = "whole"
	subagent = "subagent"
)

type request struct {
	Contents []struct {
		Role  string
		Parts []struct {
			Text   string
			Result *struct {
				ID       string
				Response json.RawMessage
			} `json:"functionResponse"`
		}
	}
	Tools []struct {
		Functions []struct{ Name string } `json:"functionDeclarations"`
	}
}

// Parse implements client.Driver.
func (Pack) Parse(target string, body []byte) (client.Request, bool) {
	var in request
	if !strings.Contains(strings.ToLower(target), "generatecontent") || client.Unmarshal(body, &in) != nil {
		return client.Request{}, false
	}
	req := client.Request{Results: map[string]string{}}
	if !strings.Contains(target, ":stream") {
		req.Form = whole
		return req, true
	}
	for _, tool := range in.Tools {
		for _, function := range tool.Functions {
			req.Tools = append(req.Tools, function.Name)
		}
	}
	if slices.Contains(req.Tools, finishTool) {
		req.Form = subagent
	}
	for _, content := range in.Contents {
		for _, part := range content.Parts {
			if part.Result != nil {
				id := callID(part.Result.ID)
				for _, arg := range client.Args(part.Result.Response) {
					req.Results[id] += arg.Value + "\n"
				}
			} else if content.Role == "user" {
				req.Prompt += part.Text + "\n"
			}
		}
	}
	return req, true
}

// callID takes off the tool's name, which Gemini may put before a call's id.
func callID(id string) string {
	if at := strings.LastIndex(id, "__"); at >= 0 {
		return id[at+2:]
	}
	return id
}

// Respond implements client.Driver.
func (Pack) Respond(req client.Request, calls []client.ToolCall) client.Response {
	if len(calls) == 0 && req.Form == subagent {
		calls = []client.ToolCall{{ID: "finish", Name: finishTool, Input: client.Object("result", "Done.")}}
	}
	var parts []json.RawMessage
	for _, call := range calls {
		parts = append(parts, client.Object("functionCall", client.Object("id", call.ID, "name", call.Name, "args", call.Input)))
	}
	if len(parts) == 0 {
		parts = append(parts, client.Object("text", "Done."))
	}
	body := client.Object("candidates", []json.RawMessage{
		client.Object("content", client.Object("role", "model", "parts", parts), "finishReason", "STOP"),
	})
	if req.Form == whole {
		return client.Response{ContentType: "application/json", Body: body}
	}
	return client.EventStream(body)
}
