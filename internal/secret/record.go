package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// cut ends a text that has been shortened.
const cut = " ..."

// ForRecord makes text from a call fit to be stored or shown later: without the
// values that r knows, without what Redact hides, and at most about limit bytes long.
func (r *Redactor) ForRecord(text string, limit int) string {
	// A message may have been cut through a value already, and its start would go unseen.
	parts := strings.Split(text[:min(len(text), limit+2*maxNeedle)], cut)
	for i, part := range parts[:len(parts)-1] {
		if word := strings.LastIndexFunc(part, unicode.IsSpace) + 1; r.startsValue(part[word:]) {
			parts[i] = part[:word] + redacted
		}
	}

	shown := strings.Join(parts, cut)
	matches, _ := r.find(shown, true)
	shown = string(appendRedacted(nil, shown, 0, len(shown), disjoint(append(matches, likelyNamed(shown)...))))
	if len(shown) <= limit && len(text) <= limit+2*maxNeedle {
		return shown
	}
	for limit = min(limit, len(shown)); limit > 0 && limit < len(shown) && !utf8.RuneStart(shown[limit]); {
		limit--
	}
	return shown[:limit] + cut
}

func likelyNamed(text string) []Match {
	matches := likely(text)
	for i := range matches {
		matches[i].Name = "value"
	}
	return matches
}

// startsValue reports whether a word ends in the start of a value that r knows.
func (r *Redactor) startsValue(word string) bool {
	_, undecided := r.index.find(word, false)
	return len(word)-undecided > 2
}
