// Package tomldoc edits a TOML file so that every byte outside the edit stays
// and removing what was added gives the old bytes back. It finds keys by
// structure alone, because clients rewrite these files in their own way.
//
// An edit costs as much as the statements that it touches, however long the file
// is. Only Cut and Paste read all of it again.
package tomldoc

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/settings/splice"
	"heeler/internal/settings/value"
)

// Doc is a parsed TOML file.
type Doc struct {
	// whole is the file, until an edit makes it stale. From then on lines is.
	whole *sheet
	stale bool
	lines *chain
	notes *splice.Notes
	// first and numbers describe the file as it was before any edit.
	first   *node
	numbers splice.Lines
	err     error
}

// Parse reads data. Edits are recorded in notes.
func Parse(data []byte, notes *splice.Notes) (*Doc, error) {
	s := newSheet(splice.NewText(data))
	if s.err != nil {
		return nil, s.err
	}
	return &Doc{whole: s, notes: notes, first: s.root, numbers: splice.NewLines([]byte(s.text.Body))}, s.validate()
}

// Bytes returns the file as edited.
func (d *Doc) Bytes() ([]byte, error) {
	text := d.text()
	d.notes.Sort()
	return text.Bytes(d.notes), d.err
}

func (d *Doc) text() splice.Text {
	text := d.whole.text
	if d.stale {
		text.Body = d.lines.text()
	}
	return text
}

// chain returns the lines, which a file that is only read can do without.
func (d *Doc) chain() *chain {
	if d.lines == nil {
		d.lines = newChain(d.whole)
	}
	return d.lines
}

// edit returns the lines, for a change.
func (d *Doc) edit() *chain {
	d.stale = true
	return d.chain()
}

// read outlines a piece of the file. A fault is kept for Bytes to report.
func (d *Doc) read(body string) *sheet {
	s := newSheet(splice.Text{Body: body})
	d.err = cmp.Or(d.err, s.err)
	return s
}

// excerpt outlines some statements, as if the file had no others.
func (d *Doc) excerpt(statements ...*line) *sheet {
	var b strings.Builder
	var under []string
	for _, l := range statements {
		if !l.header && !slices.Equal(under, l.under()) {
			b.WriteString(headerOf(l.under()))
		}
		under = l.under()
		b.WriteString(l.text)
	}
	return d.read(b.String())
}

func headerOf(table []string) string {
	if len(table) == 0 {
		return ""
	}
	return section(table, nil)
}

// around returns as much of the file as has a bearing on key.
func (d *Doc) around(key []string) *sheet {
	if !d.stale {
		return d.whole
	}
	if l := d.lines.holder(key); l != nil && (!l.header || len(l.key) < len(key)) {
		return d.excerpt(l)
	}
	return d.excerpt(d.lines.within(key)...)
}

// Get returns the value at key.
func (d *Doc) Get(key []string) (value.Value, bool) {
	if n := d.around(key).root.find(key); n != nil {
		return n.value(), true
	}
	return nil, false
}

// Raw returns the value at key as it is written, if it stands in one piece
// after an equals sign.
func (d *Doc) Raw(key []string) (string, bool) {
	s := d.around(key)
	if n := s.root.find(key); n != nil && n.to > 0 {
		return s.text.Body[n.from:n.to], true
	}
	return "", false
}

// Obstacle returns the start of key that leads to something other than a table,
// so that key cannot be added; nil if there is none.
func (d *Doc) Obstacle(key []string) []string {
	trail := d.around(key).root.walk(key)
	if n := len(trail) - 1; n < len(key) && !trail[n].isTable() {
		return key[:n]
	}
	return nil
}

// Line returns the line of key in the file as it was parsed, or 0.
func (d *Doc) Line(key []string) int {
	if n := d.first.find(key); n != nil && len(key) > 0 {
		return d.numbers.At(n.offset)
	}
	return 0
}

// HasComment reports whether comment stands right above key.
func (d *Doc) HasComment(key []string, comment string) bool {
	if comment == "" {
		return false
	}
	first := d.chain().group(key).first()
	return first != nil && len(first.comment(comment)) > 0
}
