package install

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"

	"heeler/internal/fsys"
	"heeler/internal/settings"
	"heeler/internal/settings/splice"
)

// aside is something displaced, with the path that it was taken from. A slot has
// several once a link has made two files one, or after a merge or a second force.
type aside struct {
	from string
	*displaced
}

func (d *displaced) content() []byte { return append(append([]byte{}, d.Text...), d.Data...) }

func (d *displaced) equals(other *displaced) bool {
	return other != nil && d.Text == other.Text && bytes.Equal(d.Data, other.Data)
}

// setAside adds to what s holds of the user's. The newest that came from this very
// file is the one to return to it.
func (t *target) setAside(s *slot, from string, d *displaced) {
	s.asides = slices.DeleteFunc(s.asides, func(a aside) bool { return a.from == from && a.equals(d) })
	if s.asides = append(s.asides, aside{from, d}); from == t.name || !slices.ContainsFunc(s.asides, func(a aside) bool { return a.from == t.name }) {
		s.displaced = d
	}
}

// withAsides returns r, and a copy under its own path for each further thing that
// s holds. If a link goes, each is then found where it came from.
func (s *slot) withAsides(r record) []record {
	records := []record{r}
	for _, a := range s.asides {
		switch held := r; {
		case s.displaced == nil: // the user's own is back
		case a.displaced == s.displaced && a.from == r.Path:
			records[0].Displaced = a.displaced
		default:
			held.Path, held.Displaced = a.from, a.displaced
			records = append(records, held)
		}
	}
	// Of two at one path, the later counts as the newer.
	return append(records[1:], records[0])
}

// stray is something displaced that has no place to return to.
type stray struct {
	entry settings.Entry
	aside
}

// rescue writes whatever is displaced, and would be neither in its file nor in the
// next lock file, to a file of its own.
func (p *planner) rescue() error {
	for _, t := range p.targets {
		for _, s := range t.slots {
			for _, a := range s.asides {
				if !slices.ContainsFunc(p.records(s), func(r record) bool { return a.equals(r.Displaced) }) && !t.holds(s.entry, a.displaced) {
					p.strays = append(p.strays, stray{s.entry, a})
				}
			}
		}
	}
	for _, s := range p.strays {
		if err := p.shelter(s); err != nil {
			return err
		}
	}
	return nil
}

// holds reports whether the file will have d in the place of e.
func (t *target) holds(e settings.Entry, d *displaced) bool {
	if e.Kind == settings.File {
		return t.after != nil && bytes.Equal(fsys.Normalize(t.after), fsys.Normalize(d.content()))
	}
	doc, err := settings.Parse(t.rel, t.after, &splice.Notes{})
	if err != nil {
		return false
	}
	v, present := doc.Get(e.Key)
	return present && hashValue(v) == d.Hash
}

// text returns a file as it was, and a setting with its key.
func (s stray) text() []byte {
	if s.entry.Kind == settings.File {
		return s.content()
	}
	var cut []byte
	for _, c := range s.Cuts {
		cut = append(cut, c.Text...)
	}
	if cut != nil {
		return cut
	}
	return fmt.Appendf(nil, "%s = %s\n", s.entry.Label(), s.Text)
}

// maxShelters bounds the numbered names that are tried.
const maxShelters = 100

func (p *planner) shelter(s stray) error {
	base, text := s.from+".displaced", s.text()
	if _, err := p.paths.locate(base); err != nil {
		base = path.Base(base)
	}
	var failure error
	for n := range maxShelters {
		name := base
		if n > 0 {
			name = fmt.Sprintf("%s-%d", base, n+1)
		}
		t, err := p.targetOf(settings.Entry{Path: name, Kind: settings.File})
		if err == nil && t.after == nil {
			t.before, err = t.read()
			t.after, t.mode = t.before, withExecutable(p.newMode(), s.Executable)
		}
		if err != nil || t.after != nil && !bytes.Equal(t.after, text) {
			failure = cmp.Or(failure, err)
			continue
		}
		if t.after, t.shelters = text, true; t.info != nil {
			t.mode = t.info.Mode()
		}
		p.note("what Heeler had set aside from %s cannot go back there, and is now in %s", s.from, t.name)
		return nil
	}
	return cmp.Or(failure, error(&settings.FileError{Path: base, Cause: "it and its numbered names are all taken", Fix: "move them away, then try again"}))
}
