// Package shell turns command text into the effects that it would have. It is
// a small abstract interpreter: it follows variables, folders, loops, pipes and
// nested shells as far as the text and the files on disk determine them, and
// puts action.Unknown for the rest. Nothing is ever executed.
//
// What each program does with its arguments is the table in package program.
// Packages inline and windows translate other languages into commands that
// this one reads.
package shell

import (
	"fmt"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/shell/flow"
	"heeler/internal/guard/shell/patch"
	"heeler/internal/guard/shell/windows"
)

// The limits of what is read. They are counts, so a verdict never depends on
// how busy the machine is.
const (
	// MaxScript is the longest command text, in bytes.
	MaxScript = 8 << 20
	// MaxDepth is how deep substitutions, functions and nested shells may go.
	MaxDepth = 64
	// MaxSteps bounds the commands and words that one call is followed through.
	MaxSteps = 200_000

	// bytesPerStep makes long text count too, so that doubling a variable ends.
	bytesPerStep = 256
	// stepsPerProgram stands for looking a program up and judging its run.
	stepsPerProgram = 4
)

// Context is the world in which a command would run.
type Context struct {
	Disk *fsys.View
	Git  git.Checkouts
	// Dir is the working folder and Temp the temp folder, both in slash form.
	Dir, Temp string
	// Var returns a variable that the command inherits, or "". It may be nil.
	Var func(name string) string
}

// Script returns the effects of command text, in the order in which they occur.
func Script(ctx Context, text string, dialect action.Dialect) []action.Effect {
	in := newInterpreter(ctx)
	if len(text) > MaxScript {
		in.giveUp(tooLong())
	}
	in.dialect(text, dialect, scope{dir: ctx.Dir})
	return in.effects
}

// Patch returns the effects of a patch, in the clients' format or a unified diff.
func Patch(ctx Context, text string) []action.Effect {
	in := newInterpreter(ctx)
	changes := patch.Agent(text)
	if len(changes) == 0 {
		changes = patch.Unified(text, -1)
	}
	in.change(scope{dir: ctx.Dir}, changes)
	return in.effects
}

type interpreter struct {
	Context
	effects []action.Effect
	steps   int
	depth   int
	stopped bool

	// text is the script being read, and source the command within it.
	text, source string
	// translated is set while text is not what the agent wrote.
	translated bool
	// several is set where source is a whole script of several commands.
	several bool
	streams
	following
	// substituted holds the effects of expanding the present command's words.
	substituted []action.Effect
	site
	// indirect is set behind a runner. What is read there counts against
	// runnerSteps, and running holds the project's scripts that are under way.
	indirect    bool
	runnerSteps int
	running     []string

	functions map[string]function
	aliases   map[string][]string
	dotGlob   bool
	// loaded holds the env files that a wrapper has put into the environment.
	loaded []string

	sets []fileSet
	// What the call has done to the disk so far, by absolute path.
	written, linked map[string]string
	// renamed holds the programs that it has copied or built, by their new path.
	renamed map[string]string
	made    map[string]bool
	// busy is set once the call has run something that may have made a folder.
	busy bool
	// swept holds the paths that came from a bare "*".
	swept map[string]bool
}

// streams are the standard input and output of the command being read.
type streams struct {
	// stdin is empty where nothing is piped in.
	stdin string
	// stdinFile is the file that it is redirected from, if it is.
	stdinFile string
	// piped holds the effects of the commands that stdin comes from.
	piped []action.Effect
	// stdout is nil where nobody reads it.
	stdout *strings.Builder
	// input is the data in stdin, and sink where the data in stdout goes.
	input *flow.Data
	sink  flow.Sink
}

func newInterpreter(ctx Context) *interpreter {
	if ctx.Git == nil {
		ctx.Git = git.Checkouts{}
	}
	return &interpreter{
		Context: ctx, steps: MaxSteps, runnerSteps: MaxSteps,
		functions: map[string]function{}, aliases: map[string][]string{},
		written: map[string]string{}, linked: map[string]string{}, renamed: map[string]string{},
		made: map[string]bool{}, swept: map[string]bool{},
	}
}

func (in *interpreter) giveUp(why string) {
	if !in.stopped {
		in.stopped = true
		in.effects = append(in.effects, action.Effect{Kind: action.Unreadable, Source: why})
	}
}

// spend takes steps from the budget, and reports whether to go on.
func (in *interpreter) spend(steps int) bool {
	if in.steps -= steps; in.steps < 0 {
		in.giveUp(fmt.Sprintf("the command takes more than %d steps to follow", MaxSteps))
	}
	return !in.stopped
}

// nested runs f one level deeper.
func (in *interpreter) nested(f func()) {
	if in.depth++; in.depth > MaxDepth {
		in.giveUp(tooDeep)
	} else if in.spend(1) {
		f()
	}
	in.depth--
}

const tooDeep = "the command is nested too deeply"

func tooLong() string { return fmt.Sprintf("the command is longer than %d MB", MaxScript>>20) }

func (in *interpreter) print(text string) {
	if in.stdout != nil && in.spend(len(text)/bytesPerStep) {
		in.stdout.WriteString(text)
	}
}

func (in *interpreter) printLines(lines ...string) {
	for _, line := range lines {
		in.print(line + "\n")
	}
}

// capture returns what f prints.
func (in *interpreter) capture(f func()) string {
	outer := in.stdout
	var out strings.Builder
	in.stdout = &out
	f()
	in.stdout = outer
	return out.String()
}

// dialect reads text in any of the command languages.
func (in *interpreter) dialect(text string, dialect action.Dialect, s scope) {
	translate := windows.PowerShell
	if dialect == "" && in.Disk.Windows {
		dialect = windows.Dialect(text)
	}
	switch {
	case in.stopped:
		return
	case dialect == action.Cmd:
		translate = windows.Cmd
	case dialect == action.POSIX, dialect == "":
		in.script(text, s)
		return
	}
	posix, ok := translate(text)
	if !ok {
		in.giveUp(tooDeep)
		return
	}
	if in.source == "" {
		in.source, in.several = text, windows.Several(text)
	}
	outer := in.dotGlob
	in.dotGlob = true
	in.translation(func() { in.script(posix, s) })
	in.dotGlob = outer
}

// translation runs f with messages quoting the present command.
func (in *interpreter) translation(f func()) {
	outer := in.translated
	in.translated = true
	f()
	in.translated = outer
}

func (in *interpreter) change(s scope, changes []patch.Change) {
	for _, change := range changes {
		effect := action.Effect{Kind: action.Write}
		if change.Deleted {
			effect = action.Effect{Kind: action.Delete, NoFollow: true}
		}
		in.file(s, in.Disk.ExpandHome(change.Path), effect)
	}
}
