package secret

import "strings"

const (
	privateKey = "a private key"
	keyHeader  = "PRIVATE KEY"
	// minKeyLine is the least key material that makes a header more than a mention.
	minKeyLine  = 20
	fullKeyLine = 64
)

// privateKeys finds what lies between the header and the footer of each key.
func privateKeys(text string, onlyBasic bool) (matches []Match) {
	for at := 0; ; {
		from := keyBody(text, at)
		if from < 0 {
			return matches
		}
		at = from
		// A tool may put a number or a file's name before each line.
		start, _, _ := strings.Cut(first(text[from:], 512), "-----")
		if hasKeyMaterial(first(text[from:], 512)) || !onlyBasic && longestRun(start, "+/") >= fullKeyLine && !sample(start) {
			length, _ := keyLength(text[from:])
			at += length
			matches = append(matches, Match{Kind: privateKey, From: from, To: at})
		}
	}
}

// keyBody returns the end of the next private key's header, or -1.
func keyBody(text string, at int) int {
	for {
		n := strings.Index(text[at:], keyHeader)
		if n < 0 {
			return -1
		}
		begins := strings.Contains(last(text[:at+n], 24), "-----BEGIN ")
		at += n + len(keyHeader)
		if rest, closed := strings.CutPrefix(strings.TrimPrefix(text[at:], " BLOCK"), "-----"); begins && closed {
			return len(text) - len(rest)
		}
	}
}

// keyLength measures a key's body, and says whether more text could add to it.
// A key that is cut short, as by head, ends with its last line of material.
func keyLength(body string) (length int, open bool) {
	body, after, dashes := strings.Cut(body, "-----")
	if dashes && strings.HasPrefix(after, "END") {
		return len(body), false
	}
	// The headers of an encrypted key and a last short line hold no material.
	const maxBareLines = 5
	at, bare := 0, 0
	for line := range strings.Lines(body) {
		if at += len(line); longestRun(line, "+/=") >= minKeyLine {
			length, bare = at-len(line)+len(strings.TrimRight(line, "\r\n")), 0
		} else if bare++; bare > maxBareLines {
			return length, false
		}
	}
	return length, !dashes || after == first("END", len(after))
}

func longestRun(text, extra string) (longest int) {
	for text != "" {
		n := run(text, extra)
		longest, text = max(longest, n), text[min(n+1, len(text)):]
	}
	return longest
}

// hasKeyMaterial looks for base64 at the start of a line or a string, before
// the key's end: right after the header, or else too long and mixed for a name.
func hasKeyMaterial(text string) bool {
	text, _, _ = strings.Cut(text, "-----END")
	text = strings.NewReplacer(`\r`, "", `\n`, "\n", `"`, "\n", "'", "\n", "`", "\n").Replace(text)
	lines := 0
	for line := range strings.Lines(text) {
		line = strings.Trim(line, " \t\r\n+,#\\.")
		material := line[:run(line, "+/=")]
		alone := lines == 0 && material == line
		if len(material) >= minKeyLine && (alone || len(material) >= 2*minKeyLine && strings.ContainsAny(material, "0123456789")) {
			return !sample(material)
		}
		if line != "" {
			lines++
		}
	}
	return false
}
