// Package family knows which commands and MCP tools do one kind of harm, such
// as emptying a database or deleting a cloud resource. A family is one file of
// rows, and a rule uses it with the predicate "family:NAME".
//
// Rows are plain values that the compiler lays out, so they cost nothing at
// start-up. Each carries examples, which the tests put to the real guard.
package family

import (
	"slices"

	"heeler/internal/action"
)

// Family is one kind of harm.
type Family struct {
	Name string
	// Only, if set, leaves out the calls that no row applies to, such as dry runs.
	Only func(*Call) bool
	Rows []Row
}

// Row is one way to do that harm.
type Row struct {
	// Run holds the commands that the row covers, and Unless those of them that
	// it does not, in the patterns of [Call.Is].
	Run, Unless []string
	// Tool holds the MCP tools that it covers, in the patterns of [Call.IsTool].
	Tool []string
	// On holds the kinds of effect that a row without patterns covers.
	On []action.Kind
	// When, if set, has the last word.
	When func(*Call) bool

	// Does ends the sentence "The command would ...".
	Does string
	// Instead replaces the rule's advice. Each command that it puts in
	// backquotes is tested to pass.
	Instead string
	// Add is a flag with which the command passes, and Drop names one without
	// which it does.
	Add, Drop string
	// OneYes says that a yes holds for the host for the rest of the conversation.
	OneYes bool

	// Stops and Passes are examples: POSIX commands, or what follows "ps> ",
	// "cmd> ", "write> " (a path) or "mcp> " (server/tool and its JSON input).
	Stops, Passes []string
}

// All returns every family.
func All() []*Family {
	return all
}

var all = []*Family{
	&database, &cloud, &containers, &secretPrint, &system, &privilege, &remotePrivilege, &network, &publish, &review,
}

// Named returns the family with the name, or nil.
func Named(name string) *Family {
	for _, f := range All() {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Match returns the first row that covers the call, or nil.
func (f *Family) Match(c *Call) *Row {
	for i := range f.Rows {
		if row := &f.Rows[i]; row.covers(c) && !c.asksForHelp() && (f.Only == nil || f.Only(c)) && (row.When == nil || row.When(c)) {
			return row
		}
	}
	return nil
}

func (r *Row) covers(c *Call) bool {
	switch {
	case slices.Contains(r.On, c.Kind):
		return true
	case c.Kind == action.Run:
		return c.Is(r.Run...) && !c.Is(r.Unless...)
	}
	return c.Kind == action.MCP && c.IsTool(r.Tool...)
}
