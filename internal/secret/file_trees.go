package secret

import (
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
)

// maxNesting keeps a parser's recursion short. No secret file comes near it.
const maxNesting = 1000

func tooDeep(text string) bool {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '[', '{':
			if depth++; depth > maxNesting {
				return true
			}
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	return false
}

// jsonReader gathers the values of a document, which may have comments.
type jsonReader struct {
	text    string
	entries []Entry
}

func jsonEntries(text string) ([]Entry, bool) {
	if tooDeep(text) {
		return nil, false
	}
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, false
	}
	r := jsonReader{text: text}
	r.value(root, "", "")
	return r.entries, true
}

func (r *jsonReader) value(v hujson.Value, key, section string) {
	r.comments(v.StartOffset-len(v.BeforeExtra), v.StartOffset)
	switch node := v.Value.(type) {
	case *hujson.Object:
		inner := key + "@" + strconv.Itoa(v.StartOffset)
		for _, member := range node.Members {
			r.comments(member.Name.StartOffset-len(member.Name.BeforeExtra), member.Name.StartOffset)
			r.comments(member.Name.EndOffset, member.Name.EndOffset+len(member.Name.AfterExtra))
			name, _ := member.Name.Value.(hujson.Literal)
			r.value(member.Value, name.String(), inner)
		}
		r.comments(v.EndOffset-1-len(node.AfterExtra), v.EndOffset-1)
	case *hujson.Array:
		for _, element := range node.Elements {
			r.value(element, key, section)
		}
		r.comments(v.EndOffset-1-len(node.AfterExtra), v.EndOffset-1)
	case hujson.Literal:
		r.entries = append(r.entries, Entry{Key: key, Section: section, Value: node.String(), From: v.StartOffset, To: v.EndOffset, Harmless: node.Kind() == 'n'})
	}
	r.comments(v.EndOffset, v.EndOffset+len(v.AfterExtra))
}

// comments takes the comments in the space between two tokens, with their signs.
func (r *jsonReader) comments(from, to int) {
	if e := stretch(r.text, from, to); e.Value != "" {
		e.Comment = true
		r.entries = append(r.entries, e)
	}
}

// maxYAML bounds what the YAML lexer is given, which takes much memory a token.
const maxYAML = 1 << 20

func yamlEntries(text string) (entries []Entry, ok bool) {
	if len(text) > maxYAML {
		return nil, false
	}
	// The lexer counts in characters, so each token is looked up in the text.
	at, key, section := skipSpace(text, 0, " "), "", ""
	for _, t := range lexer.Tokenize(text[at:]) {
		from, to, found := follow(text, at, t.Origin)
		if !found || t.Type == token.InvalidType {
			return nil, false
		}
		switch at = to; {
		case t.Type == token.CommentType:
			entries = append(entries, comment(text, from, to))
		case t.Indicator != token.NotIndicator && t.Indicator != token.QuotedScalarIndicator, from == to:
		case t.Type == token.DocumentHeaderType, t.Type == token.DocumentEndType, t.Prev != nil && (t.Prev.Type == token.AnchorType || t.Prev.Type == token.AliasType):
		case t.Next != nil && t.Next.Type == token.MappingValueType:
			// A key that follows another key opens a mapping.
			if len(entries) == 0 || entries[len(entries)-1].Key != key {
				section = key + "@" + strconv.Itoa(from)
			}
			key = t.Value
		default:
			entries = append(entries, Entry{Key: key, Section: section, Value: strings.TrimSpace(t.Value), From: from, To: to, Harmless: t.Type == token.NullType})
		}
	}
	return entries, strings.TrimSpace(text[at:]) == ""
}

// follow finds a token's text at a position, whatever space is in or before it.
func follow(text string, at int, origin string) (from, to int, found bool) {
	from, to = -1, at
	for word := range strings.FieldsSeq(origin) {
		if to = skipSpace(text, to, " \t\r\n"); !strings.HasPrefix(text[to:], word) {
			return 0, 0, false
		}
		if from < 0 {
			from = to
		}
		to += len(word)
	}
	return max(from, at), to, true
}

// tomlReader gathers the values of a document.
type tomlReader struct {
	unstable.Parser
	text    string
	entries []Entry
}

func tomlEntries(text string) ([]Entry, bool) {
	if tooDeep(text) {
		return nil, false
	}
	r := tomlReader{Parser: unstable.Parser{KeepComments: true}, text: text}
	r.Reset([]byte(text))
	for section := ""; r.NextExpression(); {
		for node := r.Expression(); node != nil; node = node.Next() {
			if node.Kind == unstable.Table || node.Kind == unstable.ArrayTable {
				section = lastKey(node) + "@" + strconv.Itoa(len(r.entries))
			} else {
				r.value(node, "", section)
			}
		}
	}
	slices.SortFunc(r.entries, func(a, b Entry) int { return a.From - b.From })
	return r.entries, r.Error() == nil
}

func lastKey(node *unstable.Node) (key string) {
	for parts := node.Key(); parts.Next(); {
		key = string(parts.Node().Data)
	}
	return key
}

func (r *tomlReader) value(node *unstable.Node, key, section string) {
	from, to := int(node.Raw.Offset), int(node.Raw.Offset+node.Raw.Length)
	switch node.Kind {
	case unstable.KeyValue:
		r.value(node.Value(), lastKey(node), section)
	case unstable.Comment, unstable.Array, unstable.InlineTable:
		if node.Kind == unstable.Comment {
			r.entries = append(r.entries, comment(r.text, from, to))
		}
		for children := node.Children(); children.Next(); {
			r.value(children.Node(), key, section)
		}
	default:
		r.entries = append(r.entries, Entry{Key: key, Section: section, Value: string(node.Data), From: from, To: to})
	}
}
