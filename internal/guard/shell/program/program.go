// Package program knows what common programs do with their arguments: which
// word is a pattern or a message, and which is a file that is read, written or
// deleted. The knowledge is a table, and a new program is a row in it.
package program

import (
	"slices"
	"strings"

	"heeler/internal/action"
)

// row describes a program or one of its subcommands. Rows are plain strings,
// read only when their program is met, so the table costs nothing at start-up.
type row struct {
	// names is the program and then its subcommands, with "|" between the
	// alternatives at each level: "npm|pnpm install|i".
	names string
	// operands gives each operand's Role in order. The one that ends in "..."
	// takes all that are left over. Operands beyond the list are Maybe.
	operands string
	// flags lists "spelling,spelling=Role:Trait+Trait". With "=" the flag takes
	// a value, which is Text if no role is named; with "==" it takes two, of
	// which the second has the role; with "=?" the value must be attached.
	flags string
	// traits are those that the program has without any flag. "as:name" hands
	// the parsed command to a reader in package shell.
	traits string
}

// Role says what a program does with an argument.
type Role string

// The roles of an argument.
const (
	Text    Role = "text"    // a message, a name, or a file that is only listed
	Maybe   Role = "maybe"   // read, if it names an existing file
	Read    Role = "read"    // a file that is read
	Write   Role = "write"   // a file that is replaced
	Touch   Role = "touch"   // a file that is changed without losing content
	Edit    Role = "edit"    // read, and written back with InPlace
	Format  Role = "format"  // Maybe, and written back with InPlace
	Delete  Role = "delete"  // a file that is deleted
	Folder  Role = "folder"  // a folder that is made
	Source  Role = "source"  // what is copied, moved or linked
	Dest    Role = "dest"    // where to: a file, or a folder if it is one
	Into    Role = "into"    // where to: always a folder
	Chdir   Role = "chdir"   // the folder that the program works in
	Pattern Role = "pattern" // a pattern or filter; no operand is one if a flag gave it
	Rules   Role = "rules"   // a file of patterns, which stands in for Pattern
	Include Role = "include" // a glob that narrows a recursive read
	Exclude Role = "exclude" // a glob that it leaves out
	SkipDir Role = "skipdir" // a glob of folders that it leaves out
	Glob    Role = "glob"    // Include, or Exclude after "!"
	Type    Role = "type"    // a file type that narrows it, such as "py"
	Script  Role = "script"  // shell text that is run
	Code    Role = "code"    // text in the program's own language that is run
	Command Role = "command" // this operand and all that follow are a command
	URL     Role = "url"     // a URL or a host that is contacted
	Data    Role = "data"    // text that is sent, or a file after "@"
	Loads   Role = "loads"   // an env file that is loaded but not shown
)

// Trait is a way in which a program behaves, always or because of a flag.
type Trait string

// The traits of a program.
const (
	Recursive Trait = "recursive" // reaches into folders
	Skips     Trait = "skips"     // leaves out hidden and ignored files,
	Hidden    Trait = "hidden"    // unless this takes hidden ones in,
	Ignored   Trait = "ignored"   // and this ignored ones
	Follow    Trait = "follow"    // follows the links that it meets
	Lists     Trait = "lists"     // names files without opening them
	Names     Trait = "names"     // prints the names of the files that match
	InPlace   Trait = "inplace"   // writes its Edit and Format arguments back
	Keeps     Trait = "keeps"     // appends, or leaves an existing file alone
	Changes   Trait = "changes"   // changes files that it is not told by name
	Dry       Trait = "dry"       // changes nothing after all
	Passes    Trait = "passes"    // prints some or all of its input lines
	Words     Trait = "words"     // has long flags with one dash, and no clusters
	Tasks     Trait = "tasks"     // takes each operand as a task of its own
	Prefixes  Trait = "prefixes"  // takes the start of a long flag for the flag
	Local     Trait = "local"     // its flags count only before the subcommand
	Ordered   Trait = "ordered"   // takes no flags after the first operand
	Dashed    Trait = "dashed"    // wraps the command after "--", if there is one
	Bundled   Trait = "bundled"   // takes its first flags without a dash, as in "tar czf"
)

// Arg is an operand, or the value of a flag.
type Arg struct {
	Role Role
	Text string
	// Flag is the first spelling of the flag in the table; empty for an operand.
	Flag string
}

// Invocation is a command line, sorted by what the table says.
type Invocation struct {
	action.Command
	// Known says that the program has a row.
	Known bool
	// Sub holds the subcommands that have a row, joined by spaces.
	Sub string
	// Reader names the logic that the row asks for, if any.
	Reader string
	// Args holds the values of flags, then the operands after the subcommands.
	Args []Arg
	// Rest is the command that this one wraps.
	Rest []string
	// Dashes is how many operands came before "--", or -1 without one.
	Dashes int

	traits []Trait
}

// Is reports whether the command has the trait.
func (c *Invocation) Is(trait Trait) bool { return slices.Contains(c.traits, trait) }

// Count says how many times the command was given the trait.
func (c *Invocation) Count(trait Trait) (n int) {
	for _, t := range c.traits {
		if t == trait {
			n++
		}
	}
	return n
}

// Has reports whether one of the flags was given, in any spelling.
func (c *Invocation) Has(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return slices.Contains(c.Flags, flag) })
}

// Value returns the last value given to a flag, named by its first spelling.
func (c *Invocation) Value(flag string) string {
	for _, arg := range slices.Backward(c.Args) {
		if arg.Flag == flag {
			return arg.Text
		}
	}
	return ""
}

// All returns the arguments that have one of the roles.
func (c *Invocation) All(roles ...Role) []string {
	var texts []string
	for _, arg := range c.Args {
		if slices.Contains(roles, arg.Role) {
			texts = append(texts, arg.Text)
		}
	}
	return texts
}

// Positional returns the operands after the subcommands.
func (c *Invocation) Positional() []string {
	var texts []string
	for _, arg := range c.Args {
		if arg.Flag == "" {
			texts = append(texts, arg.Text)
		}
	}
	return texts
}

// Name returns the program that a command word starts: its bare name in lower
// case, without a Windows extension or an interpreter's version.
func Name(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	for _, extension := range [...]string{".exe", ".cmd", ".bat", ".com"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// Known reports whether the table has the program.
func Known(name string) bool { return find(tables(), []string{family(name)}) != nil }

// family returns the name under which the table lists a program.
func family(name string) string {
	switch bare := strings.TrimRight(name, "0123456789."); bare {
	case "python", "pypy", "pip", "ruby", "perl", "php":
		return bare
	}
	return name
}

func tables() [][]row {
	return [][]row{fileRows, textRows, wrapperRows, gitRows, networkRows, toolRows}
}

// find returns the first row for a program and its subcommands.
func find(tables [][]row, path []string) *row {
	for _, rows := range tables {
		for i := range rows {
			if rows[i].covers(path) {
				return &rows[i]
			}
		}
	}
	return nil
}

func (r *row) covers(path []string) bool {
	levels := r.names
	for _, name := range path {
		var level string
		if level, levels, _ = strings.Cut(levels, " "); name == "" || !listed(level, name, "|") {
			return false
		}
	}
	return levels == ""
}

func listed(list, name, separator string) bool {
	if !strings.Contains(list, name) {
		return false
	}
	for item := range strings.SplitSeq(list, separator) {
		if item == name {
			return true
		}
	}
	return false
}
