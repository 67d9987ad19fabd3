package gemini

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// The events that Heeler answers. The status goes with beforeAgent, because
// Gemini puts what sessionStart adds ahead of the prompt of `gemini -p`, and then
// no longer sees a slash command in it.
const (
	beforeAgent  = "BeforeAgent"
	beforeTool   = "BeforeTool"
	afterTool    = "AfterTool"
	sessionStart = "SessionStart"
)

// hook is one of Heeler's hook definitions.
type hook struct {
	event string
	user  bool
}

// toolHooks spares a project without bound rules a second process per call.
func toolHooks(p *client.Project, user bool) []hook {
	hooks := []hook{{event: beforeTool, user: user}}
	if len(p.Content.Rules) > 0 {
		hooks = append(hooks, hook{event: afterTool, user: user})
	}
	return hooks
}

func (h hook) shim() client.Shim {
	return client.Shim{Client: Pack{}.Name(), User: h.user, Deny: `{"decision":"deny","reason":"%s"}`}
}

// lines returns the shim for each shell. Only the hook before a tool blocks: the
// others would discard the user's prompt, or hide the result of a call.
func (h hook) lines() (posix, powerShell string) {
	shim := h.shim()
	if h.event == beforeTool {
		return shim.POSIX(), shim.PowerShell()
	}
	shim.Deny = `{"systemMessage":"%s"}`
	return strings.ReplaceAll(shim.POSIX(), "exit 2", "exit 1"), shim.PowerShell()
}

// name is what Gemini shows, and what hooksConfig.disabled would list.
func (h hook) name() string {
	if h.user {
		return "heeler-user"
	}
	return "heeler"
}

// command is one line for both bash and PowerShell. To bash the first quote is
// escaped and the PowerShell part is a comment; to PowerShell the backslash is a
// letter and the sh part is a comment.
//
// Gemini replaces each $NAME in its settings with the variable's value, unquoted.
// So every variable is spelt in a way that it takes for one that is not set.
func (h hook) command() string {
	posix, powerShell := h.lines()
	posix = regexp.MustCompile(`\$(\w+)`).ReplaceAllString(posix, `$${$1-}`)
	powerShell = regexp.MustCompile(`\$(env:)?\w+`).ReplaceAllStringFunc(powerShell, func(variable string) string {
		if strings.Contains(variable, ":") {
			return "${" + variable[1:] + "}"
		}
		return "${global:" + variable[1:] + "}"
	})
	return `echo \" >/dev/null " | Out-Null <#"; exec ` + posix + ` #> ; ` + powerShell
}

func (h hook) group() settings.Table {
	return settings.Table{
		{Name: "matcher", Value: settings.String("*")},
		{Name: "hooks", Value: settings.List{settings.Table{
			{Name: "name", Value: settings.String(h.name())},
			{Name: "type", Value: settings.String("command")},
			{Name: "command", Value: settings.String(h.command())},
			{Name: "timeout", Value: settings.Int(client.HookTimeout * 1000)},
		}}},
	}
}

func (h hook) entry(path string) settings.Entry {
	return h.shim().Item(path, h.group(), "hooks", h.event)
}

// installed reports whether a file holds the hook as Heeler writes it.
func (h hook) installed(file client.Config) bool {
	want := h.group()
	return slices.ContainsFunc(file.List("hooks", h.event), func(group settings.Value) bool { return client.Equal(group, want) })
}

// disabledIn reports whether a file lists the hook among those not to run.
func (h hook) disabledIn(file client.Config) bool {
	return lists(file.List("hooksConfig", "disabled"), h.name())
}

// Hook implements client.Sampler.
func (Pack) Hook(files client.Files) (client.Hook, error) {
	file, h := client.ReadConfig(files, settingsFile), hook{event: beforeTool}
	if problem := unparsable(file); problem != "" {
		return client.Hook{}, fmt.Errorf("%s cannot be loaded, because %s", settingsFile, problem)
	}
	if file.Is(false, "hooksConfig", "enabled") || h.disabledIn(file) {
		return client.Hook{}, fmt.Errorf("hooksConfig in %s switches Heeler's hook off", settingsFile)
	}
	for _, group := range file.List("hooks", h.event) {
		handlers, _ := client.Field(group, "hooks").(settings.List)
		for _, handler := range handlers {
			if command, _ := client.Field(handler, "command").(settings.String); strings.Contains(string(command), h.shim().Command()) {
				return client.Hook{File: settingsFile, Command: string(command), PowerShell: string(command)}, nil
			}
		}
	}
	return client.Hook{}, fmt.Errorf("%s has no %s hook of Heeler's", settingsFile, h.event)
}
