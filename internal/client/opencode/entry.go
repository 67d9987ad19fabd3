package opencode

import (
	"cmp"

	"heeler/internal/client"
)

// The plugin learns of the script with each turn, and hands it to each call's shell.
var entry = client.Entry{
	EachTurn: true,
	Missing: func(_ *client.Event, w *client.Workstation) client.Gap {
		var shell string
		for _, file := range []client.Config{w.Config(w.Root, configFile), w.Config(w.Root, "opencode.json"), home.Config(w, "opencode.json")} {
			shell = cmp.Or(shell, file.Text("shell"))
		}
		return w.ShellGap(cmp.Or(shell, w.Getenv("SHELL")))
	},
}
