package guard

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/match"
)

// folder is one that the guard knows, as written and with its links followed.
type folder struct{ written, real string }

func (j *judge) folder(dir string) folder {
	if dir == "" {
		return folder{}
	}
	f, seen := j.folders[dir]
	if !seen {
		f.written = j.disk.Trust(dir)
		f.real = j.disk.Resolve(f.written)
		j.folders[dir] = f
	}
	return f
}

// rel returns the path from the folder, or "" if it is not in it.
func (f folder) rel(name string) string {
	if rel, within := fsys.Rel(name, f.written); within {
		return rel
	}
	rel, _ := fsys.Rel(name, f.real)
	return rel
}

// inside reports whether the folder is, or lies below, the path.
func (f folder) inside(name string) bool {
	return f.real != "" && (fsys.Within(f.written, name) || fsys.Within(f.real, name))
}

// place is one name of a file.
type place struct {
	match.Place
	path string
}

// anywhere returns the place as if the top of the disk were the project's root.
func (p place) anywhere() match.Place {
	if p.InRoot == "" {
		p.InRoot = match.Fold(strings.TrimLeft(p.path, "/"))
	}
	return p.Place
}

// subject is an effect with what the disk says about its path.
type subject struct {
	action.Effect
	// real is the path with its links followed.
	real   string
	places []place
	// onlyInside is set where the effect is on what is in a folder, not on the folder.
	onlyInside bool
	// searched is set for a file that a recursive effect has come upon.
	searched bool
}

func (j *judge) subject(effect action.Effect) *subject {
	s := &subject{Effect: effect}
	if effect.Path == "" {
		return s
	}
	if effect.NoFollow && fsys.Parent(effect.Path) != effect.Path {
		s.real = fsys.Join(j.disk.Resolve(fsys.Parent(effect.Path)), path.Base(effect.Path))
	} else {
		s.real = j.disk.Resolve(effect.Path)
	}
	names := []string{effect.Path}
	if s.real != effect.Path {
		names = append(names, s.real)
	}
	// An unknown folder may be the project's or the home folder.
	if rest, ok := strings.CutPrefix(effect.Path, "/"+action.Unknown); ok {
		rest, below := strings.CutPrefix(rest, "/")
		if !below {
			rest = action.Unknown + rest
		}
		names = []string{fsys.Join(j.root.written, rest), fsys.Join(j.home.written, rest)}
	}
	exists := j.disk.IsDir(effect.Path)
	isDir := exists || effect.Tree != nil && !j.disk.Exists(effect.Path)
	for _, name := range names {
		s.places = append(s.places, j.place(name, isDir))
	}
	// To read a folder itself is only to list it.
	s.onlyInside = exists && effect.Kind == action.Read
	if tree := effect.Tree; tree != nil && tree.Pick != nil && isDir {
		top := tree.Pick(action.Entry{Dir: true})
		s.onlyInside = s.onlyInside || !top.Take || !top.Whole
	}
	return s
}

func (j *judge) place(name string, isDir bool) place {
	p := place{path: name, Place: match.Place{InRoot: match.Fold(j.root.rel(name)), InHome: match.Fold(j.home.rel(name)), Dir: isDir}}
	for _, moved := range j.Env.Moved {
		if rel := j.folder(moved.Dir).rel(name); rel != "" {
			p.InHome = match.Fold(path.Join(moved.Usual, rel))
			break
		}
	}
	return p
}

// scratch reports whether the path is in a temp folder, and not in the project
// or the home folder, which may themselves lie in one.
func (j *judge) scratch(name string) bool {
	return j.root.rel(name) == "" && slices.ContainsFunc(j.Env.Temp, func(dir string) bool {
		temp := j.folder(dir)
		inHome := j.home.rel(temp.real)
		return temp.rel(name) != "" && fsys.Parent(temp.real) != temp.real && (j.home.rel(name) == "" || inHome != "" && inHome != ".")
	})
}

// shown returns a path as a message gives it.
func (j *judge) shown(name string) string {
	if rel := j.root.rel(name); rel == "." {
		return "the project's root"
	} else if rel != "" {
		return rel
	}
	if rel := j.home.rel(name); rel != "" {
		return path.Join("~", rel)
	}
	if strings.HasPrefix(name, "/"+action.Unknown) {
		return name[1:]
	}
	return name
}
