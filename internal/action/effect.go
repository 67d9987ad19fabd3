package action

import (
	"strings"

	"heeler/internal/fsys"
)

// Unknown stands in a path, a host or an operand for text that is known only
// once the command runs. A path whose start is unknown begins with "/" + Unknown.
const Unknown = fsys.Unknown

// Kind says what an effect does.
type Kind string

// The kinds of effect.
const (
	Read   Kind = "read"
	Write  Kind = "write"
	Delete Kind = "delete"
	Run    Kind = "run"
	Fetch  Kind = "fetch"
	MCP    Kind = "mcp"
	// Unreadable stands for a call that is beyond a limit, or malformed. Its
	// Source says how, and the guard denies it.
	Unreadable Kind = "unreadable"
)

// Effect is one thing that a call would do.
type Effect struct {
	Kind Kind
	// Path is the file of a read, write or delete: absolute, with forward
	// slashes, and with links left as written.
	Path string
	// Tree is set where the effect reaches below Path, if that is a folder.
	Tree *Tree
	// From is the folder that a recursive write copies to Path.
	From string
	// Preserves is set on a write that loses no content: it appends, changes
	// attributes, or creates the file only if it is absent.
	Preserves bool
	// Attributes is set on a write that changes only mode, owner or times, and
	// Deep where it does so to all that is below Path.
	Attributes, Deep bool
	// Restores is set on a write whose content git has for this same file: it
	// names the revision, or is "index".
	Restores string
	// Folder is set on a write that only makes an empty folder.
	Folder bool
	// NoFollow is set where a link at Path is itself changed, not its target.
	NoFollow bool
	// Moved is set on a delete whose files live on elsewhere.
	Moved bool
	// Flow says where what is read ends up. Without it, that may be anywhere.
	Flow *Flow `json:"-"`
	// Command is what a run starts, or the program that makes a fetch.
	Command *Command
	// Host is where a fetch goes.
	Host string
	// Server and Tool name an MCP call. Server is empty if the client hides it.
	Server, Tool string
	// Joined says that the two came as one name, which may part at any "-" or "_".
	Joined bool
	// Indirect is set on what is seen behind a runner, such as ssh or make.
	// Policy version 1 does not look there.
	Indirect bool
	// Source is the part of the call that has this effect, for messages.
	Source string
	// Several is set where that is a whole script of several commands, as it is for PowerShell and cmd.
	Several bool
}

// Unresolved reports whether part of the path or host is Unknown.
func (e Effect) Unresolved() bool {
	return strings.Contains(e.Path, Unknown) || strings.Contains(e.Host, Unknown)
}

// Tree says which files below a folder a recursive effect reaches. The zero
// value reaches all of them.
type Tree struct {
	// Include, if not empty, and Exclude are globs in gitignore style. As in
	// ripgrep, a file that Include names is reached even if hidden or ignored.
	Include, Exclude []string
	// SkipHidden leaves out names that start with a dot.
	SkipHidden bool
	// SkipIgnored leaves out what git ignores.
	SkipIgnored bool
	// Follow reaches what links point to.
	Follow bool
	// Named says that each file is handed to a program by name, which then
	// opens a link like any other file.
	Named bool
	// Pick, if set, narrows the tree further, as an expression of find does.
	Pick func(Entry) Choice `json:"-"`
	// Confirm, if set, has the last word on a file. It may be slow, so it is
	// asked only about files that a rule covers.
	Confirm func(path string) bool `json:"-"`
	// Enters, if set, says whether any file is reached in a folder that a tool fills,
	// such as node_modules. It may be slow too.
	Enters func(folder string) bool `json:"-"`
	// Partial says that files are picked by name or age, so that deleting them
	// does not empty the folder.
	Partial bool
}

// Entry is a file or folder that a walk meets.
type Entry struct {
	// Rel is its path from the top of the walk.
	Rel       string
	Dir, Link bool
}

// Choice is what Tree.Pick makes of an entry.
type Choice struct {
	// Take says that the entry is reached, and Whole that everything in it is too.
	Take, Whole bool
	// Prune says that nothing else in it is.
	Prune bool
}

// Command is a program with its arguments sorted into operands and flags.
type Command struct {
	// Program is the bare name, in lower case and without ".exe".
	Program string
	// Operands are the subcommands and other words that are not flags.
	Operands []Operand
	// Flags holds each flag in all of its known spellings, without a value.
	Flags []string
	// AnyOrder is set where each operand is a task of its own, as with make.
	AnyOrder bool
	// Values holds "flag=value" for each spelling of each flag with a value.
	Values []string `json:"-"`
	// Dir is where the command runs.
	Dir string
	// Help is set where the program only prints its usage, and DryRun where it
	// only says what it would do.
	Help, DryRun bool
	// Changes is set where the program is known to change files that its
	// arguments do not name, as a commit or a package install does.
	Changes bool
	// Flow says where its output ends up.
	Flow Flow `json:"-"`

	// Path is the program as the call names it, and Words are all its arguments.
	Path  string   `json:"-"`
	Words []string `json:"-"`
	// Input is its standard input as far as that is known, and InputFile the
	// file that it is redirected from, as the call names it.
	Input, InputFile string `json:"-"`
	// Piped holds the effects of the commands before it in a pipeline, and
	// Substituted those of the commands whose output is in its words.
	Piped, Substituted []Effect `json:"-"`
	// Var returns what the call has assigned to a variable, or "". It may be nil.
	Var func(name string) string `json:"-"`
	// File returns the text of a file as the command would find it. It may be nil.
	File func(name string) (string, bool) `json:"-"`
	// Host is the other machine that it runs on, as under ssh, and Contained
	// says that it runs in a container. Dir is then Unknown.
	Host      string
	Contained bool
}

// Local reports whether the command sees this machine's files.
func (c *Command) Local() bool { return c.Host == "" && !c.Contained }

// Operand is a word of a command that is not a flag.
type Operand struct {
	Text string
	// MaybeValue is set after a flag of which it is not known whether it takes
	// a value.
	MaybeValue bool
}
