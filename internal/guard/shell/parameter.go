package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"heeler/internal/action"
	"heeler/internal/match"
)

func (in *interpreter) parameter(p *syntax.ParamExp, s scope) []string {
	in.draws(p, s)
	if p.Param == nil || p.Length || p.Slice != nil || len(p.Modifiers) > 0 {
		in.substitutions(p, s)
		if p.Length {
			return []string{someNumber}
		}
		return []string{action.Unknown}
	}
	values, known := in.variable(p, s)
	switch {
	case p.Excl:
		values, _ = in.lookup(s, strings.Join(values, ""))
	case p.Repl != nil:
		old, replacement := in.word(p.Repl.Orig, s), in.word(p.Repl.With, s)
		return mapped(values, func(value string) string { return replace(value, old, replacement, p.Repl.All) })
	case p.Exp != nil:
		var operand string
		in.nested(func() { operand = in.word(p.Exp.Word, s) })
		if op := p.Exp.Op.String(); op[0] == '#' || op[0] == '%' {
			in.spend(len(strings.Join(values, "")) / 8) // each prefix or suffix is tried
		}
		return applyOperator(p.Exp.Op.String(), values, known, operand)
	}
	return values
}

// variable returns the elements that a parameter and its index select.
func (in *interpreter) variable(p *syntax.ParamExp, s scope) ([]string, bool) {
	name, index := p.Param.Value, "0"
	if word, ok := p.Index.(*syntax.Word); ok {
		in.nested(func() { index = in.word(word, s) })
	} else if p.Index != nil {
		in.substitutions(p.Index, s)
		index = "@"
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		name, index = positional, strconv.Itoa(n-1)
	} else if name == "@" || name == "*" {
		name, index = positional, "@"
	}
	values, known := in.lookup(s, name)
	switch n, err := strconv.Atoi(index); {
	case !known || err != nil || n < 0:
		return values, known
	case n < len(values):
		return values[n : n+1], true
	}
	return []string{""}, true
}

func applyOperator(operator string, values []string, known bool, operand string) []string {
	switch operator {
	case ":-", "-", ":=", "=":
		// The default is the best guess at a variable that the call does not set.
		if operand != "" && (!known || strings.Join(values, "") == "") {
			return []string{operand}
		}
	case ":+", "+":
		return []string{operand}
	case "#", "##", "%", "%%":
		return mapped(values, func(value string) string { return trim(value, operand, operator) })
	case "^^":
		return mapped(values, strings.ToUpper)
	case ",,":
		return mapped(values, strings.ToLower)
	}
	return values
}

func mapped(values []string, f func(string) string) []string {
	out := make([]string, len(values))
	for i, value := range values {
		out[i] = f(value)
	}
	return out
}

// maxTrimmed is the longest value that is searched for a prefix or suffix.
const maxTrimmed = 512

func trim(value, pattern, operator string) string {
	switch {
	case hasSet(value) && (pattern == "/" || pattern == "./"):
		return value
	case hasSet(value):
		return value + action.Unknown
	case len(value) > maxTrimmed:
		return action.Unknown
	}
	for n := range len(value) + 1 {
		if len(operator) == 2 {
			n = len(value) - n
		}
		if operator[0] == '#' && wildcard(pattern, value[:n]) {
			return value[n:]
		}
		if operator[0] == '%' && wildcard(pattern, value[len(value)-n:]) {
			return value[:len(value)-n]
		}
	}
	return value
}

func replace(value, old, replacement string, all bool) string {
	switch {
	case hasSet(value):
		return value + action.Unknown
	case strings.ContainsAny(old, "*?[#%") || old == "" || len(value) > maxTrimmed || len(replacement) > maxTrimmed:
		return action.Unknown
	case all:
		return strings.ReplaceAll(value, old, replacement)
	}
	return strings.Replace(value, old, replacement, 1)
}

// wildcard matches a glob in which "*" crosses folders too.
func wildcard(pattern, text string) bool {
	const slash = "\x01"
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "/", slash), "{", `\{`)
	return match.Name(pattern, strings.ReplaceAll(text, "/", slash))
}
