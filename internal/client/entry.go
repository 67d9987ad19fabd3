package client

import (
	"cmp"
	"path/filepath"
	"strings"

	"heeler/internal/settings"
)

// Entry says how a client's shells come to source the entry script, which runs a
// call again in confinement. The script's place is Workstation.EntryScript.
type Entry struct {
	// When is a shell condition that tells a tool call's shell from the client's
	// others, such as a hook's. It may be empty.
	When string

	// EnvFile is set where a start hook finds, in this variable, a file that each of
	// the conversation's shells sources.
	EnvFile string
	// EachTurn is set where the reply to a TurnEvent names the script.
	EachTurn bool
	// Trust is set where the user's own settings name the script.
	Trust func(t *Trust, w *Workstation)
	// Rewrite is set where the hook puts the script before a command. It returns the
	// reply that gives the call this command.
	Rewrite func(e Event, command string) settings.Table

	// Missing says why a call's shell would not source the script. Without an event
	// it answers for the calls that a client started now would make.
	Missing func(e *Event, w *Workstation) Gap
	// Sandboxed, if set, reports whether the sandbox of the level "strict" holds for
	// the client that called the hook.
	Sandboxed func(w *Workstation) bool
}

// Sandboxed reports whether the client's own sandbox holds under the level "strict".
func (s *Spec) Sandboxed(w *Workstation) bool {
	return w.OS != "windows" && s.Entry != nil && s.Entry.Sandboxed != nil && s.Entry.Sandboxed(w)
}

// Gap says why calls are not confined, and how to have them so. The zero value
// says that they are.
type Gap struct{ Cause, Fix string }

// EntryVariables returns the variables by which bash and zsh find the script.
func (w *Workstation) EntryVariables() settings.Table {
	// Without SHLVL, a bash whose input is a socket takes itself for a remote shell,
	// and skips BASH_ENV.
	return Table("BASH_ENV", w.EntryScript, "SHLVL", "2", "ZDOTDIR", filepath.Dir(w.EntryScript))
}

// Enters reports whether a shell's start-up file is the script, or names it.
func (w *Workstation) Enters(file string) bool {
	if file == w.EntryScript {
		return true
	}
	text, _ := w.Disk.Read(file)
	return strings.Contains(string(text), w.EntryScript)
}

// StartUpGap is the gap where a shell's start-up file, which may be "", is not the
// script. Client names the program to restart.
func (w *Workstation) StartUpGap(client, file string) Gap {
	switch {
	case w.Enters(file):
		return Gap{}
	case file == "":
		return Gap{client + "'s shells are not told of the entry script", "Run `heeler trust`, and restart " + client + "."}
	}
	return Gap{client + "'s shells load " + file + " in place of the entry script", "Put the line `. \"" + w.EntryScript + "\"` first in that file."}
}

// ShellGap is the gap where the user's shell reads no start-up file for a command.
func (w *Workstation) ShellGap(shell string) Gap {
	name := filepath.Base(shell)
	return cmp.Or(If(name == "sh" || name == "dash" || name == "ksh" || name == "ash",
		Gap{name + " reads no start-up file for a command", "Start the client with SHELL set to bash or zsh."})...)
}
