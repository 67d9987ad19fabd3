package content

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const maxFrontMatter = 16 << 10

// shape is the kind of value that a key holds.
type shape int

const (
	scalar shape = iota
	sequence
	mapping
	nested // deeper than any key of ours takes
)

// property is one key of the front matter.
type property struct {
	key   string
	line  int
	shape shape
	text  string     // of a scalar
	items []string   // of a sequence
	pairs []property // of a mapping
}

// SplitFrontMatter parts normalised text. The front matter starts on line 2.
func SplitFrontMatter(text string) (front, body string, closed bool) {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.TrimRight(first, " \t") != "---" {
		return "", text, true
	}
	at := 0
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			return rest[:at], rest[at+len(line):], true
		}
		at += len(line)
	}
	return "", "", false
}

// quoteGlobs quotes the globs that people write bare, as the clients allow. YAML
// would take a leading "*" for an alias, and braces in a list for a mapping.
func quoteGlobs(front string) string {
	quoted := func(value string, inList bool) string {
		if strings.HasPrefix(value, "*") || inList && strings.Index(value, "{") > 0 && !strings.ContainsAny(value[:1], `"'`) {
			return strconv.Quote(value)
		}
		return value
	}
	var out strings.Builder
	inText := false
	for line := range strings.Lines(front) {
		line = strings.TrimRight(line, " \n")
		lead, value, found := strings.Cut(line, "- ")
		if key, rest, ok := strings.Cut(line, ":"); ok && isWord(key) {
			value = strings.TrimLeft(rest, " ")
			lead, found = line[:len(line)-len(value)], true
			inText = value != "" && value[0] != '#'
		} else {
			found = found && !inText && strings.TrimLeft(lead, " ") == ""
			lead += "- "
			value = strings.TrimLeft(value, " ")
		}
		if list, ok := strings.CutPrefix(value, "["); found && ok && strings.HasSuffix(list, "]") {
			items := splitCommas(list[:len(list)-1])
			if slices.ContainsFunc(items, func(item string) bool { return quoted(item, true) != item }) {
				for i, item := range items {
					items[i] = quoted(item, true)
				}
				line = lead + "[" + strings.Join(items, ", ") + "]"
			}
		} else if found {
			value, _, _ = strings.Cut(value, " #")
			if quoted(value, false) != value {
				line = lead + quoted(strings.TrimRight(value, " "), false)
			}
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

func isWord(s string) bool {
	for i, c := range []byte(s) {
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (i == 0 || c != '-' && c != '_' && (c < '0' || c > '9')) {
			return false
		}
	}
	return s != ""
}

// splitCommas splits a list, but not inside a glob's {a,b}.
func splitCommas(s string) []string {
	if strings.TrimSpace(s) == "" {
		return nil
	}
	var parts []string
	depth, start := 0, 0
	for i, c := range []byte(s) {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ',' && depth <= 0:
			parts, start = append(parts, strings.TrimSpace(s[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(s[start:]))
}

// syntaxError is yaml.Error, without linking the package that declares it.
type syntaxError interface {
	error
	GetToken() *token.Token
	GetMessage() string
}

// parseYAML reads any front matter. It works on the syntax tree, which has the
// lines and never expands an alias.
func parseYAML(front string) (props []property, line int, err error) {
	defer func() {
		if recover() != nil {
			props, line, err = nil, 2, errors.New("it cannot be parsed")
		}
	}()
	if strings.Count(front, "[")+strings.Count(front, "{") > 500 {
		return nil, 2, errors.New("it has too many brackets")
	}
	file, err := parser.ParseBytes([]byte(quoteGlobs(front)), 0, parser.AllowDuplicateMapKey())
	var syntax syntaxError
	switch {
	case errors.As(err, &syntax) && syntax.GetToken() != nil:
		return nil, syntax.GetToken().Position.Line + 1, errors.New(syntax.GetMessage())
	case err != nil:
		return nil, 2, errors.New("it cannot be parsed")
	case len(file.Docs) == 0 || file.Docs[0].Body == nil:
		return nil, 0, nil
	}
	if aliases := ast.Filter(ast.AliasType, file.Docs[0].Body); len(aliases) > 0 {
		return nil, aliases[0].GetToken().Position.Line + 1, errors.New(`an unquoted value starts with "*"`)
	}
	top := fromNode(file.Docs[0].Body)
	if top.shape != mapping {
		return nil, 2, fmt.Errorf("it is not lines of %q", "key: value")
	}
	return top.pairs, 0, nil
}

func fromNode(node ast.Node) (p property) {
	switch n := node.(type) {
	case *ast.NullNode:
	case *ast.StringNode:
		p.text = n.Value
	case *ast.LiteralNode:
		p.text = n.Value.Value
	case *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		p.text = n.GetToken().Value
	case *ast.SequenceNode:
		p.shape = sequence
		for _, value := range n.Values {
			element := fromNode(value)
			if p.items = append(p.items, element.text); element.shape != scalar {
				p.shape = nested
			}
		}
	case *ast.MappingNode:
		p.shape = mapping
		for _, pair := range n.Values {
			value := fromNode(pair.Value)
			value.key, value.line = fromNode(pair.Key).text, pair.Key.GetToken().Position.Line+1
			p.pairs = append(p.pairs, value)
		}
	default:
		p.shape = nested
	}
	return p
}
