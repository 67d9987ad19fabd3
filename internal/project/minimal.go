package project

import (
	"slices"

	"heeler/internal/policy"
	"heeler/internal/settings"
	"heeler/internal/settings/splice"
)

// minimalFiles is how many files a minimal policy for two clients may bring,
// itself and the lock file included.
const minimalFiles = 10

const minimalLine = "minimal = true                # the guard and permissions alone: no built-in instructions, skills or agents\n"

// trimmed leaves out the README where it would be the one file too many, as it is
// beside Kiro's four and Prettier's.
func (p *Project) trimmed(entries []settings.Entry) []settings.Entry {
	if !p.Policy.Minimal || len(p.Packs) > 2 {
		return entries
	}
	files := map[string]bool{policy.File: true, LockFile: true}
	for _, entry := range entries {
		files[entry.Path] = true
	}
	return slices.DeleteFunc(entries, func(e settings.Entry) bool { return e.Path == readmeFile && len(files) == minimalFiles+1 })
}

// madeMinimal returns the text of a policy with the key set. Every other byte stays.
func madeMinimal(text []byte) ([]byte, error) {
	doc, err := settings.Parse(policy.File, text, &splice.Notes{})
	if err != nil {
		return nil, err
	}
	key := []string{"minimal"}
	if _, set := doc.Get(key); set {
		doc.Replace(key, settings.Bool(true), "", "")
	} else {
		doc.Add(key, settings.Bool(true), "")
	}
	return doc.Bytes()
}
