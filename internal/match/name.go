package match

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"heeler/internal/action"
)

// AnyHost reports whether a pattern covers the host. "*.example.com" covers
// every host below example.com, but not example.com itself.
func AnyHost(patterns []string, host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return Word(strings.ToLower(pattern), host)
	})
}

// Loopback reports whether a host is this machine.
func Loopback(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") && !strings.Contains(host, action.Unknown)
}

// CheckHost says why a host pattern could never match as its author meant.
func CheckHost(pattern string) error {
	name := strings.TrimPrefix(pattern, "*.")
	if pattern != "*" && (name == "" || strings.ContainsAny(name, "/*@ ") || strings.Count(name, ":") == 1) {
		return errors.New(`write a bare host without scheme, port or path, such as "example.com" or "*.example.com"`)
	}
	return nil
}

// AnyTool reports whether a pattern, "server" or "server/tool", covers the MCP
// tool. Clients write "-" and "." in such names as "_", so those are the same.
func AnyTool(patterns []string, server, tool string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		wantServer, wantTool, narrowed := strings.Cut(foldTool(pattern), "/")
		return Word(wantServer, foldTool(server)) && (!narrowed || Word(wantTool, foldTool(tool)))
	})
}

func foldTool(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '.' {
			return '_'
		}
		return r
	}, strings.ToLower(name))
}

// CheckTool says why an MCP pattern could never match as its author meant.
func CheckTool(pattern string) error {
	server, tool, narrowed := strings.Cut(pattern, "/")
	if server == "" || narrowed && (tool == "" || strings.Contains(tool, "/")) || strings.HasPrefix(pattern, "mcp__") {
		return errors.New(`write "server" or "server/tool"`)
	}
	return nil
}

// Word matches a pattern in which "*" stands for any text.
func Word(pattern, s string) bool {
	head, rest, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == s
	}
	s, ok := strings.CutPrefix(s, head)
	for ok {
		var part string
		if part, rest, starred = strings.Cut(rest, "*"); !starred {
			return strings.HasSuffix(s, part)
		}
		_, s, ok = strings.Cut(s, part)
	}
	return false
}

// NameWords returns the parts of a name such as "readTextFile" or "dest_path", in
// lower case.
func NameWords(name string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// Listed reports whether a word is one of those in a list that spaces part.
func Listed(list, word string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}
