package match

import (
	"slices"
	"strings"
)

// Sieve rules out most files of a large tree by their name alone, so that a
// walk need not try every pattern on every file. It never rules out a file
// that one of its patterns covers.
type Sieve struct {
	// patterns end in their last part that is more than a wildcard.
	patterns []string
	names    map[string]bool
	suffixes []string
	globs    []sieveGlob
	all      bool
}

// sieveGlob is a glob with a text that is in every name it matches. Looking for
// that costs a fraction of matching.
type sieveGlob struct{ glob, literal string }

// longestLiteral returns the longest plain text before a glob's first bracket,
// brace or escape, or after its last.
func longestLiteral(glob string) (longest string) {
	if first := strings.IndexAny(glob, `[{\`); first >= 0 {
		glob = glob[:first] + "*" + glob[max(first, strings.LastIndexAny(glob, `]}\`))+1:]
	}
	for run := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == '*' || r == '?' }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// NewSieve makes a sieve for path patterns.
func NewSieve(patterns []string) *Sieve {
	s := &Sieve{names: make(map[string]bool, len(patterns))}
	for _, pattern := range patterns {
		s.add(ParseGlob(Fold(pattern)))
	}
	return s
}

func (s *Sieve) add(g Glob) {
	parts := strings.Split(g.Text, "/")
	for len(parts) > 0 && strings.Trim(parts[len(parts)-1], "*") == "" {
		parts = parts[:len(parts)-1]
	}
	// A brace or bracket may span a slash, so that the last part means nothing.
	if len(parts) == 0 || len(parts) > 1 && strings.ContainsAny(parts[len(parts)-1], "}]") && !balanced(parts[len(parts)-1]) {
		s.all = true
		return
	}
	pattern := strings.Join(parts, "/")
	if g.Home {
		pattern = "~/" + pattern
	} else if g.Anchored {
		pattern = "/" + pattern
	}
	s.patterns = append(s.patterns, pattern)
	switch last := parts[len(parts)-1]; {
	case !strings.ContainsAny(last, wildcards):
		s.names[last] = true
	case last[0] == '*' && !strings.ContainsAny(last[1:], wildcards):
		s.suffixes = append(s.suffixes, last[1:])
	default:
		s.globs = append(s.globs, sieveGlob{last, longestLiteral(last)})
	}
}

func balanced(part string) bool {
	return strings.Count(part, "{") == strings.Count(part, "}") && strings.Count(part, "[") == strings.Count(part, "]")
}

// Name reports whether a file or folder may be covered because of its own name.
func (s *Sieve) Name(name string) bool {
	name = Fold(name)
	return s.all || s.names[name] ||
		slices.ContainsFunc(s.suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) ||
		slices.ContainsFunc(s.globs, func(g sieveGlob) bool { return strings.Contains(name, g.literal) && Name(g.glob, name) })
}

// Path reports whether a file may be covered because of any name on its path.
func (s *Sieve) Path(rel string) bool {
	for name := range strings.SplitSeq(rel, "/") {
		if s.Name(name) {
			return true
		}
	}
	return false
}

// Within reports whether files in the folder may be covered whatever their name.
func (s *Sieve) Within(folder Place) bool { return s.all || AnyPath(s.patterns, folder) }
