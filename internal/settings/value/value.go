// Package value is the data that JSON and TOML have in common, with keys kept
// in order. It lets the rest of Heeler compare and write settings without
// knowing a file's syntax.
package value

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Value is a JSON or TOML value: String, Bool, Int, List, Table or Other.
type Value interface{ value() }

type (
	// String is text. It is escaped on writing and never becomes syntax.
	String string
	// Bool is true or false.
	Bool bool
	// Int is a whole number.
	Int int64
	// List is an array.
	List []Value
	// Table is an object whose fields are written in this order.
	Table []Field
	// Other is any other value as it was written: a float, a date, null.
	Other string
)

// Field is one key of a Table.
type Field struct {
	Name  string
	Value Value
}

func (String) value() {}
func (Bool) value()   {}
func (Int) value()    {}
func (List) value()   {}
func (Table) value()  {}
func (Other) value()  {}

// Get returns the value that key leads to. Of two fields with one name the last
// counts, as in JSON parsers.
func (t Table) Get(key ...string) (Value, bool) {
	if len(key) == 0 {
		return t, true
	}
	for _, f := range slices.Backward(t) {
		if f.Name != key[0] {
			continue
		}
		if len(key) == 1 {
			return f.Value, true
		}
		if inner, ok := f.Value.(Table); ok {
			return inner.Get(key[1:]...)
		}
		break
	}
	return nil, false
}

// Contains reports whether any string or key within v contains text.
func Contains(v Value, text string) bool {
	switch v := v.(type) {
	case String:
		return strings.Contains(string(v), text)
	case List:
		return slices.ContainsFunc(v, func(item Value) bool { return Contains(item, text) })
	case Table:
		return slices.ContainsFunc(v, func(f Field) bool {
			return strings.Contains(f.Name, text) || Contains(f.Value, text)
		})
	}
	return false
}

// JSON returns v as compact JSON, with keys in their given order.
func JSON(v Value) string { return string(appendJSON(nil, v, false)) }

// Canonical returns v as compact JSON with sorted keys, so that equal values
// give equal bytes. Lock files hold hashes of this form: it must not change.
func Canonical(v Value) []byte { return appendJSON(nil, v, true) }

func appendJSON(b []byte, v Value, sorted bool) []byte {
	switch v := v.(type) {
	case String:
		return appendQuoted(b, string(v))
	case Bool:
		return strconv.AppendBool(b, bool(v))
	case Int:
		return strconv.AppendInt(b, int64(v), 10)
	case Other:
		if json.Valid([]byte(v)) {
			return append(b, v...)
		}
		return appendQuoted(b, string(v))
	case List:
		b = append(b, '[')
		for i, item := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendJSON(b, item, sorted)
		}
		return append(b, ']')
	case Table:
		if sorted {
			v = slices.Clone(v)
			slices.SortStableFunc(v, func(x, y Field) int { return strings.Compare(x.Name, y.Name) })
		}
		b = append(b, '{')
		for i, f := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendJSON(append(appendQuoted(b, f.Name), ':'), f.Value, sorted)
		}
		return append(b, '}')
	}
	return append(b, "null"...)
}

// Quote returns s as a string literal that is valid in both JSON and TOML.
func Quote(s string) string { return string(appendQuoted(nil, s)) }

func appendQuoted(b []byte, s string) []byte {
	const plain, escaped = "\"\\\b\f\n\r\t", `"\bfnrt`
	b = append(b, '"')
	for _, r := range s {
		if r >= ' ' && r != '"' && r != '\\' && r != 0x7f {
			b = append(b, string(r)...)
		} else if i := strings.IndexRune(plain, r); i >= 0 {
			b = append(b, '\\', escaped[i])
		} else {
			b = fmt.Appendf(b, `\u%04x`, r)
		}
	}
	return append(b, '"')
}
