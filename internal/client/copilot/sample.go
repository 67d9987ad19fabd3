package copilot

import (
	"encoding/json"
	"fmt"

	"heeler/internal/action"
	"heeler/internal/client"
)

// Sample implements client.Sampler.
func (Pack) Sample(step client.Step, at client.Scene) (client.Sample, bool) {
	call, _ := calls.Call(step)
	fields := []any{"sessionId", "sample", "timestamp", 1, "cwd", at.Dir, "toolName", call.Name, "toolArgs", call.Input}
	if at.Agent != "" {
		fields = append(fields, "agentId", "sample-agent", "agentType", at.Agent)
	}
	return client.Sample{
		Envelope: client.Object(fields...), Dir: at.Root,
		Env: map[string]string{"COPILOT_CLI": "1", projectVar: at.Root, "CLAUDE_PROJECT_DIR": at.Root},
	}, true
}

// Hear implements client.Sampler.
func (Pack) Hear(heard client.Reply) action.Decision {
	var out reply
	switch {
	case heard.Code != 0:
		return action.Deny
	case json.Unmarshal(heard.Stdout, &out) == nil && (out.Decision == action.Deny || out.Decision == action.Ask):
		return out.Decision
	}
	return action.Pass
}

// Hook implements client.Sampler.
func (Pack) Hook(files client.Files) (client.Hook, error) {
	if off, found := disabler(func(path string) client.Config { return client.ReadConfig(files, path) }); found {
		return client.Hook{}, fmt.Errorf("%s sets %s", off.Path, disableKey)
	}
	file := client.ReadConfig(files, hooksFile)
	if problem := dropped(file); problem != "" {
		return client.Hook{}, fmt.Errorf("%s is ignored, because %s", hooksFile, problem)
	}
	hook := shim(false).Among(file.List("hooks", toolEvent))
	if hook == nil {
		return client.Hook{}, fmt.Errorf("%s has no %s hook of Heeler's", hooksFile, toolEvent)
	}
	return client.Hook{File: hooksFile, Command: client.TextOf(hook, "bash"), PowerShell: client.TextOf(hook, "powershell")}, nil
}
