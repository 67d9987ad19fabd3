package secret

import (
	"strings"
	"sync"
)

// opening is one prefix of a format.
type opening struct {
	*format
	prefix string
	basic  bool
}

// openings holds the prefixes by their first byte, from the first search on.
var openings struct {
	once    sync.Once
	byFirst [256][]opening
}

func openingsByFirst() *[256][]opening {
	openings.once.Do(func() {
		for n, formats := range [...][]format{basicFormats, moreFormats} {
			for i := range formats {
				for prefix := range strings.SplitSeq(formats[i].prefixes, " ") {
					openings.byFirst[prefix[0]] = append(openings.byFirst[prefix[0]], opening{&formats[i], prefix, n == 0})
				}
			}
		}
	})
	return &openings.byFirst
}

// startsWord reports whether a token may start here: not within a word, unless
// that is an escape such as \n.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlphanumeric(text[at-1]) || at > 1 && text[at-2] == '\\'
}

// tokens finds what vendors have marked with a prefix.
func tokens(text string, onlyBasic bool) (matches []Match) {
	if len(text) < minKeyLine {
		return nil
	}
	byFirst, failedUntil := openingsByFirst(), 0
	for at := 0; at < len(text)-1; at++ {
		if len(byFirst[text[at]]) == 0 || !startsWord(text, at) {
			continue
		}
		for _, o := range byFirst[text[at]] {
			if o.prefix[1] != text[at+1] || !o.basic && (onlyBasic || at < failedUntil) || !strings.HasPrefix(text[at:], o.prefix) {
				continue
			}
			body := o.body(text[at:])
			end := at + len(o.prefix) + len(body)
			if o.fits(body) {
				matches, at = append(matches, Match{Kind: o.kind, From: at, To: end}), end-1
				break
			}
			// Text that repeats a prefix would have its long body measured again and again.
			if len(body) > 255 {
				failedUntil = end
			}
		}
	}
	return matches
}

// body returns what follows the prefix, up to one character more than fits.
func (o opening) body(text string) string {
	rest := first(text[len(o.prefix):], o.max+1)
	if body := rest[:run(rest, o.extra)]; o.basic || len(body) > o.max {
		return body
	}
	return strings.TrimRight(rest[:run(rest, o.extra)], ".")
}

func (o opening) fits(body string) bool {
	switch {
	case len(body) < o.min || len(body) > o.max || sample(body):
		return false
	case o.basic:
		// A format is all capitals if its prefix is.
		return o.extra != "" || o.prefix != strings.ToUpper(o.prefix) || body == strings.ToUpper(body)
	case o.prefix == "eyJ":
		return signedJWT(body) && !documented(body)
	}
	return Random(body) && !documented(body)
}

// signedJWT reports whether the text has a header, claims and a signature.
func signedJWT(text string) bool {
	parts := strings.Split(text, ".")
	return len(parts) == 3 && strings.HasPrefix(parts[1], "ey") && Random(parts[2])
}

// sample reports whether a token's body is a placeholder. Version 1 relies on
// it, so further samples go into documented.
func sample(body string) bool {
	lower := strings.ToLower(body)
	return holdsAny(lower, "example xxxxxx 00000000 your placeholder redacted replace changeme dummy sample") ||
		strings.HasPrefix(body, "16C7e42F292c6912E7710c838347Ae178B4a") || // in GitHub's manual
		strings.Count(body, "-")+strings.Count(body, "_") > 3 && body == lower && !strings.ContainsAny(body, digits) // words
}

// documented reports whether the text holds a sample from a vendor's manual.
func documented(text string) bool {
	for _, part := range [...]string{
		"eyJzdWIiOiIxMjM0NTY3ODkw",       // jwt.io: the subject 1234567890
		"eyJpc3MiOiJqb2Ui",               // RFC 7519: the issuer joe
		"eyJpc3MiOiJzdXBhYmFzZS1kZW1v",   // Supabase's local keys: the issuer supabase-demo
		"4eC39HqLyjWD", "BQokikJOvBiI2H", // Stripe's test keys
		"Eby8vdM02xNOcqFl", "C2y6yDjf5/R+ob0N", // Azure's storage and Cosmos DB emulators
		"QWxhZGRpbjpvcGVuIHNlc2FtZQ",              // RFC 7617
		"2YotnFZFEjr1zCsi", "tGzv3JOkF0XG5Qx2TlK", // RFC 6749
	} {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
