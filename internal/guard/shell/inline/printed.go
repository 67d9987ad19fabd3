package inline

import (
	"slices"
	"strings"

	"heeler/internal/action"
)

// DotenvFile stands among the printed variables for all that a library has parsed from .env.
const DotenvFile = ".env"

// Printed returns the variables of the environment whose values the code prints,
// or action.AllVariables. With last, the code's own value is printed, as by node -p.
func Printed(lang Language, code string, last bool) []string {
	if !strings.Contains(code, "env") && !strings.Contains(code, "ENV") {
		return nil
	}
	s := scanner{lang: lang, tokens: lex(lang, code)}
	return s.printed(last, true)
}

func (s *scanner) printed(printing, outermost bool) (names []string) {
	depth, until, walks := 0, 0, false
	for ; s.peek(0).kind != end; s.at++ {
		switch t := s.peek(0); {
		case s.is(0, "( [ {"):
			depth++
		case s.is(0, ") ] }"):
			depth--
			printing = printing && depth >= until
		case s.is(0, "; \n"):
			printing = printing && depth > until
		case t.kind == name && !printing && oneOf(t.text, "print pprint printf log error info dir table write dump puts pp echo say var_dump print_r"),
			t.kind == name && !printing && t.text == "p" && s.lang == Ruby:
			if printing, until = true, depth; s.is(1, "(") {
				until++
			}
			// In a loop over the environment, a print of two things has the value.
			if walks && (s.is(3, ", +") || s.peek(2).kind == text && strings.Count(s.peek(2).text, "{") > 1) {
				names = append(names, action.AllVariables)
			}
		case t.kind == text && t.template && printing && outermost:
			for _, part := range strings.Split(t.text, "{")[1:] {
				expression, _, _ := strings.Cut(part, "}")
				names = append(names, (&scanner{lang: s.lang, tokens: lex(s.lang, expression)}).printed(true, false)...)
			}
		case t.kind == name && printing && oneOf(t.text, "dotenv_values parsed"):
			names = append(names, s.parsedDotenv()...)
		case t.kind == name && s.isEnvironment():
			variable, rest := s.variableRead()
			walks = walks || oneOf(s.peek(2).text, "items each") || s.before(4) == "entries"
			if printing && !s.onlyTested(rest) {
				names = append(names, variable)
			}
		}
	}
	return names
}

// parsedDotenv finds dotenv_values() and config().parsed, where more than their keys is used.
func (s *scanner) parsedDotenv() []string {
	whole := s.is(1, "(") && s.is(2, ")") && s.is(3, ")") || s.before(4) == "config" && s.is(1, ")")
	if !whole || oneOf(s.before(2), "list len sorted") || slices.ContainsFunc(s.tokens[max(0, s.at-12):s.at], func(t token) bool { return t.text == "keys" }) {
		return nil
	}
	return []string{DotenvFile}
}

// before returns the text of an earlier token.
func (s *scanner) before(n int) string {
	if n > s.at {
		return ""
	}
	return s.tokens[s.at-n].text
}

func (s *scanner) isEnvironment() bool {
	word := s.peek(0).text
	return oneOf(word, "environ getenv $_ENV ENVIRON") || word == "env" && oneOf(s.before(2), "process Bun Deno") || oneOf(word, "ENV $ENV") && (s.lang == Ruby || s.lang == Perl)
}

// variableRead returns the variable that the environment is asked for here, and
// how far ahead the expression ends.
func (s *scanner) variableRead() (variable string, rest int) {
	at := 1
	if s.is(1, ".") && oneOf(s.peek(2).text, "get fetch") {
		at = 3
	}
	switch {
	case s.is(at, "( [ {") && !s.is(at+1, ")"):
		if key := s.peek(at + 1); key.kind == text || s.lang == Perl {
			variable = key.text
		}
		for rest = at + 2; rest < at+8 && !s.is(rest, ") ] }"); {
			rest++
		}
		return variable, rest + 1
	case s.is(1, ".") && s.lang == JavaScript && !s.is(3, "("):
		return s.peek(2).text, 3
	}
	return action.AllVariables, 1
}

// onlyTested reports whether the value is measured, compared or cut short.
func (s *scanner) onlyTested(rest int) bool {
	start := 1
	for s.before(start) == "." {
		start += 2
	}
	if s.before(start) == "(" {
		start++
	}
	return oneOf(s.before(start), "bool len Boolean ! not if in keys sorted list typeof isset defined exists length strlen") ||
		oneOf(s.peek(rest).text, "? == != is [") || s.is(rest, ". ?.") && oneOf(s.peek(rest+1).text, "length keys slice substring startswith startsWith nil key size")
}
