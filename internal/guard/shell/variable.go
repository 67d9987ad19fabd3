package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"heeler/internal/action"
	"heeler/internal/guard/shell/flow"
)

func (in *interpreter) assign(a *syntax.Assign, s scope) scope {
	var values []string
	data := in.drawing(func() { values = in.assignedValues(a, s) })
	if a.Name == nil || a.Naked {
		return s
	}
	if a.Append || a.Index != nil {
		data = flow.Join(data, in.valueOf(a.Name.Value, s))
	}
	switch old, known := in.lookup(s, a.Name.Value); {
	case a.Index != nil && known, a.Append && a.Array != nil && known:
		values = append(old[:len(old):len(old)], values...)
	case a.Append && a.Array == nil:
		values[0] = strings.Join(old, " ") + values[0]
	}
	in.spend(len(values) / 8)
	return s.set(a.Name.Value, values...).holding(data)
}

func (in *interpreter) assignedValues(a *syntax.Assign, s scope) (values []string) {
	if a.Array == nil {
		return []string{in.word(a.Value, s)}
	}
	for _, element := range a.Array.Elems {
		values = append(values, in.fields([]*syntax.Word{element.Value}, s)...)
	}
	return values
}

func (in *interpreter) declare(c *syntax.DeclClause, s scope) scope {
	command := &action.Command{Program: c.Variant.Value, Dir: s.dir}
	for _, a := range c.Args {
		if a.Name != nil {
			command.Operands = append(command.Operands, action.Operand{Text: a.Name.Value})
			s = in.assign(a, s)
			continue
		}
		var word string
		data := in.drawing(func() { word = in.word(a.Value, s) })
		if in.load(data); strings.HasPrefix(word, "-") {
			command.Flags = append(command.Flags, word)
		} else {
			command.Operands = append(command.Operands, action.Operand{Text: action.Unknown})
			if name, value, ok := assignment(word); ok {
				s = s.set(name, value).holding(data)
			}
		}
	}
	in.emit(action.Effect{Kind: action.Run, Command: command})
	in.followDeclaration(command, s)
	return s
}

func assignment(word string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(word, "=")
	return name, value, ok && syntax.ValidName(name)
}
