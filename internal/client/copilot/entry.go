package copilot

import (
	"slices"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// A line before the command matches none of the user's allow rules, so it goes
// there only where nothing prompts anyway.
var entry = client.Entry{
	Rewrite: func(e client.Event, command string) settings.Table {
		input, _ := settings.ReadSettings("input.json", e.Input) // it has been decoded once
		value, _ := input.Get()
		args, _ := value.(settings.Table)
		return client.Table("modifiedArgs", append(slices.DeleteFunc(args, func(f settings.Field) bool { return f.Name == "command" }), client.Table("command", command)...))
	},
	Missing: func(e *client.Event, w *client.Workstation) client.Gap {
		if w.Getenv("COPILOT_ALLOW_ALL") == "true" || e != nil && slices.ContainsFunc(slices.Concat(client.Callers()...), func(arg string) bool {
			return arg == "--allow-all-tools" || arg == "--allow-all" || arg == "--yolo"
		}) {
			return client.Gap{}
		}
		return client.Gap{
			Cause: "Copilot would prompt for every confined command, unless all tools are allowed",
			Fix:   "Where you can do without its own prompts, start it with --allow-all-tools; the guard still asks.",
		}
	},
}
