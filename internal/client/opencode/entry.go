package opencode

import (
	"cmp"

	"heeler/internal/client"
)

// The plugin asks for the variables, and hands them to each call's shell.
var entry = client.Entry{
	Missing: func(e *client.Event, w *client.Workstation) client.Gap {
		if e == nil {
			return w.ShellGap(w.Getenv("SHELL"))
		}
		return cmp.Or(append(client.If(!e.Entered, client.Gap{Cause: "OpenCode's plugin does not know of the entry script", Fix: "Run `heeler sync`, and restart OpenCode."}),
			w.ShellGap(cmp.Or(e.Shell, w.Getenv("SHELL"))))...)
	},
}
