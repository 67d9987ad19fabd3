package claudecode

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/settings"
)

// Sample implements client.Sampler.
func (Pack) Sample(step client.Step, at client.Scene) (client.Sample, bool) {
	call, ok := calls.Call(step)
	if !ok {
		return client.Sample{}, false
	}
	fields := []any{
		"session_id", "sample", "transcript_path", "sample.jsonl", "cwd", at.Dir, "permission_mode", "default",
		"hook_event_name", preToolUse, "tool_name", call.Name, "tool_input", call.Input,
	}
	if at.Agent != "" {
		fields = append(fields, "agent_id", "sample-agent", "agent_type", at.Agent)
	}
	return client.Sample{Envelope: client.Object(fields...), Dir: at.Dir, Env: map[string]string{projectDirVar: at.Dir}}, true
}

// Hear implements client.Sampler. It leaves onFailure out of account, which
// older versions ignore.
func (Pack) Hear(reply client.Reply) action.Decision {
	if reply.Code == 2 {
		return action.Deny
	}
	var out struct {
		client.HookOutput
		blockReply
	}
	if reply.Code != 0 || json.Unmarshal(reply.Stdout, &out) != nil {
		return action.Pass
	}
	switch specific := out.Specific; {
	case out.Decision == "block":
		return action.Deny
	case out.Decision == "" && specific.Event == preToolUse && (specific.Decision == action.Deny || specific.Decision == action.Ask):
		return specific.Decision
	}
	return action.Pass
}

// Hook implements client.Sampler.
func (Pack) Hook(files client.Files) (client.Hook, error) {
	file := client.ReadConfig(files, settingsFile)
	if fault, void := voided(file); void {
		return client.Hook{}, fmt.Errorf("%s is ignored, because %s", settingsFile, fault.cause)
	}
	for _, c := range []client.Config{file, client.ReadConfig(files, localFile)} {
		if c.Is(true, "disableAllHooks") {
			return client.Hook{}, fmt.Errorf("%s sets disableAllHooks", c.Path)
		}
	}
	for _, group := range file.List("hooks", preToolUse) {
		matcher := client.TextOf(group, "matcher")
		handlers, _ := client.Field(group, "hooks").(settings.List)
		for _, handler := range handlers {
			command := client.TextOf(handler, "command")
			if strings.Contains(command, shim(false).Command()) && slices.Contains([]string{"", "*", ".*"}, matcher) {
				return client.Hook{File: settingsFile, Command: command}, nil
			}
		}
	}
	return client.Hook{}, fmt.Errorf("%s has no hook of Heeler's before every tool", settingsFile)
}
