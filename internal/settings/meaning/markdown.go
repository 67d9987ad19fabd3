package meaning

import (
	"bytes"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
)

// markdown returns the front matter's value and the page that the rest makes.
func (d *Digests) markdown(text []byte) ([]byte, bool) {
	said := append(letters(text), 0)
	if rest, ok := bytes.CutPrefix(text, []byte("---\n")); ok {
		if front, body, closed := bytes.Cut(rest, []byte("\n---\n")); closed {
			if value, ok := yamlValue(front); ok {
				front = value
			}
			said, text = append(append(said, front...), 0), body
		}
	}
	once, _ := d.pages.LoadOrStore(string(text), sync.OnceValues(func() ([]byte, bool) { return page(text) }))
	shown, ok := once.(func() ([]byte, bool))()
	return append(said, shown...), ok
}

// press holds what it takes to make a page, which costs more to set up than to use.
type press struct {
	parser   parser.Parser
	renderer html.Renderer
	spaced   *strings.Replacer
}

var presses = sync.Pool{New: newPress}

func newPress() any {
	return &press{
		parser:   parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser())),
		renderer: html.New(html.WithUnsafe(), html.WithExtensions(extension.NewTableHTMLRenderer(), extension.NewStrikethroughHTMLRenderer())),
		// Blank lines make a list's items paragraphs, and white space counts only in code.
		spaced: strings.NewReplacer("<p>", " ", "</p>", " ", "<li>", "<li> ", "</li>", " </li>"),
	}
}

func page(text []byte) (said []byte, ok bool) {
	p := presses.Get().(*press)
	defer presses.Put(p)
	var page strings.Builder
	if p.renderer.Render(&page, text, p.parser.Parse(text)) != nil {
		return nil, false
	}
	for rest := page.String(); rest != ""; {
		var prose, code string
		prose, rest, _ = strings.Cut(rest, "<pre>")
		code, rest, _ = strings.Cut(rest, "</pre>")
		said = append(said, strings.Join(strings.Fields(p.spaced.Replace(prose)), " ")+"\x00"+code+"\x00"...)
	}
	return said, true
}
