package match

import (
	"errors"
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
)

// Words is a run pattern taken apart.
type Words struct {
	Program         string
	Operands, Flags []string
}

// ParseCommand splits a run pattern into its program, subcommands and flags.
func ParseCommand(pattern string) Words {
	var w Words
	for word := range strings.FieldsSeq(pattern) {
		switch {
		case w.Program == "":
			w.Program = programName(word)
		case isFlag(word):
			w.Flags = append(w.Flags, word)
		default:
			w.Operands = append(w.Operands, word)
		}
	}
	return w
}

func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func hasValue(c *action.Command, pattern string) bool {
	return slices.ContainsFunc(c.Values, func(value string) bool { return Word(pattern, value) })
}

// isVersionOf lets "python" stand for "python3" and "python3.12".
func isVersionOf(name, program string) bool {
	return (name == "python" || name == "python3" || name == "pip" || name == "pip3") &&
		strings.TrimRight(program, "0123456789.") == strings.TrimSuffix(name, "3")
}

// hasFlag takes "-rf" as "-r" and "-f", unless the program has such a flag.
func hasFlag(c *action.Command, flag string) bool {
	return slices.Contains(c.Flags, flag) || flag[1] != '-' &&
		!strings.ContainsFunc(flag[1:], func(letter rune) bool { return !slices.Contains(c.Flags, "-"+string(letter)) })
}

func sameOperand(pattern, operand string) bool {
	return Word(strings.TrimPrefix(pattern, "./"), strings.TrimPrefix(operand, "./")) || pattern == "run" && operand == "run-script"
}

// Command reports whether a run pattern covers the command: the same program,
// the pattern's subcommands first, and each of its flags anywhere.
func Command(pattern string, c *action.Command) bool {
	words := strings.TrimSpace(pattern)
	name := words
	for i := range len(words) {
		if words[i] <= ' ' {
			name = words[:i]
			break
		}
	}
	if program := programName(name); !Word(program, c.Program) && !isVersionOf(program, c.Program) {
		return false
	}
	var want []string
	previous := ""
	for _, word := range strings.Fields(words[len(name):]) {
		switch {
		case isFlag(word):
			if !hasFlag(c, word) && !hasValue(c, word) {
				return false
			}
		case !isFlag(previous) || !hasValue(c, previous+"="+word):
			want = append(want, word)
		}
		previous = word
	}
	for _, operand := range c.Operands {
		if len(want) == 0 {
			break
		}
		if sameOperand(want[0], operand.Text) {
			want = want[1:]
		} else if !operand.MaybeValue && !c.AnyOrder {
			return false
		}
	}
	return len(want) == 0
}

// AnyCommand reports whether one of the patterns covers the command.
func AnyCommand(patterns []string, c *action.Command) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Command(pattern, c) })
}

// Tasks returns a command that does several things, as make does, once for each.
// An exception for one of them then says nothing of the others.
func Tasks(c *action.Command) []*action.Command {
	if !c.AnyOrder || len(c.Operands) < 2 {
		return nil
	}
	tasks := make([]*action.Command, len(c.Operands))
	for i := range c.Operands {
		task := *c
		task.Words = nil // they are the whole command's
		task.Operands, tasks[i] = c.Operands[i:i+1], &task
	}
	return tasks
}

// CheckCommand says why a run pattern could never match as its author meant.
func CheckCommand(pattern string) error {
	switch trimmed := strings.TrimSpace(pattern); {
	case trimmed == "":
		return errors.New("it names no program")
	case trimmed[0] == '-':
		return errors.New("it must start with a program, not a flag")
	case strings.Contains(strings.Fields(trimmed)[0], "="):
		return errors.New("it must start with a program, not a variable")
	case strings.ContainsAny(trimmed, "|&;<>()$`\"'\n"):
		return errors.New("it has shell syntax; write one program with its subcommands and flags")
	}
	return nil
}
