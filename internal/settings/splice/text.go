package splice

import (
	"bytes"
	"sort"
	"strings"

	"heeler/internal/fsys"
)

// Newline returns the line ending of the first line of data.
func Newline(data []byte) string {
	if i := bytes.IndexByte(data, '\n'); i > 0 && data[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// Text is a file as whole lines: Body has no BOM, and its last line is ended.
type Text struct {
	Body string
	// NL is the file's line ending.
	NL      string
	mark    string
	unended string
}

// NewText splits data into its lines and its habits.
func NewText(data []byte) Text {
	mark, text := fsys.CutBOM(data)
	body := string(text)
	t := Text{Body: body, NL: Newline(data), mark: mark}
	if body != "" && !strings.HasSuffix(body, "\n") {
		if strings.HasSuffix(body, "\r") {
			t.Body += "\r\n" // a bare LF would make the user's CR half of the ending
		} else {
			t.Body += t.NL
		}
		t.unended = t.lastLine()
	}
	return t
}

func (t *Text) lastLine() string {
	body := trimEnding(t.Body)
	return Hash([]byte(body[strings.LastIndexByte(body, '\n')+1:]))
}

func trimEnding(s string) string { return strings.TrimSuffix(strings.TrimSuffix(s, "\n"), "\r") }

// Bytes returns the file. A line that had no ending loses it again whenever it
// is the last; while it is not, notes remembers it.
func (t *Text) Bytes(notes *Notes) []byte {
	body := t.Body
	switch last := t.lastLine(); {
	case last == notes.Unended:
		body, notes.Unended = trimEnding(body), ""
	case last == t.unended:
		body = trimEnding(body)
	case notes.Unended == "":
		notes.Unended = t.unended
	}
	return append([]byte{}, t.mark+body...)
}

// Styled gives LF-ended lines the file's line ending.
func (t *Text) Styled(lines string) string { return strings.ReplaceAll(lines, "\n", t.NL) }

// LineStart returns the offset of the line that holds pos.
func (t *Text) LineStart(pos int) int { return strings.LastIndexByte(t.Body[:pos], '\n') + 1 }

// LineEnd returns the offset just past the line that holds pos.
func (t *Text) LineEnd(pos int) int { return pos + strings.IndexByte(t.Body[pos:], '\n') + 1 }

// BlankBefore returns the start of the empty line that ends at pos, or else pos.
func (t *Text) BlankBefore(pos int) int {
	if pos > 0 {
		if start := t.LineStart(pos - 1); trimEnding(t.Body[start:pos]) == "" {
			return start
		}
	}
	return pos
}

// BlankAfter returns the end of the empty line that starts at pos, or else pos.
func (t *Text) BlankAfter(pos int) int {
	if end := t.LineEnd(pos); trimEnding(t.Body[pos:end]) == "" {
		return end
	}
	return pos
}

// Lines finds the line numbers of offsets in one text.
type Lines []int

// NewLines indexes data.
func NewLines(data []byte) Lines {
	ends := make(Lines, 0, bytes.Count(data, []byte{'\n'}))
	for i, c := range data {
		if c == '\n' {
			ends = append(ends, i)
		}
	}
	return ends
}

// At returns the line, from 1, that holds offset.
func (l Lines) At(offset int) int { return sort.SearchInts(l, offset) + 1 }
