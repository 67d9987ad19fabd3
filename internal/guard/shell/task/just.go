package task

import (
	"strings"

	"heeler/internal/action"
)

// Just returns the commands that just would run for its operands.
func Just(folder Folder, text string, operands []string) (commands []string) {
	b := newBook(folder)
	var open *recipe
	for _, line := range logicalLines(text) {
		name, value, assigns := strings.Cut(line, ":=")
		head, needs, isRecipe := strings.Cut(line, ":")
		switch words := strings.Fields(head); {
		case !b.Spend(len(line)):
			return nil
		case line == "" || line[0] == '#' || line[0] == '[':
		case (line[0] == ' ' || line[0] == '\t') && open != nil:
			open.lines = append(open.lines, strings.TrimLeft(line, "@- \t"))
		case assigns:
			b.vars[strings.TrimSpace(strings.TrimPrefix(name, "export "))] = strings.Trim(value, ` "'`)
		case isRecipe && len(words) > 0:
			open = b.recipe(strings.TrimPrefix(words[0], "@"))
			open.parameters, open.needs = words[1:], strings.FieldsFunc(needs, func(r rune) bool { return strings.ContainsRune(" ()&", r) })
		}
	}
	if len(operands) == 0 {
		operands = []string{b.first}
	}
	for len(operands) > 0 {
		goal := operands[0]
		operands = b.bind(goal, operands[1:])
		b.visit(goal, func(_ string, r *recipe) { commands = append(commands, b.fill(strings.Join(r.lines, "\n"))) })
	}
	return commands
}

// bind gives a recipe's parameters their values, and returns the operands left.
func (b *book) bind(goal string, operands []string) []string {
	if b.recipes[goal] == nil {
		return operands
	}
	for _, parameter := range b.recipes[goal].parameters {
		name, value, _ := strings.Cut(parameter, "=")
		taken := min(1, len(operands))
		if strings.ContainsAny(name, "*+") {
			taken = len(operands)
		}
		if taken > 0 {
			value, operands = strings.Join(operands[:taken], " "), operands[taken:]
		}
		b.vars[strings.TrimLeft(name, "*+$")] = strings.Trim(value, `"'`)
	}
	return operands
}

// fill puts in the values of {{variables}}.
func (b *book) fill(text string) string {
	var filled strings.Builder
	for {
		before, after, found := strings.Cut(text, "{{")
		if filled.WriteString(before); !found {
			return filled.String()
		}
		var name string
		name, text, _ = strings.Cut(after, "}}")
		value, set := b.vars[strings.TrimSpace(name)]
		if !set || !b.Spend(len(value)) {
			value = action.Unknown
		}
		filled.WriteString(value)
	}
}
