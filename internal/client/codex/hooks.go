package codex

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// hook is one of Heeler's hook definitions. Codex hashes all of it but the
// Windows command, and skips a hook whose hash has changed.
type hook struct {
	// event is the name in hooks.json, and stateName the one in trust entries.
	event, stateName string
	matcher          string
	shim             client.Shim
}

func shim(user bool) client.Shim {
	return client.Shim{Client: Pack{}.Name(), User: user, Deny: client.HookSpecificDeny}
}

func guardHook(user bool) hook { return hook{"PreToolUse", "pre_tool_use", "*", shim(user)} }

func statusHook() hook { return hook{"SessionStart", "session_start", "", shim(false)} }

func (h hook) group() settings.Table {
	var group settings.Table
	if h.matcher != "" {
		group = append(group, settings.Field{Name: "matcher", Value: settings.String(h.matcher)})
	}
	return append(group, settings.Field{Name: "hooks", Value: settings.List{settings.Table{
		{Name: "type", Value: settings.String("command")},
		{Name: "command", Value: settings.String(h.shim.POSIX())},
		{Name: "commandWindows", Value: settings.String(h.shim.PowerShell())},
		{Name: "timeout", Value: settings.Int(client.HookTimeout)},
		// Ignored on Linux; on Windows a hook without it is reported not to run.
		{Name: "enabled", Value: settings.Bool(true)},
	}}})
}

func (h hook) entry(path string) settings.Entry {
	return h.shim.Item(path, h.group(), "hooks", h.event)
}

func (h hook) command(goos string) string {
	if goos == "windows" {
		return h.shim.PowerShell()
	}
	return h.shim.POSIX()
}

// index returns the hook's place among the file's groups. Where it is not there
// as Heeler writes it, that is the place where it would be written.
func (h hook) index(file client.Config) (int, bool) {
	groups := file.List("hooks", h.event)
	i := slices.IndexFunc(groups, func(group settings.Value) bool { return client.Mentions(group, h.shim.Command()) })
	if i < 0 {
		return len(groups), false
	}
	return i, client.Equal(groups[i], h.group())
}

// stateKey names the hook in the user's [hooks.state].
func (h hook) stateKey(file string, index int) string {
	return fmt.Sprintf("%s:%s:%d:0", file, h.stateName, index)
}

func (h hook) hash(goos string) string {
	return trustHash(h.stateName, h.matcher, h.command(goos), client.HookTimeout)
}

// trustHash is Codex's digest of a hook: compact JSON with sorted keys and the
// defaults filled in.
func trustHash(event, matcher, command string, timeout int64) string {
	definition := settings.Table{
		{Name: "event_name", Value: settings.String(event)},
		{Name: "hooks", Value: settings.List{settings.Table{
			{Name: "async", Value: settings.Bool(false)},
			{Name: "command", Value: settings.String(command)},
			{Name: "timeout", Value: settings.Int(timeout)},
			{Name: "type", Value: settings.String("command")},
		}}},
	}
	if matcher != "" {
		definition = append(definition, settings.Field{Name: "matcher", Value: settings.String(matcher)})
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(settings.JSON(definition))))
}
