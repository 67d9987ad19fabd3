// Package windows translates the everyday forms of PowerShell and cmd into
// POSIX shell text with the same effects, so that one interpreter and one table
// of programs serve all three. The translation is only ever read, never run.
package windows

import "strings"

// maxDepth bounds brackets within brackets.
const maxDepth = 60

// part is a stretch of a word.
type part struct {
	text string
	// expands is set where text is already POSIX, such as "${HOME}".
	expands bool
}

// word is one argument.
type word struct {
	parts  []part
	quoted bool
	// listed is set where a comma joins the word to the one before.
	listed bool
	// group is the translation of what a word in brackets holds, and items are
	// the words in there.
	group string
	items []word
	// block is set where those brackets were braces.
	block bool
}

func (w *word) add(text string) {
	if last := len(w.parts) - 1; last >= 0 && !w.parts[last].expands && len(w.parts[last].text) < 1024 {
		w.parts[last].text += text
		return
	}
	w.parts = append(w.parts, part{text: text})
}

func (w *word) expand(posix string) { w.parts = append(w.parts, part{text: posix, expands: true}) }

func (w *word) variable(name string) {
	if name = strings.ToUpper(name); name == "" || strings.TrimFunc(name, isNameRune) != "" || name[0] <= '9' {
		name = "UNKNOWN_"
	}
	w.expand(`"${` + name + `[@]}"`)
}

func isNameRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

// literal returns the word's text without its expansions.
func (w word) literal() string {
	var b strings.Builder
	for _, p := range w.parts {
		if !p.expands {
			b.WriteString(p.text)
		}
	}
	return b.String()
}

// keyword returns a plain word in lower case, or "".
func (w word) keyword() string {
	if w.quoted || len(w.parts) != 1 {
		return ""
	}
	return strings.ToLower(w.literal())
}

// text renders the word as it stands.
func (w word) text() string { return w.render(func(s string) string { return s }) }

// path renders the word as a file name, with slashes and live wildcards.
func (w word) path() string {
	text := w.render(strings.NewReplacer(`\\?\`, "//?/", `\`, "/", "*", "'*'", "?", "'?'").Replace)
	// PowerShell may name the provider of a path, and prints it so.
	if i := strings.Index(text, "::"); i > 0 && strings.HasSuffix(strings.ToLower(text[:i]), "filesystem") {
		text = "'" + text[i+2:]
	}
	if rest, ok := strings.CutPrefix(text, "'~"); ok && (strings.HasPrefix(rest, "/") || rest == "'") {
		return `"$HOME"'` + rest
	}
	return text
}

// argument renders the word for a program that is not a cmdlet.
func (w word) argument() string {
	if w.quoted && strings.ContainsAny(w.literal(), "*?(\n") {
		return w.text()
	}
	return w.path()
}

func (w word) render(convert func(string) string) string {
	var b strings.Builder
	for _, p := range w.parts {
		if p.expands {
			b.WriteString(p.text)
			continue
		}
		pieces := strings.Split(p.text, "'")
		for i, piece := range pieces {
			pieces[i] = convert(piece)
		}
		b.WriteString("'" + strings.Join(pieces, `'\''`) + "'")
	}
	if b.Len() == 0 {
		return "''"
	}
	return b.String()
}

func render(words []word, how func(word) string) string {
	var b strings.Builder
	for _, w := range words {
		b.WriteString(" " + how(w))
	}
	return b.String()
}

func oneOf(name, list string) bool { return name != "" && strings.Contains(" "+list+" ", " "+name+" ") }

// braces groups commands, of which there may be none.
func braces(commands string) string { return "{ :\n" + commands + "\n}" }
