package git

import (
	"slices"
	"strings"
	"testing"
)

// No text crashes a parser, and any name that git allows comes back as it went in.
func FuzzOutput(f *testing.F) {
	for _, seed := range []string{"a", "", "M\x00:1 2\x00", "a b\n\tc", "機能\u3000追加", "end\u00a0", "\xff\"\\'", "*"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		parseStatus(name)
		parseConfig(name)
		ParseRaw(name)
		ParseRefs(name)
		AliasWords(name)
		if name == "" || strings.Contains(name, "\x00") {
			return
		}
		if got := parseStatus("A  " + name + "\x00?? z\x00"); !slices.Equal(got, []Change{{Path: name, Staged: true, Added: true}, {Path: "z", Untracked: true}}) {
			t.Errorf("status: %+v", got)
		}
		if got := ParseRaw(":0 100644 0 ab A\x00" + name + "\x00"); !slices.Equal(got, []Version{{"100644", "ab", name}}) {
			t.Errorf("diff: %+v", got)
		}
		if got := parseConfig("alias.x\n" + name + "\x00a.b\x00"); got.Get("Alias.X") != name || !got.Bool("a.b") {
			t.Errorf("config: %q", got)
		}
		if got := AliasWords("push '" + strings.ReplaceAll(name, "'", `'\''`) + "'"); !slices.Equal(got, []string{"push", name}) {
			t.Errorf("alias: %q", got)
		}
		if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' }) {
			return
		}
		if got := ParseRefs("ab " + name + " *\ncd " + name + "  \n"); !slices.Equal(got, []Ref{{"ab", name, true}, {"cd", name, false}}) {
			t.Errorf("refs: %+v", got)
		}
	})
}
