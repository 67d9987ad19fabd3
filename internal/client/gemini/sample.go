package gemini

import (
	"bytes"
	"encoding/json"

	"heeler/internal/action"
	"heeler/internal/client"
)

// Sample implements client.Sampler.
func (Pack) Sample(step client.Step, at client.Scene) (client.Sample, bool) {
	call, ok := calls.Call(step)
	if !ok {
		return client.Sample{}, false
	}
	fields := []any{
		"session_id", "sample", "transcript_path", "", "cwd", at.Dir, "hook_event_name", beforeTool,
		"timestamp", "2026-01-01T00:00:00.000Z", "tool_name", call.Name, "tool_input", call.Input,
	}
	if step.Kind == client.MCPStep {
		fields = append(fields, "mcp_context", client.Object("server_name", step.Server, "tool_name", step.Tool))
	}
	env := map[string]string{"GEMINI_PROJECT_DIR": at.Dir, "GEMINI_CWD": at.Dir, "CLAUDE_PROJECT_DIR": at.Dir}
	return client.Sample{Envelope: client.Object(fields...), Dir: at.Dir, Env: env}, true
}

// Hear implements client.Sampler. JSON counts whatever the exit code; other text
// blocks from code 2 up, and silence never does.
func (Pack) Hear(reply client.Reply) action.Decision {
	text := bytes.TrimSpace(reply.Stdout)
	if len(text) == 0 {
		text = bytes.TrimSpace(reply.Stderr)
	}
	if len(text) > 0 && !json.Valid(text) && reply.Code > 1 {
		return action.Deny
	}
	var out output
	_ = json.Unmarshal(text, &out) // anything but an object decides nothing
	switch out.Decision {
	case action.Deny, "block":
		return action.Deny
	case action.Ask:
		return action.Ask
	}
	return action.Pass
}
