package install

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"heeler/internal/settings"
	"heeler/internal/settings/splice"
)

// target is one real file and every slot in it.
type target struct {
	spot
	// rel is a path of the site that leads here.
	rel   string
	slots []*slot
	byID  map[slotID]*slot
	notes splice.Notes
	// renames are those of the want.
	renames []settings.Rename
	// inferred is what was worked out in place of lost notes.
	inferred      splice.Notes
	before, after []byte // nil for no file
	// mode is what the file is to have.
	mode fs.FileMode
	// doc is after, parsed; nil until it is needed.
	doc settings.Document
	// shelters says that the file is for something displaced, and has no slots.
	shelters bool
}

type slotID struct {
	kind      settings.Kind
	key, name string
}

func joinKey(key []string) string { return strings.Join(key, "\x00") }

func idOf(e settings.Entry) slotID {
	switch e.Kind {
	case settings.File, settings.Block:
		return slotID{kind: e.Kind}
	case settings.Item:
		return slotID{e.Kind, joinKey(e.Key), e.Name}
	}
	return slotID{kind: e.Kind, key: joinKey(e.Key)}
}

func (t *target) slotsOf(kinds ...settings.Kind) []*slot {
	var found []*slot
	for _, s := range t.slots {
		if slices.Contains(kinds, s.entry.Kind) && !s.stays() {
			found = append(found, s)
		}
	}
	return found
}

func (t *target) wants(kind settings.Kind) bool {
	s := t.byID[slotID{kind: kind}]
	return s != nil && s.wanted
}

func (t *target) slotFor(e settings.Entry) *slot {
	id := idOf(e)
	if t.byID[id] == nil {
		t.byID[id] = &slot{entry: e}
		t.slots = append(t.slots, t.byID[id])
	}
	return t.byID[id]
}

// gather sorts the want and the lock file by real file.
func (p *planner) gather() error {
	for _, e := range p.want.Entries {
		if err := p.addWanted(e); err != nil {
			return err
		}
	}
	for _, e := range p.want.Former {
		if t, err := p.targetOf(e); err == nil && (e.Kind != settings.Key && e.Kind != settings.Item || e.Value != nil) {
			if s := t.slotFor(e); !s.wanted {
				s.former = true
			}
		}
	}
	for _, r := range p.old.Entries {
		p.addLocked(r)
	}
	for _, r := range p.want.Renames {
		t, err := p.targetOf(settings.Entry{Path: r.Path, Kind: settings.Unset, Key: r.Key})
		if err != nil {
			return err
		}
		t.renames = append(t.renames, r)
	}
	for _, f := range p.old.Files {
		if t := p.byRel[f.Path]; t != nil {
			t.notes.Merge(f.Notes)
		}
	}
	slices.SortFunc(p.targets, func(a, b *target) int { return strings.Compare(a.name, b.name) })
	for _, t := range p.targets {
		if err := t.checkOverlap(); err != nil {
			return err
		}
	}
	return nil
}

func badEntry(e settings.Entry, cause string) error {
	return &settings.FileError{Path: e.Path, Cause: cause, Fix: "this is a fault in Heeler or in the lock file; please report it"}
}

func (p *planner) targetOf(e settings.Entry) (*target, error) {
	switch {
	case !slices.Contains([]settings.Kind{settings.File, settings.Block, settings.Key, settings.Item, settings.Unset}, e.Kind):
		return nil, badEntry(e, fmt.Sprintf("unknown kind of entry %q", e.Kind))
	case e.Kind != settings.File && e.Kind != settings.Block && len(e.Key) == 0:
		return nil, badEntry(e, "an entry has no key")
	case e.Kind == settings.Item && settings.IsTOML(e.Path):
		return nil, badEntry(e, "items are for JSON files only")
	}
	if t := p.byRel[e.Path]; t != nil {
		return t, nil
	}
	s, err := p.paths.locate(e.Path)
	if err != nil {
		return nil, err
	}
	if s.path == p.lockFile.path {
		return nil, badEntry(e, "the lock file cannot hold entries")
	}
	t := p.byPath[s.path]
	if t == nil {
		t = &target{spot: s, rel: e.Path, byID: map[slotID]*slot{}}
		p.byPath[s.path], p.targets = t, append(p.targets, t)
	}
	p.byRel[e.Path] = t
	return t, nil
}

func (p *planner) addWanted(e settings.Entry) error {
	t, err := p.targetOf(e)
	if err != nil {
		return err
	}
	if (e.Kind == settings.Key || e.Kind == settings.Item) && e.Value == nil {
		return badEntry(e, e.Label()+" has no value")
	}
	if p.want.Owner != "" && len(e.Owners) == 0 {
		e.Owners = []string{p.want.Owner}
	}
	s := t.slotFor(e)
	first := s.entry
	switch {
	case !s.wanted:
	case e.Kind == settings.Block && e.Path != first.Path:
		// Where one instruction file is a link to another, the shorter text is
		// the one that only points to the other.
		if len(e.Text) > len(first.Text) || len(e.Text) == len(first.Text) && e.Path < first.Path {
			s.entry = e
		}
	case e.Text != first.Text || e.Executable != first.Executable || e.Value != nil && hashValue(e.Value) != hashValue(first.Value):
		return contradiction(first, e)
	}
	s.wanted, s.entry.Owners = true, union(first.Owners, e.Owners)
	return nil
}

func contradiction(a, b settings.Entry) error {
	who := func(e settings.Entry) string {
		return fmt.Sprintf("%s (for %s)", e.Label(), strings.Join(e.Owners, ", "))
	}
	err := &settings.FileError{Path: a.Path, Cause: who(a) + " contradicts " + who(b), Fix: "drop one of the two from the policy"}
	if a.Path != b.Path {
		err.Cause += " in " + b.Path + ", which a link makes the same file"
		err.Fix = "replace the link with a real file or folder"
	}
	return err
}

func (p *planner) addLocked(r record) {
	t, err := p.targetOf(r.entry())
	if err != nil {
		p.note("%q is named in the lock file but was left alone: %v", r.Path, causeOf(err))
		if r.Displaced != nil {
			p.strays = append(p.strays, stray{r.entry(), aside{r.Path, r.Displaced}})
		}
		return
	}
	if p.leaves(r) {
		return
	}
	s := t.slotFor(r.entry())
	s.locked = append(s.locked, r)
	if r.Displaced != nil {
		t.setAside(s, r.Path, r.Displaced)
	}
	if p.want.Owner != "" {
		s.others = slices.DeleteFunc(union(s.others, r.Owners), p.reaches)
	}
}

// checkOverlap refuses wanted entries of which one lies inside another.
func (t *target) checkOverlap() error {
	if len(t.slots) < 2 {
		return nil
	}
	wanted := slices.DeleteFunc(slices.Clone(t.slots), func(s *slot) bool { return !s.wanted })
	byKey := map[string]settings.Entry{}
	for _, s := range wanted {
		e, first := s.entry, wanted[0].entry
		if e.Kind != first.Kind && (len(e.Key) == 0 || len(first.Key) == 0) {
			return contradiction(first, e)
		}
		if other, ok := byKey[joinKey(e.Key)]; ok && other.Kind != e.Kind {
			return contradiction(other, e)
		}
		byKey[joinKey(e.Key)] = e
	}
	for _, s := range wanted {
		for n := 1; n < len(s.entry.Key); n++ {
			if outer, ok := byKey[joinKey(s.entry.Key[:n])]; ok {
				return contradiction(outer, s.entry)
			}
		}
	}
	return nil
}
