package jsondoc

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"

	"heeler/internal/settings/value"
)

// Add puts v at key, after the members that are there. The key must be free and
// have no Obstacle.
func (d *Doc) Add(key []string, v value.Value, _ string) {
	parent := key[:len(key)-1]
	d.ensure(parent, value.Table{})
	before, after, p := d.openSlot(parent)
	object, _ := d.find(parent).Value.(*hujson.Object)
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: before, Value: hujson.Literal(value.Quote(key[len(key)-1]))},
		Value: hujson.Value{BeforeExtra: hujson.Extra(d.style.space), Value: d.build(v, p), AfterExtra: after},
	})
	if names, name := d.names[object], nameOf(&object.Members[len(object.Members)-1]); names != nil {
		names[name] = append(names[name], len(object.Members)-1)
	}
}

// ensure creates the container at key unless it is there.
func (d *Doc) ensure(key []string, empty value.Value) {
	if v := d.find(key); v != nil && v.Value != nil {
		return
	}
	d.notes.AddContainer(key)
	if len(key) > 0 {
		d.Add(key, empty, "")
		return
	}
	// What the file had stays above the new object, and keeps its last line as it
	// was: the object ends with a line ending only if that line did.
	d.root.Value = &hujson.Object{}
	if text := d.root.BeforeExtra; len(text) > 0 && text[len(text)-1] != '\n' {
		d.root.BeforeExtra = slices.Concat(text, []byte(d.style.newline))
	} else {
		d.root.AfterExtra = hujson.Extra(d.style.newline + "\n")
	}
}

// Replace changes the value at key, which exists.
func (d *Doc) Replace(key []string, v value.Value, _, _ string) {
	d.find(key).Value = d.build(v, d.placeOf(key))
}

// Remove deletes key, which exists. Comments around it stay.
func (d *Doc) Remove(key []string, _ string) {
	parent := key[:len(key)-1]
	object, _ := d.find(parent).Value.(*hujson.Object)
	name := key[len(key)-1]
	i := d.memberIndex(object, name)
	if names := d.names[object]; names != nil {
		names[name] = names[name][:len(names[name])-1]
	}
	length := d.emptySlot(parent, i)
	object.Members[i], object.Members = hujson.ObjectMember{}, object.Members[:length]
}

func (d *Doc) array(key []string) *hujson.Array {
	array, _ := d.find(key).Value.(*hujson.Array)
	return array
}

// Append adds v to the array at key, which is created if need be.
func (d *Doc) Append(key []string, v value.Value) {
	d.ensure(key, value.List{})
	before, after, p := d.openSlot(key)
	array := d.array(key)
	array.Elements = append(array.Elements, hujson.Value{BeforeExtra: before, Value: d.build(v, p), AfterExtra: after})
}

// ReplaceItem changes one item of the array at key.
func (d *Doc) ReplaceItem(key []string, index int, v value.Value) {
	item := &d.array(key).Elements[index]
	item.Value = d.build(v, placeAfter(item.BeforeExtra))
}

// RemoveItem deletes one item of the array at key. Those before it keep their indexes,
// and those after it have none that can be relied on.
func (d *Doc) RemoveItem(key []string, index int) {
	length, array := d.emptySlot(key, index), d.array(key)
	array.Elements[index], array.Elements = hujson.Value{}, array.Elements[:length]
}

// Prune removes the created containers that are empty and not needed.
func (d *Doc) Prune(needed func(key []string) bool) {
	d.notes.Prune(func(key []string) bool {
		v := d.find(key)
		if needed(key) {
			return false
		} else if v == nil || v.Value == nil {
			return true
		}
		s, ok := sequenceOf(v)
		if !ok || s.length > 0 || len(bytes.Trim(*s.closing, blanks)) > 0 {
			return !ok
		}
		if len(key) > 0 {
			d.Remove(key, "")
		} else {
			d.removeRoot()
		}
		return true
	})
}

func (d *Doc) removeRoot() {
	before, after := []byte(d.root.BeforeExtra), []byte(d.root.AfterExtra[:len(d.root.AfterExtra)-1])
	if len(after) == 0 {
		before = bytes.TrimSuffix(before, []byte(d.style.newline))
	}
	after = bytes.TrimPrefix(after, []byte(d.style.newline))
	d.root = hujson.Value{BeforeExtra: slices.Concat(before, after), AfterExtra: hujson.Extra("\n")}
}

// TakesItems reports whether key is an array or is free to become one.
func (d *Doc) TakesItems(key []string) bool { return d.find(key) == nil || d.array(key) != nil }
