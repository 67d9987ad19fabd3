package flow

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"heeler/internal/guard/shell/program"
	"heeler/internal/match"
	"heeler/internal/secret"
)

// Filter says what a program leaves of its input. Zero is all of it.
type Filter uint8

// The filters. They add up along a pipeline.
const (
	// Names leaves what precedes "=" in each line.
	Names Filter = 1 << iota
	// Glimpse leaves too little of one value to use it, but much of a file.
	Glimpse
	// Harmless leaves the lines of variables such as PATH, and Settings those of
	// variables that are named in full and not as credentials.
	Harmless
	Settings
	// Unrelated leaves what a search for no secret word finds.
	Unrelated
	filters = 1 << iota

	// Nothing leaves a count, a checksum or an exit status.
	Nothing Filter = 1<<8 - 1
)

// MaxGlimpse is how many characters of a credential tell no more than its kind.
const MaxGlimpse = 8

// Of returns what a program prints of its input and its files. It reports false
// for one that is no mere filter.
func Of(c *program.Invocation) (f Filter, isFilter bool) {
	scripts := strings.Join(c.All(program.Pattern), "\n")
	switch name := c.Program; {
	case c.Reader == "grep" || name == "git" && c.Sub == "grep":
		return search(c), true
	case c.Reader == "sed":
		return sed(scripts), true
	case c.Reader == "awk":
		return awk(scripts, splitsAtEquals(c, "-F")), true
	case match.Listed("jq gojq jaq yq", name):
		return query(scripts), true
	case name == "cut":
		return cut(c), true
	case name == "openssl":
		return openssl(c), true
	case name == "head" && glimpse(c.Value("-c")), name == "tail" && glimpse(c.Value("-c")):
		return Glimpse, true
	case match.Listed("wc sum cksum md5 md5sum shasum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum b3sum xxhsum", name),
		name == "cmp" && !c.Has("-b", "-l", "--verbose", "--print-bytes"), name == "diff" && c.Has("-q", "--brief"),
		name == "git" && c.Sub == "hash-object" && !c.Has("-w"), name == "certutil" && slices.Contains(c.Words, "-hashfile"):
		return Nothing, true
	}
	return 0, match.Listed("cat tac zcat head tail ghead gtail sort uniq shuf less more most view rev strings od hexdump hd xxd expand unexpand fold fmt pr "+
		"column comm join nl bat batcat paste base64 base32 iconv tr tee sponge diff colordiff sdiff cmp dos2unix gzip gunzip envsubst gron fx", c.Program)
}

func glimpse(count string) bool {
	n, err := strconv.ParseUint(count, 10, 8)
	return err == nil && n <= MaxGlimpse
}

func matches(pattern, text string) bool {
	matched, _ := regexp.MatchString(pattern, text)
	return matched
}

func search(c *program.Invocation) Filter {
	patterns := c.All(program.Pattern)
	pattern := strings.Join(patterns, "|")
	switch {
	case c.Is(program.Names), c.Has("-c", "--count", "--count-matches", "-q", "--quiet", "--silent"):
		return Nothing
	case c.Has("-A") && !c.Has("-v", "-B", "-C") && glimpse(c.Value("-A")) && wanted(pattern) != 0 && !strings.Contains(strings.ToLower(pattern), "config"):
		return Unrelated // one short section of a listing
	case pattern == "" || showsOtherLines(c):
		return 0
	// What is printed ends at "=": the match alone, or a line with no value.
	case c.Has("-o", "--only-matching") && matches(`^(\^(\\s\*|[\w ()|?+*\\]|\[\^[^\]]*=[^\]]*\]|\[[\w:\[-]+\]+_?\]?)+|[\w|]+|\[[A-Z0-9_-]+\]\\?[+*]=)(=|\(\?==\))?$`, pattern) &&
		!matches(`\\[KSDW]`, pattern), strings.HasSuffix(pattern, "$") && matches(`^\^[^|=.]*=(\\s\*)?\$$`, pattern):
		return Names
	}
	return wanted(pattern)
}

func showsOtherLines(c *program.Invocation) bool {
	return c.Has("-v", "-A", "-B", "-C", "-z", "--passthru", "-U", "--multiline", "-f", "--pre") ||
		slices.ContainsFunc(c.Flags, func(flag string) bool { return flag[1:] >= "0" && flag[1:] <= "9" })
}

// SeeksSettings reports whether a search shows only the lines that it finds, and
// looks for numbers, or for variables by whole names that are no credential's.
func SeeksSettings(c *program.Invocation) bool {
	for choice := range strings.SplitSeq(strings.Join(c.All(program.Pattern), "|"), "|") {
		word := strings.Trim(choice, `^$()\=`)
		whole := matches(`^(\d{2,5}|[A-Z0-9]+(_[A-Z0-9]+)+)$`, word) && !secret.Sensitive(word) && !secretWords(strings.TrimSuffix(word, "_URL"))
		if !whole && wanted(word) != Harmless {
			return false
		}
	}
	return !showsOtherLines(c)
}

// OfCode returns what inline code leaves of its input: one that picks a field
// without a word of credentials leaves something unrelated.
func OfCode(code string) Filter {
	if lower := strings.ToLower(code); matches(`\[['"]\w+['"]\]`, code) && !matches(`env|config|secret|token|pass|key|value|['"]data['"]`, lower) {
		return Unrelated
	}
	return 0
}

// wanted judges a search by the words that it looks for.
func wanted(pattern string) Filter {
	harmless, named, related := true, strings.HasSuffix(pattern, ")="), false
	exact := true
	for choice := range strings.SplitSeq(pattern, "|") {
		word := strings.Trim(strings.NewReplacer(`\b`, "", ".*", "").Replace(choice), `^$()\=" `)
		plain := word != "" && strings.TrimFunc(word, func(r rune) bool {
			return r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
		}) == ""
		harmless = harmless && plain && !match.Listed("env environment", strings.ToLower(word)) &&
			(secret.HarmlessName(word) || match.Listed("java python cuda virtual rust jdk android", strings.ToLower(word)))
		exact = exact && plain && !secret.Sensitive(word) && (named || strings.HasSuffix(strings.TrimSuffix(choice, `\`), "=")) && len(word) > len("_KEY")
		related = related || !plain || secretWords(word)
	}
	switch {
	case harmless:
		return Harmless
	case exact && !related:
		return Settings
	case !related:
		return Unrelated
	}
	return 0
}

// secretWords reports whether a search or a query may be after credentials.
func secretWords(text string) bool {
	return secret.Sensitive(text) || slices.ContainsFunc(match.NameWords(text), func(word string) bool {
		return match.Listed("env environment variables data value values key keys pass auth secret token api url aws stripe", word)
	})
}

// splitsAtEquals also knows "-d=", where the sign is the value and does not introduce it.
func splitsAtEquals(c *program.Invocation, flag string) bool {
	return c.Value(flag) == "=" || slices.Contains(c.Words, flag+"=")
}

func cut(c *program.Invocation) Filter {
	from, to, _ := strings.Cut(c.Value("-c")+c.Value("-b"), "-")
	switch {
	case c.Has("--complement"):
	case splitsAtEquals(c, "-d") && c.Value("-f") == "1":
		return Names
	case (from == "" || from == "1") && glimpse(to):
		return Glimpse
	}
	return 0
}

// sed knows the substitutions that mask each value, such as s/=.*/=***/.
func sed(script string) Filter {
	for command := range strings.FieldsFuncSeq(script, func(r rune) bool { return r == ';' || r == '\n' }) {
		command = strings.TrimSpace(command)
		if len(command) < 4 || command[0] != 's' {
			continue
		}
		parts := strings.Split(command[2:], command[1:2])
		if len(parts) < 3 || strings.Contains(parts[1], "&") || strings.Contains(parts[1], `\2`) {
			continue
		}
		switch pattern := strings.ReplaceAll(parts[0], `\`, ""); {
		case pattern == "." && strings.Contains(parts[2], "g"):
			return Nothing
		case matches(`^\^?(\(|\[[^\]]+\][*+]*|w[*+]|\))*=\)?\.?\.[*+]\$?$`, pattern):
			return Names
		case strings.HasSuffix(strings.TrimRight(pattern, ")"), "@") && strings.Contains(pattern, ":"): // a URL's password
			return Glimpse
		}
	}
	return 0
}

func awk(script string, atEquals bool) Filter {
	// A field that is only measured or tested is not printed.
	used := regexp.MustCompile(`length\(\$\w+\)|\$\w+ *([=!]=|!?~|\?)`).ReplaceAllString(script, "")
	switch {
	case !strings.HasSuffix(strings.TrimSpace(script), "}") || matches(`print *($|[;}>|])|\$[^1]|\$1\d|\} *[^ {}E/!$]`, used):
		return 0
	case !strings.Contains(used, "$"):
		return Nothing
	case atEquals || matches(`FS *= *"="`, script):
		return Names
	}
	return 0
}

// query judges a filter of jq or yq by its last step, and then by its words.
func query(filter string) Filter {
	steps := strings.Split(filter, "|")
	last := strings.TrimSpace(steps[len(steps)-1])
	switch {
	case matches(`^(keys|keys_unsorted|length|type|empty|paths|has\([^()]*\))(\[\])?$`, last) && !strings.Contains(filter, ","):
		return Nothing
	case matches(`\.\w+(\[\d*\])?$`, last) && !secretWords(filter) && !strings.HasSuffix(strings.ToLower(last), "config") && !matches(`(items|services|spec)(\[\d*\])?$`, last):
		return Unrelated
	}
	return 0
}

// openssl knows the commands that print only a digest or the public half of a key.
func openssl(c *program.Invocation) Filter {
	if len(c.Operands) == 0 {
		return 0
	}
	command := c.Operands[0].Text
	if match.Listed("x509 req crl verify dgst md5 sha1 sha256", command) || match.Listed("rsa ec pkey dsa", command) && c.Has("-pubout", "-noout") && !c.Has("-text") {
		return Nothing
	}
	return 0
}
