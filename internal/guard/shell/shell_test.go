package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/fsys"
)

// describe lists effects in short, with "**" after a recursive one.
func describe(effects []action.Effect) string {
	var parts []string
	for _, e := range effects {
		if e.Kind == action.Run {
			continue
		}
		text := string(e.Kind) + " " + strings.TrimPrefix(e.Path, "/no/such/repo/") + e.Host
		if e.Preserves {
			text = "keep" + strings.TrimPrefix(text, "write")
		}
		if e.Tree != nil {
			text += "/**"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

func emptyContext() Context {
	return Context{Disk: fsys.NewView(nil, "/no/such/home", false), Dir: "/no/such/repo", Temp: "/tmp"}
}

func TestScript(t *testing.T) {
	for script, want := range map[string]string{
		"sort a -o b 2>&1 >> c < d":                   "keep c, read d, write b, read a",
		"mkdir x && cd x; cat a":                      "keep x, read x/a",
		"cd x; cat a":                                 "read x/a, read a",
		"(cd /); cat a":                               "read a",
		"if [ $x ]; then f=a; else f=b; fi; cat $f":   "read a, read b",
		"for f in a 'b c'; do cat \"$f\"; done":       "read a, read b c",
		"f='a b'; cat $f":                             "read a, read b",
		"f=d/a.txt; cat ${f%.txt} ${f##*/} ${f/a/b}":  "read d/a, read a.txt, read d/b.txt",
		"f=a true; cat $f":                            "read /…",
		"cat ~/a '~/b' x/$Y/c":                        "read /no/such/home/a, read ~/b, read x/…/c",
		"printf '%s.txt\\n' a b | xargs cat":          "read a.txt, read b.txt",
		"[ -f a ] || echo > a; echo > a":              "keep a, write a",
		"mv a b":                                      "read a, delete a, write b",
		"grep -r x a":                                 "read a/**",
		"find a -name x -delete":                      "delete a/**",
		"curl -o a -d @b https://u:p@Example.com:1/c": "write a, read b, fetch example.com",
		"cat a; )":                                    "read a",
		"cat <<E\ncat a\nE\ncat b; )":                 "read b",
	} {
		if got := describe(Script(emptyContext(), script, action.POSIX)); got != want {
			t.Errorf("%s\nwant %s\n got %s", script, want, got)
		}
	}
}

func TestPatch(t *testing.T) {
	for text, want := range map[string]string{
		"*** Begin Patch\r\n*** Update File: a b\r\n*** Move to: c\r\n*** End Patch": "delete a b, write c",
		"*** Add File: a\n+*** Add File: b\n  *** Delete File: c":                    "write a, delete c",
		"*** Update File: a\n@@\n *** Delete File: context":                          "write a",
		"--- a/x\n+++ b/x\n@@\n--- a/y\t2027\n+++ /dev/null\n":                       "write x, delete y",
		"rename from a\nrename to \"b c\"\n":                                         "delete a, write b c",
	} {
		if got := describe(Patch(emptyContext(), text)); got != want {
			t.Errorf("%q\nwant %s\n got %s", text, want, got)
		}
	}
}

func TestEveryReaderInTheTableExists(t *testing.T) {
	files, _ := filepath.Glob("program/*.go")
	found := 0
	for _, file := range files {
		if filepath.Base(file) == "runners.go" {
			continue // its readers are those of seeThrough
		}
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`as:([a-z0-9-]+)"}`).FindAllSubmatch(source, -1) {
			if found++; readerFor(string(match[1])) == nil {
				t.Errorf("%s names no reader: %s", file, match[1])
			}
		}
	}
	if found == 0 {
		t.Error("no readers found in the table")
	}
}
