package claudecode

import (
	"slices"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// The events that Heeler hooks.
const (
	preToolUse   = "PreToolUse"
	sessionStart = "SessionStart"
	configChange = "ConfigChange"
)

// hook is one of Heeler's hook definitions.
type hook struct {
	event, matcher string
	user           bool
}

// hooks returns the project's hooks, or the user-level ones, the guard first.
func hooks(user bool) []hook {
	return []hook{{preToolUse, "*", user}, {sessionStart, "", user}, {configChange, "user_settings|project_settings|local_settings", user}}
}

func shim(user bool) client.Shim {
	return client.Shim{Client: Pack{}.Name(), User: user, StartVar: projectDirVar}
}

func (h hook) command() string {
	if h.user && h.event == sessionStart {
		// Claude Code makes one verdict of two hooks' answers, but would pass on
		// both statuses. Only the status may yield: the project's file may be void.
		return `grep -qs "` + shim(false).Command() + `" "$` + projectDirVar + `/` + settingsFile + `" || ` + shim(true).POSIX()
	}
	return shim(h.user).POSIX()
}

func (h hook) group() settings.Table {
	handler := settings.Table{
		{Name: "type", Value: settings.String("command")},
		{Name: "command", Value: settings.String(h.command())},
		{Name: "timeout", Value: settings.Int(client.HookTimeout)},
	}
	if h.event == sessionStart {
		return settings.Table{{Name: "hooks", Value: settings.List{handler}}}
	}
	// Without this, a hook that times out or cannot start lets the call run.
	handler = append(handler, settings.Field{Name: "onFailure", Value: settings.String("block")})
	return settings.Table{{Name: "matcher", Value: settings.String(h.matcher)}, {Name: "hooks", Value: settings.List{handler}}}
}

func (h hook) entry(path string) settings.Entry {
	return settings.Entry{
		Path: path, Kind: settings.Item, Key: []string{"hooks", h.event},
		Name: "heeler", Sign: shim(h.user).Command(), Value: h.group(),
	}
}

// loadsFrom reports whether the file holds the hook as Heeler writes it, and is
// one that Claude Code accepts.
func (h hook) loadsFrom(file client.Config) bool {
	_, void := voided(file)
	return !void && slices.ContainsFunc(file.List("hooks", h.event), func(group settings.Value) bool { return client.Equal(group, h.group()) })
}
