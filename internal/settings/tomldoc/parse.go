package tomldoc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"heeler/internal/settings/splice"
	"heeler/internal/settings/value"
)

// maxNodes bounds the keys of a file, because the library's search for
// duplicates takes quadratic time.
const maxNodes = 50_000

// statement is a header line or a key with its value.
type statement struct {
	key     []string // from the top of the document
	section int      // how much of key the header above it spells
	header  bool
	// start and end span whole lines; in an inline table, just the member.
	start, end int
	tail       int // where the text after the key or value starts
	node       *node
}

// node is a table or a value.
type node struct {
	name   string
	offset int
	fields []*node
	byName map[string]*node
	items  []*node     // of an array of tables
	leaf   value.Value // of anything else that is not a table
	// from and to span the value, if it is written after an equals sign.
	from, to int
	members  []statement // of an inline table
	origin   origin
}

// origin is what made a node, which decides what may add to it.
type origin uint8

const (
	fresh      origin = iota
	underway          // a header passed through it
	byHeader          // [key]
	byHeaders         // [[key]]
	byDots            // a dotted key passed through it
	byAssigned        // key = value
)

// fewFields are searched without an index.
const fewFields = 8

func (n *node) field(name string) *node {
	if n.byName != nil {
		return n.byName[name]
	}
	if i := slices.IndexFunc(n.fields, func(f *node) bool { return f.name == name }); i >= 0 {
		return n.fields[i]
	}
	return nil
}

func (n *node) add(field *node) {
	if n.fields = append(n.fields, field); n.byName != nil {
		n.byName[field.name] = field
	} else if len(n.fields) > fewFields {
		n.byName = map[string]*node{}
		for _, f := range n.fields {
			n.byName[f.name] = f
		}
	}
}

func (n *node) isTable() bool  { return n.leaf == nil && n.items == nil }
func (n *node) isInline() bool { return n.isTable() && n.to > 0 }

func (n *node) value() value.Value {
	if n.leaf != nil {
		return n.leaf
	}
	if n.items != nil {
		list := make(value.List, len(n.items))
		for i, item := range n.items {
			list[i] = item.value()
		}
		return list
	}
	table := make(value.Table, len(n.fields))
	for i, f := range n.fields {
		table[i] = value.Field{Name: f.name, Value: f.value()}
	}
	return table
}

// walk follows key as far as it goes and returns the nodes on the way, starting
// with n.
func (n *node) walk(key []string) []*node {
	trail := []*node{n}
	for _, name := range key {
		if n = n.field(name); n == nil {
			break
		}
		trail = append(trail, n)
	}
	return trail
}

func (n *node) find(key []string) *node {
	if trail := n.walk(key); len(trail) > len(key) {
		return trail[len(key)]
	}
	return nil
}

// outline is the structure of one text.
type outline struct {
	root       *node
	statements []statement
	// doubtful says that a key may be defined twice, or a number or date be malformed.
	doubtful bool
}

type reader struct {
	text     *splice.Text
	nodes    int
	doubtful bool
	err      error
}

// define notes what makes n, which may have been made as "after" before.
func (r *reader) define(n *node, by, after origin) {
	r.doubtful = r.doubtful || n.origin != fresh && n.origin != after
	n.origin = by
}

// read outlines text. It checks the syntax and the limits; validate checks the
// rest.
func read(text *splice.Text) (outline, error) {
	r, out := reader{text: text}, outline{root: &node{}, statements: make([]statement, 0, min(strings.Count(text.Body, "\n"), maxNodes))}
	var p unstable.Parser
	p.Reset([]byte(text.Body))
	table, section := out.root, []string(nil)
	for r.err == nil && p.NextExpression() {
		var s statement
		if e := p.Expression(); e.Kind == unstable.KeyValue {
			s = r.keyValue(table, section, e, len(section))
		} else {
			s = r.header(out.root, e)
			table, section = s.node, s.key
		}
		s.start, s.tail, s.end = text.LineStart(s.start), s.end, text.LineEnd(s.end)
		out.statements = append(out.statements, s)
	}
	if r.err == nil && p.Error() != nil {
		line := strings.Count(text.Body, "\n")
		if fault := (*unstable.ParserError)(nil); errors.As(p.Error(), &fault) && len(fault.Highlight) > 0 {
			line = p.Shape(p.Range(fault.Highlight)).Start.Line
		}
		r.err = &splice.Error{Line: line, Cause: "not valid TOML: " + p.Error().Error()}
	}
	out.doubtful = r.doubtful
	return out, r.err
}

// validate has the library look for what read lets pass, such as a key that is
// defined twice. Its search takes quadratic time, so it is asked only in doubt.
func (s *sheet) validate() error {
	if !s.doubtful {
		return nil
	}
	err := toml.Unmarshal([]byte(s.text.Body), new(any))
	if err == nil {
		return nil
	}
	line := 1
	if fault := (*toml.DecodeError)(nil); errors.As(err, &fault) {
		line, _ = fault.Position()
	}
	return &splice.Error{Line: line, Cause: "not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
}

func (r *reader) lineAt(offset int) int { return strings.Count(r.text.Body[:offset], "\n") + 1 }

// descend follows the key of e from n and creates what is missing. It returns
// the last node, the key, and where the key ends.
func (r *reader) descend(n *node, e *unstable.Node, depth int) (_ *node, key []string, end int) {
	for it := e.Key(); it.Next() && r.err == nil; {
		name, offset := string(it.Node().Data), int(it.Node().Raw.Offset)
		key, end = append(key, name), offset+int(it.Node().Raw.Length)
		switch {
		case len(key) == 1:
		case e.Kind == unstable.KeyValue:
			r.define(n, byDots, byDots)
		case n.origin == fresh || n.origin == byAssigned:
			r.define(n, underway, fresh)
		}
		if n.items != nil {
			n = n.items[len(n.items)-1]
		}
		child := n.field(name)
		if child == nil {
			child = &node{name: name, offset: offset}
			n.add(child)
			r.nodes++
		}
		n = child
		if depth+len(key) > splice.MaxDepth {
			r.err = splice.TooDeep(r.lineAt(offset))
		} else if r.nodes > maxNodes {
			r.err = &splice.Error{Line: r.lineAt(offset), Cause: fmt.Sprintf("more than %d keys", maxNodes)}
		}
	}
	return n, key, end
}

func (r *reader) header(root *node, e *unstable.Node) statement {
	n, key, end := r.descend(root, e, 0)
	if e.Kind == unstable.ArrayTable {
		r.define(n, byHeaders, byHeaders)
		n.items = append(n.items, &node{})
		n = n.items[len(n.items)-1]
	} else {
		r.define(n, byHeader, underway)
		n.offset = end
	}
	return statement{key: key, section: len(key), header: true, start: end, end: end, node: n}
}

func (r *reader) keyValue(table *node, section []string, e *unstable.Node, depth int) statement {
	n, key, keyEnd := r.descend(table, e, depth)
	r.define(n, byAssigned, fresh)
	s := statement{key: slices.Concat(section, key), section: len(section), node: n}
	s.start, s.end = int(e.Raw.Offset), int(e.Raw.Offset+e.Raw.Length)
	n.from, n.to = s.end-len(strings.TrimLeft(r.text.Body[keyEnd:s.end], " \t=")), s.end
	r.fill(n, s.key, e.Value(), depth+len(key))
	return s
}

// fill makes n hold the value that e spells.
func (r *reader) fill(n *node, key []string, e *unstable.Node, depth int) {
	if depth > splice.MaxDepth && r.err == nil {
		r.err = splice.TooDeep(r.lineAt(n.offset))
	}
	switch e.Kind {
	case unstable.InlineTable:
		for it := e.Children(); it.Next() && r.err == nil; {
			n.members = append(n.members, r.keyValue(n, key, it.Node(), depth))
		}
	case unstable.Array:
		list := value.List{}
		for it := e.Children(); it.Next() && r.err == nil; {
			item := &node{offset: n.offset}
			r.fill(item, key, it.Node(), depth+1)
			list = append(list, item.value())
		}
		n.leaf = list
	case unstable.String:
		n.leaf = value.String(e.Data)
	case unstable.Bool:
		n.leaf = value.Bool(e.Data[0] == 't')
	default:
		n.leaf = value.Other(e.Data)
		r.doubtful = r.doubtful || toml.Unmarshal(append([]byte("v = "), e.Data...), new(any)) != nil
		if i, err := strconv.ParseInt(string(e.Data), 0, 64); err == nil {
			n.leaf = value.Int(i)
		}
	}
}
