package policy

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Privacy holds the words that may stand in no instruction file, and are
// redacted from what a call gives.
type Privacy struct {
	Terms []string `toml:"terms"`
}

// The bounds of the terms. A shorter one would be found all over.
const (
	minTerm, maxTerm = 2, 200
	maxTerms         = 1000
)

// Redacts reports whether secrets are taken out of what a call gives.
func (p *Policy) Redacts() bool { return p.Version >= 2 && !p.Observe }

// privacy never quotes a term: a message may reach the model.
func (r *report) privacy(d *document) {
	if d.Privacy == nil {
		return
	}
	at := Spot{Table: "privacy", Key: "terms"}
	if d.Version == 1 {
		r.addf(Spot{Table: "privacy"}, "[privacy] needs policy version 2; run `heeler upgrade` first")
	}
	if len(d.Privacy.Terms) > maxTerms {
		r.addf(at, "there are more than %d terms; keep the names that matter most", maxTerms)
		return
	}
	for i, term := range d.Privacy.Terms {
		length := utf8.RuneCountInString(strings.TrimSpace(term))
		if length < minTerm || length > maxTerm || !strings.ContainsFunc(term, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }) {
			r.addf(at, "term %d must be a word or a name of %d to %d characters", i+1, minTerm, maxTerm)
		}
	}
}

// privacy gathers the terms of all files, so that none drops another's.
func (f *folder) privacy(docs []*document) {
	for _, doc := range docs {
		if doc.Privacy != nil {
			f.Privacy.Terms = append(f.Privacy.Terms, doc.Privacy.Terms...)
		}
	}
	slices.Sort(f.Privacy.Terms)
	f.Privacy.Terms = slices.Compact(f.Privacy.Terms)
}

func (c *comparison) privacy() {
	if dropped := len(minus(c.old.Privacy.Terms, c.Privacy.Terms)); dropped > 0 {
		c.addf(Spot{Table: "privacy", Key: "terms"}, "[privacy] drops %d of its terms, which may then reach the model", dropped)
	}
}
