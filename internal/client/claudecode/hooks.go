package claudecode

import (
	"encoding/json"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

const (
	preToolUse   = "PreToolUse"
	configChange = "ConfigChange"
	// permissionRequest is the event whose hooks can answer a prompt.
	permissionRequest = "PermissionRequest"
	// projectDirVar holds the folder where Claude Code started. The hook's own
	// folder, like the envelope's, follows every cd.
	projectDirVar = "CLAUDE_PROJECT_DIR"
	// endRun is all that keeps output from the model where its shape is not known.
	endRun = `{"continue":false,"stopReason":"%s"}`
)

var hooks = client.Hooks{
	File: settingsFile, UserFile: userFile, Shim: client.Shim{Client: client.ClaudeHost, StartVar: projectDirVar, Deny: client.SpecificDeny},
	OneLine: true, Define: define, Amend: amend,
	Events: []client.HookEvent{{
		Name: preToolUse, In: client.Everywhere, Matcher: "*", Deny: client.SpecificDeny, Ask: client.SpecificAsk, Note: client.SpecificNote, Notice: client.SystemMessage,
		Why: "guards a start in a subfolder, where Claude Code loads no project settings" + client.Silent,
	}, {
		Name: "SessionStart", Kind: client.StartEvent, In: client.Everywhere, Note: client.SpecificNote, Notice: client.SystemMessage, Why: "gives the start status there",
	}, {
		Name: configChange, In: client.Everywhere, Matcher: "user_settings|project_settings|local_settings", Deny: client.Block,
		Why: "keeps settings that change in mid-conversation from switching the guard off there",
	}, {
		Name: "PostToolUse", Kind: client.AfterEvent, In: client.Everywhere, Matcher: "*", Note: client.SpecificNote, Notice: client.SystemMessage,
		Output: "tool_response", Replace: `{"hookSpecificOutput":{"hookEventName":"%e","updatedToolOutput":"%o"}}`, Deny: endRun,
	}, {
		Name: "PostToolUseFailure", Kind: client.AfterEvent, In: client.Everywhere, Matcher: "*", Note: client.SpecificNote, Notice: client.SystemMessage,
		Output: "error", Failed: true, Held: true,
	}, {
		Name: "PostToolBatch", Kind: client.BatchEvent, In: client.Everywhere, Deny: client.Block,
	}, {
		Name: "UserPromptSubmit", Kind: client.TurnEvent, In: client.Everywhere, Note: client.SpecificNote, Notice: client.SystemMessage,
	}, {
		Name: "Stop", Kind: client.EndEvent, In: client.Everywhere, Notice: client.SystemMessage,
	}},
	Dropped: func(file client.Config) string {
		fault, _ := voided(file)
		return fault.cause
	},
	Off: func(files client.Files) string {
		for _, file := range []string{settingsFile, localFile} {
			if client.ReadConfig(files, file).Is(true, "disableAllHooks") {
				return file + " sets disableAllHooks"
			}
		}
		return ""
	},
}

func define(h client.Handler) settings.Table {
	command := h.Shim.POSIX()
	if !h.Shim.User {
		// Copilot runs the project's hooks too, on Windows in PowerShell, and denies the
		// call if one fails.
		command = client.EitherShell(command, h.Shim.PowerShell())
	} else if h.Kind == client.StartEvent {
		// Claude Code makes one verdict of two hooks' answers, but would pass on
		// both statuses. Only the status may yield: the project's file may be void.
		command = `grep -qs "heeler hook ` + h.Shim.Client + `" "$` + projectDirVar + `/` + settingsFile + `" || ` + command
	}
	// Without this, a hook that times out or cannot start lets the call run.
	closed := client.If(h.Kind == client.ToolEvent, client.Table("onFailure", "block")...)
	return h.Group(append(client.Table("type", "command", "command", command, "timeout", client.HookTimeout), closed...))
}

func adjust(e *client.Event, in client.Fields, _ client.Process) {
	if e.Unattended = in.Text("permission_mode") == "dontAsk"; e.Name != configChange {
		return
	}
	// Claude Code takes up changed settings at once, whoever changed them. So the
	// change is judged as the write that the guard did not get to see. The source
	// names the file, since the reported path may be a link's target.
	changed := map[string]string{
		"project_settings": client.Below(e.Start, settingsFile), "local_settings": client.Below(e.Start, localFile), "user_settings": "~/" + userDir + "/" + userFile,
	}[in.Text("source")]
	if e.Call.Tool, e.Call.Effects = configChange, []action.Effect{{Kind: action.Write, Path: changed}}; changed == "" {
		e.Kind = client.OtherEvent
	}
}

func amend(e client.Event, a client.Answer) client.Answer {
	switch {
	case e.Name == configChange:
		cause, _, _ := strings.Cut(a.Message, "\n")
		a.Message = cause + "\nThis conversation keeps the settings that it started with. Restart Claude Code to load the new ones."
	case (e.Kind == client.AfterEvent || e.Kind == client.BatchEvent) && a.Decision == action.Deny:
		a.Message += "\nClaude Code would send that output with your next message. To drop it, use /rewind or /clear first."
	case e.Kind == client.StartEvent && e.UserHook && a.Context != "":
		a.Context += "\nClaude Code started where it finds no settings of Heeler's, so the project's permission rules and sandbox are off. The guard still judges every call."
	}
	return a
}

// An ask from a hook prompts in every mode that
// has prompts, bypass and auto included, and is refused where nobody is there.
// But another hook can say yes before the human does.
func canAsk(e client.Event, _ *policy.Policy, w *client.Workstation) bool {
	if e.Unattended || e.Name == configChange {
		return false
	}
	_, found := answeringHook(w, e.Call.Tool)
	return !found
}

// answeringHook returns the settings that hold a hook which may answer the
// prompt for a tool, or with "" for any.
func answeringHook(w *client.Workstation, tool string) (client.Config, bool) {
	for _, c := range append(managedSettings(w), home.Config(w, userFile), w.Config(w.Dir, settingsFile), w.Config(w.Dir, localFile), w.Config(w.Root, localFile)) {
		for _, group := range c.List("hooks", permissionRequest) {
			if matcher := client.TextOf(group, "matcher"); tool == "" || mayMatch(matcher, tool) {
				return c, true
			}
		}
	}
	return client.Config{}, false
}

// mayMatch is false only for a list of names that lacks the tool's. Any other
// matcher is a regular expression in JavaScript's dialect.
func mayMatch(matcher, tool string) bool {
	names := strings.FieldsFunc(matcher, func(r rune) bool { return r == '|' || r == ',' || r == ' ' })
	return len(names) == 0 || strings.ContainsAny(matcher, `*.+?^$()[]{}\`) || slices.Contains(names, tool)
}

// It leaves onFailure out of account, which
// older versions ignore.
func hear(reply client.Reply) action.Decision {
	if reply.Code == 2 {
		return action.Deny
	}
	var out client.HookOutput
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
