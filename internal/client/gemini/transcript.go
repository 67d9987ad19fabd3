package gemini

import (
	"bytes"
	"encoding/json"

	"heeler/internal/client"
)

var transcripts = client.Transcripts{Files: "tmp/*/chats/**/*.jsonl", StartFile: ".project_root", Read: readLine}

type chatLine struct {
	ID, Type, Timestamp, SessionID, ProjectHash, Kind string
	Content                                           json.RawMessage
	Set                                               json.RawMessage `json:"$set"`
	ToolCalls                                         []struct {
		ID, Name, Status string
		Args, Result     json.RawMessage
	}
}

func readLine(data []byte, t *client.Transcript) error {
	var line chatLine
	switch err := json.Unmarshal(data, &line); {
	case err != nil || line.Set != nil:
		return err
	case line.ProjectHash != "" && line.Kind == "subagent":
		t.Place("", t.Folder, "")
		return nil
	case line.ProjectHash != "":
		t.Place("", line.SessionID, "")
		return nil
	case line.ID == "" || line.Content == nil:
		return client.ErrUnknownLine
	}
	t.Place(line.Timestamp, "", "")
	if line.Type == "user" {
		t.Results = append(t.Results, client.PastResult{Text: line.Content})
	}
	// A message is written again whenever one of its calls moves on.
	if line.ID != t.Message && len(line.ToolCalls) > 0 {
		t.Message, t.Seen = line.ID, map[string]bool{}
	}
	for _, call := range line.ToolCalls {
		answered, seen := t.Seen[call.ID]
		t.Calls = append(t.Calls, client.If(!seen, client.PastCall{ID: call.ID, Tool: call.Name, Input: call.Args})...)
		if t.Seen[call.ID] = answered || call.Result != nil; !answered && call.Result != nil {
			t.Results = append(t.Results, client.PastResult{ID: call.ID, Text: call.Result, Failed: call.Status != "success" || exited(call.Result)})
		}
	}
	return client.KnownLine(line.Type, "user gemini info warning error")
}

// exited reports whether a command failed, which the call's status does not say.
func exited(result json.RawMessage) bool { return bytes.Contains(result, []byte(`\nExit Code: `)) }
