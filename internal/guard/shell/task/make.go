package task

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/action"
)

// maxNesting bounds variables within variables, and files within files.
const maxNesting = 8

type makefile struct {
	book
	// given holds the variables of the command line, which overrule the file's.
	given map[string]string
}

// Make returns the commands that make would run for its operands. Both branches
// of a conditional count.
func Make(folder Folder, text string, operands []string) (commands []string) {
	m := makefile{book: newBook(folder), given: map[string]string{"MAKE": "make", "CURDIR": "$$PWD"}}
	var goals []string
	for _, operand := range operands {
		if name, value, assigns := strings.Cut(operand, "="); assigns {
			m.given[name] = value
		} else if strings.Trim(operand, "0123456789") != "" {
			goals = append(goals, operand)
		}
	}
	if m.read(text, 0); len(goals) == 0 {
		goals = []string{cmp.Or(m.vars[".DEFAULT_GOAL"], m.first)}
	}
	phony := m.recipe(".PHONY").needs
	for _, goal := range goals {
		m.visit(goal, func(target string, r *recipe) {
			// A file that is there and needs nothing is never made again.
			if len(r.needs) == 0 && m.Exists(target) && !slices.Contains(phony, target) {
				return
			}
			m.given["@"] = target
			for _, line := range r.lines {
				for part := range strings.SplitSeq(m.expand(line, 0), "\n") {
					commands = append(commands, strings.TrimLeft(part, "@-+ \t"))
				}
			}
		})
	}
	return commands
}

func (m *makefile) read(text string, depth int) {
	var open []*recipe
	for lines := logicalLines(text); len(lines) > 0 && m.Spend(len(lines[0])); lines = lines[1:] {
		if command, indented := strings.CutPrefix(lines[0], "\t"); indented && open != nil {
			for _, r := range open {
				r.lines = append(r.lines, command)
			}
			continue
		}
		line, _, _ := strings.Cut(strings.TrimSpace(lines[0]), "#")
		switch word, rest, _ := strings.Cut(line, " "); word {
		case "", "ifeq", "ifneq", "ifdef", "ifndef", "else", "endif":
		case "define":
			end := max(1, slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "endef" }))
			m.vars[strings.Trim(rest, " :=")] = strings.Join(lines[1:end], "\n")
			lines = lines[end-1:]
		case "include", "-include", "sinclude":
			m.include(rest, depth)
		case "export", "override":
			open = m.statement(rest)
		default:
			open = m.statement(line)
		}
	}
}

// include leaves out all but other makefiles: a dotenv file holds secrets.
func (m *makefile) include(names string, depth int) {
	for name := range strings.FieldsSeq(m.expand(names, 0)) {
		if depth < maxNesting && (strings.HasSuffix(name, ".mk") || strings.Contains(name, "Makefile")) {
			text, _ := m.Text(name)
			m.read(text, depth+1)
		}
	}
}

// statement reads an assignment or the head of a rule, and returns the rule's recipes.
func (m *makefile) statement(line string) (open []*recipe) {
	name, value, assigns := strings.Cut(line, "=")
	if bare := strings.TrimRight(name, ":?+! \t"); assigns && !strings.Contains(bare, ":") {
		old, set := m.vars[bare]
		switch value = strings.TrimSpace(value); {
		case strings.HasSuffix(name, "+"):
			m.vars[bare] = old + " " + value
			m.Spend(len(old))
		case strings.HasSuffix(name, "!"):
			m.vars[bare] = action.Unknown
		case !set || !strings.HasSuffix(name, "?"):
			m.vars[bare] = value
		}
		return nil
	}
	head, command, _ := strings.Cut(line, ";")
	targets, needs, isRule := strings.Cut(m.expand(head, 0), ":")
	if !isRule {
		return nil
	}
	for target := range strings.FieldsSeq(targets) {
		r := m.recipe(target)
		if !m.Spend(len(line)) {
			return nil
		}
		r.needs = append(r.needs, strings.Fields(strings.TrimPrefix(needs, ":"))...)
		if open = append(open, r); command != "" {
			r.lines = append(r.lines, command)
		}
	}
	return open
}

// expand puts in the variables. One that the file does not set is left to the
// shell, and a function's result is unknown.
func (m *makefile) expand(text string, depth int) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		if b.WriteString(before); !found || after == "" || !m.Spend(len(before)) {
			return b.String()
		}
		var name string
		name, text = reference(after)
		value, set := m.given[name]
		if !set {
			value, set = m.vars[name]
		}
		switch {
		case name == "$":
			b.WriteString("$")
		case set && depth < maxNesting:
			b.WriteString(m.expand(value, depth+1))
		case strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "" && len(name) > 1:
			b.WriteString("${" + name + "}")
		default:
			b.WriteString(action.Unknown)
		}
	}
}

// reference splits what follows a "$" into the name and the rest.
func reference(text string) (name, rest string) {
	if text[0] != '(' && text[0] != '{' {
		return text[:1], text[1:]
	}
	depth := 0
	for i, c := range text {
		switch c {
		case '(', '{':
			depth++
		case ')', '}':
			if depth--; depth == 0 {
				return text[1:i], text[i+1:]
			}
		}
	}
	return text[1:], ""
}
