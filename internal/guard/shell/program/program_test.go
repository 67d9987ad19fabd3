package program

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The table is strings, so this test is its type checker.
func TestRowsAreWellFormed(t *testing.T) {
	roles := []Role{
		Text, Maybe, Read, Write, Touch, Edit, Format, Delete, Folder, Source, Dest, Into, Chdir, Pattern, Rules,
		Include, Exclude, SkipDir, Glob, Type, Script, Code, Command, URL, Data, Loads,
	}
	traits := []Trait{
		Recursive, Skips, Hidden, Ignored, Follow, Lists, Names, InPlace, Keeps, Changes, Dry, Passes,
		Words, Tasks, Prefixes, Local, Ordered, Dashed, Bundled,
	}
	for _, r := range slices.Concat(append(tables(), runnerRows)...) {
		for role := range strings.FieldsSeq(r.operands) {
			if !slices.Contains(roles, Role(strings.TrimSuffix(role, "..."))) {
				t.Errorf("%s: unknown role %q", r.names, role)
			}
		}
		named := slices.DeleteFunc(strings.Fields(r.traits), func(trait string) bool { return strings.HasPrefix(trait, "as:") })
		for entry := range strings.FieldsSeq(r.flags) {
			f := parseFlag(entry)
			if !strings.HasPrefix(entry, "-") || f.values > 0 && !slices.Contains(roles, f.role) {
				t.Errorf("%s: malformed flag %q", r.names, entry)
			}
			named = append(named, strings.FieldsFunc(f.traits, func(c rune) bool { return c == '+' })...)
		}
		for _, trait := range named {
			if !slices.Contains(traits, Trait(trait)) {
				t.Errorf("%s: unknown trait %q", r.names, trait)
			}
		}
	}
}

func TestEveryRowCanBeReached(t *testing.T) {
	for _, r := range slices.Concat(tables()...) {
		var path []string
		for level := range strings.FieldsSeq(r.names) {
			first, _, _ := strings.Cut(level, "|")
			if path = append(path, first); find(tables(), path) == nil {
				t.Errorf("%s: no row for %v", r.names, path)
			}
		}
		if found := find(tables(), path); found == nil || found.names != r.names {
			t.Errorf("%s is hidden by an earlier row", r.names)
		}
	}
}

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"grep -rnA3 x a b":              "text:3 pattern:x read:a read:b",
		"grep a -e x -- -b":             "pattern:x read:a read:-b",
		"cp a b c":                      "source:a source:b dest:c",
		"cp -t c a b":                   "into:c source:a source:b",
		"git -C d commit -C HEAD -am x": "chdir:d text:HEAD text:x",
		"jq --rawfile n f . g":          "read:f pattern:. read:g",
		"sed -i.bak s a":                "text:.bak pattern:s edit:a",
		"tar czf a b":                   "text:a text:b",
		"timeout -k 1 5 ls -l":          "text:1 text:5 then ls -l",
		`C:\bin\Python3.12.exe -uc x`:   "code:x",
		"unknown --in=a b":              "maybe:a maybe:b",
	} {
		c := Parse(strings.Fields(line))
		var got []string
		for _, arg := range c.Args {
			got = append(got, fmt.Sprint(arg.Role, ":", arg.Text))
		}
		if len(c.Rest) > 0 {
			got = append(append(got, "then"), c.Rest...)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", line, got, want)
		}
	}
}
