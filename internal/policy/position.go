package policy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Error is a fault at a place in a policy file.
type Error struct {
	File         string
	Line, Column int
	// Message names the cause and the way out.
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Spot names a key in a policy file.
type Spot struct {
	// Table is empty for a top-level key. Index counts [[tables]] of that name.
	Table string
	Index int
	Key   string
}

// source is the text of a policy file. Positions are looked up only when there
// is something to report, which keeps loading quick.
type source struct {
	file string
	text []byte
}

func (p *Policy) source(file string) source {
	if doc := p.document(file); doc != nil {
		return doc.source
	}
	return source{file: file}
}

func (p *Policy) document(file string) *document {
	if i := slices.IndexFunc(p.docs, func(doc *document) bool { return doc.file == file }); i >= 0 {
		return p.docs[i]
	}
	return nil
}

// ErrorAt returns a fault at a key of one of the policy's files.
func (p *Policy) ErrorAt(file string, at Spot, format string, args ...any) *Error {
	return p.source(file).errorf(at, format, args...)
}

// Line returns where a key of one of the policy's files stands.
func (p *Policy) Line(file string, at Spot) int {
	line, _ := p.source(file).find(at)
	return line
}

func (s source) errorf(at Spot, format string, args ...any) *Error {
	line, column := s.find(at)
	return &Error{File: s.file, Line: line, Column: column, Message: fmt.Sprintf(format, args...)}
}

// find returns the position of the key, or else of its table, or else of the
// start of the file.
func (s source) find(at Spot) (line, column int) {
	var parser unstable.Parser
	parser.Reset(s.text)
	found, table, index := 0, "", -1
	for parser.NextExpression() {
		name, offset := keyOf(parser.Expression())
		if parser.Expression().Kind != unstable.KeyValue {
			if table = name; table == at.Table {
				if index++; index == at.Index {
					found = offset
				}
			}
			continue
		}
		inTable := table == at.Table && (table == "" || index == at.Index)
		if inTable && name == at.Key || table == "" && (name == at.Table || name == at.Table+"."+at.Key) {
			return position(s.text, offset)
		}
	}
	return position(s.text, found)
}

func keyOf(node *unstable.Node) (name string, offset int) {
	var parts []string
	for it := node.Key(); it.Next(); {
		if parts = append(parts, string(it.Node().Data)); len(parts) == 1 {
			offset = int(it.Node().Raw.Offset)
		}
	}
	return strings.Join(parts, "."), offset
}

func position(text []byte, offset int) (line, column int) {
	before := text[:offset]
	return bytes.Count(before, []byte("\n")) + 1, offset - bytes.LastIndexByte(before, '\n')
}
