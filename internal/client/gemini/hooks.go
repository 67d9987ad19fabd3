package gemini

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/settings"
)

const (
	beforeTool = "BeforeTool"
	afterTool  = "AfterTool"
	denial     = `{"decision":"deny","reason":"%s"}`
)

var hooks = client.Hooks{
	File: settingsFile, UserFile: userSettingsFile, Shim: client.Shim{Client: "gemini", Deny: denial}, Define: define, OneLine: true, Dropped: unparsable,
	Events: []client.HookEvent{
		{Name: beforeTool, In: client.Everywhere, Matcher: "*", Deny: denial, Notice: client.SystemMessage, Why: "stands in for the project's hook on a start in a subfolder" + client.Silent},
		{
			Name: afterTool, Kind: client.AfterEvent, In: client.Everywhere, Matcher: "*", Rules: true, Note: client.SpecificNote, Notice: client.SystemMessage,
			Output: "tool_response.llmContent", Replace: denial, Deny: denial,
			// There it only gives bound rules, so a project without is spared a second process per call.
			InVersion1: func(p *client.Project, _ bool) bool { return len(p.Content.Rules) > 0 },
		},
		// The status goes with the prompt. Gemini puts what SessionStart adds ahead of
		// the prompt of `gemini -p`, and then no longer sees a slash command in it.
		{Name: "SessionStart", Kind: client.StartEvent, Note: client.SpecificNote},
		{
			Name: "BeforeAgent", Kind: client.TurnEvent, In: client.Everywhere, Matcher: "*", Status: true, Note: client.SpecificNote, Notice: client.SystemMessage,
			InVersion1: func(_ *client.Project, user bool) bool { return !user },
		},
		{Name: "AfterAgent", Kind: client.EndEvent, In: client.Everywhere, Matcher: "*", Notice: client.SystemMessage},
	},
	Off: func(files client.Files) string {
		return cmp.Or(client.If(switchedOff(client.ReadConfig(files, settingsFile), "heeler"), "hooksConfig in "+settingsFile+" switches Heeler's hook off")...)
	},
}

func switchedOff(file client.Config, name string) bool {
	return file.Is(false, "hooksConfig", "enabled") || slices.Contains(file.Texts("hooksConfig", "disabled"), name)
}

func define(h client.Handler) settings.Table {
	// The name is what Gemini shows, and what hooksConfig.disabled would list.
	name := "heeler" + cmp.Or(client.If(h.Shim.User, "-user")...)
	return h.Group(client.Table("name", name, "type", "command", "command", command(h), "timeout", client.HookTimeout*1000))
}

// Gemini replaces each $NAME in its settings with the variable's value, unquoted.
// So every variable is spelt in a way that it takes for one that is not set.
func command(h client.Handler) string {
	// Projects of both versions share this hook of the user's.
	if h.Shim.User && h.Name == afterTool {
		h.Shim.Event = ""
	}
	posix := h.Shim.POSIX()
	// Of version 1's hooks only that before a tool blocks: the others would discard
	// the user's prompt, or hide the result of a call.
	if h.Name != beforeTool && h.Shim.Event == "" {
		posix, h.Shim.Deny = strings.ReplaceAll(posix, "exit 2", "exit 1"), client.SystemMessage
	}
	powerShell := h.Shim.PowerShell()
	posix = regexp.MustCompile(`\$(\w+)`).ReplaceAllString(posix, `$${$1-}`)
	powerShell = regexp.MustCompile(`\$(env:)?\w+`).ReplaceAllStringFunc(powerShell, func(variable string) string {
		if strings.Contains(variable, ":") {
			return "${" + variable[1:] + "}"
		}
		return "${global:" + variable[1:] + "}"
	})
	return client.EitherShell(posix, powerShell)
}

func adjust(e *client.Event, in client.Fields, _ client.Process) {
	// A command's own folder is an argument, so cwd stays where Gemini started.
	e.Start, e.Resumed, e.Failed = e.Call.Dir, e.Resumed || e.WantsStatus, in.At("tool_response.error") != nil
	// The model then gets the error's message, or that beside the content.
	if message := in.At("tool_response.error.message"); message != nil && !bytes.Equal(message, e.Output) {
		e.Output = client.Marshal(client.OutputText(message) + "\n" + client.OutputText(e.Output))
	}
	mcp := in.Object("mcp_context")
	e.Call.Effects = client.If(mcp.Text("server_name") != "", action.Effect{Kind: action.MCP, Server: mcp.Text("server_name"), Tool: mcp.Text("tool_name")})
}

func sampleMCP(step client.Step, _ client.Scene, envelope client.Fields) bool {
	if step.Kind == client.MCPStep {
		envelope["mcp_context"] = client.Object("server_name", step.Server, "tool_name", step.Tool)
	}
	return true
}

// JSON counts whatever the exit code; other text
// blocks from code 2 up, and silence never does.
func hear(reply client.Reply) action.Decision {
	text := bytes.TrimSpace(reply.Stdout)
	if len(text) == 0 {
		text = bytes.TrimSpace(reply.Stderr)
	}
	if len(text) > 0 && !json.Valid(text) && reply.Code > 1 {
		return action.Deny
	}
	var out client.HookOutput
	_ = json.Unmarshal(text, &out) // anything but an object decides nothing
	switch action.Decision(out.Decision) {
	case action.Deny, "block":
		return action.Deny
	case action.Ask:
		return action.Ask
	}
	return action.Pass
}
