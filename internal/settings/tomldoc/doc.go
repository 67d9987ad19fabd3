// Package tomldoc edits a TOML file so that every byte outside the edit stays
// and removing what was added gives the old bytes back. It finds keys by
// structure alone, because clients rewrite these files in their own way.
package tomldoc

import (
	"slices"
	"strings"

	"heeler/internal/settings/splice"
	"heeler/internal/settings/value"
)

// Doc is a parsed TOML file.
type Doc struct {
	outline
	text  splice.Text
	notes *splice.Notes
	// first and lines describe the file as it was before any edit.
	first *node
	lines splice.Lines
	err   error
}

// Parse reads data. Edits are recorded in notes.
func Parse(data []byte, notes *splice.Notes) (*Doc, error) {
	d := &Doc{text: splice.NewText(data), notes: notes}
	var err error
	if d.outline, err = read(&d.text); err != nil {
		return nil, err
	}
	d.first, d.lines = d.root, splice.NewLines([]byte(d.text.Body))
	return d, d.validate()
}

// Bytes returns the file as edited.
func (d *Doc) Bytes() ([]byte, error) { return d.text.Bytes(d.notes), d.err }

// Get returns the value at key.
func (d *Doc) Get(key []string) (value.Value, bool) {
	if n := d.root.find(key); n != nil {
		return n.value(), true
	}
	return nil, false
}

// Raw returns the value at key as it is written, if it stands in one piece
// after an equals sign.
func (d *Doc) Raw(key []string) (string, bool) {
	if n := d.root.find(key); n != nil && n.to > 0 {
		return d.text.Body[n.from:n.to], true
	}
	return "", false
}

// Obstacle returns the start of key that leads to something other than a table,
// so that key cannot be added; nil if there is none.
func (d *Doc) Obstacle(key []string) []string {
	trail := d.root.walk(key)
	if n := len(trail) - 1; n < len(key) && !trail[n].isTable() {
		return key[:n]
	}
	return nil
}

// Line returns the line of key in the file as it was parsed, or 0.
func (d *Doc) Line(key []string) int {
	if n := d.first.find(key); n != nil && len(key) > 0 {
		return d.lines.At(n.offset)
	}
	return 0
}

// HasComment reports whether comment stands right above key.
func (d *Doc) HasComment(key []string, comment string) bool {
	if comment == "" {
		return false
	}
	own := within(d.statements, key)
	return len(own) > 0 && d.commentStart(own[0], comment) < d.statements[own[0]].start
}

// commentStart returns where comment starts above statement i, or else where
// the statement does.
func (d *Doc) commentStart(i int, comment string) int {
	pos, floor := d.statements[i].start, d.endBefore(i)
	for _, want := range slices.Backward(slices.Collect(strings.Lines(commentLines(comment, "")))) {
		if pos == floor {
			return d.statements[i].start
		}
		start := d.text.LineStart(pos - 1)
		if strings.TrimSpace(d.text.Body[start:pos]) != strings.TrimSpace(want) {
			return d.statements[i].start
		}
		pos = start
	}
	return pos
}

// endBefore returns the end of the statement before number i.
func (d *Doc) endBefore(i int) int {
	if i == 0 {
		return 0
	}
	return d.statements[i-1].end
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
func (d *Doc) inlineAround(key []string) (*node, int) {
	for depth, n := range slices.Backward(d.root.walk(key[:len(key)-1])) {
		if n.isInline() {
			return n, depth
		}
	}
	return nil, 0
}

// edit replaces the text from start to end.
type edit struct {
	start, end int
	text       string
}

// apply makes edits, which are in order, and outlines the result. If that fails
// nothing changes, and Bytes reports the fault.
func (d *Doc) apply(edits ...edit) {
	text := d.edited(edits)
	out, err := read(&text)
	if err != nil {
		d.err = err
		return
	}
	d.text, d.outline = text, out
}

func (d *Doc) edited(edits []edit) splice.Text {
	var b strings.Builder
	pos := 0
	for _, e := range edits {
		b.WriteString(d.text.Body[pos:max(pos, e.start)])
		b.WriteString(e.text)
		pos = e.end
	}
	b.WriteString(d.text.Body[pos:])
	text := d.text
	text.Body = b.String()
	return text
}
