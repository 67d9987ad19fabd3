package tomldoc

import (
	"slices"
	"strings"
)

// link is a line's place in a ring. A ring starts and ends at a link without a line.
type link struct {
	prev, next *link
	line       *line
}

func (k *link) start() { k.prev, k.next = k, k }

func (k *link) join(l *line, after *link) {
	*k = link{prev: after, next: after.next, line: l}
	k.prev.next, k.next.prev = k, k
}

func (k *link) leave() {
	if k.line != nil {
		k.prev.next, k.next.prev = k.next, k.prev
	}
}

// line is a statement, however many lines that takes, or else a comment or an
// empty line, which have no key.
type line struct {
	text    string
	key     []string
	section int
	header  bool
	// trailing is the comment at a statement's end, with the line ending.
	trailing string

	place link
	// seats has the statement's places in the group of each start of its key.
	seats []rings
}

// rings are the two orders in which a group keeps statements. Own leaves out those
// under the header of a table further in.
type rings struct{ all, own link }

// group is the statements whose keys start alike, in the file's order.
type group struct {
	rings
	below map[string]*group
}

// chain is a file as lines that can be found by key, and come and go one by one.
type chain struct {
	lines link
	top   *group
}

func newGroup() *group {
	g := &group{}
	g.all.start()
	g.own.start()
	return g
}

func newChain(s *sheet) *chain {
	c := &chain{top: newGroup()}
	c.lines.start()
	c.insert(&c.lines, nil, s, 0)
	return c
}

func (c *chain) text() string {
	var b strings.Builder
	for k := c.lines.next; k.line != nil; k = k.next {
		b.WriteString(k.line.text)
	}
	return b.String()
}

// insert puts the text of a sheet, from an offset on, after a place. Previous is the
// nearest statement above that place.
func (c *chain) insert(after *link, previous *line, s *sheet, from int) {
	body := s.text.Body
	for _, st := range s.statements {
		if st.start < from {
			continue
		}
		after = insertGap(after, body[from:st.start])
		l := &line{text: body[st.start:st.end], key: st.key, section: st.section, header: st.header}
		if i := strings.IndexByte(body[st.tail:st.end], '#'); i >= 0 {
			l.trailing = body[st.tail+i : st.end]
		}
		c.add(l, after, previous)
		after, previous, from = &l.place, l, st.end
	}
	insertGap(after, body[from:])
}

// insertGap puts comments and empty lines after a place, and returns the last one's.
func insertGap(after *link, text string) *link {
	for one := range strings.Lines(text) {
		l := &line{text: one}
		l.place.join(l, after)
		after = &l.place
	}
	return after
}

// add puts a statement after a place. It follows previous in the groups that they
// share, and ends any other: none of that group's may stay further down the file.
func (c *chain) add(l *line, after *link, previous *line) {
	l.place.join(l, after)
	l.seats = make([]rings, len(l.key)+1)
	g, shared := c.top, previous != nil
	for depth := range l.seats {
		if depth > 0 {
			g = g.inner(l.key[depth-1])
			shared = shared && depth <= len(previous.key) && previous.key[depth-1] == l.key[depth-1]
		}
		all, own := g.all.prev, g.own.prev
		if previous == nil {
			all = &g.all
		} else if shared {
			all = &previous.seats[depth].all
		}
		if shared && previous.section <= depth {
			own = &previous.seats[depth].own
		}
		if l.seats[depth].all.join(l, all); l.section <= depth {
			l.seats[depth].own.join(l, own)
		}
	}
}

func (g *group) inner(name string) *group {
	if g.below == nil {
		g.below = map[string]*group{}
	}
	if g.below[name] == nil {
		g.below[name] = newGroup()
	}
	return g.below[name]
}

// group returns the statements that make up key. A nil group is empty.
func (c *chain) group(key []string) *group {
	g := c.top
	for _, name := range key {
		if g = g.below[name]; g == nil {
			break
		}
	}
	return g
}

func (g *group) first() *line {
	if g == nil {
		return nil
	}
	return g.all.next.line
}

// lastOwn returns the statement below which a key of the group's table can go.
func (g *group) lastOwn() *line {
	if g == nil {
		return nil
	}
	return g.own.prev.line
}

func (c *chain) within(key []string) (found []*line) {
	if g := c.group(key); g != nil {
		for k := g.all.next; k.line != nil; k = k.next {
			found = append(found, k.line)
		}
	}
	return found
}

// holder returns the statement that gives key, or a start of it, a value or makes
// it an array of tables; nil if there are only tables on the way.
func (c *chain) holder(key []string) *line {
	g := c.top
	for i, name := range key {
		g = g.below[name]
		l := g.first()
		if l == nil || len(l.key) == i+1 && (!l.header || strings.HasPrefix(l.text[len(l.indent()):], "[[")) {
			return l
		}
	}
	return nil
}

func (l *line) remove() {
	l.place.leave()
	for i := range l.seats {
		l.seats[i].all.leave()
		l.seats[i].own.leave()
	}
}

// under returns the key in the header above a statement, or in the header that it is.
func (l *line) under() []string { return l.key[:l.section] }

// previous and following return the statements next to one, or nil.
func (l *line) previous() *line  { return l.seats[0].all.prev.line }
func (l *line) following() *line { return l.seats[0].all.next.line }

func (l *line) indent() string { return l.text[:len(l.text)-len(strings.TrimLeft(l.text, " \t"))] }

func (l *line) isEmpty() bool { return l != nil && (l.text == "\n" || l.text == "\r\n") }

// comment returns the lines of a comment, if it stands right above the statement.
func (l *line) comment(text string) (found []*line) {
	for _, want := range slices.Backward(slices.Collect(strings.Lines(commentLines(text, "")))) {
		if l = l.place.prev.line; l == nil || strings.TrimSpace(l.text) != strings.TrimSpace(want) {
			return nil
		}
		found = append(found, l)
	}
	return found
}
