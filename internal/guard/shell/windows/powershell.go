package windows

import "strings"

// PowerShell translates a PowerShell script. It reports false if the script is
// nested too deeply.
func PowerShell(script string) (posix string, ok bool) {
	// PowerShell takes typographic quotes for plain ones.
	p := &psParser{src: strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`).Replace(script)}
	posix, _ = p.statements(0)
	return posix, !p.tooDeep
}

// Home is the variable that stands for PowerShell's $HOME, which, unlike
// $env:HOME, keeps its value when a script assigns to it.
const Home = "HOME_"

type psParser struct {
	src     string
	at      int
	depth   int
	tooDeep bool
}

func (p *psParser) peek() byte {
	if p.at < len(p.src) {
		return p.src[p.at]
	}
	return 0
}

func (p *psParser) accept(s string) bool {
	found := strings.HasPrefix(p.src[p.at:], s)
	if found {
		p.at += len(s)
	}
	return found
}

// until returns the text before the next s, and moves past it.
func (p *psParser) until(s string) string {
	text, rest, _ := strings.Cut(p.src[p.at:], s)
	p.at = len(p.src) - len(rest)
	return text
}

// statements reads up to the closing bracket. It also returns the words of the
// first command, which are the arguments where the brackets are a method's.
func (p *psParser) statements(closing byte) (posix string, first []word) {
	if p.depth++; p.depth > maxDepth {
		p.tooDeep, p.at = true, len(p.src)
	}
	defer func() { p.depth-- }()
	var b strings.Builder
	operator, pipe := "", pipeline{}
	for p.at < len(p.src) {
		words, redirects := p.command()
		if len(words) > 0 {
			if first == nil {
				first = words
			}
			b.WriteString(operator + pipe.translate(words) + redirects)
			operator = "\n"
		}
		// Some forms repeat an argument, which nesting would multiply.
		if b.Len() > 64*len(p.src)+1024 {
			p.tooDeep, p.at = true, len(p.src)
			return "", nil
		}
		switch {
		case p.accept("&&") && operator != "":
			operator, pipe = " && ", pipeline{}
		case p.accept("||") && operator != "":
			operator, pipe = " || ", pipeline{}
		case p.accept("|") && operator != "":
			operator, pipe.piped = " | ", true
		case p.at == len(p.src):
		case p.peek() == closing:
			p.at++
			return b.String(), first
		default:
			if p.at++; operator == "\n" {
				pipe = pipeline{}
			}
		}
	}
	return b.String(), first
}

// command reads the words of one command.
func (p *psParser) command() (words []word, redirects string) {
	listed := false
	for p.skipSpace(); p.at < len(p.src); p.skipSpace() {
		rest := p.src[p.at:]
		switch c := rest[0]; {
		case c == '\n' && len(words) > 0 && words[len(words)-1].block && continues(rest):
			p.at++
		case strings.IndexByte(";\n|)}\x00", c) >= 0 || c == '&' && (len(words) > 0 || strings.HasPrefix(rest, "&&")):
			return words, redirects
		case c == ',':
			p.at, listed = p.at+1, true
		case c == '>' || len(rest) > 1 && rest[1] == '>' && strings.IndexByte("*123456", c) >= 0:
			redirects += p.redirect()
		default:
			w := p.word(len(words) == 0)
			w.listed, listed = listed, false
			words = append(words, w)
		}
	}
	return words, redirects
}

func continues(rest string) bool {
	rest = strings.TrimLeft(rest[:min(len(rest), 80)], " \t\r\n")
	return len(rest) > 4 && strings.EqualFold(rest[:4], "else")
}

func (p *psParser) skipSpace() {
	for {
		switch {
		case p.accept(" "), p.accept("\t"), p.accept("\r"), p.accept("`\n"), p.accept("`\r\n"):
		case p.accept("<#"):
			p.until("#>")
		case p.peek() == '#':
			for p.at < len(p.src) && p.peek() != '\n' {
				p.at++
			}
		default:
			return
		}
	}
}

func (p *psParser) redirect() string {
	operator := " >"
	if stream := p.until(">"); stream != "" && stream != "*" && stream != "1" {
		operator = " 2>"
	}
	if p.accept(">") {
		operator += ">"
	}
	if p.accept("&1") || p.accept("&2") {
		return ""
	}
	if p.skipSpace(); p.at == len(p.src) {
		return ""
	}
	return operator + p.word(false).path()
}

func (p *psParser) word(first bool) word {
	var w word
	switch {
	case p.accept("{"), p.accept("@{"):
		w.group, w.items = p.statements('}')
		w.block = true
		return w
	case p.accept("@'"):
		w.add(strings.TrimLeft(p.until("\n'@"), "\r\n"))
		w.quoted = true
		return w
	case p.accept(`@"`):
		p.expandable(&w, "\n\"@")
		return w
	case p.accept("@("):
		w.group, w.items = p.statements(')')
		w.expand("$( " + braces(w.group) + ")")
		return w
	case p.accept("("):
		p.subexpression(&w)
		p.members(&w)
		return w
	case strings.IndexByte("&!=", p.peek()) >= 0:
		w.add(p.src[p.at : p.at+1])
		p.at++
		return w
	}
	if p.accept("–") || p.accept("—") {
		w.add("-")
	}
	p.bare(&w, first)
	return w
}

func (p *psParser) bare(w *word, first bool) {
	for start := p.at; p.at < len(p.src); {
		c := p.peek()
		if p.at > start && (strings.IndexByte(" \t\r\n;|&,(){}>", c) >= 0 || c == '=' && first && p.src[start] == '$') {
			return
		}
		opens := p.at == start
		p.at++
		switch {
		case c == '\'':
			w.add(p.until("'"))
			if w.quoted = true; p.peek() == '\'' {
				w.add("'")
			}
		case c == '"':
			// An argument that starts with a quote ends with it, and a backslash escapes none.
			if p.expandable(w, `"`); opens && strings.HasSuffix(p.src[:p.at], `\"`) && p.peek() != '"' {
				return
			}
		case c == '$':
			p.dollar(w)
			p.members(w)
		case c == '`' && p.at < len(p.src):
			w.add(p.src[p.at : p.at+1])
			p.at++
		default:
			w.add(p.src[p.at-1 : p.at])
		}
	}
}

func (p *psParser) expandable(w *word, closing string) {
	w.quoted = true
	for p.at < len(p.src) && !p.accept(closing) {
		c := p.src[p.at : p.at+1]
		p.at++
		switch {
		case c == "$":
			p.dollar(w)
		case c == "`" && p.accept("n"):
			w.add("\n")
		case c == "`" && p.at < len(p.src):
			w.add(p.src[p.at : p.at+1])
			p.at++
		default:
			w.add(c)
		}
	}
}

func (p *psParser) subexpression(w *word) {
	w.group, w.items = p.statements(')')
	w.expand(`"$( ` + braces(w.group) + `)"`)
}

func (p *psParser) name() string {
	start := p.at
	for p.at < len(p.src) && isNameRune(rune(p.peek())) {
		p.at++
	}
	return p.src[start:p.at]
}

// dollar reads what follows a "$".
func (p *psParser) dollar(w *word) {
	if p.accept("(") {
		p.subexpression(w)
		return
	}
	name := p.name()
	switch {
	case name == "" && p.accept("{"):
		name = p.until("}")
		name = name[strings.IndexByte(name, ':')+1:]
	case oneOf(strings.ToLower(name), "env script global") && p.accept(":"):
		name = p.name()
	case strings.EqualFold(name, "home"):
		name = Home
	}
	switch strings.ToLower(name) {
	case "":
		w.add("$")
	case "null":
		w.add("/dev/null")
	case "true", "false":
		w.add(strings.ToLower(name))
	case "psitem":
		w.variable("_")
	default:
		w.variable(name)
	}
}

// members skips properties and methods, since .FullName, .Path and .Trim() all
// leave a path what it was.
func (p *psParser) members(w *word) {
	for p.at+1 < len(p.src) && p.peek() == '.' && isNameRune(rune(p.src[p.at+1])) {
		p.at++
		member := strings.ToLower(p.name())
		w.narrow(member)
		if p.accept("(") {
			inner, args := p.statements(')')
			if oneOf(member, "uploadfile uploadstring uploaddata") && len(args) > 1 {
				inner = "curl -X POST" + render(args[:1], word.text) + "; " + inner
			}
			w.expand(`"$( ` + braces(inner) + ` >/dev/null)"`)
		}
	}
}
