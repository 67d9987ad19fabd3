package secret

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// MapStrings returns valid JSON with each string, keys included, as change makes
// it. All else stays byte for byte, and so do pictures and PDFs in base64, in which
// anything can be found by chance.
func MapStrings(doc []byte, change func(string) string) (out []byte, changed bool) {
	for {
		open := bytes.IndexByte(doc, '"')
		if open < 0 {
			return append(out, doc...), changed
		}
		end := open + 1
		for ; end < len(doc)-1 && doc[end] != '"'; end++ {
			if doc[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(doc))
		literal := doc[open:end]
		var text string
		if json.Unmarshal(literal, &text) == nil && !isPicture(text) {
			if other := change(text); other != text {
				literal, changed = quoted(other), true
			}
		}
		out, doc = append(append(out, doc[:open]...), literal...), doc[end:]
	}
}

// quoted leaves <, > and & readable, since a model may get the JSON as text.
func quoted(text string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always can be
	return bytes.TrimSpace(out.Bytes())
}

func isPicture(text string) bool {
	if head, data, isURL := strings.Cut(first(text, 64), ";base64,"); isURL && strings.HasPrefix(head, "data:") {
		text = text[len(first(text, 64))-len(data):]
	}
	signed := func(signature string) bool { return strings.HasPrefix(text, signature) }
	return slices.ContainsFunc([]string{"iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR", "JVBERi0"}, signed) && run(text, "+/=") == len(text)
}
