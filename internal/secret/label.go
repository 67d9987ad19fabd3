package secret

import (
	"net/netip"
	"path"
	"strings"
)

const (
	maxName  = 80
	maxValue = 1024
	// valueCharacters may stand in a value without quotes, besides letters and digits.
	valueCharacters = "_-+/=.~"
	// quotedCharacters may stand in a password within quotes.
	quotedCharacters = valueCharacters + "!@#$%^&*?"
	addressEnds      = "/ \t\r\n\"'`\\"
)

// labelled finds the credentials that only their surroundings give away: a
// password in a URL, and a random-looking value after a secret name.
func labelled(text string) (matches []Match) {
	for at := 0; at < len(text); at++ {
		var m Match
		switch c := text[at]; {
		case c == ':' && strings.HasPrefix(text[at:], "://"):
			m = urlPassword(text, at+len("://"))
		case c <= '=' && isOperator(text, at):
			m = assigned(text, at)
		}
		if m.Kind != "" {
			matches, at = append(matches, m), m.To-1
		}
	}
	return matches
}

func isOperator(text string, at int) bool {
	return text[at] == ':' || text[at] == '=' || text[at] == ' ' && spacedLabel(text[:at])
}

// spacedLabel reports whether the text ends in a label that needs no "=", as in
// "Bearer X" and "--token X".
func spacedLabel(text string) bool {
	if text == "" || strings.IndexByte("rcndty", text[len(text)-1]) < 0 {
		return false
	}
	word := last(text, runBack(last(text, maxName), "_-"))
	return strings.HasPrefix(word, "--") || word == "Bearer" || word == "Basic" || word == "token" && strings.HasSuffix(text, ": token")
}

// nameBefore returns the name that the text ends with, quoted or not.
func nameBefore(text string) string {
	text = strings.TrimRight(last(text, 2*maxName), " \t")
	for _, typeName := range [...]string{": string", ": str", ": &str", ": String", " string"} {
		text = strings.TrimSuffix(text, typeName)
	}
	text = strings.TrimRight(text, `"'\]`)
	return last(text, runBack(last(text, maxName), "_-"))
}

// valueAfter returns where the value after an operator starts and ends.
func valueAfter(text string, operator int) (from, to int, quoted bool) {
	rest := first(text[operator+1:], maxName)
	after := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(rest, "="), ">"), " \t")
	opened := strings.TrimLeft(after, "\"'`\\")
	from, quoted = operator+1+len(rest)-len(strings.TrimPrefix(opened, "base64:")), len(opened) < len(after)
	if quoted {
		return from, from + run(first(text[from:], maxValue), quotedCharacters), true
	}
	return from, from + run(first(text[from:], maxValue), valueCharacters), false
}

// secretLabel returns the secret name that an operator follows, or "".
func secretLabel(text string, operator int) string {
	if name := nameBefore(text[:operator]); Named(name) || name == "Basic" {
		return name
	}
	return ""
}

func assigned(text string, operator int) Match {
	const minPassword = 12
	from, to, quoted := valueAfter(text, operator)
	if to-from < minPassword {
		return Match{}
	}
	name, value := secretLabel(text, operator), strings.TrimRight(text[from:to], ".")
	switch {
	case name == "", !quoted && to < len(text) && strings.IndexByte("([", text[to]) >= 0:
	case len(value) < minRandom && !strings.Contains(strings.ToLower(name), "pass"):
	case len(value) < minPassword, !irregular(value), placeholder(value), isUUID(value), strings.HasPrefix(value, "pk_"):
	case strings.HasPrefix(value, "$2") || strings.HasPrefix(value, "$argon"): // a password's hash
	case len(path.Ext(value)) > 2 && len(path.Ext(value)) <= 5 && ordinaryWord(path.Ext(value)[1:]): // a file's name
	case !quoted && !strings.ContainsAny(value, digits) && strings.ContainsAny(value, "._/"): // code, or a path
	default:
		return Match{Kind: "a random-looking value for " + name, Name: name, From: from, To: from + len(value)}
	}
	return Match{}
}

// address is the part of a URL between "://" and its path.
type address struct{ user, password, host, port string }

func parseAddress(afterScheme string) (a address) {
	text := first(afterScheme, maxValue)
	if end := strings.IndexAny(text, addressEnds); end >= 0 {
		text = text[:end]
	}
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		a.user, a.password, _ = strings.Cut(text[:at], ":")
		text = text[at+1:]
	}
	a.host = text[:run(text, "-._:[]")]
	if colon := strings.LastIndexByte(a.host, ':'); colon >= 0 && strings.Trim(a.host[colon+1:], digits) == "" {
		a.host, a.port = a.host[:colon], a.host[colon+1:]
	}
	return a
}

func urlPassword(text string, at int) Match {
	a := parseAddress(text[at:])
	switch {
	case len(a.password) < 4 || a.password == a.user || placeholder(a.password) || a.host == "" || loopback(a.host):
	case !strings.Contains(a.host, ".") && !Random(a.password): // a service beside this one, as in a Compose file
	case ordinaryWord(a.password):
	default:
		from := at + len(a.user) + 1
		return Match{Kind: "a URL with a password", From: from, To: from + len(a.password)}
	}
	return Match{}
}

// loopback reports whether a host is this machine.
func loopback(host string) bool {
	host = strings.ToLower(strings.Trim(host, "[]"))
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// ordinaryWord reports whether a value could stand in any prose or code.
func ordinaryWord(value string) bool {
	return value != "" && len(value) <= 10 && isLetter(value[0]) && strings.TrimFunc(value[1:], func(r rune) bool { return 'a' <= r && r <= 'z' }) == ""
}
