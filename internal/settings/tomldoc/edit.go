package tomldoc

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/settings/value"
)

// Add puts v at key, in the form that the file's own way of writing the parent
// table allows. The key must be free and have no Obstacle.
func (d *Doc) Add(key []string, v value.Value, comment string) {
	c := d.edit()
	if l := c.holder(key); l != nil {
		d.rewrite(l, func(s *sheet) { s.addMember(key, v) })
		return
	}
	if table, ok := v.(value.Table); ok {
		d.addSection(commentLines(comment, "") + section(key, table))
		return
	}
	parent, name := key[:len(key)-1], key[len(key)-1:]
	if l := c.group(parent).lastOwn(); l != nil {
		d.insert(&l.place, l, l.under(), commentLines(comment, l.indent())+l.indent()+pair(key[l.section:], v)+"\n")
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

// insert puts LF-ended lines after a place, which lies under a table's header.
func (d *Doc) insert(after *link, previous *line, under []string, lines string) {
	head := headerOf(under)
	if s := d.read(head + d.whole.text.Styled(lines)); s.err == nil {
		d.lines.insert(after, previous, s, len(head))
	}
}

// rewrite changes the value in a statement.
func (d *Doc) rewrite(l *line, change func(*sheet)) {
	s := d.excerpt(l)
	if head := len(s.text.Body) - len(l.text); s.err == nil {
		change(s)
		l.text, d.err = s.text.Body[head:], cmp.Or(d.err, s.err)
	}
}

// addSection appends lines. The blank line before a header belongs to it.
func (d *Doc) addSection(lines string) {
	end := d.lines.lines.prev
	if end.line != nil {
		lines = "\n" + lines
	}
	d.insert(end, d.lines.top.all.prev.line, nil, lines)
}

// addFirstKey adds a top-level key to a file without any: below the opening
// comment, unless that describes the first table.
func (d *Doc) addFirstKey(lines string) {
	place := d.leadingLines("#")
	if next := place.next.line; next != nil && !next.isEmpty() {
		place = d.leadingLines("#:") // editors read such directives only at the top
		lines += "\n"
		d.notes.Spacer = true
	}
	d.insert(place, nil, nil, lines)
}

func (d *Doc) leadingLines(prefix string) *link {
	place := &d.lines.lines
	for place.next.line != nil && strings.HasPrefix(place.next.line.text, prefix) {
		place = place.next
	}
	return place
}

func (s *sheet) addMember(key []string, v value.Value) {
	inline, depth := s.inlineAround(key)
	pos, member := inline.from+1, pair(key[depth:], v)
	if n := len(inline.members); n > 0 {
		pos, member = inline.members[n-1].end, ", "+member
	} else if s.text.Body[pos] == ' ' {
		member = " " + member
	}
	s.apply(edit{pos, pos, member})
}

// Replace changes the value at key, which exists, and the comment above it from
// old to comment. Where old is not there, no comment is written.
func (d *Doc) Replace(key []string, v value.Value, old, comment string) {
	c := d.edit()
	own := c.within(key)
	_, inOnePiece := d.Raw(key)
	table, isTable := v.(value.Table)
	if !inOnePiece && (!isTable || len(own) == 0 || !own[0].header) {
		d.Remove(key, old)
		d.Add(key, v, comment)
		return
	}
	if len(own) > 0 && old != comment && own[0].dropComment(old) {
		insertGap(own[0].place.prev, d.whole.text.Styled(commentLines(comment, own[0].indent())))
	}
	if inOnePiece {
		d.rewrite(c.holder(key), func(s *sheet) {
			n := s.root.find(key)
			s.apply(edit{n.from, n.to, Inline(v)})
		})
		return
	}
	dropAll(own[1:])
	d.insert(&own[0].place, own[0], nil, section(key, table))
	own[0].dropAlone()
}

// Remove deletes key, which exists, and comment above it. Other comments stay.
func (d *Doc) Remove(key []string, comment string) {
	c := d.edit()
	if l := c.holder(key); l != nil && len(l.key) < len(key) {
		d.rewrite(l, func(s *sheet) { s.cutMembers(key) })
		return
	}
	own := c.within(key)
	if d.notes.Spacer && leadTheFile(own) {
		if spacer := own[len(own)-1].place.next.line; spacer.isEmpty() {
			spacer.remove()
		}
		d.notes.Spacer = false
	}
	own[0].dropComment(comment)
	dropAll(own)
}

// leadTheFile reports whether the statements are the file's first, and leave it no
// top-level key.
func leadTheFile(own []*line) bool {
	var previous *line
	for _, l := range own {
		if l.previous() != previous {
			return false
		}
		previous = l
	}
	return !own[0].header && previous.endsSection()
}

func (l *line) endsSection() bool { return l.following() == nil || l.following().header }

func (l *line) dropComment(text string) (found bool) {
	for _, above := range l.comment(text) {
		above.remove()
		found = true
	}
	return found
}

// dropAll removes statements, each header with the blank line that stood above it.
func dropAll(statements []*line) {
	for _, l := range slices.Backward(statements) {
		if above := l.place.prev.line; l.header && above.isEmpty() {
			above.remove()
		}
		l.dropAlone()
	}
}

// dropAlone removes a statement, and gives the comment at its end a line of its own.
func (l *line) dropAlone() {
	insertGap(&l.place, l.trailing)
	l.remove()
}

// Prune removes the created headers that have no keys and are not needed.
func (d *Doc) Prune(needed func(key []string) bool) {
	d.notes.Prune(func(key []string) bool {
		if needed(key) {
			return false
		}
		g := d.edit().group(key)
		if g.lastOwn() == nil || !g.own.next.line.header {
			return true
		}
		header := g.own.next.line
		empty := header.endsSection()
		if empty {
			dropAll([]*line{header})
		}
		return empty
	})
}
