package secret

import (
	"strings"
	"testing"
)

func TestADecoyKeepsKeysAndFormatButNoSecret(t *testing.T) {
	for _, test := range files {
		decoy := string(Decoy(test.name, []byte(test.text)))
		var kept []Entry
		for _, e := range Parse(test.name, decoy).Entries {
			if !e.Comment {
				kept = append(kept, e)
			}
		}
		for _, e := range Parse(test.name, test.text).Entries {
			if !e.Harmless && strings.Contains(decoy, e.Value) && len(e.Value) > 1 {
				t.Errorf("%s: %q is still in\n%s", test.name, e.Value, decoy)
			}
			if e.Comment {
				continue
			}
			if len(kept) == 0 || kept[0].Key != e.Key || (kept[0].Value == e.Value) != e.Harmless || strings.Contains(kept[0].Value, DecoyWord) == e.Harmless {
				t.Fatalf("%s: %s has no counterpart in\n%s", test.name, e.Key, decoy)
			}
			kept = kept[1:]
		}
	}
}

func TestADecoySaysWhatItIs(t *testing.T) {
	decoy := Decoy(".env", []byte("PORT=3000 # was 80\nAPI_KEY=\"abc\"\n#OLD_KEY=def\nDATABASE_URL=postgres://a:b@db.example.com/c\n"))
	want := "PORT=3000 # \nAPI_KEY=\"heeler-decoy-API_KEY\"\n#OLD_KEY=heeler-decoy-OLD_KEY\n" +
		"DATABASE_URL=postgres://heeler-decoy:heeler-decoy@heeler-decoy-database-url.invalid/heeler-decoy\n"
	if string(decoy) != want {
		t.Errorf("got\n%s", decoy)
	}
	for text, want := range map[string]string{
		"401: invalid key heeler-decoy-API_KEY.": "API_KEY", "ENOTFOUND heeler-decoy-database-url.invalid": "DATABASE_URL", `no role "heeler-decoy"`: "",
	} {
		if key, found := DecoyIn(text); !found || key != want {
			t.Errorf("%s: got %q, %v", text, key, found)
		}
	}
	if _, found := DecoyIn("401: invalid key"); found {
		t.Error("a decoy is found in plain text")
	}
}
