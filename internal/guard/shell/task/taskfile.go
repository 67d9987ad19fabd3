package task

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// step is an item of a task's cmds or deps: a text, or a table.
type step struct{ Text, Cmd, Task string }

func (s *step) UnmarshalYAML(decode func(any) error) error {
	var table struct{ Cmd, Task string }
	if decode(&table) == nil {
		s.Cmd, s.Task = table.Cmd, table.Task
		return nil
	}
	_ = decode(&s.Text) // a value of another shape spoils none of the others
	return nil
}

// entry is a task: its commands alone, or a table.
type entry struct{ Cmds, Deps []step }

func (e *entry) UnmarshalYAML(decode func(any) error) error {
	var table struct {
		Cmd        step
		Cmds, Deps []step
	}
	switch {
	case decode(&table) == nil:
		e.Cmds, e.Deps = slices.Concat(table.Cmds, []step{table.Cmd}), table.Deps
	case decode(&e.Cmds) != nil:
		e.Cmds = make([]step, 1)
		return decode(&e.Cmds[0])
	}
	return nil
}

// maxTaskfile bounds what the YAML parser is given.
const maxTaskfile = 256 << 10

// Taskfile returns the commands that task would run for its operands.
func Taskfile(folder Folder, text string, operands []string) (commands []string) {
	var file struct {
		Vars  map[string]step
		Tasks map[string]entry
	}
	if len(text) > maxTaskfile || !folder.Spend(len(text)) || yaml.Unmarshal([]byte(text), &file) != nil {
		return nil
	}
	b := newBook(folder)
	for name, value := range file.Vars {
		if value.Text != "" {
			b.vars["."+name] = value.Text
		}
	}
	for name, task := range file.Tasks {
		r := b.recipe(name)
		for _, need := range task.Deps {
			r.needs = append(r.needs, need.Text+need.Task)
		}
		for _, command := range task.Cmds {
			r.needs, r.lines = append(r.needs, command.Task), append(r.lines, command.Text+command.Cmd)
		}
	}
	if len(operands) == 0 {
		operands = []string{"default"}
	}
	for _, goal := range operands {
		b.visit(goal, func(_ string, r *recipe) { commands = append(commands, b.fill(strings.Join(r.lines, "\n"))) })
	}
	return commands
}
