package inline

import (
	"strings"

	"heeler/internal/action"
)

type tokenKind uint8

const (
	end tokenKind = iota
	name
	text    // a string literal
	command // a command in backticks
	symbol
)

type token struct {
	kind tokenKind
	text string
	// template is set on a string that may hold {name}, ${name} or $name.
	template bool
}

type lexer struct {
	lang   Language
	src    string
	at     int
	tokens []token
}

func lex(lang Language, src string) []token {
	l := lexer{lang: lang, src: src}
	for l.at < len(src) {
		l.next()
	}
	return l.tokens
}

func (l *lexer) add(kind tokenKind, s string) {
	l.tokens = append(l.tokens, token{kind: kind, text: s})
}

func (l *lexer) skipTo(s string) {
	if i := strings.Index(l.src[l.at:], s); i >= 0 {
		l.at += i
	} else {
		l.at = len(l.src)
	}
}

func (l *lexer) next() {
	rest := l.src[l.at:]
	slashes := l.lang == JavaScript || l.lang == PHP
	switch c := rest[0]; {
	case c == ' ' || c == '\t' || c == '\r':
		l.at++
	case c == '#' && l.lang != JavaScript, slashes && strings.HasPrefix(rest, "//"):
		l.skipTo("\n")
	case slashes && strings.HasPrefix(rest, "/*"):
		l.skipTo("*/")
		l.at = min(l.at+2, len(l.src))
	case c == '"' || c == '\'' || c == '`':
		l.quoted("")
	case c == '/' && l.lang != Python && l.startsOperand():
		l.at++
		l.until("/", false, true)
		l.add(text, action.Unknown)
	case c == '%' && l.lang == Ruby && len(rest) > 2 && rest[1] == 'x' && closer(rest[2]) != "":
		l.at += 3
		l.add(command, l.until(closer(rest[2]), true, false))
	case isNameByte(c):
		l.name()
	default:
		size := 1
		if len(rest) > 1 && oneOf(rest[:2], "== != => -> :: >> <= >= ?.") {
			size = 2
		}
		l.add(symbol, rest[:size])
		l.at += size
	}
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func closer(c byte) string {
	if i := strings.IndexByte("({[</|!", c); i >= 0 {
		return ")}]>/|!"[i : i+1]
	}
	return ""
}

// startsOperand tells a regular expression from a division.
func (l *lexer) startsOperand() bool {
	if len(l.tokens) == 0 {
		return true
	}
	last := l.tokens[len(l.tokens)-1]
	return last.kind == symbol && last.text != ")" && last.text != "]" ||
		last.kind == name && oneOf(last.text, "if unless and or not return while when split grep m")
}

func (l *lexer) name() {
	start := l.at
	for l.at < len(l.src) && isNameByte(l.src[l.at]) {
		l.at++
	}
	word, next := l.src[start:l.at], byte(0)
	if l.at < len(l.src) {
		next = l.src[l.at]
	}
	switch {
	case l.lang == Python && (next == '"' || next == '\'') && len(word) <= 2 && strings.Trim(strings.ToLower(word), "rbfu") == "":
		l.quoted(strings.ToLower(word))
	case l.lang == Perl && oneOf(word, "q qq qx") && closer(next) != "":
		l.at++
		kind := text
		if word == "qx" {
			kind = command
		}
		l.add(kind, l.until(closer(next), true, false))
	case l.lang == Perl && oneOf(word, "s tr y") && strings.IndexByte("/|#!,", next) >= 0:
		l.at++
		l.until(string(next), false, true)
		l.until(string(next), false, true)
	default:
		l.add(name, word)
	}
}

func (l *lexer) quoted(prefix string) {
	quote := l.src[l.at : l.at+1]
	if triple := strings.Repeat(quote, 3); l.lang == Python && strings.HasPrefix(l.src[l.at:], triple) {
		quote = triple
	}
	l.at += len(quote)
	multiline := len(quote) == 3 || quote == "`" || l.lang != Python && l.lang != JavaScript
	t := token{kind: text, text: l.until(quote, multiline, strings.Contains(prefix, "r"))}
	// Within the braces of an f-string, its own quote may be used again.
	for tries := 0; tries < 8 && strings.Contains(prefix, "f") && endsInSubscript(t.text); tries++ {
		t.text += quote + l.until(quote, false, false) + quote + l.until(quote, multiline, false)
	}
	switch l.lang {
	case Python:
		t.template = strings.Contains(prefix, "f")
	case JavaScript:
		t.template = quote == "`"
	case Awk:
	default:
		if t.template = quote != "'"; quote == "`" {
			t.kind = command
		}
	}
	l.tokens = append(l.tokens, t)
}

func endsInSubscript(template string) bool {
	return strings.HasSuffix(template, "[") && strings.LastIndexByte(template, '{') > strings.LastIndexByte(template, '}')
}

// until reads a literal up to its closing quote.
func (l *lexer) until(quote string, multiline, raw bool) string {
	var b strings.Builder
	for ; l.at < len(l.src); l.at++ {
		c := l.src[l.at]
		switch {
		case strings.HasPrefix(l.src[l.at:], quote):
			l.at += len(quote)
			return b.String()
		case c == '\n' && !multiline:
			return b.String()
		case c == '\\' && l.at+1 < len(l.src):
			l.at++
			if c = l.src[l.at]; raw || !strings.ContainsRune(`\'"nt`, rune(c)) {
				b.WriteByte('\\')
			} else if i := strings.IndexByte("nt", c); i >= 0 {
				c = "\n\t"[i]
			}
		}
		b.WriteByte(c)
	}
	return b.String()
}

func oneOf(word, list string) bool {
	if word == "" || !strings.Contains(list, word) {
		return false
	}
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}
