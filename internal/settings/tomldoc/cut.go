package tomldoc

import (
	"slices"
	"strings"

	"heeler/internal/settings/splice"
)

// Cut takes the text of key out and returns what Paste needs to put it back.
func (d *Doc) Cut(key []string) []splice.Cut {
	if inline, _ := d.inlineAround(key); inline != nil {
		return d.cutMembers(key)
	}
	var cuts []splice.Cut
	var edits []edit
	own := within(d.statements, key)
	for n, i := range own {
		s := d.statements[i]
		if n == 0 || own[n-1] != i-1 {
			cut := splice.Cut{Gap: d.text.Body[d.endBefore(i):s.start]}
			if i > 0 {
				cut.After = d.statements[i-1].key
				cut.Nth = slices.Index(d.named(cut.After), i-1)
			}
			cuts, edits = append(cuts, cut), append(edits, edit{start: s.start})
		}
		last := len(edits) - 1
		edits[last].end = s.end
		cuts[last].Text = d.text.Body[edits[last].start:s.end]
	}
	d.apply(edits...)
	return cuts
}

// named returns the indexes of the statements with exactly this key.
func (d *Doc) named(key []string) []int {
	return slices.DeleteFunc(within(d.statements, key), func(i int) bool { return len(d.statements[i].key) != len(key) })
}

// cutMembers takes key out of the inline table around it, each member with one
// comma.
func (d *Doc) cutMembers(key []string) []splice.Cut {
	var cuts []splice.Cut
	for d.err == nil {
		inline, _ := d.inlineAround(key)
		own := within(inline.members, key)
		if len(own) == 0 {
			break
		}
		i := own[len(own)-1]
		start, end := d.memberSpan(inline, i)
		cuts = slices.Insert(cuts, 0, splice.Cut{Text: d.text.Body[start:end], Index: i})
		d.apply(edit{start: start, end: end})
	}
	return cuts
}

func (d *Doc) memberSpan(inline *node, i int) (start, end int) {
	body, m := d.text.Body, inline.members[i]
	if i > 0 && !strings.Contains(body[inline.members[i-1].end:m.start], "#") {
		return inline.members[i-1].end, m.end
	}
	if rest, ok := strings.CutPrefix(strings.TrimLeft(body[m.end:], " \t\r\n"), ","); ok {
		return m.start, len(body) - len(strings.TrimLeft(rest, " \t"))
	}
	return len(strings.TrimRight(body[:m.start], " \t")), m.end
}

// Paste puts back what Cut took from key. If the file has changed so that the
// text would mean something else there, it does nothing and returns false.
func (d *Doc) Paste(key []string, cuts []splice.Cut) bool {
	saved := *d
	for _, cut := range cuts {
		pos := d.placeOf(key, cut)
		d.apply(edit{pos, pos, cut.Text})
	}
	others := func(o outline) int { return len(o.statements) - len(within(o.statements, key)) }
	if d.err != nil || d.root.find(key) == nil || others(d.outline) != others(saved.outline) || d.validate() != nil {
		*d = saved
		return false
	}
	return true
}

func (d *Doc) placeOf(key []string, cut splice.Cut) int {
	if inline, _ := d.inlineAround(key); inline != nil {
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
		next = len(d.statements)
		if same := d.named(cut.After); cut.Nth >= 0 && cut.Nth < len(same) {
			next = same[cut.Nth] + 1
		}
	}
	// Keys may have been added after the anchor. A header has to go below them
	// all, and a key goes where its gap is.
	isHeader := strings.HasPrefix(strings.TrimSpace(cut.Text), "[")
	for i := next; ; i++ {
		last := i == len(d.statements) || d.statements[i].header
		pos, gap := d.endBefore(i), d.gapBefore(i)
		if d.notes.Spacer && isHeader && i > 0 && d.statements[i-1].section == 0 {
			skip := d.text.BlankAfter(pos) - pos
			pos, gap = pos+skip, gap[skip:]
		}
		switch {
		case (last || !isHeader) && strings.HasPrefix(gap, cut.Gap):
			return pos + len(cut.Gap)
		case last && isHeader:
			return pos
		case last:
			return d.endBefore(next)
		}
	}
}

// gapBefore returns the comments and blank lines above statement i, or at the
// end of the file.
func (d *Doc) gapBefore(i int) string {
	if i == len(d.statements) {
		return d.text.Body[d.endBefore(i):]
	}
	return d.text.Body[d.endBefore(i):d.statements[i].start]
}
