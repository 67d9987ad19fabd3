package meaning

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

func TestPlainFrontMatterReadsAsInTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	word := func() string {
		return pick("paths", "globs", "alwaysApply", "glob", "a", "true", "false", "True", "NULL", "no", "Y", "on", "inf", "NaN", "e", "Infinity", "1", "", "a-b", "a---", "-a")
	}
	scalar := func() string {
		quoted := `"`
		for range random.IntN(5) {
			quoted += pick(string(rune(' '+random.IntN(95))), string(rune(' '+random.IntN(95))), " ", "**/", ": ", " #", "1", "true", "é", "---")
		}
		return pick(word(), quoted+`"`, quoted+`"`)
	}
	read := 0
	for range 6000 {
		var lines []string
		for range 1 + random.IntN(3) {
			lines = append(lines, pick(word()+": "+scalar(), word()+":\n  - "+scalar(), word()+":\n  - "+scalar()+"\n  - "+scalar(), pick(word()+":", "  - a", "  a", "")))
		}
		text := strings.Join(lines, "\n") + pick("", "\n")
		if got, ok := plainJSON(text); ok {
			if want, err := yaml.YAMLToJSON([]byte(text)); err != nil || string(got) != string(want) {
				t.Fatalf("got %q, and the library %q, %v, for:\n%s", got, want, err, text)
			}
			read++
		}
	}
	if read < 500 {
		t.Errorf("only %d were plain", read)
	}
}

// Lock files hold these digests.
func TestDigestsStay(t *testing.T) {
	var shared Digests
	const body = "<!-- c -->\n\n# T\n\n- a *b*\n\n|a|\n|-|\n|~~b~~|\n\n```\n x\n```\n"
	for front, want := range map[string]string{
		"": "e51fdac3bb2015e78eb3d7fee896bbb8",
		"---\nglobs:\n  - \"a/**\"\nalwaysApply: false\n---\n": "cf5f0744c05beba5afcfdc1ca1bd7ac7",
		"---\nd: { a: 1 }\n---\n":                              "514905f113e0e1cdd22a3d464b4f17eb",
	} {
		if got := shared.Of("a.md", []byte(front+body)); got != want || Of("a.md", []byte(front+body)) != want {
			t.Errorf("%q: got %s", front, got)
		}
	}
}
