package tomldoc

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"heeler/internal/settings/splice"
)

func randomKey(random *rand.Rand) (key []string) {
	for range 1 + random.IntN(3) {
		key = append(key, string(rune('a'+random.IntN(3))))
	}
	return key
}

func randomText(random *rand.Rand) string {
	forms := []string{"[K]", "[K]", "[[K]]", "K = 1", "  K = 'x' # c", "K = {K = 1, K = 2}", "K = [{K = 1}]", "K = 1.5", "K = 01", "K = 2020-13-01", ""}
	var lines []string
	for range random.IntN(6) {
		lines = append(lines, forms[random.IntN(len(forms))])
	}
	text := strings.Join(lines, []string{"\n", "\r\n"}[random.IntN(2)])
	for strings.Contains(text, "K") {
		text = strings.Replace(text, "K", Dotted(randomKey(random)), 1)
	}
	return text
}

func TestParseRefusesWhatTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 8000 {
		text := randomText(random)
		_, got := Parse([]byte(text), &splice.Notes{})
		if want := toml.Unmarshal([]byte(text), new(any)); (got == nil) != (want == nil) {
			t.Fatalf("got %v, and the library %v, for:\n%s", got, want, text)
		}
	}
}

func TestRenameChangesOnlyTheName(t *testing.T) {
	for text, want := range map[string]string{
		"[s.'a:1'] # mine\nk = 1\n\n[s.\"a:1\".more]\n": "[s.\"a:0\"] # mine\nk = 1\n\n[s.\"a:0\".more]\n",
		"[s]\n  'a:1'.k = 1\r\n":                        "[s]\n  \"a:0\".k = 1\r\n",
		"s = { 'a:0' = 1, 'a:1' = { k = 2 } }\n":        "s = { \"a:0\" = { k = 2 } }\n",
		"s.'a:0'.k = 1\ns.'a:1' = { k = 2 }\n":          "s.\"a:0\" = { k = 2 }\n",
		"s.'a:0'.k = 1\n":                               "s.'a:0'.k = 1\n",
	} {
		doc, err := Parse([]byte(text), &splice.Notes{})
		if err != nil {
			t.Fatal(err)
		}
		doc.Rename([]string{"s", "a:1"}, "a:0")
		if got, _ := doc.Bytes(); string(got) != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
