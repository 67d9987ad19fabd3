package secret

import "strings"

// assignments reads the formats that have a "key = value" on each line.
func assignments(text string, format Format) (entries []Entry) {
	section := ""
	for at := 0; ; {
		if at = skipSpace(text, at, " \t\r\n"); at == len(text) {
			return entries
		}
		end := lineEnd(text, at)
		line := strings.TrimRight(text[at:end], " \t")
		left, _, assigns := strings.Cut(line, "=")
		key := strings.Trim(strings.TrimPrefix(left, "export "), " \t\"")
		switch {
		case line[0] == '#' || line[0] == ';' || strings.HasPrefix(line, "// "):
			entries = append(entries, comment(text, at, end))
		case format == INI && line[0] == '[' && line[len(line)-1] == ']' && !strings.Contains(line, `"`):
			section = line[1 : len(line)-1]
		case strings.Trim(line, "{}[], ") == "":
		case assigns && validKey(key) && (!strings.HasSuffix(line, "=") || strings.Count(line, "=") == 1 && !Random(key) || len(line)-len(left) > 2):
			var e Entry
			e, end = assignedValue(text, at+len(left)+1, format)
			e.Key, e.Section = key, section
			entries = append(entries, e)
		default:
			entries = append(entries, stretch(text, at, end))
		}
		at = end
	}
}

// validKey tells a key from the start of a value that happens to hold "=".
func validKey(key string) bool {
	if registry, name, scoped := strings.Cut(key, "/:"); scoped && strings.HasPrefix(registry, "//") && !strings.Contains(registry, "@") {
		key = name // as in .npmrc
	}
	return key != "" && len(key) <= maxName && run(key, "_-.@:") == len(key) && !strings.Contains(key[1:], "@") && (!Random(key) || strings.Contains(key, "_") && key == strings.ToUpper(key))
}

// assignedValue reads a value, and returns where to go on: at a comment, or at
// the end of the value's last line.
func assignedValue(text string, at int, format Format) (e Entry, next int) {
	end := lineEnd(text, at)
	e = stretch(text, at, end)
	if e.Value != "" && strings.IndexByte("\"'`", e.Value[0]) >= 0 {
		if closing := closingQuote(text, e.From); closing > 0 {
			after := strings.TrimSpace(text[closing+1 : lineEnd(text, closing)])
			if after == "" || strings.IndexByte("#;,", after[0]) >= 0 {
				e.Value, e.To = text[e.From+1:closing], closing+1
				if text[closing] == '"' && strings.Contains(e.Value, `\`) {
					e.Value = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, "$").Replace(e.Value)
				}
				return e, e.To
			}
		}
	}
	if n := strings.Index(text[at:end], " #"); n >= 0 && format == Dotenv {
		return stretch(text, at, at+n), at + n
	}
	e.Harmless = format == INI && oneOf(e.Value, "{ [")
	return e, end
}

// closingQuote returns the quote that closes the one at a position, or -1.
func closingQuote(text string, opening int) int {
	for i := opening + 1; i < len(text); i++ {
		if text[i] == text[opening] {
			return i
		}
		if text[i] == '\\' && text[opening] == '"' {
			i++
		}
	}
	return -1
}

// netrcEntries reads words that alternate between a keyword and its value.
func netrcEntries(text string) (entries []Entry) {
	key, machine := "", ""
	for at := 0; ; {
		if at = skipSpace(text, at, " \t\r\n"); at == len(text) {
			return entries
		}
		end := len(text)
		if n := strings.IndexAny(text[at:], " \t\r\n"); n >= 0 {
			end = at + n
		}
		if text[at] == '"' {
			end = max(end, closingQuote(text, at)+1)
		}
		switch word := strings.Trim(text[at:end], `"`); {
		case key == "" && text[at] == '#':
			end = lineEnd(text, at)
			entries = append(entries, comment(text, at, end))
		case key == "" && word == "default":
			machine = word
		case key == "" && oneOf(word, "machine login password account macdef"):
			key = word
		case key == "machine":
			key, machine = "", word
		default:
			entries, key = append(entries, Entry{Key: key, Section: machine, Value: word, From: at, To: end}), ""
		}
		at = end
	}
}

// pemEntries gives the body of each block, under the block's label.
func pemEntries(text string) (entries []Entry) {
	const begin, dashes = "-----BEGIN ", "-----"
	for at := 0; ; {
		before, rest, found := strings.Cut(text[at:], begin)
		label, rest, closed := strings.Cut(rest, dashes)
		if !found || !closed || run(label, " ") < len(label) {
			return append(entries, lineEntries(text, at, len(text))...)
		}
		entries = append(entries, lineEntries(text, at, at+len(before))...)
		body, after, _ := strings.Cut(rest, "-----END "+label+dashes)
		e := stretch(text, len(text)-len(rest), len(text)-len(rest)+len(body))
		e.Key, e.Harmless = label, (strings.Contains(label, "CERTIFICATE") || strings.Contains(label, "PUBLIC")) && !strings.Contains(body, dashes)
		entries, at = append(entries, e), len(text)-len(after)
	}
}
