package policy

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"heeler/internal/fsys"
	"heeler/internal/match"
	"heeler/internal/version"
)

// MaxSize is the largest policy file that is read, and maxDepth the deepest
// nesting of brackets in it.
const (
	MaxSize  = 1 << 20
	maxDepth = 64
)

// document is one policy file as written.
type document struct {
	header
	Clients   []string  `toml:"clients"`
	Presets   []string  `toml:"presets"`
	Extends   []string  `toml:"extends"`
	OnMissing OnMissing `toml:"on_missing"`
	Install   string    `toml:"install"`
	Observe   *bool     `toml:"observe"`
	Lock      []string  `toml:"lock"`
	Minimal   *bool     `toml:"minimal"`
	Sandbox   struct {
		Level       Level     `toml:"level"`
		Network     *bool     `toml:"network"`
		Writable    *[]string `toml:"writable"`
		Reveal      *[]string `toml:"reveal"`
		SandboxExec bool      `toml:"sandbox_exec"`
	} `toml:"sandbox"`
	Project    projectTable `toml:"project"`
	Network    *AllowList   `toml:"network"`
	MCPTable   *mcpTable    `toml:"mcp"`
	Privacy    *Privacy     `toml:"privacy"`
	Undo       *undoTable   `toml:"undo"`
	Log        *Log         `toml:"log"`
	Skills     exclusions   `toml:"skills"`
	Agents     exclusions   `toml:"agents"`
	Rules      []Rule       `toml:"rule"`
	Exceptions []Exception  `toml:"exception"`
	Signoffs   []Signoff    `toml:"signoff"`

	source
}

// header is what every release must be able to read of any policy.
type header struct {
	Version  int    `toml:"version"`
	Requires string `toml:"requires"`
}

type exclusions struct {
	Exclude []string `toml:"exclude"`
}

// decode reads a file that a user wrote.
func decode(file string, text []byte) (*document, error) {
	doc := &document{source: source{file, fsys.Normalize(text)}}
	if err := doc.readable(); err != nil {
		return nil, err
	}
	// Rules are large, and growing their list would take a fifth of the decoding.
	doc.Rules = slices.Grow(doc.Rules, bytes.Count(doc.text, []byte("\n[[rule]]")))
	err := toml.NewDecoder(bytes.NewReader(doc.text)).EnableUnmarshalerInterface().DisallowUnknownFields().Decode(doc)
	if err != nil {
		// A policy for a later release has keys that this one doesn't know, and
		// the version is then the real cause.
		if toml.Unmarshal(doc.text, &doc.header) == nil && doc.tooNew() != nil {
			return nil, doc.tooNew()
		}
		return nil, doc.explain(err)
	}
	if err := doc.tooNew(); err != nil {
		return nil, err
	}
	for i := range doc.Rules {
		doc.Rules[i].Origin = Origin{file, i}
	}
	for i := range doc.Exceptions {
		doc.Exceptions[i].Origin = Origin{file, i}
	}
	for i := range doc.Signoffs {
		doc.Signoffs[i].Origin = Origin{file, i}
	}
	return doc, doc.validate()
}

func (d *document) readable() error {
	depth, line := 0, 1
	for _, c := range d.text {
		switch c {
		case '\n':
			line++
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
		if depth > maxDepth {
			return &Error{File: d.file, Line: line, Column: 1, Message: fmt.Sprintf("brackets nest deeper than %d; close them", maxDepth)}
		}
	}
	return nil
}

func (d *document) tooNew() error {
	switch {
	case version.Valid(d.Requires) && version.Newer(d.Requires):
		return d.errorf(Spot{Key: "requires"}, "this policy needs Heeler %s or later, and this is %s; upgrade Heeler", d.Requires, version.Current)
	case d.Version > Format:
		return d.errorf(Spot{Key: "version"}, "policy format %d is newer than Heeler %s reads (format %d); upgrade Heeler", d.Version, version.Current, Format)
	}
	return nil
}

// explain turns the decoder's errors into ones that name the way out.
func (d *document) explain(err error) error {
	var unknown *toml.StrictMissingError
	if errors.As(err, &unknown) {
		var errs []error
		for i := range unknown.Errors[:min(len(unknown.Errors), maxErrors)] {
			errs = append(errs, d.unknownKey(&unknown.Errors[i]))
		}
		return errors.Join(errs...)
	}
	e := &Error{File: d.file, Message: strings.TrimPrefix(err.Error(), "toml: ")}
	if at := bytes.Index(d.text, []byte("<<<<<<< ")); at == 0 || at > 0 && d.text[at-1] == '\n' {
		e.Line, e.Column = position(d.text, at)
		e.Message = "a merge conflict is not resolved; resolve it, or abort the merge"
		return e
	}
	var syntax *toml.DecodeError
	if !errors.As(err, &syntax) {
		return e
	}
	e.Line, e.Column = syntax.Position()
	switch t, depth := fieldAt(syntax.Key()); {
	case depth > 0 && depth == len(syntax.Key()) && strings.HasPrefix(e.Message, "cannot "):
		e.Message = fmt.Sprintf("%q must be %s", syntax.Key()[depth-1], shape(t, syntax.Key()[depth-1]))
	case strings.Contains(e.Message, "U+00C2"), strings.Contains(e.Message, "U+00E2"):
		// The decoder names the first byte of what a word processor put there.
		e.Message = "there is a no-break space or a curly quote here; type a plain one"
	case strings.Contains(e.Message, "already"):
		e.Message += "; keep one, and move the other's values into it"
	case !strings.Contains(e.Message, ";"):
		e.Message += "; mend the TOML there"
	}
	return e
}

func (d *document) unknownKey(cause *toml.DecodeError) error {
	key := cause.Key()
	t, depth := fieldAt(key)
	depth = min(depth, len(key)-1)
	where := ""
	if depth > 0 {
		where = " in " + tableName(t, strings.Join(key[:depth], "."))
	}
	hint := match.Hint(key[depth], keysOf(t))
	if _, top := fieldAt(key[depth : depth+1]); top > 0 && depth > 0 {
		hint = "move it above the first table"
	}
	if _, near := match.Nearest(key[depth], keysOf(t)); !near {
		for _, table := range Keys() {
			if owner, _ := fieldAt([]string{table}); slices.Contains(keysOf(owner), key[depth]) && owner.Kind() != reflect.Slice {
				hint = "it belongs under " + tableName(owner, table)
				break
			}
		}
	}
	line, column := cause.Position()
	return &Error{File: d.file, Line: line, Column: column, Message: fmt.Sprintf("unknown key %q%s; %s", key[depth], where, hint)}
}

// fieldAt follows a key into the document for as long as it is valid, and
// returns the type it reached with the number of parts it used.
func fieldAt(key []string) (reflect.Type, int) {
	t := reflect.TypeFor[document]()
next:
	for depth, part := range key {
		for _, f := range fieldsOf(t) {
			if f.Tag.Get("toml") == part {
				t = f.Type
				continue next
			}
		}
		return t, depth
	}
	return t, len(key)
}

// fieldsOf returns the fields of a table that a user may write.
func fieldsOf(t reflect.Type) []reflect.StructField {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var fields []reflect.StructField
	for _, f := range reflect.VisibleFields(t) {
		switch f.Tag.Get("toml") {
		case "", "-", "core", "predicate", "summary":
		default:
			fields = append(fields, f)
		}
	}
	return fields
}

// Keys returns the keys that a user may write in a table, or at the top level.
func Keys(table ...string) []string {
	t, _ := fieldAt(table)
	return keysOf(t)
}

func keysOf(t reflect.Type) []string {
	var keys []string
	for _, f := range fieldsOf(t) {
		keys = append(keys, f.Tag.Get("toml"))
	}
	return keys
}

func tableName(t reflect.Type, name string) string {
	if t.Kind() == reflect.Slice {
		return "[[" + name + "]]"
	}
	return "[" + name + "]"
}

// shape words how a value of the type is written.
func shape(t reflect.Type, name string) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[Date]():
		return "a date, such as 2027-06-30"
	case t == reflect.TypeFor[[]string]():
		return `a list of quoted strings, such as ["a", "b"]`
	case t.Kind() == reflect.String:
		return "a quoted string"
	case t.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case t.Kind() == reflect.Int:
		return "a whole number, without quotes"
	}
	return "a table that starts with " + tableName(t, name)
}
