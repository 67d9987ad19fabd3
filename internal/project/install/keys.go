package install

import (
	"fmt"
	"slices"

	"heeler/internal/settings"
	"heeler/internal/settings/splice"
	"heeler/internal/settings/tomldoc"
)

// editor plans the Key, Item and Unset entries of one file on one parse of it.
type editor struct {
	*planner
	t       *target
	doc     settings.Document
	slots   []*slot
	changed bool
	// additions are the new keys of a TOML file. They are placed once the others are in their new form.
	additions []settings.Entry
}

func (t *target) document() (doc settings.Document, err error) {
	if t.doc == nil {
		if t.doc, err = settings.Parse(t.rel, t.after, &t.notes); err != nil {
			return nil, err
		}
	}
	return t.doc, nil
}

func (p *planner) editSettings(t *target) error {
	slots := t.slotsOf(settings.Key, settings.Item, settings.Unset)
	if len(slots)+len(t.renames) == 0 {
		return nil
	}
	doc, err := t.document()
	if err != nil {
		return err
	}
	ed := &editor{planner: p, t: t, doc: doc, slots: slots}
	for _, s := range slots {
		if s.entry.Value != nil {
			s.hash = hashValue(s.entry.Value)
		}
	}
	if p.lost() {
		ed.recover()
	}
	// What goes is settled first: it may stand where something else is wanted.
	restores := ed.removeKeys()
	ed.settleItems()
	ed.prune()
	ed.restore(restores)
	if toml, ok := doc.(*tomldoc.Doc); ok {
		for _, r := range t.renames {
			ed.changed = toml.Rename(r.Key, r.To) || ed.changed
		}
	}
	for _, s := range slots {
		if err := ed.clear(s); err != nil {
			return err
		}
	}
	for _, s := range slots {
		ed.put(s)
	}
	return ed.finish()
}

// recover judges the untouched file once, to learn what the lost notes said.
func (ed *editor) recover() {
	for _, s := range ed.slots {
		if s.entry.Kind == settings.Key {
			ed.judgeKey(s)
		}
	}
	for _, array := range ed.arrays() {
		ed.judgeItems(array)
	}
	ours := slices.DeleteFunc(slices.Clone(ed.slots), func(s *slot) bool { return !s.adopted && !s.lockedAs(s.seen) })
	if len(ours) > 0 && ed.t.notes.IsZero() {
		ed.t.inferNotes(ours)
	}
}

// comment returns the comment of Heeler's that stands above the key of s.
func (ed *editor) comment(s *slot) string {
	for _, r := range s.locked {
		if ed.doc.HasComment(s.entry.Key, r.Comment) {
			return r.Comment
		}
	}
	if ed.doc.HasComment(s.entry.Key, s.entry.Comment) {
		return s.entry.Comment
	}
	return ""
}

func (ed *editor) judgeKey(s *slot) (present bool) {
	e := s.entry
	v, present := ed.doc.Get(e.Key)
	s.line = ed.doc.Line(e.Key)
	switch {
	case e.Kind == settings.Key:
		seen := sight{present: present, marked: ed.comment(s) != ""}
		if present {
			seen.hash, seen.unmarked = hashValue(v), settings.IsTOML(e.Path) && e.Comment != "" && !seen.marked
		}
		if ed.judge(s, seen); s.state == Current && s.mine && seen.marked && ed.comment(s) != e.Comment {
			s.state = Stale
		}
	case s.wanted && present:
		s.state = Conflict
	case s.wanted:
		s.state, s.mine = Current, true
	case len(s.locked) > 0:
		s.state = Obsolete
	}
	if s.state == Conflict {
		s.found = ed.spelling(e.Key)
	}
	return present
}

// spelling returns the value at key as it is written, or as one TOML value if it
// is spread over the file.
func (ed *editor) spelling(key []string) string {
	if raw, ok := ed.doc.Raw(key); ok {
		return raw
	}
	v, _ := ed.doc.Get(key)
	return tomldoc.Inline(v)
}

// removeKeys takes unwanted keys out, and returns the slots whose displaced text
// has yet to come back.
func (ed *editor) removeKeys() (restores []*slot) {
	for _, s := range slices.Backward(ed.slots) {
		if s.wanted || s.entry.Kind == settings.Item {
			continue
		}
		present := ed.judgeKey(s)
		switch {
		case !ed.removes(s) || present && s.entry.Kind == settings.Unset:
			continue
		case present && s.displaced != nil && s.displaced.Cuts == nil:
			ed.doc.Replace(s.entry.Key, settings.Other(s.displaced.Text), ed.comment(s), "")
			ed.changed = true
			continue
		case present:
			ed.doc.Remove(s.entry.Key, ed.comment(s))
			ed.changed = true
		}
		if s.displaced != nil {
			restores = append(restores, s)
		}
	}
	return restores
}

// containerID tells the top of a file from a key that is the empty string.
type containerID struct {
	depth int
	key   string
}

func containerOf(key []string) containerID { return containerID{len(key), joinKey(key)} }

// prune removes the created containers that no remaining entry lives in.
func (ed *editor) prune() {
	if !slices.ContainsFunc(ed.slots, ed.removes) {
		return
	}
	ed.changed = true
	needed := map[containerID]bool{}
	for _, s := range ed.t.slots {
		if e := s.entry; (s.wanted || s.stays()) && (e.Kind == settings.Item || e.Kind == settings.Key) {
			for _, key := range containersOf(e, false) {
				needed[containerOf(key)] = true
			}
		}
	}
	ed.doc.Prune(func(key []string) bool { return needed[containerOf(key)] })
}

// clear judges a wanted key and, under force, moves the user's value aside.
func (ed *editor) clear(s *slot) error {
	if !s.wanted {
		return nil
	}
	e := s.entry
	if e.Kind != settings.Item {
		ed.judgeKey(s)
	}
	if obstacle, shape := ed.obstacle(e); obstacle != nil {
		s.state, s.line, s.found = Conflict, ed.doc.Line(obstacle), ed.spelling(obstacle)
		if !ed.want.Force {
			return nil
		}
		return &settings.FileError{
			Path: ed.t.name, Line: s.line, Fix: "change or remove it, then try again",
			Cause: fmt.Sprintf("%s is not %s, so it cannot hold %s", tomldoc.Dotted(obstacle), shape, e.Label()),
		}
	}
	if s.state != Conflict || !ed.want.Force {
		return nil
	}
	old, _ := ed.doc.Get(e.Key)
	ed.changed = true
	ed.t.setAside(s, ed.t.name, &displaced{Hash: hashValue(old), Text: s.found})
	if _, swappable := ed.doc.Raw(e.Key); swappable && e.Kind == settings.Key {
		return nil
	}
	return ed.cut(s)
}

// obstacle returns the key of a value that has the wrong shape to hold e.
func (ed *editor) obstacle(e settings.Entry) (key []string, shape string) {
	if e.Kind == settings.Unset {
		return nil, ""
	}
	if key := ed.doc.Obstacle(e.Key); key != nil {
		return key, "a table"
	}
	if e.Kind == settings.Item && !ed.json().TakesItems(e.Key) {
		return e.Key, "an array"
	}
	return nil, ""
}

// put writes a wanted entry, except an item that was updated in place.
func (ed *editor) put(s *slot) {
	e := s.entry
	if !ed.writes(s) || e.Kind == settings.Unset {
		return
	}
	ed.changed = true
	if e.Kind == settings.Item {
		if s.state == New || s.state == Missing {
			ed.json().Append(e.Key, e.Value)
		}
		return
	}
	if _, present := ed.doc.Get(e.Key); present {
		ed.doc.Replace(e.Key, e.Value, ed.comment(s), e.Comment)
	} else if settings.IsTOML(ed.t.rel) {
		ed.additions = append(ed.additions, e)
	} else {
		ed.doc.Add(e.Key, e.Value, e.Comment)
	}
}

// finish reads the result back, and refuses it unless it says what was meant.
func (ed *editor) finish() error {
	if !ed.changed {
		return nil
	}
	for _, e := range ed.additions {
		ed.doc.Add(e.Key, e.Value, e.Comment)
	}
	data, err := ed.doc.Bytes()
	if err != nil {
		return unsafeEdit(ed.t.name, err)
	}
	result, err := settings.Parse(ed.t.rel, data, &splice.Notes{})
	if err != nil {
		return unsafeEdit(ed.t.name, err)
	}
	for _, s := range ed.slots {
		if s.entry.Kind == settings.Item || !s.mine && !ed.writes(s) {
			continue
		}
		if v, ok := result.Get(s.entry.Key); ok != (s.entry.Kind == settings.Key) || ok && hashValue(v) != s.hash {
			return unsafeEdit(ed.t.name, fmt.Errorf("%s would not have its value", s.entry.Label()))
		}
	}
	ed.t.setShared(data)
	return nil
}

func unsafeEdit(name string, err error) error {
	return &settings.FileError{
		Path: name, Cause: "the edit was refused, as its result would be wrong (" + causeOf(err) + ")",
		Fix: "nothing was written; please report this with the file", Err: err,
	}
}
