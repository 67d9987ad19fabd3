package family

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/shell/program"
	"heeler/internal/match"
)

// Call is one effect of a tool call, with what a row may ask about it.
type Call struct {
	action.Effect
	*World

	sorted   bool
	operands []action.Operand
	flags    []flag
	// origin is the host that the code of a run was downloaded from.
	origin string
}

// World is what the effects of one tool call share.
type World struct {
	// Effects holds them all, and Args the arguments of an MCP tool.
	Effects []action.Effect
	Args    []action.Arg
	Disk    *fsys.View
	// Root is the project's folder, in slash form.
	Root string
	// Secret reports whether a path has the name of a secret file.
	Secret func(path string) bool
	// Remotes returns the URLs of the project's git remotes.
	Remotes func() []string
	// Unlisted reports whether the policy has a list of hosts that lacks this one.
	Unlisted func(host string) bool

	saved    map[string]string
	searches []*Call
}

// flag is a word that starts with a dash, and the text that may be its value.
type flag struct {
	name, value string
	attached    bool
}

// of returns another effect of the same tool call.
func (c *Call) of(effect action.Effect) *Call { return &Call{Effect: effect, World: c.World} }

// sort parts the words into flags and operands. No table says which flags take
// a value, so the word after a flag counts as both.
func (c *Call) sort() {
	if c.sorted || c.Command == nil {
		return
	}
	c.sorted = true
	afterFlag, ended := false, false
	for _, word := range c.Command.Words {
		switch {
		case word == "--" && !ended:
			ended, afterFlag = true, false
		case len(word) > 1 && word[0] == '-' && !ended:
			name, value, attached := strings.Cut(word, "=")
			c.flags, afterFlag = append(c.flags, flag{name, value, attached}), !attached
		default:
			if afterFlag {
				c.flags[len(c.flags)-1].value = word
			}
			toolchain := strings.HasPrefix(word, "+") // as in "cargo +nightly publish"
			c.operands, afterFlag = append(c.operands, action.Operand{Text: word, MaybeValue: afterFlag || toolchain}), false
		}
	}
	if c.Command.AnyOrder && c.Command.Words != nil {
		c.operands = c.Command.Operands // the shell's table knows which words are tasks
	}
}

// Operands returns the words that are not flags, values of flags included.
func (c *Call) Operands() []string {
	c.sort()
	texts := make([]string, len(c.operands))
	for i, operand := range c.operands {
		texts[i] = operand.Text
	}
	return texts
}

// Has reports whether one of the flags, given as "-v|--volumes", is there and
// not switched off. A letter also counts within a short cluster such as "-fv".
func (c *Call) Has(names string) bool {
	c.sort()
	for name := range strings.SplitSeq(names, "|") {
		if slices.ContainsFunc(c.flags, func(f flag) bool { return f.is(name) && !f.off() }) {
			return true
		}
	}
	return false
}

// Values returns what follows each use of one of the flags.
func (c *Call) Values(names string) []string {
	c.sort()
	var values []string
	for _, f := range c.flags {
		for name := range strings.SplitSeq(names, "|") {
			if f.is(name) && (len(name) > 2 || strings.HasSuffix(f.name, name[1:])) && f.value != "" {
				values = append(values, f.value)
			} else if len(name) == 2 && len(f.name) > 2 && strings.HasPrefix(f.name, name) {
				values = append(values, f.word()[2:])
			}
		}
	}
	return values
}

// Value returns the last of Values, or "".
func (c *Call) Value(names string) string {
	if values := c.Values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// longestCluster tells "-fv" from a long flag with one dash, such as "-verbose".
const longestCluster = len("-fsSLo")

func (f flag) is(name string) bool {
	if len(name) > 2 {
		return match.Word(strings.ToLower(name), strings.ToLower(f.name))
	}
	return f.name[1] != '-' && len(f.name) <= longestCluster && strings.Contains(f.name[1:], name[1:])
}

func (f flag) off() bool { return f.attached && (f.value == "false" || f.value == "none") }

func (f flag) word() string {
	if f.attached {
		return f.name + "=" + f.value
	}
	return f.name
}

// Var returns what the call has assigned to a variable of the command's.
func (c *Call) Var(name string) string {
	if c.Command == nil || c.Command.Var == nil {
		return ""
	}
	return c.Command.Var(name)
}

// Arg returns the first argument of an MCP tool that has one of the names.
func (c *Call) Arg(names string) string {
	for _, arg := range c.Args {
		if oneOf(names, strings.ToLower(arg.Key)) {
			return arg.Value
		}
	}
	return ""
}

// feeders returns the commands whose output is in this one's input or words.
func (c *Call) feeders() []*Call {
	var calls []*Call
	for _, effect := range slices.Concat(c.Command.Piped, c.Command.Substituted) {
		if effect.Kind == action.Run {
			calls = append(calls, c.of(effect))
		}
	}
	return calls
}

// dryRun reports whether the command only says what it would do.
func dryRun(c *Call) bool {
	if c.Command == nil {
		return c.Arg("dry_run|dryrun") == "true"
	}
	return c.Command.DryRun || c.Has("--dry-run|--dryrun|--dry_run|-dry-run|--what-if|-whatif|--pretend")
}

// asksForHelp reports whether the command only prints its usage. At the end of a
// line "-h" names no host, though it may be df's behind a wrapper, or "halt".
func (c *Call) asksForHelp() bool {
	if c.Command == nil || len(c.Command.Words) == 0 {
		return false
	}
	last := c.Command.Words[len(c.Command.Words)-1]
	return c.Command.Help || c.Kind == action.Run && oneOf("-h|-?|/?", last) && !c.Is("shutdown|"+asAnotherUser+"|"+docker)
}

func forReal(c *Call) bool { return !dryRun(c) }

// withoutInnerCommand returns a runner with only the words that are its own.
func (c *Call) withoutInnerCommand() *Call {
	own, effect := *c.Command, c.Effect
	runner := program.ParseRunner(append([]string{own.Program}, own.Words...))
	// After a flag that the table lacks, the command may not start where it seems to.
	if runner == nil || slices.ContainsFunc(runner.Operands, func(o action.Operand) bool { return o.MaybeValue }) {
		return c
	}
	own.Words, effect.Command = own.Words[:len(own.Words)-len(runner.Rest)], &own
	return c.of(effect)
}
