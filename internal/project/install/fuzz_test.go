package install

import (
	"strings"
	"testing"

	"heeler/internal/settings"
)

// Any text is either refused, or takes the entries and gives them up without a
// trace.
func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{
		"", "a = 1\n\n# c\n[features]\nx = { y = [1, 2] } # d\n[[z]]\n", "features = { a.b = 1,\n}", "top = 'x'\r\n[p.h]\r\n",
		"{\"a\": [1, /* c */ ],\n \"p\": {\"l\": [] } // d\n}", "// c", "# Title\n```\nx\n```\n~~~\n",
	} {
		f.Add(seed)
	}
	wants := map[string][]settings.Entry{
		"A.md": {blockEntry("A.md", "```\nx\n```")},
		"c.json": {
			keyEntry("c.json", "p.k", table("j", settings.Int(7))), itemEntry("c.json", "p.l", "", settings.String("ours")), unsetEntry("c.json", "a"),
		},
		"c.toml": {
			commented(keyEntry("c.toml", "top", settings.String("ours")), "Ours."), keyEntry("c.toml", "features.hooks", settings.String("ours")),
			keyEntry("c.toml", "p.h", table("k", table("j", settings.Int(7)))), unsetEntry("c.toml", "a"),
		},
	}
	f.Fuzz(func(t *testing.T, text string) {
		for name, entries := range wants {
			files := tree{name: text}
			r := newRepo(t, files)
			if _, err := r.Plan(forced(wanting(entries...))); err != nil {
				if strings.Contains(err.Error(), "the edit was refused") {
					t.Fatal(err)
				}
				continue
			}
			r.sync(forced(wanting(entries...)))
			r.sync(Want{})
			r.expect(files)
		}
	})
}
