package install

import (
	"bytes"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/settings"
	"heeler/internal/settings/block"
	"heeler/internal/settings/splice"
)

// markerSize is the least length of git's conflict markers.
const markerSize = 7

// marker returns the character and length of the run that makes up a line's first word.
func marker(line []byte) (char byte, size int) {
	word, _, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(" "))
	if len(word) < markerSize || bytes.Count(word, word[:1]) != len(word) {
		return 0, 0
	}
	return word[0], len(word)
}

// conflictSides returns the two files that git's conflict markers hold. Outside
// a conflict, or at another length, a row of equals signs is text.
func conflictSides(data []byte) (ours, theirs []byte, marked bool) {
	var part byte // the last marker of the open conflict
	var opened int
	ours, theirs = []byte{}, []byte{}
	for line := range bytes.Lines(data) {
		switch char, size := marker(line); {
		case part == 0 && char == '<':
			part, opened = char, size
		case size == opened && (part == '<' && char == '|' || part != 0 && part != '=' && char == '='):
			part = char
		case size == opened && part == '=' && char == '>':
			part, marked = 0, true
		case part == 0:
			ours, theirs = append(ours, line...), append(theirs, line...)
		case part == '<':
			ours = append(ours, line...)
		case part == '=':
			theirs = append(theirs, line...)
		}
	}
	return ours, theirs, marked && part == 0
}

// settle takes our side of a file's merge conflicts if the sides differ in
// Heeler's entries alone. The plan then brings those up to the want.
func (p *planner) settle(t *target) {
	const opening = "<<<<<<<"
	if p.site.Personal || !bytes.Contains(t.after, []byte(opening)) ||
		slices.ContainsFunc(t.slots, func(s *slot) bool { return strings.Contains(s.entry.Text, opening) }) {
		return
	}
	mark, text := fsys.CutBOM(t.after)
	ours, theirs, marked := conflictSides(text)
	if !marked || bytes.Equal(ours, theirs) {
		return
	}
	if p.recallSides(t); p.differInEntries(t, ours, theirs) {
		t.after = append([]byte(mark), ours...)
		for _, s := range t.slots {
			s.merged = true
		}
		p.settled = append(p.settled, t.name)
	}
}

// recallSides adds what the merged commits had recorded of the settings in t.
func (p *planner) recallSides(t *target) {
	if p.want.Sides == nil {
		return
	}
	for _, data := range p.want.Sides() {
		side, _, _ := decodeLock("", data) // a newer format yields no record
		for _, r := range side.Entries {
			if r.Displaced = nil; p.byRel[r.Path] == t && (r.Kind == settings.Key || r.Kind == settings.Item) {
				p.addLocked(r)
			}
		}
		for _, f := range side.Files {
			if p.byRel[f.Path] == t {
				t.notes.Merge(f.Notes)
			}
		}
	}
}

func (p *planner) differInEntries(t *target, ours, theirs []byte) bool {
	if whole := t.slotsOf(settings.File); len(whole) > 0 {
		return len(whole[0].locked) > 0 && hasHeader(ours) && hasHeader(theirs)
	}
	a, okA := p.usersPart(t, ours)
	b, okB := p.usersPart(t, theirs)
	return okA && okB && a == b
}

// usersPart returns one side of a conflict without Heeler's entries, and without
// the spacing that goes with them.
func (p *planner) usersPart(t *target, side []byte) (string, bool) {
	if len(t.slotsOf(settings.Block)) > 0 {
		doc, err := block.Parse(t.rel, side, &splice.Notes{})
		if err != nil {
			return "", false
		}
		if doc.Found() {
			side = doc.Without()
		}
		return string(bytes.TrimSpace(side)), true
	}
	view := &target{spot: t.spot, rel: t.rel, byID: map[slotID]*slot{}, notes: t.notes.Clone(), after: side}
	for _, s := range t.slotsOf(settings.Key, settings.Item) {
		twin := view.slotFor(s.entry)
		// Whoever has resolved the lock file by taking a side has lost the other's records.
		if twin.locked = slices.Clone(s.locked); s.entry.Value != nil {
			twin.locked = append(twin.locked, record{Hash: hashValue(s.entry.Value), Comment: s.entry.Comment})
		}
		for _, key := range containersOf(s.entry, settings.IsTOML(t.rel)) {
			view.notes.AddContainer(key)
		}
	}
	if (&planner{want: Want{Force: p.want.Force}, plan: &Plan{}, health: conflicted}).editSettings(view) != nil {
		return "", false
	}
	doc, err := view.document()
	if err != nil {
		return "", false
	}
	values, _ := doc.Get(nil)
	// The text is for the comments, and the values for white space in strings.
	return hashValue(values) + strings.Join(strings.Fields(strings.ReplaceAll(string(view.after), ",", "")), ""), true
}
