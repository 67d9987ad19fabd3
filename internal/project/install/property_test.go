package install

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/settings"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Flags on the command line still override these.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "pick") }

func some[T any](t *rapid.T, choices ...T) []T {
	shuffled := rapid.Permutation(choices).Draw(t, "order")
	return shuffled[:rapid.IntRange(0, len(choices)).Draw(t, "count")]
}

func drawTOML(t *rapid.T) string {
	var b strings.Builder
	write := func(lines ...string) {
		for _, line := range lines {
			b.WriteString(pick(t, "", "", "\n", "# c\n", "\n\n# c\n\n", "  ") + line + pick(t, "\n", " # d\n"))
		}
	}
	features := pick(t, "", "features = {}", "features = { a = 1, hooks = false }", "features.a = 1", "[features]", "[features]\nhooks = false", "[features.x]")
	top, tables := []string{"a = 1", "mode = 'x'", "loose = [\n1,\n]", "s = '''\n[p.h]\n'''"}, []string{"[[z]]", "[[z]]\nb = 1", "[p.mine]\nk = 1", "[p.h]\nk = 0", "[wide]\nk = 1"}
	if strings.HasPrefix(features, "[") {
		tables = append(tables, features)
	} else {
		top = append(top, features)
	}
	write(some(t, top...)...)
	write(some(t, tables...)...)
	return b.String() + pick(t, "", "\n", "# end\n")
}

func drawJSON(t *rapid.T) string {
	container := func(brackets string, parts []string) string {
		space := func() string { return pick(t, "", "", " ", "\n", "\n    ", " /* c */ ", " // c\n\t", " \n\n") }
		text := brackets[:1]
		for i, part := range parts {
			text += space() + part + pick(t, "", "", space())
			if i < len(parts)-1 || pick(t, false, false, true) {
				text += ","
			}
		}
		return text + space() + brackets[1:]
	}
	if pick(t, false, false, false, true) {
		return pick(t, "", "\n", " ", "// c\n")
	}
	list := `"list": ` + container("[]", some(t, `"a"`, `"0"`, `{"b": 1.0}`))
	inner := `"p":` + container("{}", some(t, list, `"k": null`, `"u":1`))
	return container("{}", some(t, inner, `"a": 1`, `"mode" : "x"`, `"loose": [ 1 ]`)) + "\n"
}

func drawFiles(t *rapid.T) tree {
	files := tree{
		"c.toml": drawTOML(t), "c.json": drawJSON(t), "f.md": "mine\n",
		"A.md": strings.Join(some(t, "# Title\n", "\n", "text \n", "```\n<!-- heeler:begin -->\n```\n", "~~~\n", "x\r\n"), ""),
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text := files[name]
		switch pick(t, "", "", "CRLF", "absent") {
		case "CRLF":
			text = strings.ReplaceAll(strings.ReplaceAll(text, "\r", ""), "\n", "\r\n")
		case "absent":
			delete(files, name)
			continue
		}
		files[name] = pick(t, "", "", "\ufeff") + pick(t, text, strings.TrimRight(text, "\r\n"))
	}
	return files
}

func drawWant(t *rapid.T) Want {
	v := settings.String(pick(t, "0", "1", "\"\n]"))
	want := wanting(some(t,
		blockEntry("A.md", "```\n"+string(v)+"\n```"), fileEntry("f.md", string(v)), fileEntry("d/e/g.md", string(v)),
		commented(keyEntry("c.toml", "mode", v), "Ours "+string(v)), keyEntry("c.toml", "top", v), unsetEntry("c.toml", "loose"), unsetEntry("c.toml", "wide"),
		commented(keyEntry("c.toml", "features.hooks", settings.Bool(true)), "On."), commented(keyEntry("c.toml", "p.h", table("k", v, "sub", table("j", v))), "Profile."),
		keyEntry("c.json", "mode", v), keyEntry("c.json", "p.k", table("j", settings.List{v})), unsetEntry("c.json", "loose"), unsetEntry("c.json", "p.u"),
		itemEntry("c.json", "p.list", "one", v), itemEntry("c.json", "p.list", "two", table("x", v)), hookEntry("c.json", "heeler hook "+string(v)),
	)...)
	want.Force = pick(t, false, true)
	return want
}

// addMine makes the nth edit of a user's, and returns the file it touched.
func addMine(t *rapid.T, r repo, n int) string {
	name, token := pick(t, "A.md", "c.toml", "c.json"), fmt.Sprintf("mine%d_", n)
	data, _ := os.ReadFile(r.abs(name))
	text := string(data)
	switch {
	case name == "A.md":
		text += "\n" + token + "\n"
	case name == "c.toml":
		text += "\n[" + token + "]\n"
	case strings.Contains(text, "{"):
		text = strings.Replace(text, "{", `{"`+token+`": 1,`, 1)
	default:
		text += "\n{\"" + token + "\": 1}"
	}
	r.put(name, text)
	return name
}

// returningEarly names the files in which want brings cut text back while other
// entries stay. Such text may end up beside another neighbour than before.
func returningEarly(r repo, want Want) (names []string) {
	data, _ := os.ReadFile(r.Lock)
	l, _, _ := decodeLock("", data)
	for _, old := range l.Entries {
		inFile := func(e settings.Entry) bool { return e.Path == old.Path }
		same := func(e settings.Entry) bool { return inFile(e) && idOf(e) == idOf(old.entry()) }
		if old.Displaced != nil && old.Displaced.Cuts != nil && slices.ContainsFunc(want.Entries, inFile) && !slices.ContainsFunc(want.Entries, same) {
			names = append(names, old.Path)
		}
	}
	return names
}

// Whatever happens, uninstalling gives back the same bytes in a file that the user
// has not touched since, and otherwise the same content plus their edits.
func TestUsersContentSurvivesAnyHistory(t *testing.T) {
	scratch := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir := filepath.Join(scratch, "repo")
		_ = os.Mkdir(dir, 0o755)
		defer os.RemoveAll(dir)
		original := drawFiles(t)
		r, edits := repoIn(t, dir, original), map[string][]string{}
		nextWant := func() Want {
			want := drawWant(t)
			for _, name := range returningEarly(r, want) {
				edits[name] = append(edits[name], "")
			}
			return want
		}
		for n := range rapid.IntRange(1, 6).Draw(t, "steps") {
			switch pick(t, "sync", "sync", "sync", "kill", "edit", "uninstall") {
			case "sync":
				r.sync(nextWant())
			case "kill":
				_, err := applyWith(r.plan(nextWant()), rapid.IntRange(0, 25).Draw(t, "step"), kill)
				r.must(err)
			case "edit":
				name := addMine(t, r, n)
				edits[name] = append(edits[name], fmt.Sprintf("mine%d_", n))
			case "uninstall":
				r.sync(Want{})
			}
		}
		r.sync(Want{})
		for name, tokens := range edits {
			checkContent(t, name, original[name], r.get(name), tokens)
			original[name] = r.get(name)
		}
		r.expect(original)
	})
}

func checkContent(t *rapid.T, name, original, now string, tokens []string) {
	for _, token := range tokens {
		if !strings.Contains(now, token) {
			t.Fatalf("%s lost %s: %q", name, token, now)
		}
	}
	for _, comment := range []string{"# c", "# d", "// c", "/* c */"} {
		if strings.Count(now, comment) != strings.Count(original, comment) {
			t.Fatalf("%s lost a comment: %q, was %q", name, now, original)
		}
	}
	if name == "A.md" {
		if !isSubsequence(original, now) || strings.Contains(now, Header) {
			t.Fatalf("%s is %q, was %q", name, now, original)
		}
		return
	}
	content := func(text string) string {
		parsed, err := settings.ReadSettings(name, []byte(text))
		if err != nil {
			t.Fatalf("%v in %q", err, text)
		}
		whole, _ := parsed.Get()
		return hashValue(slices.DeleteFunc(whole.(settings.Table), func(f settings.Field) bool { return slices.Contains(tokens, f.Name) }))
	}
	if content(now) != content(original) {
		t.Fatalf("%s is %q, was %q", name, now, original)
	}
}
