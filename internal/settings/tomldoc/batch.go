package tomldoc

import (
	"cmp"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"

	"heeler/internal/settings/splice"
	"heeler/internal/settings/value"
)

// Addition holds the arguments of one Add.
type Addition struct {
	Key     []string
	Value   value.Value
	Comment string
}

// insertion is the new lines of one table.
type insertion struct {
	edit
	table []string
	// below is the statement that they follow. That of a new section has no key.
	below statement
}

// BytesWith returns what Bytes would after an Add of each. Add outlines the whole
// file again every time, and this only where one addition bears on the next. The
// Doc is of no use afterwards.
func (d *Doc) BytesWith(additions []Addition) ([]byte, error) {
	var queue []insertion
	for _, a := range additions {
		if queued, ok := d.enqueue(queue, a); ok {
			queue = queued
			continue
		}
		if len(queue) > 0 {
			d.apply(inOrder(queue)...)
		}
		queue = nil
		d.Add(a.Key, a.Value, a.Comment)
	}
	text := d.edited(inOrder(queue))
	return text.Bytes(d.notes), d.err
}

func (d *Doc) enqueue(queue []insertion, a Addition) ([]insertion, bool) {
	table := a.Key[:len(a.Key)-1]
	_, isTable := a.Value.(value.Table)
	if inline, _ := d.inlineAround(a.Key); inline != nil || isTable || len(table) == 0 || d.text.Body == "" {
		return nil, false
	}
	if slices.ContainsFunc(queue, func(in insertion) bool { return len(in.table) > len(table) && splice.HasPrefix(in.table, table) }) {
		return nil, false
	}
	i := slices.IndexFunc(queue, func(in insertion) bool { return slices.Equal(in.table, table) })
	if i < 0 {
		s, found := d.lastIn(table)
		in := insertion{edit{start: s.end, end: s.end}, table, s}
		if !found {
			d.notes.AddContainer(table)
			end := len(d.text.Body)
			in.edit, in.below.section = edit{end, end, d.text.Styled("\n" + section(table, nil))}, len(table)
		} else if slices.ContainsFunc(queue, func(other insertion) bool { return other.below.end == s.end }) {
			return nil, false
		}
		i, queue = len(queue), append(queue, in)
	}
	queue[i].text += d.lineBelow(queue[i].below, a)
	return queue, true
}

// inOrder puts the new sections after a line that joins the file's last table.
func inOrder(queue []insertion) (edits []edit) {
	slices.SortStableFunc(queue, func(a, b insertion) int { return cmp.Or(a.start-b.start, b.below.end-a.below.end) })
	for _, in := range queue {
		edits = append(edits, in.edit)
	}
	return edits
}

// Rename respells the last part of key wherever it is written, and reports whether
// the key is there. What had the new name goes.
func (d *Doc) Rename(key []string, name string) bool {
	if d.root.find(key) == nil {
		return false
	}
	if taken := append(slices.Clone(key[:len(key)-1]), name); d.root.find(taken) != nil {
		d.Remove(taken, "")
	}
	statements := d.statements
	if inline, _ := d.inlineAround(key); inline != nil {
		statements = inline.members
	}
	var edits []edit
	for _, i := range within(statements, key) {
		s, part := statements[i], len(key)-1
		if !s.header {
			part -= s.section
		}
		var p unstable.Parser
		if p.Reset([]byte(d.text.Body[s.start:s.end])); part < 0 || !p.NextExpression() {
			continue // its header spells that part
		}
		parts := p.Expression().Key()
		for range part + 1 {
			parts.Next()
		}
		start := s.start + int(parts.Node().Raw.Offset)
		edits = append(edits, edit{start, start + int(parts.Node().Raw.Length), Dotted([]string{name})})
	}
	d.apply(edits...)
	return true
}
