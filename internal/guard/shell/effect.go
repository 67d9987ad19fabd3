package shell

import (
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
)

func (in *interpreter) emit(effect action.Effect) {
	// Behind a runner only commands are judged, the hosts that they name, and a wipe.
	if in.spend(1) && (!in.indirect || effect.Path == "" || in.wipes(effect)) {
		effect.Source, effect.Several = withoutSets(in.source), in.several
		in.effects = append(in.effects, effect)
	}
}

// wipes reports whether an effect deletes all of this machine's home folder, or
// a folder above the call's own.
func (in *interpreter) wipes(e action.Effect) bool {
	return e.Kind == action.Delete && e.Tree != nil && !e.Tree.Partial && !e.Moved && in.site == site{} &&
		(fsys.Within(in.Disk.Home, e.Path) || fsys.Within(fsys.Parent(in.Dir), e.Path))
}

// implied runs f for effects that policy version 1 does not know.
func (in *interpreter) implied(f func()) {
	from := len(in.effects)
	f()
	for i := from; i < len(in.effects); i++ {
		in.effects[i].Indirect = in.effects[i].Kind != action.Unreadable
	}
}

// abs returns the absolute path of a name.
func (in *interpreter) abs(s scope, name string) string {
	if set, rest, ok := in.setAt(name); ok {
		name = fsys.Join(set.top, action.Unknown+rest)
	}
	return in.Disk.Abs(s.dir, withoutSets(name))
}

func (in *interpreter) isDir(path string) bool { return in.made[path] || in.Disk.IsDir(path) }

// isStream reports whether a name is no file, but one of the process's streams.
func (in *interpreter) isStream(name string) bool {
	switch name {
	case "", "-", "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/zero", "/dev/random", "/dev/urandom":
		return true
	}
	return strings.HasPrefix(name, "/dev/fd/") || in.Disk.Windows && strings.EqualFold(name, "nul")
}

// file records an effect on a name as a command gives it.
func (in *interpreter) file(s scope, name string, effect action.Effect) {
	if in.isStream(name) {
		return
	}
	if set, rest, ok := in.setAt(name); ok && (rest == "" || rest == "/") {
		reach := set.reach(effect.Tree != nil)
		if effect.Tree != nil {
			reach.Include, reach.Exclude = append(reach.Include, effect.Tree.Include...), append(reach.Exclude, effect.Tree.Exclude...)
		}
		effect.Path, effect.Tree, effect.NoFollow = set.top, reach, false
	} else {
		effect.Path = in.abs(s, name)
	}
	// A search from where a failed cd has left the shell is a guess upon a guess.
	if s.strayed && effect.Kind == action.Read && effect.Tree != nil {
		return
	}
	if strings.HasSuffix(name, "/") || strings.HasSuffix(name, "/.") {
		effect.NoFollow = false
	}
	if effect.Kind == action.Write && effect.Path == s.absent {
		effect.Preserves = true
	}
	in.emit(effect)
	for link, target := range in.linked {
		if rel, within := fsys.Rel(effect.Path, link); in.spend(1) && within && (rel != "." || !effect.NoFollow) {
			through := effect
			through.Path = in.Disk.Abs(target, rel)
			in.emit(through)
		}
	}
}

func (in *interpreter) read(s scope, name string, tree *action.Tree) {
	in.file(s, name, action.Effect{Kind: action.Read, Tree: tree})
}

func (in *interpreter) write(s scope, name string, preserves bool) {
	in.file(s, name, action.Effect{Kind: action.Write, Preserves: preserves})
}

// mayRead records an argument whose meaning is not known: it is a read if it
// names an existing file, also as in "key=file" or "@file".
func (in *interpreter) mayRead(s scope, word string) {
	if len(word) > maxTrimmed || strings.Contains(word, "\n") {
		return
	}
	value := strings.TrimPrefix(strings.TrimPrefix(word[strings.LastIndexByte(word, '=')+1:], "@"), "file://")
	for _, name := range [...]string{word, in.Disk.ExpandHome(value)} {
		if _, rest, isSet := in.setAt(name); isSet && rest == "" || in.linked[in.abs(s, name)] != "" || in.Disk.IsFile(in.abs(s, name)) {
			in.read(s, name, nil)
			return
		}
		if value == word && !strings.HasPrefix(word, "~") {
			return
		}
	}
}

func (in *interpreter) remove(s scope, name string, recursive bool) {
	effect := action.Effect{Kind: action.Delete, NoFollow: true}
	if recursive {
		effect.Tree = &action.Tree{}
		// "rm -r *" empties the folder, though it names only what is in it.
		if path := in.abs(s, name); in.swept[path] {
			in.file(s, fsys.Parent(path), action.Effect{Kind: action.Delete, Tree: &action.Tree{Pick: nothing}})
		}
	}
	in.file(s, name, effect)
}

func nothing(action.Entry) action.Choice { return action.Choice{Prune: true} }

func (in *interpreter) makeFolder(s scope, name string) {
	in.file(s, name, action.Effect{Kind: action.Write, Folder: true, Preserves: true})
	for path := in.abs(s, name); !in.made[path] && in.spend(1); path = fsys.Parent(path) {
		in.made[path] = true
	}
}
