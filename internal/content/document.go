package content

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"heeler/internal/match"
)

// document is a parsed Markdown file. Its methods report what is wrong with it.
type document struct {
	loader *loader
	file   string
	props  []property
	// body is empty or ends with one newline.
	body   string
	broken bool
}

func (l *loader) parse(file, text string) (*document, bool) {
	d := &document{loader: l, file: file}
	front, body, closed := SplitFrontMatter(text)
	switch {
	case !closed:
		d.fail(CodeFrontMatter, 1, "the front matter is not closed", "end it with a line of ---")
	case len(front) > maxFrontMatter:
		d.fail(CodeFrontMatter, 1, fmt.Sprintf("the front matter is larger than %d KB", maxFrontMatter>>10), "move the text below it")
	default:
		d.readFrontMatter(front)
	}
	d.body = tidy(body)
	return d, !d.broken
}

func (d *document) readFrontMatter(front string) {
	props, line, err := parseYAML(front)
	if d.props = props; err != nil {
		d.fail(CodeFrontMatter, line, "the front matter is not valid YAML: "+oneLine(err.Error(), 120),
			`mend it; a value that starts with * or holds ": " needs quotes`)
	}
}

// tidy drops blank lines around a body, but not its first line's indent.
func tidy(body string) string {
	start := len(body) - len(strings.TrimLeft(body, " \t\n"))
	if start == len(body) {
		return ""
	}
	return strings.TrimRight(body[strings.LastIndexByte(body[:start], '\n')+1:], " \t\n") + "\n"
}

func (d *document) fail(code string, line int, message, fix string) {
	d.broken = true
	d.loader.fail(code, d.file, line, message, fix)
}

// meant returns our key for one that other tools use.
func meant(key string) string {
	switch strings.ToLower(key) {
	case "globs", "glob", "applyto", "filematchpattern", "files", "include":
		return "paths"
	}
	return key
}

// allow reports keys that are repeated or not known. A slip of a known key is
// an error, because dropping it would change what the file means.
func (d *document) allow(known ...string) {
	for i, p := range d.props {
		if slices.ContainsFunc(d.props[:i], func(q property) bool { return q.key == p.key }) {
			d.fail(CodeFrontMatter, p.line, "the front matter has "+quote(p.key)+" twice", "keep one")
		} else if slices.Contains(known, p.key) {
			continue
		} else if best, near := match.Nearest(meant(p.key), known); near && !d.has(best) {
			d.fail(CodeUnknownKey, p.line, "unknown key "+quote(p.key)+" in the front matter", "did you mean "+quote(best)+"?")
		} else {
			d.ignore(p, "remove it; the keys here are "+strings.Join(known, ", "))
		}
	}
}

func (d *document) ignore(p property, fix string) {
	d.loader.warn(CodeUnknownKey, d.file, p.line, "the key "+quote(p.key)+" in the front matter is passed to no client", fix)
}

func (d *document) get(key string) (property, bool) {
	if i := slices.IndexFunc(d.props, func(p property) bool { return p.key == key }); i >= 0 {
		return d.props[i], true
	}
	return property{line: 1}, false
}

func (d *document) has(key string) bool {
	_, found := d.get(key)
	return found
}

// text returns a key's value on one line.
func (d *document) text(key string) string {
	p, _ := d.get(key)
	if p.shape != scalar {
		d.fail(CodeFrontMatter, p.line, quote(key)+" in the front matter must be text", "put it in quotes")
	}
	return oneLine(p.text, maxFrontMatter)
}

// flag reports whether any of a setting's spellings is true.
func (d *document) flag(keys ...string) bool {
	set := false
	for _, key := range keys {
		switch p, found := d.get(key); strings.ToLower(p.text) {
		case "true", "yes":
			set = true
		case "false", "no":
		default:
			if found {
				d.fail(CodeFrontMatter, p.line, quote(key)+" in the front matter is neither true nor false", "write one of the two")
			}
		}
	}
	return set
}

// list returns a key's items, written as a list or as text with commas.
func (d *document) list(p property) []string {
	switch p.shape {
	case scalar:
		return splitCommas(p.text)
	case sequence:
		return p.items
	}
	d.fail(CodeFrontMatter, p.line, quote(p.key)+" in the front matter must be a list of text", `write it as ["a", "b"]`)
	return nil
}

// The Agent Skills format's bounds, which also suit every client's agents.
const (
	maxName        = 64
	maxDescription = 1024
)

// identity returns the name and description of a skill or an agent.
func (d *document) identity(kind, fallback string) (name, description string) {
	if name = d.text("name"); name == "" {
		name = fallback
	}
	if p, _ := d.get("name"); !validName(name) {
		d.fail(CodeName, p.line, quote(name)+" is not a valid name for "+kind,
			fmt.Sprintf("use at most %d lower-case letters, digits and single hyphens", maxName))
	}
	description = d.text("description")
	switch p, _ := d.get("description"); {
	case description == "" && p.shape == scalar:
		d.fail(CodeFrontMatter, p.line, "the front matter has no description, and clients choose "+kind+" by it",
			`start the file with the lines "---", "description: What it does, and when to use it" and "---"`)
	case utf8.RuneCountInString(description) > maxDescription:
		d.fail(CodeTooLarge, p.line, fmt.Sprintf("the description is longer than %d characters", maxDescription), "shorten it")
	}
	if d.body == "" {
		d.fail(CodeEmpty, 0, "there are no instructions below the front matter", "write some, or remove the file")
	}
	return name, description
}

func validName(name string) bool {
	for part := range strings.SplitSeq(name, "-") {
		if part == "" || strings.Trim(part, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
			return false
		}
	}
	return len(name) <= maxName
}
