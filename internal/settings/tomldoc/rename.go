package tomldoc

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Rename respells the last part of key wherever it is written, and reports whether
// the key is there. What had the new name goes.
func (d *Doc) Rename(key []string, name string) bool {
	if _, there := d.Get(key); !there {
		return false
	}
	c, part := d.edit(), len(key)-1
	taken := append(slices.Clone(key[:part]), name)
	if _, there := d.Get(taken); there {
		d.Remove(taken, "")
	}
	if l := c.holder(key); l != nil && len(l.key) < len(key) {
		d.rewrite(l, func(s *sheet) { s.renameMembers(key, name) })
		return true
	}
	for _, old := range c.within(key) {
		l := &line{text: old.text, key: slices.Clone(old.key), section: old.section, header: old.header, trailing: old.trailing}
		l.key[part] = name
		if e, spelt := respelling(l.text, statement{section: l.section, header: l.header, end: len(l.text)}, part, name); spelt {
			l.text = l.text[:e.start] + e.text + l.text[e.end:]
		}
		c.add(l, &old.place, old)
		old.remove()
	}
	return true
}

func (s *sheet) renameMembers(key []string, name string) {
	inline, _ := s.inlineAround(key)
	var edits []edit
	for _, i := range within(inline.members, key) {
		if e, spelt := respelling(s.text.Body, inline.members[i], len(key)-1, name); spelt {
			edits = append(edits, e)
		}
	}
	s.apply(edits...)
}

// respelling returns the edit that gives one part of a statement's key another name,
// unless the header above spells that part.
func respelling(body string, s statement, part int, name string) (_ edit, spelt bool) {
	if !s.header {
		part -= s.section
	}
	var p unstable.Parser
	if p.Reset([]byte(body[s.start:s.end])); part < 0 || !p.NextExpression() {
		return edit{}, false
	}
	parts := p.Expression().Key()
	for range part + 1 {
		parts.Next()
	}
	start := s.start + int(parts.Node().Raw.Offset)
	return edit{start, start + int(parts.Node().Raw.Length), Dotted([]string{name})}, true
}
