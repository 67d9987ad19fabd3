package meaning

import (
	"slices"
	"strings"
)

// plainJSON returns what yaml.YAMLToJSON does, for the few forms in which Heeler
// writes a rule's front matter: keys with a word, a quoted text or a list of those.
// A sync has hundreds, on which the library spent a fifth of its time.
func plainJSON(text string) (json []byte, ok bool) {
	var keys, fields []string
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for len(lines) > 0 {
		key, rest, found := strings.Cut(lines[0], ":")
		if !found || !isWord(key) || slices.Contains(keys, key) {
			return nil, false
		}
		var value string
		if lines = lines[1:]; rest == "" {
			value, lines = plainList(lines)
		} else if rest[0] == ' ' {
			value = plainScalar(rest[1:])
		}
		if value == "" {
			return nil, false
		}
		keys, fields = append(keys, key), append(fields, `"`+key+`": `+value)
	}
	return []byte("{" + strings.Join(fields, ", ") + "}\n"), true
}

// plainList reads the items at the start of lines. It returns "" unless all are plain.
func plainList(lines []string) (json string, rest []string) {
	var items []string
	for ; len(lines) > 0 && strings.HasPrefix(lines[0], "  - "); lines = lines[1:] {
		items = append(items, plainScalar(lines[0][len("  - "):]))
	}
	if len(items) == 0 || slices.Contains(items, "") {
		return "", nil
	}
	return "[" + strings.Join(items, ", ") + "]", lines
}

func plainScalar(text string) (json string) {
	switch {
	case text == "true" || text == "false":
		return text
	case isWord(text):
		return `"` + text + `"`
	case len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"':
	case !strings.ContainsFunc(text[1:len(text)-1], func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }):
		return text
	}
	return ""
}

// isWord reports whether text is letters, and hyphens after the first, that YAML takes for nothing else.
func isWord(text string) bool {
	return text != "" && text[0] != '-' && !strings.ContainsFunc(text, func(r rune) bool { return r != '-' && (r|0x20 < 'a' || r|0x20 > 'z') }) &&
		!slices.ContainsFunc([]string{"true", "false", "null"}, func(word string) bool { return strings.EqualFold(word, text) })
}
