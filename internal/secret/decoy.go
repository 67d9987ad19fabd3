package secret

import (
	"strings"

	"heeler/internal/fsys"
)

// DecoyWord begins every made-up value of a decoy.
const DecoyWord = "heeler-decoy"

// Decoy returns a stand-in for a secret file, with the same keys in the same
// format. Each value that is not Harmless gives way to one that says what it is,
// such as heeler-decoy-API_KEY, and comments lose their text.
func Decoy(name string, content []byte) []byte {
	text := string(fsys.Normalize(content))
	file := Parse(name, text)
	decoy, done := make([]byte, 0, len(text)), 0
	for _, e := range file.Entries {
		if !e.Harmless {
			decoy = append(append(decoy, text[done:e.From]...), standIn(e, text[e.From:e.To], file.Format)...)
			done = e.To
		}
	}
	return append(decoy, text[done:]...)
}

// standIn returns what takes the place of a value as it is written.
func standIn(e Entry, written string, format Format) string {
	value := strings.TrimSuffix(DecoyWord+"-"+label(e.Key, '_'), "-")
	// A program that parses a URL gets as far as connecting, and then names the host.
	if scheme, rest, isURL := strings.Cut(e.Value, "://"); isURL && len(scheme) <= 24 && run(scheme, "+:") == len(scheme) && !Random(scheme) {
		login := ""
		if parseAddress(rest).user != "" {
			login = DecoyWord + ":" + DecoyWord + "@"
		}
		value = scheme + "://" + login + first(strings.ReplaceAll(strings.ToLower(value), "_", "-"), 60) + ".invalid/" + DecoyWord
	}
	switch quote := first(written, 1); {
	case e.Comment && e.Key == "":
		return ""
	case format == Lines || format == PEM || format == Binary:
		return value
	case len(written) > 1 && strings.ContainsAny(quote, "\"'`") && strings.HasSuffix(written, quote):
		return quote + value + quote
	case format == INI && quote == "[":
		return `["` + value + `"]`
	case format == JSON || format == TOML:
		return `"` + value + `"`
	}
	return value
}

// label makes a key safe to stand in any format without quotes.
func label(key string, filler rune) string {
	if _, name, scoped := strings.Cut(key, "/:"); scoped {
		key = name
	}
	return strings.Map(func(r rune) rune {
		if r < 128 && isAlphanumeric(byte(r)) || r == '_' || r == '-' {
			return r
		}
		return filler
	}, first(key, maxName))
}

// DecoyIn reports whether a text holds a value of a decoy, and names the key of
// the first that has one.
func DecoyIn(text string) (key string, found bool) {
	_, rest, found := strings.Cut(text, DecoyWord+"-")
	if !found {
		return "", strings.Contains(text, DecoyWord)
	}
	key = rest[:run(first(rest, maxName), "_-")]
	if strings.HasPrefix(rest[len(key):], ".invalid") {
		key = strings.ToUpper(strings.ReplaceAll(key, "-", "_"))
	}
	return key, true
}
