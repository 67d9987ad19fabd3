package tomldoc

import (
	"slices"
	"strings"

	"heeler/internal/settings/splice"
	"heeler/internal/settings/value"
)

// Add puts v at key, in the form that the file's own way of writing the parent
// table allows. The key must be free and have no Obstacle.
func (d *Doc) Add(key []string, v value.Value, comment string) {
	if inline, depth := d.inlineAround(key); inline != nil {
		d.addMember(inline, pair(key[depth:], v))
		return
	}
	if table, ok := v.(value.Table); ok {
		d.addSection(commentLines(comment, "") + section(key, table))
		return
	}
	parent, name := key[:len(key)-1], key[len(key)-1:]
	if s, found := d.lastIn(parent); found {
		d.apply(edit{s.end, s.end, d.lineBelow(s, Addition{key, v, comment})})
		return
	}
	lines := commentLines(comment, "") + pair(name, v) + "\n"
	if len(parent) == 0 {
		d.addFirstKey(lines)
		return
	}
	d.notes.AddContainer(parent)
	d.addSection(section(parent, nil) + lines)
}

// lastIn returns the statement below which a key of the table can go.
func (d *Doc) lastIn(table []string) (statement, bool) {
	for _, s := range slices.Backward(d.statements) {
		if s.section <= len(table) && splice.HasPrefix(s.key, table) {
			return s, true
		}
	}
	return statement{}, false
}

func (d *Doc) lineBelow(s statement, a Addition) string {
	indent := d.indentOf(s)
	return d.text.Styled(commentLines(a.Comment, indent) + indent + pair(a.Key[s.section:], a.Value) + "\n")
}

func (d *Doc) indentOf(s statement) string {
	line := d.text.Body[s.start:s.end]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// addSection appends lines. The blank line before a header belongs to it.
func (d *Doc) addSection(lines string) {
	end := len(d.text.Body)
	if end > 0 {
		lines = "\n" + lines
	}
	d.apply(edit{end, end, d.text.Styled(lines)})
}

// addFirstKey adds a top-level key to a file without any: below the opening
// comment, unless that describes the first table.
func (d *Doc) addFirstKey(lines string) {
	pos := d.leadingLines("#")
	if pos < len(d.text.Body) && d.text.BlankAfter(pos) == pos {
		pos = d.leadingLines("#:") // editors read such directives only at the top
		lines += "\n"
		d.notes.Spacer = true
	}
	d.apply(edit{pos, pos, d.text.Styled(lines)})
}

func (d *Doc) leadingLines(prefix string) int {
	pos := 0
	for strings.HasPrefix(d.text.Body[pos:], prefix) {
		pos = d.text.LineEnd(pos)
	}
	return pos
}

func (d *Doc) addMember(inline *node, member string) {
	pos := inline.from + 1
	if n := len(inline.members); n > 0 {
		pos, member = inline.members[n-1].end, ", "+member
	} else if d.text.Body[pos] == ' ' {
		member = " " + member
	}
	d.apply(edit{pos, pos, member})
}

// Replace changes the value at key, which exists, and the comment above it from
// old to comment. Where old is not there, no comment is written.
func (d *Doc) Replace(key []string, v value.Value, old, comment string) {
	n, own := d.root.find(key), within(d.statements, key)
	table, isTable := v.(value.Table)
	var edits []edit
	switch {
	case n.to > 0:
		edits = []edit{{n.from, n.to, Inline(v)}}
	case isTable && len(own) > 0 && d.statements[own[0]].header:
		edits = d.removals(own, "")
		edits[0].start = d.statements[own[0]].start
		edits[0].text += d.text.Styled(section(key, table))
	default:
		d.Remove(key, old)
		d.Add(key, v, comment)
		return
	}
	if len(own) > 0 && old != comment {
		s := d.statements[own[0]]
		if start := d.commentStart(own[0], old); start < s.start {
			edits = slices.Insert(edits, 0, edit{start, s.start, d.text.Styled(commentLines(comment, d.indentOf(s)))})
		}
	}
	d.apply(edits...)
}

// Remove deletes key, which exists, and comment above it. Other comments stay.
func (d *Doc) Remove(key []string, comment string) {
	if inline, _ := d.inlineAround(key); inline != nil {
		d.cutMembers(key)
		return
	}
	own := within(d.statements, key)
	edits := d.removals(own, comment)
	if next := len(own); d.notes.Spacer && own[next-1] == next-1 && d.statements[0].section == 0 &&
		(next == len(d.statements) || d.statements[next].header) {
		edits[next-1].end = d.text.BlankAfter(edits[next-1].end)
		d.notes.Spacer = false
	}
	d.apply(edits...)
}

// removals returns one edit for each of the given statements.
func (d *Doc) removals(indexes []int, comment string) []edit {
	edits := make([]edit, len(indexes))
	for n, i := range indexes {
		s := d.statements[i]
		e := edit{start: d.commentStart(i, comment), end: s.end, text: d.trailingComment(s)}
		if s.header {
			e.start = d.text.BlankBefore(e.start)
		}
		edits[n], comment = e, ""
	}
	return edits
}

// trailingComment returns the comment at the end of s as a line of its own.
func (d *Doc) trailingComment(s statement) string {
	rest := d.text.Body[s.tail:s.end]
	if i := strings.IndexByte(rest, '#'); i >= 0 {
		return rest[i:]
	}
	return ""
}

// Prune removes the created headers that have no keys and are not needed.
func (d *Doc) Prune(needed func(key []string) bool) {
	d.notes.Prune(func(key []string) bool {
		if needed(key) {
			return false
		}
		i := slices.IndexFunc(d.statements, func(s statement) bool { return s.header && slices.Equal(s.key, key) })
		if i < 0 {
			return true
		}
		if i+1 < len(d.statements) && !d.statements[i+1].header {
			return false
		}
		d.apply(d.removals([]int{i}, "")...)
		return true
	})
}
