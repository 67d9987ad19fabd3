package claudecode

import (
	"bytes"
	"encoding/json"

	"heeler/internal/client"
)

// A subagent has a file of its own, under its parent's session id.
var transcripts = client.Transcripts{Files: "projects/**/*.jsonl", Read: readLine}

// otherLines hold no call of their own. Those named "api-request" repeat the others.
const otherLines = `api-request api-request-blob api-request-route api-request-shape atis-latch call-started cost-state last-prompt queue-operation tools-used
	summary system progress file-history-snapshot custom-title`

type transcriptLine struct {
	Type, Timestamp, SessionID, Cwd string
	Message                         struct{ Content json.RawMessage }
	Attachment                      struct {
		Type    string
		Content json.RawMessage
	}
}

type contentBlock struct {
	Type, ID, Name       string
	Input, Content, Text json.RawMessage
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
}

func readLine(data []byte, t *client.Transcript) error {
	var line transcriptLine
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	content := line.Message.Content
	if line.Type != "attachment" && (content == nil || line.Type != "user" && line.Type != "assistant") {
		return client.KnownLine(line.Type, otherLines)
	}
	t.Place(line.Timestamp, line.SessionID, line.Cwd)
	if line.Attachment.Type == "file" {
		t.Results = append(t.Results, client.PastResult{Text: line.Attachment.Content})
	}
	if !bytes.HasPrefix(content, []byte("[")) {
		t.Results = append(t.Results, client.If(line.Type == "user", client.PastResult{Text: content})...)
		return nil
	}
	var blocks []contentBlock
	if err := json.Unmarshal(content, &blocks); err != nil {
		return err
	}
	for _, b := range blocks {
		switch {
		case b.Type == "tool_use":
			t.Calls = append(t.Calls, client.PastCall{ID: b.ID, Tool: b.Name, Input: b.Input})
		case b.Type == "tool_result":
			t.Results = append(t.Results, client.PastResult{ID: b.ToolUseID, Text: b.Content, Failed: b.IsError})
		case b.Type == "text" && line.Type == "user":
			t.Results = append(t.Results, client.PastResult{Text: b.Text})
		}
	}
	return nil
}
