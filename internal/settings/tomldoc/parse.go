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
		if n = n.byName[name]; n == nil {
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
}

type reader struct {
	text  *splice.Text
	nodes int
	err   error
}

// read outlines text. It checks the syntax and the limits; validate checks the
// rest.
func read(text *splice.Text) (outline, error) {
	r, out := reader{text: text}, outline{root: &node{}}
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
	return out, r.err
}

// validate has the library look for what read lets pass, such as a key that is
// defined twice.
func validate(body string) error {
	var decoded any
	err := toml.Unmarshal([]byte(body), &decoded)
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
		if n.items != nil {
			n = n.items[len(n.items)-1]
		}
		if n.byName == nil {
			n.byName = map[string]*node{}
		}
		if n.byName[name] == nil {
			n.byName[name] = &node{name: name, offset: offset}
			n.fields = append(n.fields, n.byName[name])
			r.nodes++
		}
		n = n.byName[name]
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
		n.items = append(n.items, &node{})
		n = n.items[len(n.items)-1]
	} else {
		n.offset = end
	}
	return statement{key: key, section: len(key), header: true, start: end, end: end, node: n}
}

func (r *reader) keyValue(table *node, section []string, e *unstable.Node, depth int) statement {
	n, key, keyEnd := r.descend(table, e, depth)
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
		if i, err := strconv.ParseInt(string(e.Data), 0, 64); err == nil {
			n.leaf = value.Int(i)
		}
	}
}
