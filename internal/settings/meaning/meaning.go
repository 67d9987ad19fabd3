// Package meaning tells a formatter's changes from an edit. It digests what a
// Markdown, YAML or JavaScript file says, without how it is laid out.
package meaning

import (
	"bytes"
	"path"
	"sync"
	"unicode"

	"heeler/internal/fsys"
	"heeler/internal/settings/splice"
)

// maxSize bounds the text that is parsed.
const maxSize = 1 << 20

// Of returns the digest for a file of that name. It is "" if the text is too
// large, in another language or not valid, and then only its bytes can tell.
func Of(name string, data []byte) string { return new(Digests).Of(name, data) }

// Digests makes many digests, also at once. Each client's copy of a rule has the same
// text below its front matter, and that is read only once.
type Digests struct{ pages sync.Map }

// Of is the function Of.
func (d *Digests) Of(name string, data []byte) string {
	var read func([]byte) ([]byte, bool)
	switch path.Ext(name) {
	case ".md", ".mdc":
		read = d.markdown
	case ".yaml", ".yml":
		read = yamlValue
	case ".js", ".mjs":
		read = script
	}
	if read == nil || len(data) > maxSize {
		return ""
	}
	said, ok := read(fsys.Normalize(data))
	if !ok {
		return ""
	}
	return splice.Hash(said)
}

// Same reports whether two texts for a file of that name differ in layout at most.
func Same(name string, a, b []byte) bool {
	if bytes.Equal(fsys.Normalize(a), fsys.Normalize(b)) {
		return true
	}
	digest := Of(name, a)
	return digest != "" && digest == Of(name, b)
}

// letters returns nothing else of a text. A model reads the source, and so also
// what a parser drops: a comment, a spare table cell, an unused link definition.
func letters(text []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, text)
}
