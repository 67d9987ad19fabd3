// Package jsondoc edits a JSON file, comments allowed, so that every byte
// outside the edit stays and removing what was added gives the old bytes back.
package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"heeler/internal/fsys"
	"heeler/internal/settings/splice"
	"heeler/internal/settings/value"
)

// Doc is a parsed JSON file whose top level is an object, or nothing yet.
type Doc struct {
	// root ends with one newline more than the file, because hujson wants a last
	// line comment ended. Its Value is nil while the file has only blanks and
	// comments, which are then in BeforeExtra.
	root   hujson.Value
	source []byte
	lines  splice.Lines
	mark   string
	style  style
	notes  *splice.Notes
	err    error
	// names finds the members of large objects, and holes holds the slots that
	// were emptied in each container.
	names map[*hujson.Object]map[string][]int
	holes map[hujson.ValueTrimmed]holes
}

// Parse reads data. Edits are recorded in notes.
func Parse(data []byte, notes *splice.Notes) (*Doc, error) {
	mark, body := fsys.CutBOM(data)
	d := &Doc{source: append(body[:len(body):len(body)], '\n'), mark: mark, notes: notes}
	d.names, d.holes = map[*hujson.Object]map[string][]int{}, map[hujson.ValueTrimmed]holes{}
	empty, err := survey(d.source)
	if err != nil {
		return nil, err
	}
	if empty {
		d.root = hujson.Value{BeforeExtra: body, AfterExtra: hujson.Extra("\n")}
	} else if d.root, err = hujson.Parse(d.source); err != nil {
		return nil, syntaxError(err, body)
	} else if d.root.Value.Kind() != '{' {
		return nil, &splice.Error{Line: d.lineOf(&d.root), Cause: "the top level is not a JSON object"}
	}
	d.style = styleOf(&d.root, body)
	return d, nil
}

// survey refuses deep nesting before the recursive parser meets it, and reports
// whether src has nothing but blanks and comments.
func survey(src []byte) (empty bool, err error) {
	depth := 0
	empty = true
	for i := 0; i < len(src); i++ {
		switch src[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '/':
			if n := commentLength(src[i:]); n > 0 {
				i += n - 1
				continue
			}
			return false, nil // invalid here, as the parser will say
		case '"':
			for i++; i < len(src) && src[i] != '"'; i++ {
				if src[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if depth++; depth > splice.MaxDepth {
				return false, splice.TooDeep(splice.NewLines(src[:i]).At(i))
			}
		case '}', ']':
			depth--
		}
		empty = false
	}
	return empty, nil
}

// commentLength returns the length of the whole comment that starts src, or 0.
func commentLength(src []byte) int {
	if bytes.HasPrefix(src, []byte("//")) {
		return bytes.IndexByte(src, '\n') + 1
	}
	if rest, ok := bytes.CutPrefix(src, []byte("/*")); ok {
		if i := bytes.Index(rest, []byte("*/")); i >= 0 {
			return i + len("/**/")
		}
	}
	return 0
}

func syntaxError(err error, body []byte) error {
	line := 1
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line) // hujson has no typed error
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	last := bytes.Count(bytes.TrimRight(body, "\r\n"), []byte{'\n'}) + 1
	// The parser quotes whole literals, which may be long or secret.
	cause, _, _ := strings.Cut(err.Error(), "literal: ")
	if cause != err.Error() {
		cause += "literal"
	}
	return &splice.Error{Line: min(line, last), Cause: "not valid JSON: " + cause}
}

// Bytes returns the file as edited.
func (d *Doc) Bytes() ([]byte, error) {
	d.closeHoles()
	d.notes.Sort()
	out := append([]byte{}, d.mark...)
	if d.root.Value == nil {
		return append(out, d.root.BeforeExtra...), d.err
	}
	packed := d.root.Pack()
	return append(out, packed[:len(packed)-1]...), d.err
}

// walk follows key as far as it goes and returns the values on the way,
// starting with the root.
func (d *Doc) walk(key []string) []*hujson.Value {
	trail := []*hujson.Value{&d.root}
	for _, name := range key {
		object, _ := trail[len(trail)-1].Value.(*hujson.Object)
		i := d.memberIndex(object, name)
		if i < 0 {
			break
		}
		trail = append(trail, &object.Members[i].Value)
	}
	return trail
}

func (d *Doc) find(key []string) *hujson.Value {
	if trail := d.walk(key); len(trail) > len(key) {
		return trail[len(key)]
	}
	return nil
}

// Get returns the value at key.
func (d *Doc) Get(key []string) (value.Value, bool) {
	if v := d.find(key); v != nil {
		return decode(v), true
	}
	return nil, false
}

// Raw returns the value at key as it is written.
func (d *Doc) Raw(key []string) (string, bool) {
	d.closeHoles()
	if v := d.find(key); v != nil && v.Value != nil {
		return hujson.Value{Value: v.Value}.String(), true
	}
	return "", false
}

// Obstacle returns the start of key that leads to something other than an
// object, so that key cannot be added; nil if there is none.
func (d *Doc) Obstacle(key []string) []string {
	trail := d.walk(key)
	if n := len(trail) - 1; n > 0 && n < len(key) && trail[n].Value.Kind() != '{' {
		return key[:n]
	}
	return nil
}

// Line returns the line of key in the file as it was parsed, or 0.
func (d *Doc) Line(key []string) int {
	if len(key) == 0 || d.find(key) == nil {
		return 0
	}
	object, _ := d.find(key[:len(key)-1]).Value.(*hujson.Object)
	return d.lineOf(&object.Members[d.memberIndex(object, key[len(key)-1])].Name)
}

// ItemLine returns the line of an item of the array at key, or 0.
func (d *Doc) ItemLine(key []string, index int) int { return d.lineOf(&d.array(key).Elements[index]) }

func (d *Doc) lineOf(v *hujson.Value) int {
	if v.EndOffset == 0 {
		return 0
	}
	if d.lines == nil {
		d.lines = splice.NewLines(d.source)
	}
	return d.lines.At(v.StartOffset)
}

// HasComment is always false: most readers of JSON refuse comments, so none is
// ever written.
func (d *Doc) HasComment([]string, string) bool { return false }

func decode(v *hujson.Value) value.Value {
	switch v := v.Value.(type) {
	case *hujson.Object:
		table := make(value.Table, 0, len(v.Members))
		for i := range v.Members {
			if m := &v.Members[i]; !isHole(m.Value) {
				table = append(table, value.Field{Name: nameOf(m), Value: decode(&m.Value)})
			}
		}
		return table
	case *hujson.Array:
		list := make(value.List, 0, len(v.Elements))
		for i := range v.Elements {
			if !isHole(v.Elements[i]) {
				list = append(list, decode(&v.Elements[i]))
			}
		}
		return list
	case hujson.Literal:
		switch v.Kind() {
		case '"':
			return value.String(unquote(v))
		case 't', 'f':
			return value.Bool(v.Bool())
		}
		if n, err := strconv.ParseInt(string(v), 10, 64); err == nil {
			return value.Int(n)
		}
		return value.Other(v)
	}
	return value.Table{}
}

func unquote(literal hujson.Literal) string {
	if bytes.IndexByte(literal, '\\') < 0 {
		return string(literal[1 : len(literal)-1])
	}
	return literal.String()
}
