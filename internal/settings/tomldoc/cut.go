package tomldoc

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/settings/splice"
)

// Cut takes the text of key out and returns what Paste needs to put it back.
func (d *Doc) Cut(key []string) (cuts []splice.Cut) {
	d.asWhole(func(s *sheet) { cuts = s.cut(key) })
	return cuts
}

// Paste puts back what Cut took from key. If the file has changed so that the
// text would mean something else there, it does nothing and returns false.
func (d *Doc) Paste(key []string, cuts []splice.Cut) (done bool) {
	d.asWhole(func(s *sheet) { done = s.paste(key, cuts, d.notes.Spacer) })
	return done
}

// asWhole makes a change that depends on all of the file.
func (d *Doc) asWhole(change func(*sheet)) {
	s := d.whole
	if d.stale {
		s = newSheet(d.text())
	}
	if d.err = cmp.Or(d.err, s.err); d.err == nil {
		change(s)
		d.whole, d.stale, d.lines, d.err = s, false, nil, s.err
	}
}

func (s *sheet) cut(key []string) []splice.Cut {
	if inline, _ := s.inlineAround(key); inline != nil {
		return s.cutMembers(key)
	}
	var cuts []splice.Cut
	var edits []edit
	own := within(s.statements, key)
	for n, i := range own {
		st := s.statements[i]
		if n == 0 || own[n-1] != i-1 {
			cut := splice.Cut{Gap: s.text.Body[s.endBefore(i):st.start]}
			if i > 0 {
				cut.After = s.statements[i-1].key
				cut.Nth = slices.Index(s.named(cut.After), i-1)
			}
			cuts, edits = append(cuts, cut), append(edits, edit{start: st.start})
		}
		last := len(edits) - 1
		edits[last].end = st.end
		cuts[last].Text = s.text.Body[edits[last].start:st.end]
	}
	s.apply(edits...)
	return cuts
}

// named returns the indexes of the statements with exactly this key.
func (s *sheet) named(key []string) []int {
	return slices.DeleteFunc(within(s.statements, key), func(i int) bool { return len(s.statements[i].key) != len(key) })
}

// cutMembers takes key out of the inline table around it, each member with one
// comma.
func (s *sheet) cutMembers(key []string) []splice.Cut {
	var cuts []splice.Cut
	for s.err == nil {
		inline, _ := s.inlineAround(key)
		own := within(inline.members, key)
		if len(own) == 0 {
			break
		}
		i := own[len(own)-1]
		start, end := s.memberSpan(inline, i)
		cuts = slices.Insert(cuts, 0, splice.Cut{Text: s.text.Body[start:end], Index: i})
		s.apply(edit{start: start, end: end})
	}
	return cuts
}

func (s *sheet) memberSpan(inline *node, i int) (start, end int) {
	body, m := s.text.Body, inline.members[i]
	if i > 0 && !strings.Contains(body[inline.members[i-1].end:m.start], "#") {
		return inline.members[i-1].end, m.end
	}
	if rest, ok := strings.CutPrefix(strings.TrimLeft(body[m.end:], " \t\r\n"), ","); ok {
		return m.start, len(body) - len(strings.TrimLeft(rest, " \t"))
	}
	return len(strings.TrimRight(body[:m.start], " \t")), m.end
}

func (s *sheet) paste(key []string, cuts []splice.Cut, spacer bool) bool {
	saved := *s
	for _, cut := range cuts {
		pos := s.placeOf(key, cut, spacer)
		s.apply(edit{pos, pos, cut.Text})
	}
	others := func(o outline) int { return len(o.statements) - len(within(o.statements, key)) }
	if s.err != nil || s.root.find(key) == nil || others(s.outline) != others(saved.outline) || s.validate() != nil {
		*s = saved
		return false
	}
	return true
}

func (s *sheet) placeOf(key []string, cut splice.Cut, spacer bool) int {
	if inline, _ := s.inlineAround(key); inline != nil {
		switch i := min(cut.Index, len(inline.members)); {
		case i > 0:
			return inline.members[i-1].end
		case len(inline.members) > 0:
			return inline.members[0].start
		}
		return inline.from + 1
	}
	next := 0
	if cut.After != nil {
		next = len(s.statements)
		if same := s.named(cut.After); cut.Nth >= 0 && cut.Nth < len(same) {
			next = same[cut.Nth] + 1
		}
	}
	// Keys may have been added after the anchor. A header has to go below them
	// all, and a key goes where its gap is.
	isHeader := strings.HasPrefix(strings.TrimSpace(cut.Text), "[")
	for i := next; ; i++ {
		last := i == len(s.statements) || s.statements[i].header
		pos, gap := s.endBefore(i), s.gapBefore(i)
		if spacer && isHeader && i > 0 && s.statements[i-1].section == 0 {
			skip := s.text.BlankAfter(pos) - pos
			pos, gap = pos+skip, gap[skip:]
		}
		switch {
		case (last || !isHeader) && strings.HasPrefix(gap, cut.Gap):
			return pos + len(cut.Gap)
		case last && isHeader:
			return pos
		case last:
			return s.endBefore(next)
		}
	}
}

// gapBefore returns the comments and blank lines above statement i, or at the
// end of the file.
func (s *sheet) gapBefore(i int) string {
	if i == len(s.statements) {
		return s.text.Body[s.endBefore(i):]
	}
	return s.text.Body[s.endBefore(i):s.statements[i].start]
}
