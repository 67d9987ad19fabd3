package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"heeler/internal/client"
)

var transcripts = client.Transcripts{Files: "sessions/**/*.jsonl archived_sessions/**/*.jsonl", Read: readLine}

type rolloutLine struct {
	Type, Timestamp string
	Payload         *struct {
		Type, ID, Cwd, Name, Namespace, Role string
		SessionID                            string `json:"session_id"`
		CallID                               string `json:"call_id"`
		Arguments, Input, Output, Content    json.RawMessage
		Item                                 item
	}
}

// item is something that Codex has done.
type item struct {
	Type, ID, Cwd, Status, Server, Tool string
	Command, Arguments, Result          json.RawMessage
	Output                              json.RawMessage `json:"aggregated_output"`
	Changes                             map[string]fileChange
}

type fileChange struct {
	Type, Content string
	Diff          string `json:"unified_diff"`
	MovePath      string `json:"move_path"`
}

func readLine(data []byte, t *client.Transcript) error {
	var line rolloutLine
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	p := line.Payload
	if p == nil {
		return client.ErrUnknownLine
	}
	t.Place(line.Timestamp, "", "")
	switch line.Type {
	case "session_meta":
		// A subagent has its parent's session_id, and an id of its own.
		t.Place("", cmp.Or(p.SessionID, p.ID), p.Cwd)
	case "turn_context":
		t.Place("", "", p.Cwd)
	case "event_msg":
		// In code mode the model writes a script, and only these tell which calls it made.
		if p.Type == "item_completed" && strings.HasPrefix(p.Item.ID, "exec-") {
			p.Item.report(t)
		}
	case "response_item":
		switch p.Type {
		case "function_call":
			t.Calls = append(t.Calls, hookCall(p.CallID, p.Namespace, p.Name, client.Unquoted(p.Arguments))...)
		case "custom_tool_call":
			t.Calls = append(t.Calls, hookCall(p.CallID, p.Namespace, p.Name, p.Input)...)
		case "function_call_output", "custom_tool_call_output":
			t.Results = append(t.Results, client.PastResult{ID: p.CallID, Text: p.Output, Failed: failed(p.Output)})
		case "message":
			t.Results = append(t.Results, client.If(p.Role == "user", client.PastResult{Text: p.Content})...)
		}
	default:
		return client.KnownLine(line.Type, "world_state inter_agent_communication_metadata compacted")
	}
	return nil
}

// hookCall returns a call in the hook's names, or none where no hook is told.
func hookCall(id, namespace, name string, input json.RawMessage) []client.PastCall {
	call := client.PastCall{ID: id, Tool: namespace + name, Input: input}
	switch {
	case strings.HasPrefix(namespace, "mcp__"):
		call.Tool = strings.TrimSuffix(namespace, "__") + "__" + name
	case name == "exec" || name == "wait" || name == "write_stdin":
		return nil
	case name == "exec_command" || name == "shell_command" || name == "shell":
		in, _ := client.ReadFields(input) // without a command, it counts as malformed
		call.Tool, call.Dir, call.Input = "Bash", in.Text("workdir"), shellInput(in.Raw("cmd command"))
	case name == "apply_patch" && client.HasField(input, "input"):
		in, _ := client.ReadFields(input)
		call.Input = in["input"]
	}
	return []client.PastCall{call}
}

// shellInput takes a script, or a program's arguments.
func shellInput(command json.RawMessage) json.RawMessage {
	var words []string
	if json.Unmarshal(command, &words) != nil || len(words) == 0 {
		return client.Object("command", command)
	}
	if n := len(words); n > 2 && slices.Contains([]string{"-c", "-lc", "-Command"}, words[n-2]) {
		return client.Object("command", words[n-1])
	}
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return client.Object("command", strings.Join(words, " "))
}

// failed goes by the words that Codex puts before an output, since nothing else tells.
func failed(output json.RawMessage) bool {
	start := output[:min(len(output), 200)]
	if _, code, ended := bytes.Cut(start, []byte("Process exited with code ")); ended {
		return !bytes.HasPrefix(code, []byte("0"))
	}
	return slices.ContainsFunc([]string{"Command blocked", "Tool call blocked", "unable to", "exec_command failed", "aborted"}, func(words string) bool {
		return bytes.HasPrefix(start, []byte(`"`+words))
	})
}

func (i item) report(t *client.Transcript) {
	call := client.PastCall{ID: i.ID}
	switch i.Type {
	case "CommandExecution":
		call.Tool, call.Dir, call.Input = "Bash", folderOf(i.Cwd), shellInput(i.Command)
	case "FileChange":
		call.Tool, call.Input = "apply_patch", client.Object("command", patchOf(i.Changes))
	case "McpToolCall":
		call.Tool, call.Input, i.Output = "mcp__"+mcpName(i.Server)+"__"+mcpName(i.Tool), i.Arguments, i.Result
	default:
		return
	}
	t.Calls = append(t.Calls, call)
	t.Results = append(t.Results, client.PastResult{ID: i.ID, Text: i.Output, Failed: i.Status != "completed", Inner: true})
}

func folderOf(cwd string) string {
	u, err := url.Parse(cwd)
	if err != nil || u.Scheme != "file" {
		return cwd
	}
	if len(u.Path) > 2 && u.Path[2] == ':' {
		return u.Path[1:]
	}
	return u.Path
}

// patchOf returns a patch that makes the changes.
func patchOf(changes map[string]fileChange) string {
	var b strings.Builder
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		switch c := changes[path]; {
		case c.Type == "add":
			b.WriteString("*** Add File: " + path + "\n+" + strings.ReplaceAll(strings.TrimSuffix(c.Content, "\n"), "\n", "\n+") + "\n")
		case c.Type == "delete":
			b.WriteString("*** Delete File: " + path + "\n")
		case c.MovePath != "":
			b.WriteString("*** Update File: " + path + "\n*** Move to: " + c.MovePath + "\n" + c.Diff)
		default:
			b.WriteString("*** Update File: " + path + "\n" + c.Diff)
		}
	}
	return "*** Begin Patch\n" + b.String() + "*** End Patch"
}
