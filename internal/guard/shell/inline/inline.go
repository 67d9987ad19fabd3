// Package inline reads the short programs that agents hand to Python, Node,
// Ruby, Perl, PHP and awk on the command line. It follows literal paths and
// commands through variables and joins to the calls that use them. A string
// that reaches no such call is only text, and whatever is computed is unknown.
package inline

import (
	"maps"

	"heeler/internal/action"
)

// Language is a language that the package reads.
type Language string

// The languages, by the names that the program table gives them.
const (
	Python     Language = "python"
	JavaScript Language = "javascript"
	Ruby       Language = "ruby"
	Perl       Language = "perl"
	PHP        Language = "php"
	Awk        Language = "awk"
)

// Step is something that the code does, put as the shell would. One field is set.
type Step struct {
	// Words is a command that the code runs, or one with the same effect on
	// files, such as "rm -r -- build" for shutil.rmtree("build").
	Words []string
	// Script is text that the code hands to a shell.
	Script string
	// URL is fetched, and Method is set besides where the request is no GET.
	URL, Method string
	// Dir, if set besides, is where the command runs.
	Dir string
}

// value is what is known of an expression.
type value struct {
	// text is a string or a path; it is empty for anything else.
	text string
	// items holds a list's elements, or the values that a loop variable takes.
	items []string
	// dotted is the name by which a module or function was reached.
	dotted string
	// keyword is the name under which it was passed.
	keyword string
	// fields holds those of an object.
	fields []value
}

func (v value) orUnknown() string {
	if v.text == "" {
		return action.Unknown
	}
	return v.text
}

// option returns a named argument, also from within an object of options.
func option(args []value, name string) (value, bool) {
	for _, arg := range args {
		if arg.keyword == name {
			return arg, true
		}
		if field, ok := option(arg.fields, name); ok {
			return field, true
		}
	}
	return value{}, false
}

// each returns the strings that the value may be.
func (v value) each() []string {
	if v.text == "" && len(v.items) > 0 {
		return v.items
	}
	return []string{v.orUnknown()}
}

type scanner struct {
	lang   Language
	tokens []token
	at     int
	depth  int
	vars   map[string]value
	glob   func(pattern string) []string
	steps  []Step

	// parameters holds each function's parameter names.
	parameters map[string][]string
	// later holds the values that names are given after their use: by a call of
	// their function, or by the loop at the end of a comprehension.
	later map[string]value
	// last is the value of the latest expression.
	last value
}

// Scan returns what the code does. A path may start with "~". Glob expands a
// pattern, and args are the program's own arguments.
func Scan(lang Language, code string, args []string, glob func(pattern string) []string) []Step {
	s := &scanner{lang: lang, tokens: lex(lang, code), glob: glob, parameters: map[string][]string{}, later: map[string]value{}}
	// The first pass only learns the later values, if there are any.
	for pass := 0; pass == 0 || pass == 1 && len(s.later) > 0; pass++ {
		s.at, s.steps, s.vars = 0, nil, maps.Clone(s.later)
		s.vars["argv"] = value{items: append([]string{action.Unknown}, args...)}
		for s.peek(0).kind != end {
			s.statement()
		}
	}
	return s.steps
}

func (s *scanner) peek(ahead int) token {
	if s.at+ahead < len(s.tokens) {
		return s.tokens[s.at+ahead]
	}
	return token{}
}

func (s *scanner) is(ahead int, symbols string) bool {
	t := s.peek(ahead)
	return t.kind == symbol && oneOf(t.text, symbols)
}

func (s *scanner) accept(symbols string) bool {
	found := s.is(0, symbols)
	if found {
		s.at++
	}
	return found
}

// statement reads an assignment, a loop's head or an expression, and always
// moves on by at least one token.
func (s *scanner) statement() value {
	start, first := s.at, s.peek(0)
	var v value
	switch {
	case first.kind == name && s.is(1, "="):
		s.at += 2
		s.vars[first.text] = s.expression()
	case first.kind == name && s.is(1, ":") && oneOf(s.peek(2).text, "str string Path") && s.is(3, "="):
		s.at += 4
		s.vars[first.text] = s.expression()
	case first.kind == name && s.peek(1).kind == name && oneOf(s.peek(1).text, "in of") && s.inLoopHead():
		s.at += 2
		if s.vars[first.text] = s.expression(); s.depth > 0 {
			s.later[first.text] = s.vars[first.text]
		}
	case first.kind == name && first.text == "as" && s.peek(1).kind == name:
		s.vars[s.peek(1).text] = s.last
		s.at += 2
	case first.kind == name && oneOf(first.text, "def function") && s.peek(1).kind == name && s.is(2, "("):
		s.define()
	case s.lang == Awk && s.is(0, "< > >> |") && s.peek(1).kind == text:
		s.awkRedirect()
	default:
		v = s.expression()
		s.last = v
	}
	s.at = max(s.at, start+1)
	return v
}

// define notes a function's parameters.
func (s *scanner) define() {
	function := s.peek(1).text
	s.parameters[function] = nil
	for s.at += 2; s.peek(0).kind != end && !s.is(0, ")"); s.at++ {
		if parameter := s.peek(1); s.is(0, "( ,") && parameter.kind == name {
			s.parameters[function] = append(s.parameters[function], parameter.text)
			s.vars[parameter.text] = s.later[parameter.text]
		}
	}
}

// pass notes the arguments of a call to one of the code's own functions.
func (s *scanner) pass(function string, args []value) {
	for i, parameter := range s.parameters[function] {
		if i >= len(args) || args[i].text == "" && args[i].items == nil {
			continue
		}
		if before := s.later[parameter].items; args[i].text != "" && len(before) < maxDepth {
			s.later[parameter] = value{items: append(before[:len(before):len(before)], args[i].text)}
		} else if before == nil {
			s.later[parameter] = value{items: args[i].items}
		}
	}
}

// iterate gives a list's items to the parameter of the callback that follows.
func (s *scanner) iterate(items []string) {
	for ahead := range 4 {
		if t := s.peek(ahead); t.kind == name && !oneOf(t.text, "do function async") {
			s.vars[t.text] = value{items: items}
			return
		}
	}
}

func (s *scanner) inLoopHead() bool {
	return s.at > 0 && oneOf(s.tokens[s.at-1].text, "for const let var")
}
