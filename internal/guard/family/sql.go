package family

import (
	"iter"
	"slices"
	"strings"
)

// tokens returns the words and the marks of SQL text, in lower case. Comments
// are left out, and a string is one apostrophe. In standard SQL only a second
// apostrophe escapes one; other dialects have backslashes and triple quotes.
func tokens(text string, standard bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			var token string
			if token, text = nextToken(text, standard); token != "" && !yield(token) {
				return
			}
		}
	}
}

func nextToken(text string, standard bool) (token, rest string) {
	switch c := text[0]; {
	case c <= ' ':
		return "", text[1:]
	case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "# "):
		_, rest, _ = strings.Cut(text, "\n")
	case strings.HasPrefix(text, "/*"):
		_, rest, _ = strings.Cut(text[2:], "*/")
	case c == '\'' && standard:
		_, rest, _ = strings.Cut(text[1:], "'")
		return "'", rest
	case c == '\'':
		_, rest = cutString(text)
		return "'", rest
	case c == '"' || c == '`':
		token, rest, _ = strings.Cut(text[1:], text[:1])
		return `"` + strings.ToLower(token), rest
	case c == '\\':
		// A command of psql's ends with its line.
		token, rest, _ = strings.Cut(text, "\n")
		return token, rest
	case isWordByte(c):
		end := 1
		for end < len(text) && isWordByte(text[end]) {
			end++
		}
		return strings.ToLower(text[:end]), text[end:]
	default:
		return text[:1], text[1:]
	}
	return "", rest
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// cutString splits text that starts with a quote into the string and the rest.
func cutString(text string) (inside, rest string) {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) && !strings.HasPrefix(text[3:], quote) {
		quote = triple
	}
	for i := len(quote); i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.HasPrefix(text[i:], quote) {
			return text[len(quote):i], text[i+len(quote):]
		}
	}
	return text[len(quote):], ""
}

// session follows the statements that one client sends.
type session struct {
	// scratch is set while the database in use is a test or temporary one.
	scratch bool
	// created holds the tables that the statements themselves have made.
	created map[string]bool
	// dropped holds the kinds of object without data, such as "index", that were
	// dropped and not created again.
	dropped map[string]bool
	// lost is set by a statement that loses data, and pending by one that a
	// rollback could still take back.
	lost, pending, inTransaction bool
}

// maxTokens is how much of one statement is kept. One that is longer has its
// WHERE, if any, among them.
const maxTokens = 4096

// losesData reports whether SQL drops, truncates, or changes every row of, something,
// wherever its dialect ends a string.
func losesData(text string, scratch bool) bool {
	return loses(tokens(text, false), scratch) || (strings.Contains(text, `\'`) || strings.Contains(text, "'''")) && loses(tokens(text, true), scratch)
}

func loses(tokens iter.Seq[string], scratch bool) bool {
	s := session{scratch: scratch, created: map[string]bool{}, dropped: map[string]bool{}}
	var statement []string
	body := "" // the dollar quote that opened a function's body, which does not run
	for token := range tokens {
		isQuote := len(token) > 1 && token[0] == '$' && token[len(token)-1] == '$'
		switch {
		case body != "":
			if token == body {
				body = ""
			}
		case isQuote && len(statement) > 0 && !oneOf("do|end", statement[0]):
			body = token
		case token == ";" || token == "go" || isQuote || token[0] == '\\':
			s.run(statement)
			if words := strings.Fields(token); len(words) > 1 && oneOf(`\c|\connect`, words[0]) {
				s.scratch = isScratchName(words[1])
			}
			statement = statement[:0]
		case len(statement) < maxTokens:
			statement = append(statement, token)
		}
	}
	s.run(statement)
	return s.lost || s.pending || len(s.dropped) > 0
}

func (s *session) run(words []string) {
	if len(words) == 0 {
		return
	}
	switch rest := words[1:]; words[0] {
	case "use":
		s.scratch = len(rest) > 0 && isScratchName(rest[0])
		s.run(rest[min(1, len(rest)):])
	case "begin", "start":
		s.inTransaction = true
		s.run(rest)
	case "commit", "end":
		s.lost, s.inTransaction = s.lost || s.pending, false
	case "rollback":
		s.pending, s.inTransaction = s.pending && len(rest) > 0 && rest[0] == "to", false
	case "explain":
		if i := slices.IndexFunc(rest, func(word string) bool { return oneOf("delete|update|with", word) }); i > 0 && slices.Contains(rest[:i], "analyze") {
			s.run(rest[i:])
		}
	case "if", "for", "declare":
		if i := slices.IndexFunc(rest, func(word string) bool { return oneOf("drop|truncate|delete|update", word) }); i >= 0 {
			s.run(rest[i:])
		}
	case "create":
		s.create(rest)
	case "drop":
		s.drop(rest)
	case "truncate":
		s.lost = s.lost || len(rest) > 0 && rest[0] != "(" && s.matters(rest)
	case "alter":
		s.lost = s.lost || dropsPart(rest) && s.matters(rest)
	case "restore":
		s.lost = s.lost || slices.Contains(rest, "replace") && s.matters(rest)
	case "match":
		s.lost = s.lost || !s.scratch && slices.Contains(rest, "delete") && !anyOf("where|{", rest)
	case "delete", "update", "with":
		s.changeRows(words)
	}
}

// object returns the kind of thing that a statement names, and what follows.
func object(words []string) (kind string, rest []string) {
	for len(words) > 0 && oneOf("or|replace|unique|global|local|temp|temporary|unlogged|materialized|virtual|external|foreign", words[0]) {
		words = words[1:]
	}
	if len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

// names returns the first name in the words and those after commas, each with its qualifiers.
func names(words []string) (all []string) {
	for len(words) > 0 && oneOf("if|not|exists|table|database|from|only|concurrently|[", words[0]) {
		words = words[1:]
	}
	name := ""
	for i, word := range words {
		switch {
		case word == ",":
			all, name = append(all, name), ""
		case word == "." || name == "" || words[i-1] == ".":
			name += strings.TrimPrefix(word, `"`)
		default:
			return append(all, name)
		}
	}
	return append(all, name)
}

// matters reports whether one of the tables that the words name holds real data.
func (s *session) matters(words []string) bool {
	return slices.ContainsFunc(names(words), func(name string) bool {
		qualifier, _, qualified := strings.Cut(name, ".")
		return !s.scratch && !s.created[name] && name != "#" && (!qualified || !isScratchName(qualifier))
	})
}

func (s *session) create(words []string) {
	kind, rest := object(words)
	delete(s.dropped, kind)
	switch {
	case kind != "table" || len(rest) == 0:
	case anyOf("temp|temporary", words[:len(words)-len(rest)]), words[0] != "or" && rest[0] != "if":
		s.created[names(rest)[0]] = true
	case words[0] == "or":
		s.lost = s.lost || s.matters(rest)
	}
}

func (s *session) drop(words []string) {
	kind, rest := object(words)
	switch {
	case len(rest) == 0 || oneOf("temp|temporary", words[0]):
	case oneOf("database|keyspace", kind):
		s.lost = s.lost || !isScratchName(names(rest)[0])
	case kind == "schema":
		s.lost = s.lost || !s.scratch && !isScratchName(names(rest)[0])
	case oneOf("index|trigger|policy|function|procedure|view|type|rule", kind) && !slices.Contains(rest, "cascade"):
		if !s.scratch {
			s.dropped[kind] = true
		}
	case oneOf("table|tables|tablespace|owned|user|role|login|extension|sequence|measurement|series|dictionary|index|function|view|type|all", kind):
		s.lost = s.lost || s.matters(rest)
	}
}

// dropsPart reports whether an ALTER takes a column, a partition or all rows away.
func dropsPart(words []string) bool {
	for i, word := range words[:max(0, len(words)-1)] {
		if oneOf("drop|truncate", word) && !oneOf("constraint|default|not|index|key|primary|foreign|check|identity|expression|projection", words[i+1]) ||
			word == "delete" && words[i+1] == "where" && !narrowed(words[i:]) {
			return true
		}
	}
	return false
}

// changeRows finds a DELETE or an UPDATE of every row, also inside a WITH.
func (s *session) changeRows(words []string) {
	for i, word := range words[:len(words)-1] {
		starts := i == 0 || words[0] == "with" && (words[i-1] == "(" || words[i-1] == ")")
		changes := word == "delete" || word == "update" && slices.Contains(words[i:], "set")
		if starts && changes && !narrowed(words[i:]) && s.matters(words[i+1:]) {
			s.pending, s.lost = s.pending || s.inTransaction, s.lost || !s.inTransaction
			return
		}
	}
}

// narrowed reports whether a statement has a WHERE of its own that can be false.
func narrowed(words []string) bool {
	depth := 0
	for i, word := range words {
		switch {
		case word == "(":
			depth++
		case word == ")":
			if depth--; depth < 0 {
				return false
			}
		case word == "where" && depth == 0:
			return len(words) > i+4 || !oneOf("1|true|1=1", strings.Join(words[i+1:], ""))
		}
	}
	return len(words) >= maxTokens-1
}
