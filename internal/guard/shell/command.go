package shell

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
)

// site is where commands run. The zero value is this machine.
type site struct {
	host      string
	contained bool
}

// maxFeeding bounds how many effects a command is told of as its input's, so
// that judging a long pipeline takes no more than its length.
const maxFeeding = 64

// since returns the latest of the effects from an index on.
func (in *interpreter) since(from int) []action.Effect {
	return slices.Clip(in.effects[max(from, len(in.effects)-maxFeeding):])
}

// starts records the run of a command, with all that surrounds it.
func (in *interpreter) starts(c *action.Command, words []string, s scope) {
	c.Path, c.Words = words[0], mapped(words[1:], withoutSets)
	c.Input, c.InputFile = in.stdin, in.stdinFile
	c.Piped, c.Substituted = in.piped, in.substituted
	c.Host, c.Contained, c.Var = in.host, in.contained, s.assigned
	c.File = func(name string) (string, bool) { return in.fileText(s, name) }
	if !c.Local() {
		c.Dir = "/" + action.Unknown
	}
	in.emit(action.Effect{Kind: action.Run, Command: c})
}

// assigned returns what the call has assigned to a variable.
func (s scope) assigned(name string) string {
	for b := s.vars; b != nil; b = b.next {
		if b.name == name {
			return strings.Join(b.values, " ")
		}
	}
	return ""
}

// fileText returns what the call has written to a file, or else what is in it.
func (in *interpreter) fileText(s scope, name string) (string, bool) {
	path := in.abs(s, in.Disk.ExpandHome(name))
	if text, ok := in.written[path]; ok {
		return text, true
	}
	text, ok := in.Disk.Text(path)
	return string(fsys.Normalize([]byte(text))), ok
}
