package secret

import (
	"io"
	"strings"
)

const (
	// maxHeld is the longest tail that a Stream holds back, and so the longest
	// secret that it is sure to replace whole.
	maxHeld = 64 << 10
	// maxContext is how much of what was passed on is kept, for the name before a value.
	maxContext = 256
)

// Stream redacts what is written to it. It passes text on at once, but for a
// tail that could begin a secret. Its memory does not grow with the text.
type Stream struct {
	redactor *Redactor
	to       io.Writer
	// text is the context, which has been passed on, and then the tail.
	text    string
	context int
	out     []byte
}

// Stream returns a writer that redacts into another. Close it for the tail.
func (r *Redactor) Stream(to io.Writer) *Stream { return &Stream{redactor: r, to: to} }

// Write implements io.Writer.
func (s *Stream) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		piece := p[written:min(len(p), written+2*maxHeld)]
		s.text += string(piece)
		if err = s.pass(false); err == nil {
			written += len(piece)
		}
	}
	return written, err
}

// Close passes on the tail. It leaves the other writer open.
func (s *Stream) Close() error { return s.pass(true) }

func (s *Stream) pass(complete bool) error {
	matches, until := s.redactor.find(s.text, complete)
	for _, m := range matches {
		if m.From < until && until < m.To {
			until = m.From
		}
	}
	if until = max(until, s.context); len(s.text)-until > maxHeld {
		until = len(s.text) - maxHeld/2
	}
	s.out = appendRedacted(s.out[:0], s.text, s.context, until, matches)
	s.context = min(until, maxContext)
	if s.text = s.text[until-s.context:]; len(s.out) == 0 {
		return nil
	}
	_, err := s.to.Write(s.out)
	return err
}

// unfinished returns where a credential may begin that more text would complete
// or lengthen, or else the length of the text.
func unfinished(text string) int {
	return min(unfinishedToken(text), unfinishedURL(text), unfinishedValue(text), unfinishedKey(text))
}

func unfinishedToken(text string) int {
	const longestToken = 8200
	byFirst := openingsByFirst()
	for at := len(text) - runBack(last(text, longestToken), "_-+/=."); at < len(text); at++ {
		if !startsWord(text, at) {
			continue
		}
		for _, o := range byFirst[text[at]] {
			body, opened := strings.CutPrefix(text[at:], o.prefix)
			if opened && len(body) <= o.max && run(body, o.extra) == len(body) || strings.HasPrefix(o.prefix, text[at:]) {
				return at
			}
		}
	}
	return len(text)
}

func unfinishedURL(text string) int {
	tail := last(text, maxValue)
	if n := strings.LastIndex(tail, "://"); n >= 0 && !strings.ContainsAny(tail[n+len("://"):], addressEnds) {
		return len(text) - len(tail) + n + len("://")
	}
	return len(text)
}

func unfinishedValue(text string) int {
	start := len(text) - runBack(last(text, maxValue), quotedCharacters)
	for at := max(0, start-maxName); at < len(text); at++ {
		if isOperator(text, at) && secretLabel(text, at) != "" {
			if from, to, _ := valueAfter(text, at); to == len(text) {
				return from
			}
		}
	}
	return len(text)
}

func unfinishedKey(text string) int {
	body := -1
	for next := keyBody(text, 0); next >= 0; next = keyBody(text, next) {
		body = next
	}
	if body >= 0 {
		if _, open := keyLength(text[body:]); open {
			return body
		}
	}
	return len(text)
}
