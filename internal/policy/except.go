package policy

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Table returns the exception as it is written in a policy.
func (e Exception) Table() string {
	table, _ := toml.Marshal(struct { // strings always encode
		ID         string   `toml:"id"`
		Rule       string   `toml:"rule"`
		Effect     string   `toml:"effect"`
		Read       []string `toml:"read,omitempty"`
		Write      []string `toml:"write,omitempty"`
		Run        []string `toml:"run,omitempty"`
		Fetch      []string `toml:"fetch,omitempty"`
		MCP        []string `toml:"mcp,omitempty"`
		Reason     string   `toml:"reason,omitempty"`
		ApprovedBy string   `toml:"approved_by,omitempty"`
	}{e.ID, e.Rule, e.Effect, e.Read, e.Write, e.Run, e.Fetch, e.MCP, e.Reason, e.ApprovedBy})
	if !e.Expires.IsZero() {
		table = fmt.Appendf(table, "expires = %s\n", e.Expires)
	}
	return "[[exception]]\n" + string(table)
}

// AddExceptions returns the text of a policy with the exceptions at its end. Every
// other byte stays.
func AddExceptions(text []byte, exceptions ...Exception) []byte {
	var added string
	if !bytes.HasSuffix(text, []byte("\n")) {
		added = "\n"
	}
	for _, e := range exceptions {
		added += "\n" + e.Table()
	}
	return append(slices.Clip(text), strings.ReplaceAll(added, "\n", newlineOf(text))...)
}

// Whence says where a rule is written: at a line of a file, in a preset, or built in.
func (p *Policy) Whence(id string) string {
	has := func(rules []Rule) bool { return slices.ContainsFunc(rules, func(r Rule) bool { return r.ID == id }) }
	own := p.docs[len(p.docs)-1].file
	var places []string
	if slices.ContainsFunc(p.docs, func(d *document) bool { return has(builtIn(d.Version)) }) {
		places = append(places, "built into "+own)
	}
	for _, name := range p.Presets {
		if has(preset(name).rules) {
			places = append(places, "the preset "+name+" of "+own)
		}
	}
	for _, doc := range p.docs {
		file := doc.file
		if p.Outer() && !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(p.Source), file)
		}
		if i := slices.IndexFunc(doc.Rules, func(r Rule) bool { return r.ID == id }); i >= 0 {
			places = append(places, fmt.Sprintf("%s:%d", file, p.Line(doc.file, Spot{Table: "rule", Index: i})))
		}
	}
	return strings.Join(places, ", and ")
}
