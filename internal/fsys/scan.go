package fsys

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"
)

// Entry is a name in a folder.
type Entry struct {
	Name      string
	Dir, Link bool
}

// Listing is the part of a folder that a walk has a use for.
type Listing struct {
	// Entries holds the folders, the links and the files that were asked for, by name.
	Entries []Entry
	// Total counts the other files too.
	Total int
	// Err is set if there may be more, which a command would get to.
	Err error
}

func (l *Listing) add(e Entry, keep func(name string) bool) {
	if l.Total++; e.Dir || e.Link || keep(e.Name) {
		l.Entries = append(l.Entries, e)
	}
}

// Scan lists a folder for a walk. It is safe for concurrent use, if keep is.
func (v *View) Scan(dir string, keep func(name string) bool) Listing {
	var l Listing
	if _, native := v.fs.(OS); native && !v.Windows {
		l = scanOS(dir, keep)
	} else if !v.remote(dir) {
		l = scan(v.fs, dir, keep)
	}
	// What is gone or forbidden is so for the command too.
	for _, final := range [...]error{fs.ErrNotExist, fs.ErrPermission, syscall.ENOTDIR} {
		if errors.Is(l.Err, final) {
			l.Err = nil
		}
	}
	slices.SortFunc(l.Entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return l
}

func scan(files FS, dir string, keep func(name string) bool) Listing {
	entries, err := files.ReadDir(dir)
	l := Listing{Err: err}
	for _, e := range entries {
		l.add(Entry{e.Name(), e.IsDir(), e.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0}, keep)
	}
	return l
}
