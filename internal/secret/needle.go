package secret

import (
	"strconv"
	"strings"
)

// needle is a text to look for. Any of its bytes may stand as URLs or JSON escape it.
type needle struct {
	name, text string
	// kept is how much of its start is only context, and stays.
	kept int
	kind needleKind
}

type needleKind int

const (
	// The zero value is found anywhere.
	_ needleKind = iota
	// wholeWord is too short to mean anything within a longer word.
	wholeWord
	// privateTerm is a wholeWord in any case, with any separator for a space.
	privateTerm
	// encoded is base64, in either alphabet and wrapped at any width.
	encoded
)

// needleIndex finds needles by their first two bytes.
type needleIndex struct {
	starts  [1 << 16]bool
	byStart map[uint16][]*needle
}

func pair(a, b byte) uint16 { return uint16(a)<<8 | uint16(b) }

func (x *needleIndex) add(n *needle) {
	nexts := n.spellings(1)
	for _, head := range n.spellings(0) {
		for _, next := range nexts {
			start := pair(head[0], next[0])
			if len(head) > 1 {
				start = pair(head[0], head[1])
			}
			if list := x.byStart[start]; len(list) == 0 || list[len(list)-1] != n {
				x.starts[start], x.byStart[start] = true, append(list, n)
			}
		}
	}
}

// spellings returns how the byte at a position may begin.
func (n *needle) spellings(i int) []string {
	c := n.text[i]
	spellings := []string{n.text[i : i+1]}
	for _, other := range [...]byte{c ^ 0x20, '+', '-', '_', '\n'} {
		if other != c && n.same(c, other) {
			spellings = append(spellings, string(rune(other)))
		}
	}
	if !isAlphanumeric(c) {
		high := strconv.FormatUint(uint64(c>>4), 16)
		spellings = append(spellings, "%"+high, "%"+strings.ToUpper(high), `\`+escapeLetter(c), `\u`)
	}
	if i > 0 && n.kind == encoded {
		spellings = append(spellings, "\n", "\r")
	}
	return spellings
}

// same reports whether one byte stands for another of the needle.
func (n *needle) same(want, got byte) bool {
	switch n.kind {
	case encoded:
		return want == '+' && got == '-' || want == '/' && got == '_'
	case privateTerm:
		return isLetter(want) && want|0x20 == got|0x20 || want == ' ' && strings.IndexByte("+-_\n", got) >= 0
	}
	return want == ' ' && got == '+'
}

func escapeLetter(c byte) string {
	if i := strings.IndexByte("\n\r\t", c); i >= 0 {
		return "nrt"[i : i+1]
	}
	return string([]byte{c})
}

// escaped measures an escape for the byte at the start of the text: 0 if there
// is none, and -1 if the text ends in what may become one.
func escaped(text string, c byte) int {
	if text[0] != '%' && text[0] != '\\' || isAlphanumeric(c) {
		return 0
	}
	hex := string([]byte{hexDigits[c>>4], hexDigits[c&15]})
	for _, escape := range [...]string{"%" + hex, `\` + escapeLetter(c), `\u00` + hex} {
		if start := first(text, len(escape)); strings.EqualFold(start, escape) {
			return len(escape)
		} else if strings.EqualFold(start, escape[:len(start)]) {
			return -1
		}
	}
	return 0
}

// match returns the length of the needle at the start of the text, or 0. It is
// undecided if the text ends first.
func (n *needle) match(text string) (length int, undecided bool) {
	for i := 0; i < len(n.text); {
		if length == len(text) {
			return 0, true
		}
		want, got := n.text[i], text[length]
		size := escaped(text[length:], want)
		switch undecided = undecided || size < 0; {
		case size > 0 && (got != want || !strings.HasPrefix(n.text[i:], text[length:length+size])):
			i, length = i+1, length+size
		case got == want || n.same(want, got):
			i, length = i+1, length+1
		case got == '\r' && want == '\n', n.kind == encoded && i > 0 && (got == '\n' || got == '\r') && strings.Trim(last(text[:length], 2), "\r\n") != "":
			length++
		default:
			return 0, undecided
		}
	}
	length, open := n.ending(text, length)
	return length, undecided || open
}

// ending judges what follows a needle that has matched.
func (n *needle) ending(text string, length int) (_ int, undecided bool) {
	switch n.kind {
	case encoded:
		// Where the value ends the encoded text, its last bits and the padding go too.
		rest := first(text[length:], 4)
		tail := run(rest, "+/_-")
		if padded := len(rest) - len(strings.TrimLeft(rest[tail:], "=")); padded > tail {
			return length + padded, padded == len(rest) && len(rest) < 4
		}
		return length, tail == len(rest) && len(rest) < 4
	case wholeWord, privateTerm:
		if length < len(text) && isAlphanumeric(text[length]) && isAlphanumeric(text[length-1]) {
			return 0, false
		}
		return length, length == len(text)
	}
	return length, false
}

// find returns the longest needle at each place, and the first place at which
// the text ends too soon to tell.
func (x *needleIndex) find(text string, complete bool) (matches []Match, undecided int) {
	undecided = len(text)
	if x == nil || text == "" {
		return nil, undecided
	}
	for at := 0; at < len(text)-1; at++ {
		start := pair(text[at], text[at+1])
		if !x.starts[start] {
			continue
		}
		var longest Match
		for _, n := range x.byStart[start] {
			if (n.kind == wholeWord || n.kind == privateTerm) && isAlphanumeric(text[at]) && !startsWord(text, at) && (at < 3 || text[at-3] != '%') {
				continue
			}
			length, open := n.match(text[at:])
			if open && !complete {
				undecided = min(undecided, at)
			}
			if length > 0 && at+length > longest.To {
				longest = Match{Name: n.name, From: at + n.kept, To: at + length}
			}
		}
		if longest.To > 0 {
			matches = append(matches, longest)
			// A value that repeats itself would be matched again from each of its bytes.
			at = max(at, longest.To-1-minRandom)
		}
	}
	for next := 0; next < 256 && !complete; next++ {
		if x.starts[pair(text[len(text)-1], byte(next))] {
			return matches, min(undecided, len(text)-1)
		}
	}
	return matches, undecided
}
