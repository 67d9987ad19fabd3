package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"heeler/internal/action"
	"heeler/internal/fsys"
)

// piece is part of a field. Wildcards count only where it is not quoted.
type piece struct {
	text   string
	quoted bool
}

// fieldList gathers the fields of one word.
type fieldList struct {
	done    [][]piece
	current []piece
}

func (f *fieldList) add(text string, quoted bool) { f.current = append(f.current, piece{text, quoted}) }

func (f *fieldList) end() {
	if len(f.current) > 0 {
		f.done, f.current = append(f.done, f.current), nil
	}
}

// split adds the result of an expansion outside quotes.
func (f *fieldList) split(text string) {
	for text != "" {
		i := strings.IndexAny(text, " \t\n")
		if i < 0 {
			f.add(text, false)
			return
		}
		if i > 0 {
			f.add(text[:i], false)
		}
		f.end()
		text = text[i+1:]
	}
}

// fields expands words as the arguments of a command.
func (in *interpreter) fields(words []*syntax.Word, s scope) []string {
	var fields []string
	for _, word := range words {
		if word == nil {
			continue
		}
		for _, parts := range in.braces(word) {
			for _, field := range in.pieces(parts, s) {
				if !in.spend(1) {
					return nil
				}
				fields = append(fields, in.glob(field, s)...)
			}
		}
	}
	return fields
}

func (in *interpreter) pieces(parts []syntax.WordPart, s scope) [][]piece {
	var f fieldList
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 {
				var home string
				if home, text = in.tilde(text, s); home != "" {
					f.add(home, true)
				}
			}
			f.literal(text)
		case *syntax.SglQuoted:
			f.add(in.part(p, s)[0], true)
		case *syntax.DblQuoted:
			if len(p.Parts) == 0 {
				f.add("", true)
			}
			for _, inner := range p.Parts {
				for n, value := range in.quotedPart(inner, s) {
					if n > 0 {
						f.end()
					}
					f.add(value, true)
				}
			}
		default:
			f.split(strings.Join(in.part(part, s), " "))
		}
	}
	f.end()
	return f.done
}

func (f *fieldList) literal(text string) {
	for {
		before, after, found := strings.Cut(text, `\`)
		if f.add(before, false); !found || after == "" {
			return
		}
		f.add(after[:1], true)
		text = after[1:]
	}
}

// tilde splits a leading "~" off a word, and returns the folder that it means.
func (in *interpreter) tilde(text string, s scope) (folder, rest string) {
	user, _, _ := strings.Cut(text, "/")
	switch {
	case user == "~":
		home, _ := in.lookup(s, "HOME")
		return strings.Join(home, ""), text[1:]
	case user == "~+":
		return s.dir, text[2:]
	case strings.HasPrefix(user, "~") && syntax.ValidName(user[1:]) && in.Disk.Home != "":
		return fsys.Join(fsys.Parent(in.Disk.Home), user[1:]), text[len(user):]
	}
	return "", text
}

// word expands a word to one string, as in an assignment.
func (in *interpreter) word(word *syntax.Word, s scope) string {
	if word == nil {
		return ""
	}
	var b strings.Builder
	for i, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			text := literal.Value
			if i == 0 {
				home, rest := in.tilde(text, s)
				b.WriteString(home)
				text = rest
			}
			b.WriteString(unescapeGlob(text))
		} else {
			b.WriteString(strings.Join(in.part(part, s), " "))
		}
	}
	return b.String()
}

func (in *interpreter) quotedPart(part syntax.WordPart, s scope) []string {
	if literal, ok := part.(*syntax.Lit); ok {
		return []string{unquote(literal.Value, "$`\\\"")}
	}
	return in.part(part, s)
}

// part expands anything but a literal. Only an array gives other than one value.
func (in *interpreter) part(part syntax.WordPart, s scope) []string {
	value := action.Unknown
	switch p := part.(type) {
	case *syntax.SglQuoted:
		if value = p.Value; p.Dollar {
			value = unescapeC(value)
		}
	case *syntax.DblQuoted:
		var b strings.Builder
		for _, inner := range p.Parts {
			b.WriteString(strings.Join(in.quotedPart(inner, s), " "))
		}
		value = b.String()
	case *syntax.ParamExp:
		values := in.parameter(p, s)
		for _, value := range values {
			if !in.spend(1 + len(value)/bytesPerStep) {
				return nil
			}
		}
		return values
	case *syntax.CmdSubst:
		value = strings.TrimRight(in.substitution(p, s), "\n")
	case *syntax.ProcSubst:
		value = "/dev/fd/" + strconv.Itoa(63+len(in.written))
		in.written[value] = in.output(p.Stmts, s)
	case *syntax.ArithmExp:
		in.substitutions(p, s)
		value = someNumber
	case *syntax.ExtGlob:
		value = "*"
	}
	return []string{value}
}

func (in *interpreter) substitution(p *syntax.CmdSubst, s scope) string {
	out := in.output(p.Stmts, s)
	if len(p.Stmts) == 1 && p.Stmts[0].Cmd == nil {
		return action.Unknown // $(<file)
	}
	return out
}

// unquote removes the backslash before each of the special characters.
func unquote(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// unescapeC reads the escapes of $'...' and printf.
func unescapeC(text string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if b.WriteString(before); !found || after == "" {
			return b.String()
		}
		r, _, rest, err := strconv.UnquoteChar(text[len(before):], '\'')
		switch {
		case err == nil:
			b.WriteRune(r)
			text = rest
		case after[0] == '0':
			b.WriteByte('\n') // a zero byte separates names, as a newline does here
			text = after[1:]
		default:
			b.WriteByte('\\')
			text = after
		}
	}
}
