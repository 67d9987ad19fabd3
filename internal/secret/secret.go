// Package secret recognises private keys and access tokens by the formats
// that their issuers gave them for this purpose. It does not guess from entropy
// or from a variable's name, because that would stop ordinary code.
package secret

import (
	"slices"
	"strings"
)

// format is a kind of token: a prefix, and then a run of token characters.
type format struct {
	kind string
	// stem starts every prefix, and is what the text is searched for.
	stem string
	// prefixes are separated by spaces.
	prefixes string
	// extra holds the characters that may follow, besides letters and digits.
	extra    string
	min, max int
}

var formats = []format{
	{"an AWS access key", "AKIA", "AKIA", "", 16, 16},
	{"an AWS access key", "ASIA", "ASIA", "", 16, 16},
	{"a GitHub token", "gh", "ghp_ gho_ ghu_ ghs_ ghr_", "", 36, 255},
	{"a GitHub token", "github_pat_", "github_pat_", "_", 50, 255},
	{"a GitLab token", "glpat-", "glpat-", "_-", 20, 255},
	{"a Slack token", "xox", "xoxb- xoxp- xoxa- xoxr- xoxs-", "-", 24, 255},
	{"a Slack webhook", "hooks.slack.com/services/T", "hooks.slack.com/services/T", "/", 40, 80},
	{"a Stripe key", "sk_live_", "sk_live_", "", 20, 255},
	{"a Stripe key", "rk_live_", "rk_live_", "", 20, 255},
	{"an Anthropic key", "sk-ant-", "sk-ant-", "_-", 32, 255},
	{"an OpenAI key", "sk-", "sk-proj- sk-svcacct- sk-admin-", "_-", 32, 255},
	{"an OpenAI key", "sk-", "sk-", "", 48, 48},
	{"a Google API key", "AIza", "AIza", "_-", 35, 35},
	{"a Google client secret", "GOCSPX-", "GOCSPX-", "_-", 28, 28},
	{"an npm token", "npm_", "npm_", "", 36, 36},
	{"a PyPI token", "pypi-AgE", "pypi-AgE", "_-", 50, 1024},
	{"a Hugging Face token", "hf_", "hf_", "", 34, 34},
	{"a SendGrid key", "SG.", "SG.", "_-.", 66, 67},
	{"a Docker token", "dckr_pat_", "dckr_pat_", "_-", 27, 64},
	{"a DigitalOcean token", "dop_v1_", "dop_v1_", "", 64, 64},
	{"a Shopify token", "shpat_", "shpat_", "", 32, 32},
	{"a Vault token", "hvs.", "hvs.", "_-", 24, 255},
	{"an age key", "AGE-SECRET-KEY-1", "AGE-SECRET-KEY-1", "", 58, 58},
}

// span is where a credential lies in a text.
type span struct {
	kind     string
	from, to int
}

// Find reports whether the text holds a credential, and names its kind.
func Find(text string) (kind string, found bool) {
	scan(text, func(s span) bool {
		kind, found = s.kind, true
		return false
	})
	return kind, found
}

func scan(text string, yield func(span) bool) {
	if len(text) < minKeyLine || !privateKeys(text, yield) {
		return
	}
	for i := range formats {
		f := &formats[i]
		for at := 0; ; at += len(f.stem) {
			n := strings.Index(text[at:], f.stem)
			if n < 0 {
				break
			}
			at += n
			if end, ok := f.matchAt(text, at); ok && !yield(span{f.kind, at, end}) {
				return
			}
		}
	}
}

func (f *format) matchAt(text string, at int) (end int, ok bool) {
	// A token starts a word, unless it follows an escape such as \n.
	if at > 0 && isAlphanumeric(text[at-1]) && (at < 2 || text[at-2] != '\\') {
		return 0, false
	}
	for prefix := range strings.SplitSeq(f.prefixes, " ") {
		if rest, found := strings.CutPrefix(text[at:], prefix); found {
			body := rest[:run(rest[:min(len(rest), f.max+1)], f.extra)]
			return at + len(prefix) + len(body), f.min <= len(body) && len(body) <= f.max && !sample(body) && (!f.upper() || body == strings.ToUpper(body))
		}
	}
	return 0, false
}

// upper reports whether the format is all capitals, as its prefix shows.
func (f *format) upper() bool { return f.extra == "" && f.prefixes == strings.ToUpper(f.prefixes) }

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// run returns the length of the token characters that the text starts with.
func run(text, extra string) int {
	for i := range len(text) {
		if !isAlphanumeric(text[i]) && strings.IndexByte(extra, text[i]) < 0 {
			return i
		}
	}
	return len(text)
}

// sample reports whether a token's body is a placeholder or a documented example.
func sample(body string) bool {
	lower := strings.ToLower(body)
	marks := []string{"example", "xxxxxx", "00000000", "your", "placeholder", "redacted", "replace", "changeme", "dummy", "sample"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(lower, mark) }) ||
		strings.HasPrefix(body, "16C7e42F292c6912E7710c838347Ae178B4a") || // in GitHub's manual
		strings.Count(body, "-")+strings.Count(body, "_") > 3 && body == lower && !strings.ContainsAny(body, "0123456789") // words
}

// minKeyLine is the least key material that makes a header more than a mention.
const minKeyLine = 20

func privateKeys(text string, yield func(span) bool) bool {
	const header = "PRIVATE KEY"
	for at := 0; ; {
		n := strings.Index(text[at:], header)
		if n < 0 {
			return true
		}
		begins := strings.Contains(text[max(0, at+n-24):at+n], "-----BEGIN ")
		at += n + len(header)
		rest, closed := strings.CutPrefix(strings.TrimPrefix(text[at:], " BLOCK"), "-----")
		if !begins || !closed || !hasKeyMaterial(rest[:min(len(rest), 512)]) {
			continue
		}
		from := len(text) - len(rest)
		body, _, _ := strings.Cut(rest, "-----END")
		if at = from + len(body); !yield(span{"a private key", from, at}) {
			return false
		}
	}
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

const redacted = "[redacted]"

// Redact replaces each credential in the text. It also hides what is merely
// likely to be one, such as a URL's password: a message loses little by that.
func Redact(text string) string {
	var spans []span
	scan(text, func(s span) bool {
		spans = append(spans, s)
		return true
	})
	spans = append(spans, likely(text)...)
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var b strings.Builder
	done := 0
	for _, s := range spans {
		if s.from >= done {
			b.WriteString(text[done:s.from])
			b.WriteString(redacted)
		}
		done = max(done, s.to)
	}
	return b.String() + text[done:]
}

func likely(text string) (spans []span) {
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
func hidden(label, text string, from, to int) (span, bool) {
	value := text[from:to]
	if label == "://" {
		authority, _, _ := strings.Cut(value, "/")
		value = authority[:max(0, strings.LastIndexByte(authority, '@'))]
	}
	if label == "://" || label == " -u " || label == "--user " {
		user, password, _ := strings.Cut(value, ":")
		from, value = from+len(user)+1, password
	}
	return span{from: from, to: from + len(value)}, value != "" && value[0] != '$' && !strings.HasPrefix(value, redacted)
}
