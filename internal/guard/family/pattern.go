package family

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
)

// Is reports whether one of the patterns covers the command. A pattern is the
// program and then, in lower case, with "|" between alternatives:
//
//	delete-*       the next operand, where "*" is any text
//	**             any number of operands
//	$              no further operand
//	-v|--volumes   a flag, anywhere; "/f" is one of cmd's
//	--to=prod*     a flag with such a value
//	!--check       no such flag
//
// An operand that may be the value of the flag before it can be passed over.
func (c *Call) Is(patterns ...string) bool {
	if c.Command == nil {
		return false
	}
	for _, pattern := range patterns {
		if programs, rest, _ := strings.Cut(pattern, " "); oneOf(programs, c.Command.Program) && c.hasWords(rest) {
			return true
		}
	}
	return false
}

func (c *Call) hasWords(pattern string) bool {
	c.sort()
	var want []string
	for word := range strings.FieldsSeq(pattern) {
		switch option, negated := strings.CutPrefix(word, "!"); {
		case len(option) == 1 || option[0] != '-' && option[0] != '/':
			want = append(want, word)
		case c.hasOption(option) == negated:
			return false
		}
	}
	return startsWith(c.operands[:min(len(c.operands), maxOperands)], want)
}

// maxOperands is further into a command than any subcommand or task lies.
const maxOperands = 48

func (c *Call) hasOption(option string) bool {
	if option[0] == '/' {
		// Git Bash needs the slash doubled.
		return slices.ContainsFunc(c.operands, func(o action.Operand) bool {
			return oneOf(option, strings.Replace(strings.ToLower(o.Text), "//", "/", 1))
		})
	}
	names, values, valued := strings.Cut(option, "=")
	if !valued {
		return c.Has(names)
	}
	return slices.ContainsFunc(c.Values(names), func(value string) bool { return oneOf(values, strings.ToLower(value)) })
}

func startsWith(operands []action.Operand, want []string) bool {
	if len(want) == 0 {
		return true
	}
	if want[0] == "**" && startsWith(operands, want[1:]) {
		return true
	}
	if len(operands) == 0 {
		return want[0] == "$"
	}
	first := operands[0]
	return want[0] != "**" && oneOf(want[0], strings.ToLower(first.Text)) && startsWith(operands[1:], want[1:]) ||
		(first.MaybeValue || want[0] == "**") && startsWith(operands[1:], want)
}

// oneOf reports whether the word is among alternatives such as "rm|delete-*".
func oneOf(alternatives, word string) bool {
	if !strings.Contains(alternatives, word) && !strings.Contains(alternatives, "*") {
		return false
	}
	for alternative := range strings.SplitSeq(alternatives, "|") {
		if match.Word(alternative, word) {
			return true
		}
	}
	return false
}

// IsTool reports whether one of the patterns covers the MCP tool. Each word of a
// pattern, such as "delete|drop table*", must be among the words of the
// server's and the tool's names, and one after "!" must not.
func (c *Call) IsTool(patterns ...string) bool {
	if len(patterns) == 0 {
		return false
	}
	words := match.NameWords(c.Server + " " + c.Tool)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		for word := range strings.FieldsSeq(pattern) {
			if wanted, negated := strings.CutPrefix(word, "!"); anyOf(wanted, words) == negated {
				return false
			}
		}
		return true
	})
}

// anyOf reports whether one of the words is among the alternatives.
func anyOf(alternatives string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return oneOf(alternatives, strings.ToLower(word)) })
}
