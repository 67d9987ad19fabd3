//go:build linux || darwin

package confine

import (
	"os"
	"runtime"
	"slices"

	"heeler/internal/fsys"
)

// job is all that one call is run with.
type job struct {
	Mounts    []mount
	Env       []string
	Redaction Redaction
}

// mount puts Source, or else an empty folder, over Target, read-only.
type mount struct{ Source, Target string }

// job joins a permit to its checkouts' plans, and reports whether there is any.
func (s Store) job(f filed) (j job, governed bool) {
	var readOnly, hidden []string
	var remotes []Setting
	for _, root := range f.Roots {
		p, found := s.plan(root)
		if !found {
			continue
		}
		governed, hidden = true, append(hidden, p.Hidden...)
		readOnly = append(readOnly, slices.DeleteFunc(p.ReadOnly, func(path string) bool { return stamp(path) == "" })...)
		j.Redaction = j.Redaction.With(p, f.Keep)
		if !f.Push {
			remotes = append(remotes, p.Remotes...)
		}
		if !f.Hooks && p.Hooks != "" {
			readOnly = append(readOnly, p.Hooks)
		}
		for _, m := range p.Masks {
			switch {
			case m.Harmless || slices.Contains(f.Keep, m.Path) || m.Kind == Copy && (os.Geteuid() == 0 || runtime.GOOS != "linux"):
			case m.Kind == Folder:
				j.Mounts = append(j.Mounts, mount{Target: m.Path})
			default:
				j.Mounts = append(j.Mounts, mount{s.decoy(root, m), m.Path})
			}
		}
	}
	// A script could otherwise grant itself a yes, or replace the guard.
	readOnly = append(readOnly, fsys.Self()...)
	for _, path := range append(readOnly, s.State) {
		j.Mounts = append(j.Mounts, mount{fsys.Resolve(path), fsys.Resolve(path)})
	}
	for _, folder := range hidden {
		j.Mounts = append(j.Mounts, mount{Target: fsys.Resolve(folder)})
	}
	if j.Env = gitVariables(remotes); f.Outside != "" {
		j.Mounts = nil
	}
	return j, governed
}
