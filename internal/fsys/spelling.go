package fsys

import (
	"cmp"
	"path"
)

// speller is a file system that takes several names for one file.
type speller interface {
	// TrueName returns the name that a folder lists for a path, or "".
	TrueName(path string) string
}

// spelt returns a path as the disk spells it, as far as it exists. Windows takes any case
// and short names such as ENV~1, which git's index and a rule's patterns do not know.
func (v *View) spelt(name string) string {
	disk, ok := v.fs.(speller)
	if !ok || len(name) > maxPath || volume(name) == "" || Parent(name) == name || v.remote(name) {
		return name
	}
	if v.names == nil {
		v.names = map[string]string{}
	}
	known, seen := v.names[name]
	if !seen {
		known = Join(v.spelt(Parent(name)), cmp.Or(disk.TrueName(name), path.Base(name)))
		v.names[name] = known
	}
	return known
}
