package cursor

import (
	"strings"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// The events that Heeler hooks. Only the second names an MCP tool's server.
const (
	toolEvent  = "preToolUse"
	mcpEvent   = "beforeMCPExecution"
	startEvent = "sessionStart"
)

const projectVar = "CURSOR_PROJECT_DIR"

func shim(user bool) client.Shim {
	return client.Shim{
		Client: Pack{}.Name(), User: user, StartVar: projectVar, BlocksByExit: true,
		Pass: "{}", Deny: `{"permission":"deny","user_message":"%s","agent_message":"%s"}`,
	}
}

// command returns one line that is both shims: Cursor hands it to a POSIX shell
// on Unix, and on Windows pipes the envelope into it in PowerShell.
//
//	`set "\" <#"` /bin/sh -c 'POSIX' '#>; POWERSHELL; $null='\'
//
// To sh this is one simple command, so that a pipe or a here-document reaches it:
// the backquotes yield nothing, and the last word is only the script's name. To
// PowerShell, set stores what is piped in as the variable \, and <# … #> is a
// comment. Its half has double quotes only, so that it stays one word for sh.
func command(user bool) string {
	s := shim(user)
	windows := strings.NewReplacer(
		`"`, `""`, `'`, `"`,
		s.Command()+";", `if (${\}) { ${\} | `+s.Command()+` } else { `+s.Command()+` };`,
	).Replace(s.PowerShell())
	return "`set \"\\\" <#\"` " + s.POSIX() + ` '#>; ` + windows + `; $null='\'`
}

func hooks(file string, user bool) []settings.Entry {
	entries := []settings.Entry{{Path: file, Kind: settings.Key, Key: []string{"version"}, Value: settings.Int(1), Why: "Cursor loads no hook of this file"}}
	for _, event := range []string{toolEvent, mcpEvent, startEvent} {
		hook := settings.Table{{Name: "command", Value: settings.String(command(user))}, {Name: "timeout", Value: settings.Int(client.HookTimeout)}}
		switch {
		case user && event == startEvent:
			continue
		// The user-level hook runs in every project, and must never block one that
		// has no policy. Its shim blocks by itself where there is one.
		case !user && event != startEvent:
			hook = append(hook, settings.Field{Name: "failClosed", Value: settings.Bool(true)})
		}
		entries = append(entries, shim(user).Item(file, hook, "hooks", event))
	}
	return entries
}

// dropped says why Cursor would run no hook of a file, or returns "".
func dropped(file client.Config) string {
	if file.Data == nil {
		return ""
	}
	if file.Err != nil {
		return "it cannot be parsed"
	}
	if _, ok := file.Get("version").(settings.Int); !ok {
		return `it lacks "version": 1`
	}
	for _, event := range file.Table("hooks") {
		list, ok := event.Value.(settings.List)
		if !ok {
			return "hooks." + event.Name + " is not a list"
		}
		for _, hook := range list {
			if client.TextOf(hook, "command")+client.TextOf(hook, "prompt") == "" {
				return "a hook under " + event.Name + " has no command"
			}
		}
	}
	return ""
}

// guardIn returns the command of Heeler's hook, if that is called for every tool.
func guardIn(file client.Config, user bool) string {
	hook := shim(user).Among(file.List("hooks", toolEvent))
	if dropped(file) != "" || client.TextOf(hook, "matcher") != "" {
		return ""
	}
	return client.TextOf(hook, "command")
}
