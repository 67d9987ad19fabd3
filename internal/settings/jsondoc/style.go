package jsondoc

import (
	"bytes"
	"strings"

	"github.com/tailscale/hujson"

	"heeler/internal/settings/splice"
	"heeler/internal/settings/value"
)

// style is how a file is laid out.
type style struct {
	newline string
	unit    string // one level of indentation
	space   string // after a colon, and after a comma within a line
}

func styleOf(root *hujson.Value, body []byte) style {
	s := style{newline: splice.Newline(body), unit: "  ", space: " "}
	if object, ok := root.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		first := object.Members[0]
		if p := placeAfter(first.Name.BeforeExtra); p.ownLine {
			s.unit = p.indent
		}
		if len(first.Value.BeforeExtra) == 0 {
			s.space = ""
		}
	}
	return s
}

// place says whether a value starts a line of its own, and how far in.
type place struct {
	ownLine bool
	indent  string
}

func placeAfter(extra hujson.Extra) place {
	i := bytes.LastIndexByte(extra, '\n')
	if i < 0 {
		return place{}
	}
	line := extra[i+1:]
	return place{ownLine: true, indent: string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])}
}

func (s style) inside(p place) place { return place{ownLine: p.ownLine, indent: p.indent + s.unit} }

// lead returns the white space that puts a value at p.
func (s style) lead(p place, afterComma bool) string {
	switch {
	case p.ownLine:
		return s.newline + p.indent
	case afterComma:
		return s.space
	}
	return ""
}

func (s style) write(b *strings.Builder, v value.Value, p place) {
	inner := s.inside(p)
	each := func(brackets string, n int, item func(i int)) {
		b.WriteByte(brackets[0])
		for i := range n {
			if i > 0 {
				b.WriteByte(',')
			}
			b.WriteString(s.lead(inner, i > 0))
			item(i)
		}
		if n > 0 {
			b.WriteString(s.lead(p, false))
		}
		b.WriteByte(brackets[1])
	}
	switch v := v.(type) {
	case value.Table:
		each("{}", len(v), func(i int) {
			b.WriteString(value.Quote(v[i].Name) + ":" + s.space)
			s.write(b, v[i].Value, inner)
		})
	case value.List:
		each("[]", len(v), func(i int) { s.write(b, v[i], inner) })
	case value.Other:
		b.WriteString(string(v))
	default:
		b.WriteString(value.JSON(v))
	}
}

// build returns the syntax of v for a value at p.
func (d *Doc) build(v value.Value, p place) hujson.ValueTrimmed {
	var b strings.Builder
	d.style.write(&b, v, p)
	return d.fragment(b.String())
}

// fragment parses text that is to become part of the document. A fault is kept
// for Bytes to report.
func (d *Doc) fragment(text string) hujson.ValueTrimmed {
	var parsed hujson.Value
	_, err := survey([]byte(text))
	if err == nil {
		parsed, err = hujson.Parse([]byte(text))
	}
	if err != nil {
		d.err = err
		return &hujson.Object{}
	}
	for v := range parsed.All() {
		v.StartOffset, v.EndOffset = 0, 0 // it stands on no line of the source
	}
	return parsed.Value
}

// placeOf returns the place of the value at key, which exists.
func (d *Doc) placeOf(key []string) place {
	if len(key) == 0 {
		return place{ownLine: true}
	}
	object, _ := d.find(key[:len(key)-1]).Value.(*hujson.Object)
	return placeAfter(object.Members[d.memberIndex(object, key[len(key)-1])].Name.BeforeExtra)
}
