package tomldoc

import (
	"slices"
	"strings"

	"heeler/internal/settings/splice"
)

// sheet is a text with its outline. Each change to one reads all of it again.
type sheet struct {
	outline
	text splice.Text
	err  error
}

func newSheet(text splice.Text) *sheet {
	s := &sheet{text: text}
	s.outline, s.err = read(&s.text)
	return s
}

// edit replaces the text from start to end.
type edit struct {
	start, end int
	text       string
}

// apply makes edits, which are in order, and outlines the result. If that fails
// nothing changes but err.
func (s *sheet) apply(edits ...edit) {
	var b strings.Builder
	pos := 0
	for _, e := range edits {
		b.WriteString(s.text.Body[pos:max(pos, e.start)])
		b.WriteString(e.text)
		pos = e.end
	}
	b.WriteString(s.text.Body[pos:])
	text := s.text
	text.Body = b.String()
	if next := newSheet(text); next.err != nil {
		s.err = next.err
	} else {
		s.text, s.outline = next.text, next.outline
	}
}

// endBefore returns the end of the statement before number i.
func (s *sheet) endBefore(i int) int {
	if i == 0 {
		return 0
	}
	return s.statements[i-1].end
}

// within returns the indexes of the statements that make up key.
func within(statements []statement, key []string) []int {
	var found []int
	for i, s := range statements {
		if splice.HasPrefix(s.key, key) {
			found = append(found, i)
		}
	}
	return found
}

// inlineAround returns the innermost inline table that holds key or would, and
// the length of its own key.
func (s *sheet) inlineAround(key []string) (*node, int) {
	for depth, n := range slices.Backward(s.root.walk(key[:len(key)-1])) {
		if n.isInline() {
			return n, depth
		}
	}
	return nil, 0
}
