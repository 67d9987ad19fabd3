package jsondoc

import (
	"slices"

	"github.com/tailscale/hujson"

	"heeler/internal/settings/splice"
)

// Cut takes every member at key out, with the comments before it, and returns
// what Paste needs to put them back.
func (d *Doc) Cut(key []string) []splice.Cut {
	d.closeHoles()
	parent, name := key[:len(key)-1], key[len(key)-1]
	object, _ := d.find(parent).Value.(*hujson.Object)
	var cuts []splice.Cut
	for i := d.memberIndex(object, name); i >= 0; i = d.memberIndex(object, name) {
		member := object.Members[i]
		cut := splice.Cut{Text: member.Name.String() + ":" + member.Value.String(), Index: i, Comma: endsWithComma(object)}
		if i > 0 {
			previous := &object.Members[i-1].Value
			cut.Gap, previous.AfterExtra = string(previous.AfterExtra), nil
		} else {
			// Any others may be Heeler's. An object that is empty for a while loses
			// the way it was closed.
			_, closing := splitExtra(object.AfterExtra)
			cut.Closing = string(closing)
			d.notes.KeepBlank(parent, cut.Closing)
		}
		object.Members = slices.Delete(object.Members, i, i+1)
		delete(d.names, object)
		setComma(object, cut.Comma)
		cuts = slices.Insert(cuts, 0, cut)
	}
	return cuts
}

// Paste puts back what Cut took from key, and reports whether it could.
func (d *Doc) Paste(key []string, cuts []splice.Cut) bool {
	d.closeHoles()
	parent := d.find(key[:len(key)-1])
	if parent == nil || parent.Value == nil {
		return false
	}
	object, _ := parent.Value.(*hujson.Object)
	for _, cut := range cuts {
		comma := endsWithComma(object)
		i := max(0, min(cut.Index, len(object.Members)))
		if i > 0 {
			previous := &object.Members[i-1].Value
			previous.AfterExtra = slices.Concat(previous.AfterExtra, []byte(cut.Gap))
		}
		if cut.Index == 0 {
			comments, _ := splitExtra(object.AfterExtra)
			object.AfterExtra, comma = d.joinExtra(comments, []byte(cut.Closing)), cut.Comma
			d.notes.TakeBlank(key[:len(key)-1])
		}
		piece, _ := d.fragment("{" + cut.Text + ",}").(*hujson.Object)
		object.Members = slices.Insert(object.Members, i, piece.Members...)
		delete(d.names, object)
		setComma(object, comma)
	}
	return true
}

func endsWithComma(object *hujson.Object) bool {
	n := len(object.Members)
	return n > 0 && object.Members[n-1].Value.AfterExtra != nil
}

func setComma(object *hujson.Object, comma bool) {
	if len(object.Members) == 0 {
		return
	}
	last := &object.Members[len(object.Members)-1].Value
	if comma {
		last.AfterExtra = append(hujson.Extra{}, last.AfterExtra...)
	} else {
		object.AfterExtra, last.AfterExtra = slices.Concat(last.AfterExtra, object.AfterExtra), nil
	}
}
