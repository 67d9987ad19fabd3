package meaning

import (
	"fmt"
	"strconv"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// maxYAML is far above any front matter, and bounds how deep the parser goes.
const maxYAML = 16 << 10

func yamlValue(text []byte) ([]byte, bool) {
	if len(text) > maxYAML {
		return nil, false
	}
	file, err := parser.ParseBytes(text, 0)
	if err != nil {
		return nil, false
	}
	said := letters(text)
	for _, doc := range file.Docs {
		said = appendYAML(append(said, 0), doc.Body)
	}
	return said, true
}

// appendYAML spells a value the same in every style. Tags, anchors and aliases count as
// they are written, since a few aliases can stand for gigabytes.
func appendYAML(b []byte, node ast.Node) []byte {
	switch node := node.(type) {
	case *ast.MappingNode:
		b = append(b, '{')
		for _, pair := range node.Values {
			b = appendYAML(appendYAML(b, pair.Key), pair.Value)
		}
		return append(b, '}')
	case *ast.SequenceNode:
		b = append(b, '[')
		for _, item := range node.Values {
			b = appendYAML(b, item)
		}
		return append(b, ']')
	case *ast.StringNode:
		return strconv.AppendQuote(b, node.Value)
	case *ast.LiteralNode:
		return strconv.AppendQuote(b, node.Value.Value)
	case *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.NullNode:
		return fmt.Appendf(b, "(%v)", node.(ast.ScalarNode).GetValue())
	}
	return fmt.Appendf(b, "<%q>", node)
}
