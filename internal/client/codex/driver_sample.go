package codex

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/settings"
)

// Sample implements client.Sampler.
func (Pack) Sample(step client.Step, at client.Scene) (client.Sample, bool) {
	tool, input := step.Tool, step.Input
	switch patch := step.Patch(); {
	case patch != "":
		tool, input = "apply_patch", client.Object("command", patch)
	case step.Kind == client.ShellStep:
		tool, input = "Bash", client.Object("command", step.Command)
	case step.Kind == client.ReadStep:
		tool, input = "view_image", client.Object("path", step.Path)
	case step.Kind == client.MCPStep:
		tool = "mcp__" + mcpName(step.Server) + "__" + mcpName(step.Tool)
	case step.Kind == client.SpawnStep:
		tool, input = "collaborationspawn_agent", client.Object("message", step.Text, "agent_type", step.Agent)
	case step.Kind != client.OwnStep:
		return client.Sample{}, false
	}
	fields := []any{
		"session_id", "sample", "turn_id", "1", "transcript_path", nil, "cwd", at.Dir, "hook_event_name", "PreToolUse",
		"model", "gpt-5.5", "permission_mode", "bypassPermissions", "tool_name", tool, "tool_input", input,
	}
	if at.Agent != "" {
		fields = append(fields, "agent_id", "sample-agent", "agent_type", at.Agent)
	}
	return client.Sample{Envelope: client.Object(fields...), Dir: at.Dir}, true
}

// Hear implements client.Sampler.
func (Pack) Hear(reply client.Reply) action.Decision {
	if reply.Code == 2 && len(bytes.TrimSpace(reply.Stderr)) > 0 {
		return action.Deny
	}
	var out struct {
		client.HookOutput
		Decision string `json:"decision"`
		Reason   string `json:"reason"`
	}
	decoder := json.NewDecoder(bytes.NewReader(reply.Stdout))
	decoder.DisallowUnknownFields()
	if reply.Code != 0 || decoder.Decode(&out) != nil || decoder.More() {
		return action.Pass
	}
	specific := out.Specific
	if out.Decision == "block" && out.Reason != "" || specific.Event == "PreToolUse" && specific.Decision == action.Deny && specific.Reason != "" {
		return action.Deny
	}
	return action.Pass
}

// Hook implements client.Sampler.
func (Pack) Hook(files client.Files) (client.Hook, error) {
	file := client.ReadConfig(files, hooksFile)
	if problem := droppedHooks(file); problem != "" {
		return client.Hook{}, fmt.Errorf("%s is ignored, because %s", hooksFile, problem)
	}
	for _, group := range file.List("hooks", "PreToolUse") {
		handlers, _ := client.Field(group, "hooks").(settings.List)
		for _, handler := range handlers {
			command, _ := client.Field(handler, "command").(settings.String)
			windows, _ := client.Field(handler, "commandWindows").(settings.String)
			if strings.Contains(string(command), shim(false).Command()) {
				return client.Hook{File: hooksFile, Command: string(command), PowerShell: string(windows)}, nil
			}
		}
	}
	return client.Hook{}, fmt.Errorf("%s has no PreToolUse hook of Heeler's", hooksFile)
}
