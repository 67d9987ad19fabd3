package kiro

import (
	"strings"

	"heeler/internal/client"
	"heeler/internal/settings"
)

const (
	toolEvent  = "PreToolUse"
	startEvent = "SessionStart"
)

func shim() client.Shim { return client.Shim{Client: Pack{}.Name(), BlocksByExit: true} }

// command returns the hook for every system, because Kiro has no other for
// Windows, where cmd.exe runs it. The first line is for cmd.exe, which exits there
// and takes only the last redirection. To sh that line is an echo and a comment.
func command() string {
	return strings.Join([]string{
		`echo >/dev/null # >nul`,
		// Otherwise a heeler.bat in the project would be taken for the guard.
		`set "NoDefaultCurrentDirectoryInExePath=1"`,
		`set "PATH=%PATH%;%USERPROFILE%\go\bin;%USERPROFILE%\.local\bin"`,
		`(if exist ` + strings.ReplaceAll(client.WarnMarker, "/", `\`) + ` (where /q $PATH:heeler || exit 0))`,
		`(` + shim().Command() + ` && exit 0)`,
		`(echo heeler: this call is blocked. If no rule is named above, ask the user to install Heeler as .heeler/README.md says.) 1>&2`,
		`exit 2`,
	}, " & ") + "\n" + shim().POSIX()
}

// hooksText gives the guard no matcher, since a lone "*" does not compile.
func hooksText() string {
	hook := func(name, trigger string) settings.Table {
		return settings.Table{
			{Name: "name", Value: settings.String(name)},
			{Name: "trigger", Value: settings.String(trigger)},
			{Name: "action", Value: settings.Table{{Name: "type", Value: settings.String("command")}, {Name: "command", Value: settings.String(command())}}},
			{Name: "timeout", Value: settings.Int(client.HookTimeout)},
		}
	}
	return client.IndentedJSON(settings.Table{
		{Name: "version", Value: settings.String("v1")},
		{Name: "hooks", Value: settings.List{hook("heeler-guard", toolEvent), hook("heeler-status", startEvent)}},
	})
}

// guardIn returns the command of Heeler's hook, if that is called for every tool.
func guardIn(file client.Config) string {
	for _, hook := range file.List("hooks") {
		line := client.TextOf(hook, "action", "command")
		if strings.Contains(line, shim().Command()) && client.TextOf(hook, "trigger") == toolEvent &&
			client.TextOf(hook, "matcher") == "" && !client.Equal(client.Field(hook, "enabled"), settings.Bool(false)) {
			return line
		}
	}
	return ""
}
