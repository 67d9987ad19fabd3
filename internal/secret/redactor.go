package secret

import (
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"heeler/internal/fsys"
)

// Redactor replaces secrets in what a tool prints: the values that it was given,
// in plain, base64, URL-encoded and JSON-escaped form, and whatever Search finds.
// The zero value knows no values. Once filled it is safe for concurrent use.
type Redactor struct {
	known, public map[string]bool
	index         *needleIndex
}

// The mark that stands for a secret is, for example, [heeler:redacted API_KEY].
const markOpen, markClose = "[heeler:redacted ", "]"

// Mark returns what stands in output for the secret of that name.
func Mark(name string) string { return markOpen + name + markClose }

// Marks returns the marks in a text, each with the name in it.
func Marks(text string) (marks []Match) {
	for at := 0; ; {
		n := strings.Index(text[at:], markOpen)
		if n < 0 {
			return marks
		}
		from := at + n
		at = from + len(markOpen)
		if name := text[at : at+run(first(text[at:], maxName), "_-. ")]; name != "" && strings.HasPrefix(text[at+len(name):], markClose) {
			marks = append(marks, Match{Kind: "a redaction mark", Name: name, From: from, To: at + len(name) + len(markClose)})
		}
	}
}

// AddFile adds those values of a secret file that would mean something to a
// stranger. Settings, names and ordinary words stay readable.
func (r *Redactor) AddFile(name string, content []byte) {
	text := string(fsys.Normalize(content))
	file := Parse(name, text)
	if file.Format == Binary {
		r.add(path.Base(name), string(content))
		return
	}
	for _, e := range file.Entries {
		switch {
		case e.Harmless, r.public[e.Value]:
		case e.Key != "":
			r.addValue(e.Key, e.Value, Named(e.Key) || opaque(e.Key, e.Value))
		case !e.Comment:
			// The line may be the secret itself, or hold one among other words.
			r.addValue(path.Base(name), e.Value, !strings.ContainsAny(e.Value, " \t") && !ordinaryWord(e.Value))
			for field := range strings.FieldsFuncSeq(e.Value, func(c rune) bool { return strings.ContainsRune(" \t:=,\"'", c) }) {
				r.addValue(path.Base(name), field, Random(field) || strings.HasSuffix(e.Value, ":"+field) && !ordinaryWord(field))
			}
		}
	}
}

// AddTemplate takes the values of a file such as .env.example for public, even
// if a file that is added afterwards has kept them.
func (r *Redactor) AddTemplate(name string, content []byte) {
	for _, e := range Parse(name, string(fsys.Normalize(content))).Entries {
		if r.public == nil {
			r.public = map[string]bool{}
		}
		r.public[e.Value] = true
	}
}

// opaque reports whether a value looks like a secret although its key does not.
func opaque(key, value string) bool {
	if Random(value) || isUUID(value) {
		return true
	}
	return !HarmlessName(key) && len(value) >= 10 && run(value, "_!#%*+") == len(value) && strings.ContainsAny(value, digits) && strings.Trim(value, digits) != ""
}

// AddEnvironment adds the credentials among variables, given as NAME=value.
func (r *Redactor) AddEnvironment(environ []string) {
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); !Harmless(name, value) {
			r.addValue(name, value, Named(name) && !strings.HasPrefix(value, "/"))
		}
	}
}

// AddTerms adds words that are private. They count in any case, as whole words.
func (r *Redactor) AddTerms(terms []string) {
	for _, term := range terms {
		term = strings.Join(strings.Fields(term), " ")
		for _, spelling := range [...]string{term, strings.ToUpper(term), strings.ToLower(term)} {
			r.insert(needle{name: "term", text: spelling, kind: privateTerm})
		}
	}
}

// addValue adds a value if it is secret as a whole, and else the credentials in it.
func (r *Redactor) addValue(key, value string, secret bool) {
	const minValue, minNumber = 6, 10
	_, rest, isURL := strings.Cut(value, "://")
	if password := parseAddress(rest).password; isURL && password != "" {
		r.addValue(key, password, true)
		secret = secret || !reference(password)
	} else if isURL && Sensitive(key) {
		secret = true
	}
	for _, m := range Search(value) {
		r.add(key, value[m.From:m.To])
	}
	switch {
	case !secret || value == "" || strings.Contains(value, DecoyWord) || reference(value) && !Random(value):
	case len(value) < minValue, ordinaryWord(value), oneOf(value, modes), len(value) < minNumber && strings.Trim(value, digits) == "":
		// Anywhere but after its key, this is just a word.
		for _, between := range [...]string{"=", `="`, "='", ": "} {
			r.insert(needle{name: label(key, '.'), text: key + between + value, kept: len(key + between), kind: wholeWord})
		}
	default:
		r.add(key, value)
		if strings.Contains(value, "\n") {
			for line := range strings.FieldsSeq(value) {
				r.addValue(key, line, Random(line))
			}
		}
	}
}

// maxNeedle is the longest value that is looked for in one piece.
const maxNeedle = 16 << 10

// add looks for a value in all its forms.
func (r *Redactor) add(key, value string) {
	if len(value) > maxNeedle || r.known[value] {
		return
	}
	plain := needle{name: label(key, '.'), text: value}
	if len(value) < 12 {
		plain.kind = wholeWord
	}
	r.insert(plain)
	// Within a longer text, the value starts at one of three places in a group of
	// base64, and the characters at its ends depend on its neighbours.
	for shift := range 3 {
		whole := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("\x00", shift) + value))
		from, to := (shift*8+5)/6, (shift+len(value))*8/6
		if to-from >= 7 {
			r.insert(needle{name: plain.name, text: whole[from:to], kind: encoded})
		}
	}
}

func (r *Redactor) insert(n needle) {
	if r.index == nil {
		r.index, r.known = &needleIndex{byStart: map[uint16][]*needle{}}, map[string]bool{}
	}
	if len(n.text) >= 2 && !r.known[n.text] {
		r.known[n.text] = true
		r.index.add(&n)
	}
}

// Redact returns the text with a mark for each secret.
func (r *Redactor) Redact(text string) string {
	matches, _ := r.find(text, true)
	if len(matches) == 0 {
		return text
	}
	return string(appendRedacted(nil, text, 0, len(text), matches))
}

// Known returns where the values that were added stand in a text.
func (r *Redactor) Known(text string) []Match {
	matches, _ := r.index.find(text, true)
	return disjoint(matches)
}

// find returns the secrets in a text, and where one may begin that the text
// ends too soon to tell, unless the text is complete.
func (r *Redactor) find(text string, complete bool) (matches []Match, undecided int) {
	matches, undecided = r.index.find(text, complete)
	if !complete {
		undecided = min(undecided, unfinished(text))
	}
	return disjoint(slices.Concat(matches, Search(text))), undecided
}

// appendRedacted appends a stretch of the text, with marks for the matches in it.
func appendRedacted(out []byte, text string, from, to int, matches []Match) []byte {
	for _, m := range matches {
		if m.To > from && m.From < to {
			_, kind, _ := strings.Cut(m.Kind, " ")
			out = append(append(out, text[from:max(from, m.From)]...), Mark(cmp.Or(m.Name, kind))...)
			from = min(m.To, to)
		}
	}
	return append(out, text[from:to]...)
}
