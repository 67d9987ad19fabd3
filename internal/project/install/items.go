package install

import (
	"slices"

	"heeler/internal/settings"
	"heeler/internal/settings/jsondoc"
	"heeler/internal/settings/value"
)

// json is for items, which gather lets into JSON files only.
func (ed *editor) json() *jsondoc.Doc {
	doc, _ := ed.doc.(*jsondoc.Doc)
	return doc
}

// arrays groups the Item slots by array, those of other owners included.
func (ed *editor) arrays() [][]*slot {
	var arrays [][]*slot
	index := map[string]int{}
	for _, s := range ed.t.slots {
		if s.entry.Kind != settings.Item {
			continue
		}
		key := joinKey(s.entry.Key)
		if _, ok := index[key]; !ok {
			index[key], arrays = len(arrays), append(arrays, nil)
		}
		arrays[index[key]] = append(arrays[index[key]], s)
	}
	return arrays
}

// settleItems updates and removes the items that are there. New ones are
// appended later, in the order of the want.
func (ed *editor) settleItems() {
	for _, slots := range ed.arrays() {
		key, claims := slots[0].entry.Key, ed.judgeItems(slots)
		for i, s := range slices.Backward(claims) {
			switch {
			case s == nil:
			case ed.writes(s):
				ed.json().ReplaceItem(key, i, s.entry.Value)
			case ed.removes(s):
				ed.json().RemoveItem(key, i)
			}
		}
	}
}

// judgeItems judges the slots of one array, and returns for each of its items
// the slot that it belongs to, if any.
func (ed *editor) judgeItems(slots []*slot) []*slot {
	key := slots[0].entry.Key
	v, _ := ed.doc.Get(key)
	items, _ := v.(settings.List)
	m := newMatcher(items)
	m.match(slots)
	for _, s := range slots {
		if s.stays() {
			continue
		}
		var seen sight
		if i, ok := m.indexOf[s]; ok {
			signed := s.entry.Sign != "" && value.Contains(items[i], s.entry.Sign)
			seen = sight{present: true, hash: m.hashes[i], marked: signed && sameShape(items[i], s.entry.Value)}
			s.line = ed.json().ItemLine(key, i)
			if !signed && !s.lockedAs(seen.hash) {
				s.locked = nil // Heeler's is gone, and this one is the user's
			}
		}
		if ed.judge(s, seen); s.state == Conflict {
			s.state = Edited // it has the sign, and something of the user's as well
		}
		s.redundant = s.state == Stale && len(m.free[s.hash]) > 0
	}
	return m.claims
}

// sameShape reports whether a holds no key or item beyond those of b.
func sameShape(a, b settings.Value) bool {
	switch a := a.(type) {
	case settings.Table:
		table, _ := b.(settings.Table)
		return !slices.ContainsFunc(a, func(f settings.Field) bool {
			other, ok := table.Get(f.Name)
			return !ok || !sameShape(f.Value, other)
		})
	case settings.List:
		list, _ := b.(settings.List)
		return len(a) == len(list) && slices.EqualFunc(a, list, sameShape)
	}
	return true
}

// matcher pairs the items of an array with slots.
type matcher struct {
	items   settings.List
	hashes  []string
	free    map[string][]int // unclaimed items by hash
	claims  []*slot
	indexOf map[*slot]int
}

func newMatcher(items settings.List) *matcher {
	m := &matcher{items: items, free: map[string][]int{}, claims: make([]*slot, len(items)), indexOf: map[*slot]int{}}
	for i, item := range items {
		m.hashes = append(m.hashes, hashValue(item))
		m.free[m.hashes[i]] = append(m.free[m.hashes[i]], i)
	}
	return m
}

// match goes from the surest evidence to the weakest: the locked hash, the
// wanted one, the sign.
func (m *matcher) match(slots []*slot) {
	for _, s := range slots {
		// After an interrupted run the older record comes first. While that item is
		// there, one that equals the newer record is the user's.
		for _, r := range s.locked {
			m.claimByHash(s, r.Hash)
		}
	}
	for _, s := range slots {
		m.claimByHash(s, s.hash)
	}
	searched := map[string]int{}
	for _, s := range slots {
		sign := s.entry.Sign
		if _, done := m.indexOf[s]; done || sign == "" {
			continue
		}
		for ; searched[sign] < len(m.items); searched[sign]++ {
			if i := searched[sign]; m.claims[i] == nil && value.Contains(m.items[i], sign) {
				m.claims[i], m.indexOf[s] = s, i
				break
			}
		}
	}
}

// claimByHash takes the last of equal items, as Heeler's come after the user's.
func (m *matcher) claimByHash(s *slot, hash string) {
	free := m.free[hash]
	if _, done := m.indexOf[s]; !done && len(free) > 0 {
		i := free[len(free)-1]
		m.claims[i], m.indexOf[s], m.free[hash] = s, i, free[:len(free)-1]
	}
}
