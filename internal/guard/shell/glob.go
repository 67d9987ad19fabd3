package shell

import (
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/match"
)

// glob expands a shell pattern in dir, and spells the matches as the pattern
// does. A backslash quotes the next character. Each entry looked at is taken
// from the budget, and the search ends when that is spent.
func glob(v *fsys.View, dir, pattern string, hidden bool, budget *int) []string {
	found := []string{""}
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		slash := "/"
		if i == len(parts)-1 {
			slash = ""
		}
		var next []string
		for _, prefix := range found {
			if *budget--; *budget < 0 {
				return nil
			}
			if !isGlob(part) {
				next = append(next, prefix+unescapeGlob(part)+slash)
				continue
			}
			for _, name := range matching(v, v.Abs(dir, prefix), part, hidden, budget) {
				next = append(next, prefix+name+slash)
			}
		}
		found = next
	}
	if isGlob(parts[len(parts)-1]) {
		return found
	}
	var existing []string
	for _, name := range found {
		if at := v.Abs(dir, name); v.IsDir(at) || !strings.HasSuffix(name, "/") && v.Exists(at) {
			existing = append(existing, name)
		}
	}
	return existing
}

func matching(v *fsys.View, dir, glob string, hidden bool, budget *int) []string {
	hidden = hidden || strings.HasPrefix(glob, ".") || strings.HasPrefix(glob, `\.`)
	if v.Windows {
		glob = strings.ToLower(glob)
	}
	var names []string
	for _, entry := range v.List(dir) {
		*budget--
		name := entry.Name()
		if v.Windows {
			name = strings.ToLower(name)
		}
		if (hidden || name[0] != '.') && match.Name(glob, name) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// isGlob reports whether the pattern has a wildcard that is not quoted.
func isGlob(pattern string) bool {
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '*', '?':
			return true
		case '[', '{':
			if strings.ContainsAny(pattern[i:min(len(pattern), i+maxClass)], "]}") {
				return true
			}
		}
	}
	return false
}

// maxClass bounds the search for a closing bracket.
const maxClass = 256

// escapeGlob quotes the wildcards in text.
func escapeGlob(text string) string {
	const special = `\*?[]{}`
	if !strings.ContainsAny(text, special) {
		return text
	}
	var b strings.Builder
	for i := range len(text) {
		if strings.IndexByte(special, text[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// unescapeGlob removes the backslashes that quote a character.
func unescapeGlob(pattern string) string {
	if !strings.Contains(pattern, `\`) {
		return pattern
	}
	var b strings.Builder
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		b.WriteByte(pattern[i])
	}
	return b.String()
}
