package meaning

import (
	"bytes"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
)

// markdown returns the front matter's value and the page that the rest makes.
func markdown(text []byte) ([]byte, bool) {
	said := append(letters(text), 0)
	if rest, ok := bytes.CutPrefix(text, []byte("---\n")); ok {
		if front, body, closed := bytes.Cut(rest, []byte("\n---\n")); closed {
			if value, ok := yamlValue(front); ok {
				front = value
			}
			said, text = append(append(said, front...), 0), body
		}
	}
	var page strings.Builder
	doc := parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser())).Parse(text)
	renderer := html.New(html.WithUnsafe(), html.WithExtensions(extension.NewTableHTMLRenderer(), extension.NewStrikethroughHTMLRenderer()))
	if renderer.Render(&page, text, doc) != nil {
		return nil, false
	}
	// Blank lines make a list's items paragraphs, and white space counts only in code.
	spaced := strings.NewReplacer("<p>", " ", "</p>", " ", "<li>", "<li> ", "</li>", " </li>")
	for rest := page.String(); rest != ""; {
		var prose, code string
		prose, rest, _ = strings.Cut(rest, "<pre>")
		code, rest, _ = strings.Cut(rest, "</pre>")
		said = append(said, strings.Join(strings.Fields(spaced.Replace(prose)), " ")+"\x00"+code+"\x00"...)
	}
	return said, true
}

// maxYAML is far above any front matter, and bounds how deep the parser goes.
const maxYAML = 16 << 10

func yamlValue(text []byte) ([]byte, bool) {
	// Heeler writes no alias, and a few of them can stand for gigabytes.
	if len(text) > maxYAML || slices.ContainsFunc(lexer.Tokenize(string(text)), func(t *token.Token) bool { return t.Type == token.AliasType }) {
		return nil, false
	}
	value, err := yaml.YAMLToJSON(text)
	return append(value, letters(text)...), err == nil
}
