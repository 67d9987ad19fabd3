// Package action holds the neutral words that the rest of Heeler shares: a
// call, the effects it would have, and the verdict on them. Client packs
// translate into these words, so nothing behind them knows a client.
package action

import "strings"

// Dialect names the language of a command line.
type Dialect string

// The command languages that clients send.
const (
	POSIX      Dialect = "posix"
	PowerShell Dialect = "powershell"
	Cmd        Dialect = "cmd"
)

// Call is one tool call, freed from its client's envelope. A pack fills in
// whichever fields describe it; they add up.
type Call struct {
	// Tool is the client's name for the tool. It is shown, never interpreted.
	Tool string
	// Dir is where relative paths resolve. It never selects the policy.
	Dir string
	// Agent is the type of the subagent that made the call, if one did.
	Agent string

	// Script is command text for a shell.
	Script string
	// Dialect is the language of Script; empty means the platform's usual one.
	Dialect Dialect
	// Patch is an edit in the "*** Begin Patch" format.
	Patch string
	// Effects are those that the envelope states outright, such as a file
	// tool's path. Their paths may be relative to Dir or start with "~/".
	Effects []Effect
	// Args are the string arguments of a tool that the pack does not know, MCP
	// tools above all. Any of them may be a path or a URL.
	Args []Arg
	// Content is text that the call would store or send, other than the above.
	Content []string
	// Replaced is the text that an edit takes out of its file.
	Replaced []string
}

// IsPatch reports whether text is in the format of Call.Patch.
func IsPatch(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "*** Begin Patch") }

// Arg is one string argument of a tool, at any depth of its input.
type Arg struct {
	// Key is the name of the nearest enclosing field.
	Key   string
	Value string
}
