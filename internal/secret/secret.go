// Package secret knows what a credential looks like, and nothing else in Heeler
// does. It answers for three things:
//
//   - any text: [Search] finds vendors' tokens, JWTs, passwords in URLs, private
//     keys, and random-looking values assigned to secret names;
//   - a name: [Named] and [HarmlessName] judge a variable or a key;
//   - a secret file: [Parse] gives its keys and values with their positions.
//
// On these stand [Decoy], a harmless copy of a secret file, and [Redactor], which
// takes secrets out of what a tool prints.
//
// Code such as `token = loadToken(ctx)`, placeholders and the samples in
// vendors' manuals are no credentials. All work is linear in the text, and none
// is done before the first call.
package secret

import (
	"slices"
	"strings"
)

// Match is a credential in a text.
type Match struct {
	// Kind says what it is, such as "a GitHub token".
	Kind string
	// Name is the name that it is assigned to, if only that gives it away.
	Name string
	// From and To are its offsets.
	From, To int
}

// Search returns the credentials in a text, in order. They do not overlap.
func Search(text string) []Match {
	return disjoint(slices.Concat(privateKeys(text, false), tokens(text, false), labelled(text)))
}

// Find names the first private key or token of the best-known vendors in a
// text. This is all that a version 1 policy knows, so it must not grow.
func Find(text string) (kind string, found bool) {
	if matches := append(privateKeys(text, true), tokens(text, true)...); len(matches) > 0 {
		return matches[0].Kind, true
	}
	return "", false
}

// disjoint sorts matches, and lets the first of two that overlap take in the other.
func disjoint(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return a.From - b.From })
	kept := matches[:0]
	for _, m := range matches {
		if last := len(kept) - 1; last >= 0 && m.From < kept[last].To {
			kept[last].To = max(kept[last].To, m.To)
		} else {
			kept = append(kept, m)
		}
	}
	return kept
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool       { return isLower(c | 0x20) }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }

const digits, hexDigits = "0123456789", "0123456789abcdefABCDEF"

// run returns how many letters, digits and extra characters the text starts with.
func run(text, extra string) int {
	for i := range len(text) {
		if !isAlphanumeric(text[i]) && strings.IndexByte(extra, text[i]) < 0 {
			return i
		}
	}
	return len(text)
}

// runBack is run from the end of the text.
func runBack(text, extra string) int {
	for i := len(text) - 1; i >= 0; i-- {
		if !isAlphanumeric(text[i]) && strings.IndexByte(extra, text[i]) < 0 {
			return len(text) - 1 - i
		}
	}
	return len(text)
}

// last returns the last n bytes of a text, or all of it.
func last(text string, n int) string { return text[max(0, len(text)-n):] }

// first returns the first n bytes of a text, or all of it.
func first(text string, n int) string { return text[:min(len(text), n)] }

// oneOf reports whether a word is in a list of words with spaces between them.
func oneOf(word, list string) bool {
	for at := 0; word != "" && !strings.Contains(word, " "); at++ {
		n := strings.Index(list[at:], word)
		if n < 0 {
			break
		}
		at += n
		if end := at + len(word); (at == 0 || list[at-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
	}
	return false
}

// holdsAny reports whether the text holds one of a list of words.
func holdsAny(text, list string) bool {
	for word := range strings.SplitSeq(list, " ") {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}
