package content

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"heeler/internal/match"
	"heeler/internal/policy"
)

// The codes of problems. They appear in JSON and SARIF, and never change.
const (
	CodeFrontMatter  = "content-front-matter"
	CodeUnknownKey   = "content-unknown-key"
	CodeName         = "content-invalid-name"
	CodeDuplicate    = "content-duplicate-name"
	CodeUnknownName  = "content-unknown-name"
	CodeNeverMatches = "content-never-matches"
	CodeTooLarge     = "content-too-large"
	CodeEmpty        = "content-empty"
	CodeSecret       = "content-secret"
	CodeHiddenText   = "content-hidden-text"
	CodeConflict     = "content-merge-conflict"
	CodeEncoding     = "content-encoding"
	CodeOutside      = "content-outside-project"
	CodeUnreadable   = "content-unreadable"
	CodeNoSkillFile  = "content-no-skill-file"
	CodeIgnored      = "content-ignored-file"
)

// Problem is something wrong with a project's content. It never quotes a secret.
type Problem struct {
	Code string
	// File is a path from the project root. Line is 0 for the file as a whole.
	File string
	Line int
	// Message says what is wrong, and Fix what to do.
	Message, Fix string
	// Warning says that the content works all the same.
	Warning bool
}

func (p Problem) Error() string {
	place := p.File
	if strings.ContainsFunc(place, unicode.IsControl) {
		place = quote(place)
	}
	if p.Line > 0 {
		place = fmt.Sprintf("%s:%d", place, p.Line)
	}
	return place + ": " + p.Message + "; " + p.Fix
}

func (l *loader) fail(code, file string, line int, message, fix string) {
	l.problems = append(l.problems, Problem{Code: code, File: file, Line: line, Message: message, Fix: fix})
}

func (l *loader) warn(code, file string, line int, message, fix string) {
	l.problems = append(l.problems, Problem{Code: code, File: file, Line: line, Message: message, Fix: fix, Warning: true})
}

func (l *loader) sortedProblems() []Problem {
	slices.SortStableFunc(l.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return l.problems
}

// Check returns all that Load would fail on, and what only a closer look
// finds. files lists the project's files from its root, with forward slashes,
// and secret finds a credential in text; where either is nil, that look is
// left out.
func Check(p *policy.Policy, files []string, secret func(text string) (kind string, found bool)) []Problem {
	l := &loader{policy: p}
	set := l.set()
	l.checkSecrets(set.texts, secret)
	for _, in := range set.texts {
		l.checkText(in.file, in.text)
	}
	if files != nil {
		l.checkMatches(set.Rules, files)
	}
	return l.sortedProblems()
}

// Secret returns the first Problem of a credential in what the set was made from, or nil.
func (s *Set) Secret(p *policy.Policy, secret func(text string) (kind string, found bool)) error {
	l := &loader{policy: p}
	l.checkSecrets(s.texts, secret)
	if len(l.problems) == 0 {
		return nil
	}
	return l.sortedProblems()[0]
}

func (l *loader) checkSecrets(texts []input, secret func(string) (string, bool)) {
	for _, in := range texts {
		l.checkSecret(in.file, in.text, secret, true)
	}
	// A rule's reason and the project's commands become instructions too.
	l.checkSecret(policy.File, paragraphs(summary(l.policy)), secret, false)
}

// checkBudget names the largest always-on rule, as the best one to shorten.
func (l *loader) checkBudget(set *Set, always []Rule) {
	if set.Size() <= Limit || len(always) == 0 {
		return
	}
	largest := slices.MaxFunc(always, func(a, b Rule) int { return cmp.Compare(len(a.Body), len(b.Body)) })
	l.fail(CodeTooLarge, largest.Source, 0,
		fmt.Sprintf("the always-on instructions have %d characters, over the limit of %d, and this rule is the largest with %d",
			set.Size(), Limit, utf8.RuneCountInString(largest.Body)),
		`shorten it, bind it to files with "paths:", or make it a skill`)
}

func (l *loader) checkText(file, text string) {
	if at := Hidden(text); at >= 0 {
		l.warn(CodeHiddenText, file, 1+strings.Count(text[:at], "\n"), "the line has invisible characters, which a model reads and a reviewer does not", "remove them")
	}
	if line := firstLine(text, func(line string) bool { return strings.HasPrefix(line, "<<<<<<< ") }); line > 0 && strings.Contains(text, "\n>>>>>>> ") {
		l.warn(CodeConflict, file, line, "a merge conflict seems not to be resolved", "resolve it, or indent it if it is an example")
	}
}

func (l *loader) checkSecret(file, text string, secret func(string) (string, bool), locate bool) {
	if secret == nil {
		return
	}
	kind, found := secret(text)
	if !found {
		return
	}
	line := 0
	if locate {
		line = firstLine(text, func(line string) bool { _, found := secret(line); return found })
	}
	l.fail(CodeSecret, file, line, "the text holds a secret ("+kind+"), which would be sent to every model", "revoke it, and write a placeholder")
}

func firstLine(text string, has func(string) bool) int {
	number := 0
	for line := range strings.Lines(text) {
		if number++; has(line) {
			return number
		}
	}
	return 0
}

func (l *loader) checkMatches(rules []Rule, files []string) {
	lower := make([]string, len(files))
	for i, file := range files {
		lower[i] = match.Fold(file)
	}
	slices.Sort(lower)
	for _, r := range rules {
		if r.Source != BuiltIn && !slices.ContainsFunc(r.Paths, func(pattern string) bool { return matchesAny(pattern, lower) }) {
			l.warn(CodeNeverMatches, r.Source, r.line, "the rule will never match as things stand: no file in the project matches "+quote(strings.Join(r.Paths, ", ")),
				"mend the patterns, which start at the project root, or remove the rule")
		}
	}
}

// matchesAny first looks for the pattern's literal ends, which rules out most
// of a large repository cheaply. The files are folded and sorted.
func matchesAny(pattern string, files []string) bool {
	const wildcards = `*?[]{}\`
	g := match.ParseGlob(pattern)
	text := match.Fold(g.Text)
	head, tail := text, text[strings.LastIndexAny(text, wildcards)+1:]
	if at := strings.IndexAny(text, wildcards); at >= 0 {
		head = text[:at]
	}
	head, tail = strings.Trim(head, "/"), strings.Trim(tail, "/")
	if g.Anchored {
		from, _ := slices.BinarySearch(files, head)
		to, _ := slices.BinarySearch(files, head+"\xff")
		files = files[from:to]
	}
	return slices.ContainsFunc(files, func(file string) bool {
		return strings.Contains(file, head) && strings.Contains(file, tail) && match.Path(pattern, match.Place{InRoot: file})
	})
}
