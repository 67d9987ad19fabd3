package jsondoc

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

const blanks = " \t\r\n"

// sequence is an object or an array, seen as slots with text between them.
type sequence struct {
	length int
	// before and after return the text around slot i. For hujson, a last slot
	// whose after is not nil has a trailing comma.
	before, after func(i int) *hujson.Extra
	closing       *hujson.Extra
}

func sequenceOf(v *hujson.Value) (sequence, bool) {
	switch c := v.Value.(type) {
	case *hujson.Object:
		return sequence{
			length:  len(c.Members),
			before:  func(i int) *hujson.Extra { return &c.Members[i].Name.BeforeExtra },
			after:   func(i int) *hujson.Extra { return &c.Members[i].Value.AfterExtra },
			closing: &c.AfterExtra,
		}, true
	case *hujson.Array:
		return sequence{
			length:  len(c.Elements),
			before:  func(i int) *hujson.Extra { return &c.Elements[i].BeforeExtra },
			after:   func(i int) *hujson.Extra { return &c.Elements[i].AfterExtra },
			closing: &c.AfterExtra,
		}, true
	}
	return sequence{}, false
}

// splitExtra parts extra into the user's comments and the white space that
// positions what comes next.
func splitExtra(extra []byte) (comments, lead []byte) {
	cut := len(bytes.TrimRight(extra, blanks))
	if i := bytes.LastIndexByte(extra, '\n'); i >= cut {
		cut = len(bytes.TrimSuffix(extra[:i], []byte{'\r'}))
	}
	return extra[:cut:cut], extra[cut:]
}

// joinExtra puts comments before next, without letting a line comment swallow
// it.
func (d *Doc) joinExtra(comments, next []byte) hujson.Extra {
	if !hujson.Extra(comments).IsValid() && !bytes.HasPrefix(bytes.TrimLeft(next, " \t\r"), []byte{'\n'}) {
		return slices.Concat(comments, []byte(d.style.newline), next)
	}
	return slices.Concat(comments, next)
}

// openSlot makes room at the end of the container at key. It returns the text
// to put around the new slot, and its place.
func (d *Doc) openSlot(key []string) (before, after hujson.Extra, p place) {
	s, _ := sequenceOf(d.find(key))
	comments, closing := splitExtra(*s.closing)
	closesOnOwnLine := placeAfter(closing).ownLine
	if s.length > 0 {
		p = placeAfter(*s.before(s.length - 1))
		if *s.after(s.length - 1) != nil {
			after = hujson.Extra{}
		}
	}
	if !p.ownLine && (s.length == 0 || closesOnOwnLine) {
		outer := d.placeOf(key)
		p = d.style.inside(outer)
		p.ownLine = p.ownLine || closesOnOwnLine
		if s.length == 0 {
			d.notes.KeepBlank(key, string(closing))
			closing = []byte(d.style.lead(place{ownLine: p.ownLine, indent: outer.indent}, false))
		}
	}
	*s.closing = closing
	return append(comments, d.style.lead(p, s.length > 0)...), after, p
}

// emptySlot hands the comments around slot i of the container at key to its
// neighbours, so that the caller can clear it and cut the container to length.
func (d *Doc) emptySlot(key []string, i int) (length int) {
	container := d.find(key)
	s, _ := sequenceOf(container)
	previous, following := d.addHole(container.Value, i, s.length)
	comments, lead := splitExtra(*s.before(i))
	if trailing := *s.after(i); len(bytes.Trim(trailing, blanks)) > 0 {
		comments = d.joinExtra(comments, trailing)
	}
	switch {
	case following < s.length:
		next := s.before(following)
		if len(bytes.Trim(*next, " \t")) == 0 {
			*next = lead
		}
		*next = d.joinExtra(comments, *next)
		return s.length
	case previous < 0:
		closing := *s.closing
		if blank := d.notes.TakeBlank(key); len(bytes.Trim(closing, blanks)) == 0 {
			closing = hujson.Extra(blank)
		}
		*s.closing = d.joinExtra(comments, closing)
	case *s.after(i) == nil:
		*s.closing = slices.Concat(*s.after(previous), d.joinExtra(comments, *s.closing))
		*s.after(previous) = nil
	default:
		*s.closing = d.joinExtra(comments, *s.closing)
		*s.after(previous) = append(hujson.Extra{}, *s.after(previous)...)
	}
	return previous + 1
}
