package install

import (
	"cmp"
	"slices"

	"heeler/internal/settings"
)

// cut takes the user's text out of the place of s. Where it stood is measured in
// the file without Heeler's entries, which is the file it will return to.
func (ed *editor) cut(s *slot) error {
	var ours []record
	for _, other := range ed.t.slots {
		if other.displaced != nil {
			s.displaced.Order = max(s.displaced.Order, other.displaced.Order+1)
		}
		if other != s && !ed.removes(other) {
			ours = append(ours, other.locked...)
		}
	}
	unended := ed.t.notes.Unended
	data, err := ed.doc.Bytes()
	notes := ed.t.notes
	ed.t.notes.Unended = unended
	if err != nil {
		return unsafeEdit(ed.t.name, err)
	}
	s.displaced.Cuts = ed.doc.Cut(s.entry.Key)
	if !settings.IsTOML(ed.t.rel) {
		return nil // in JSON, Heeler's entries come after the user's
	}
	view, err := ed.t.without(data, notes, ours)
	if err != nil {
		return err
	}
	doc, err := view.document()
	if err == nil {
		s.displaced.Cuts = doc.Cut(s.entry.Key)
	}
	return err
}

// restore puts displaced text back, the last to be cut first.
func (ed *editor) restore(slots []*slot) {
	slices.SortStableFunc(slots, func(a, b *slot) int { return cmp.Compare(b.displaced.Order, a.displaced.Order) })
	for _, s := range slots {
		key, old := s.entry.Key, s.displaced
		if _, taken := ed.doc.Get(key); taken || ed.doc.Obstacle(key) != nil {
			continue // rescue finds it a place
		}
		if old.Cuts == nil || !ed.doc.Paste(key, old.Cuts) {
			ed.doc.Add(key, settings.Other(old.Text), "")
		}
	}
}
