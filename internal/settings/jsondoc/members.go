package jsondoc

import (
	"slices"

	"github.com/tailscale/hujson"
)

// fewMembers are searched without an index.
const fewMembers = 16

func nameOf(m *hujson.ObjectMember) string {
	literal, _ := m.Name.Value.(hujson.Literal)
	return unquote(literal)
}

// memberIndex returns the last member called name, which is the one that counts, or -1.
func (d *Doc) memberIndex(object *hujson.Object, name string) int {
	if object == nil {
		return -1
	}
	if len(object.Members) <= fewMembers {
		for i := range slices.Backward(object.Members) {
			if m := &object.Members[i]; !isHole(m.Value) && nameOf(m) == name {
				return i
			}
		}
		return -1
	}
	names := d.names[object]
	if names == nil {
		names = make(map[string][]int, len(object.Members))
		for i := range object.Members {
			if m := &object.Members[i]; !isHole(m.Value) {
				names[nameOf(m)] = append(names[nameOf(m)], i)
			}
		}
		d.names[object] = names
	}
	if found := names[name]; len(found) > 0 {
		return found[len(found)-1]
	}
	return -1
}

// holes are the emptied slots of one container, which stay so that no other has to
// move. The first and the last of each run of them lead to each other. A container
// never ends in one.
type holes map[int]int

func isHole(v hujson.Value) bool { return v.Value == nil }

// addHole notes that slot i is emptied, and returns its nearest neighbours that are
// not: -1 or length where there is none.
func (d *Doc) addHole(container hujson.ValueTrimmed, i, length int) (previous, following int) {
	if d.holes[container] == nil {
		d.holes[container] = holes{}
	}
	h, first, last := d.holes[container], i, i
	if start, ok := h[i-1]; ok {
		first = start
	}
	if end, ok := h[i+1]; ok {
		last = end
	}
	for _, end := range []int{first, i - 1, i + 1, last} {
		delete(h, end)
	}
	if last+1 < length {
		h[first], h[last] = last, first
	}
	return first - 1, last + 1
}

// closeHoles moves the slots together.
func (d *Doc) closeHoles() {
	for container := range d.holes {
		switch c := container.(type) {
		case *hujson.Object:
			c.Members = slices.DeleteFunc(c.Members, func(m hujson.ObjectMember) bool { return isHole(m.Value) })
			delete(d.names, c)
		case *hujson.Array:
			c.Elements = slices.DeleteFunc(c.Elements, isHole)
		}
		delete(d.holes, container)
	}
}
