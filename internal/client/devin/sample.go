package devin

import (
	"encoding/json"
	"fmt"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/settings"
)

// Sample implements client.Sampler. Devin does not say which agent makes a call.
func (Pack) Sample(step client.Step, at client.Scene) (client.Sample, bool) {
	name, input := step.Tool, step.Input
	switch step.Kind {
	case client.ShellStep:
		name, input = "exec", client.Object("command", step.Command)
	case client.ReadStep:
		name, input = "read", client.Object("file_path", step.Path)
	case client.WriteStep:
		name, input = "write", client.Object("file_path", step.Path, "content", step.Text)
	case client.EditStep:
		name, input = "edit", client.Object("file_path", step.Path, "old_string", step.Old, "new_string", step.Text)
	case client.PatchStep:
		name, input = "apply_patch", client.Object("patch", step.Text)
	case client.SearchStep:
		name, input = "grep", client.Object("pattern", step.Text, "path", step.Path)
	case client.MCPStep:
		name = "mcp__" + step.Server + "__" + step.Tool
	case client.FetchStep:
		name, input = "webfetch", client.Object("url", step.URL)
	case client.SpawnStep:
		name, input = "run_subagent", client.Object("profile", step.Agent, "task", step.Text)
	case client.OwnStep:
	}
	return client.Sample{
		Envelope: client.Object("hook_event_name", toolEvent, "tool_name", name, "tool_input", input, "session_id", "sample", "prompt_id", "1"),
		Dir:      at.Dir, Env: map[string]string{projectVar: at.Root},
	}, true
}

// Hear implements client.Sampler.
func (Pack) Hear(reply client.Reply) action.Decision {
	var out block
	if reply.Code == 2 || reply.Code == 0 && json.Unmarshal(reply.Stdout, &out) == nil && out.Decision == "block" {
		return action.Deny
	}
	return action.Pass
}

// Hook implements client.Sampler.
func (Pack) Hook(files client.Files) (client.Hook, error) {
	config := client.ReadConfig(files, configFile)
	if config.Err != nil {
		return client.Hook{}, config.Err
	}
	command := guardIn(config, false)
	if command == "" {
		return client.Hook{}, fmt.Errorf("%s has no %s hook of Heeler's for every tool", configFile, toolEvent)
	}
	return client.Hook{File: configFile, Command: command}, nil
}

// guardIn returns the command of Heeler's hook, if that is called for every tool.
func guardIn(config client.Config, user bool) string {
	group := shim(user).Among(config.List("hooks", toolEvent))
	if matcher := client.TextOf(group, "matcher"); matcher != "" && matcher != ".*" {
		return ""
	}
	handlers, _ := client.Field(group, "hooks").(settings.List)
	return client.TextOf(shim(user).Among(handlers), "command")
}
