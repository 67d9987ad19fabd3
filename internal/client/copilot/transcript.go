package copilot

import (
	"encoding/json"
	"strings"

	"heeler/internal/client"
)

var transcripts = client.Transcripts{Files: "session-state/*/events.jsonl", Read: readLine}

type eventLine struct {
	Type, Timestamp string
	Data            *struct {
		SessionID, ToolCallID, ToolName string
		Context                         struct{ Cwd string }
		Arguments, Content              json.RawMessage
		Success                         bool
		ShellExecution                  struct{ ExitCode int }
		Result                          struct{ Content json.RawMessage }
	}
}

func readLine(data []byte, t *client.Transcript) error {
	var line eventLine
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	d := line.Data
	if d == nil {
		return client.ErrUnknownLine
	}
	t.Place(line.Timestamp, "", "")
	switch line.Type {
	case "session.start":
		t.Place("", d.SessionID, d.Context.Cwd)
	case "user.message":
		t.Results = append(t.Results, client.PastResult{Text: d.Content})
	case "tool.execution_start":
		t.Calls = append(t.Calls, client.PastCall{ID: d.ToolCallID, Tool: d.ToolName, Input: d.Arguments})
	case "tool.execution_complete":
		t.Results = append(t.Results, client.PastResult{ID: d.ToolCallID, Text: d.Result.Content, Failed: !d.Success || d.ShellExecution.ExitCode != 0})
	}
	subject, _, _ := strings.Cut(line.Type, ".")
	return client.KnownLine(subject, "session user system assistant tool subagent hook permission")
}
