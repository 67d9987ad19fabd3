package content

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"heeler/internal/match"
)

// rules returns the rules of all layers, in order. Those without Paths are
// always on.
func (l *loader) rules() []Rule {
	var rules []Rule
	add := func(d *document, name string) {
		if r := d.rule(name); !d.broken && r.Body != "" {
			rules = append(rules, r)
		}
	}
	for _, preset := range l.policy.Presets {
		if text := builtinText(rulesDir + "/" + preset + ".md"); text != "" && !l.policy.Minimal {
			d, _ := l.parse(BuiltIn, text)
			add(d, "preset-"+preset)
		}
	}
	for _, dir := range l.layerDirs(rulesDir) {
		for _, e := range l.markdownFiles(dir) {
			if d, ok := l.markdown(e); ok {
				add(d, ruleName(e.file[len(dir)+1:]))
			}
		}
	}
	return rules
}

// ruleName turns "api/Error_Codes.md" into "api-error-codes".
func ruleName(file string) string {
	words := strings.FieldsFunc(strings.ToLower(strings.TrimSuffix(file, path.Ext(file))), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return cmp.Or(strings.Join(words, "-"), "rule")
}

func (d *document) rule(name string) Rule {
	d.allow("paths", "description")
	r := Rule{Name: name, Description: d.text("description"), Body: d.body, Source: d.file}
	if d.body == "" {
		d.loader.warn(CodeEmpty, d.file, 0, "the rule has no text", "write some, or remove the file")
	}
	p, bound := d.get("paths")
	if !bound {
		return r
	}
	r.Paths, r.line = d.list(p), p.line
	if len(r.Paths) == 0 && p.shape <= sequence {
		d.fail(CodeNeverMatches, p.line, `the rule can never match, because "paths" is empty`, "name some files, or remove the key so that the rule is always on")
	}
	for _, pattern := range r.Paths {
		if err := checkPattern(pattern); err != nil {
			d.fail(CodeNeverMatches, p.line, "the pattern "+quote(pattern)+" can never match", err.Error())
		}
	}
	if len(r.Body) > Limit && utf8.RuneCountInString(r.Body) > Limit {
		d.fail(CodeTooLarge, 0, fmt.Sprintf("the rule is longer than the limit of %d characters", Limit), "shorten or split it")
	}
	if r.Description == "" {
		r.Description = "The project's rule " + name
	}
	return r
}

func checkPattern(pattern string) error {
	switch {
	case match.ParseGlob(pattern).Home:
		return errors.New("a rule is bound to the project's own files; start from its root")
	case strings.HasPrefix(pattern, "!"):
		return errors.New(`"!" has no meaning here; name only the files that the rule is for`)
	case strings.ContainsFunc(pattern, unicode.IsControl):
		return errors.New("it holds a line break or control character; write each pattern as an item of a list")
	}
	return match.CheckPath(pattern)
}
