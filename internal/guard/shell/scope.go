package shell

import (
	"slices"

	"heeler/internal/action"
	"heeler/internal/guard/shell/flow"
	"heeler/internal/guard/shell/windows"
)

// scope is one state that the shell may be in. It is a value: a subshell gets
// a copy, and two scopes that no command has told apart are equal.
type scope struct {
	dir  string
	vars *binding
	// absent is a file that a test has just found missing.
	absent string
	// strayed is set where a cd to a missing folder has failed.
	strayed bool
}

// binding is a variable, and leads to those set before it.
type binding struct {
	name   string
	values []string
	data   *flow.Data
	next   *binding
}

// Names that no script can assign.
const (
	positional = "@"
	dirStack   = "#dirs"
)

func (s scope) set(name string, values ...string) scope {
	s.vars = &binding{name: name, values: values, next: s.vars}
	return s
}

// lookup returns a variable's values, and whether they are known.
func (in *interpreter) lookup(s scope, name string) ([]string, bool) {
	passed := 0
	defer func() { in.spend(passed / bytesPerStep) }()
	for b := s.vars; b != nil; b = b.next {
		if passed++; b.name == name {
			return b.values, true
		}
	}
	value := ""
	switch name {
	case "PWD":
		value = s.dir
	case "HOME", "USERPROFILE", windows.Home:
		value = in.Disk.Home
	case "TMPDIR", "TEMP", "TMP":
		value = in.Temp
	case "IFS":
		value = " "
	case "$", "?", "!", "#", "RANDOM", "BASHPID", "PPID", "UID", "SECONDS":
		value = someNumber
	default:
		if in.Var != nil {
			value = in.Var(name)
		}
	}
	if value == "" {
		return []string{action.Unknown}, false
	}
	return []string{value}, true
}

// someNumber stands for text that is unknown, but never empty and never a path.
const someNumber = "0"

// worlds are the scopes that the shell may be in at one point of a script.
type worlds []scope

// maxWorlds bounds them. Beyond it, the oldest and the newest are kept.
const maxWorlds = 8

func (w worlds) and(other worlds) worlds {
	if len(w) == 0 {
		return other
	}
	w = slices.Clone(w)
	for _, s := range other {
		same := slices.IndexFunc(w, func(t scope) bool { return t.dir == s.dir && t.vars == s.vars })
		switch {
		case same < 0 && len(w) == maxWorlds:
			w = append(slices.Delete(w, maxWorlds/2, maxWorlds/2+1), s)
		case same < 0:
			w = append(w, s)
		default:
			if w[same].strayed = w[same].strayed && s.strayed; w[same].absent != s.absent {
				w[same].absent = ""
			}
		}
	}
	return w
}

// or returns w, unless that is empty. Every command in a text is judged, even
// one that seems out of reach.
func (w worlds) or(other worlds) worlds {
	if len(w) == 0 {
		return other
	}
	return w
}

// outcome holds the worlds after a command, by its exit status. Commands other
// than tests are taken to succeed, so that "mkdir x && cd x" ends in x.
type outcome struct{ ok, failed worlds }

func succeeds(s scope) outcome { return outcome{ok: worlds{s}} }

func eitherWay(s scope) outcome { return outcome{ok: worlds{s}, failed: worlds{s}} }

func (o outcome) all() worlds { return o.ok.and(o.failed) }

func (o outcome) and(other outcome) outcome {
	return outcome{ok: o.ok.and(other.ok), failed: o.failed.and(other.failed)}
}
