package secret

import "strings"

const redacted = "[redacted]"

// Redact makes a command fit for a message or a log. Besides credentials it
// hides whatever follows a label such as "password=": a message loses little by that.
func Redact(text string) string {
	var b strings.Builder
	done := 0
	for _, m := range disjoint(append(Search(text), likely(text)...)) {
		b.WriteString(text[done:m.From])
		b.WriteString(redacted)
		done = m.To
	}
	return b.String() + text[done:]
}

func likely(text string) (spans []Match) {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	search := string(lower)
	for _, label := range [...]string{
		"password=", "passwd=", "pass=", "token=", "secret=", "key=", "bearer ", "authorization: basic ", "authorization: token ",
		"key: ", "token: ", "--password ", "--token ", " -u ", "--user ", "://",
	} {
		for at := 0; ; {
			n := strings.Index(search[at:], label)
			if n < 0 {
				break
			}
			from := len(text) - len(strings.TrimLeft(text[at+n+len(label):], `"'`))
			length := strings.IndexAny(text[from:], " \t\r\n\"'`&")
			if length < 0 {
				length = len(text) - from
			}
			if s, ok := hidden(label, text, from, from+length); ok {
				spans = append(spans, s)
			}
			if at = from; label != "://" {
				at += length
			} else {
				at += max(0, length-256)
			}
		}
	}
	return spans
}

// hidden returns the part of the value after a label that may be secret.
func hidden(label, text string, from, to int) (Match, bool) {
	value := text[from:to]
	if label == "://" {
		authority, _, _ := strings.Cut(value, "/")
		value = authority[:max(0, strings.LastIndexByte(authority, '@'))]
	}
	if label == "://" || label == " -u " || label == "--user " {
		user, password, _ := strings.Cut(value, ":")
		from, value = from+len(user)+1, password
	}
	return Match{From: from, To: from + len(value)}, value != "" && value[0] != '$' && !strings.HasPrefix(value, redacted)
}
