package shell

import (
	"path"
	"strconv"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/match"
)

// fileSet is the files that find, a search or a wide glob would name. Listing
// them would cost a walk and an effect each, so a short token stands for them
// in words, variables and pipes, and becomes one recursive effect when used.
type fileSet struct {
	// top is absolute, and shown is how the names would begin.
	top, shown string
	tree       action.Tree
}

// The token is the set's number between two characters of private use.
const setOpen, setClose = "\uE000", "\uE001"

func hasSet(text string) bool { return strings.Contains(text, setOpen) }

func (in *interpreter) token(set fileSet) string {
	in.sets = append(in.sets, set)
	return setOpen + strconv.Itoa(len(in.sets)-1) + setClose
}

// setAt returns the set that the text starts with, and what follows it.
func (in *interpreter) setAt(text string) (set fileSet, rest string, ok bool) {
	number, ok := strings.CutPrefix(text, setOpen)
	if !ok {
		return set, text, false
	}
	number, rest, _ = strings.Cut(number, setClose)
	if n, err := strconv.Atoi(number); err == nil && n >= 0 && n < len(in.sets) {
		return in.sets[n], rest, true
	}
	return set, text, false
}

// withoutSets puts the unknown in place of each token.
func withoutSets(text string) string {
	if !hasSet(text) {
		return text
	}
	parts := strings.Split(text, setOpen)
	for i := 1; i < len(parts); i++ {
		_, parts[i], _ = strings.Cut(parts[i], setClose)
	}
	return strings.Join(parts, action.Unknown)
}

// name returns an entry as the program would print it.
func (set fileSet) name(e action.Entry) string {
	if set.shown == "" {
		return e.Rel
	}
	return fsys.Join(set.shown, e.Rel)
}

// narrowed returns the set without the entries that keep rejects.
func (set fileSet) narrowed(keep func(action.Entry) bool) fileSet {
	pick := set.tree.Pick
	set.tree.Pick = func(e action.Entry) action.Choice {
		choice := action.Choice{Take: !e.Dir}
		if pick != nil {
			choice = pick(e)
		}
		choice.Take = choice.Take && keep(e)
		return choice
	}
	return set
}

// reach returns the tree of an effect on each member of the set.
func (set fileSet) reach(recursive bool) *action.Tree {
	tree := set.tree
	tree.Partial = tree.Partial || len(tree.Include) > 0
	pick := tree.Pick
	if pick == nil {
		return &tree
	}
	tree.Named = true
	tree.Pick = func(e action.Entry) action.Choice {
		choice := pick(e)
		choice.Whole = recursive
		return choice
	}
	// A set that would take an entry of any name is the whole folder.
	anyFile, anyFolder := action.Entry{Rel: action.Unknown}, action.Entry{Rel: action.Unknown, Dir: true}
	wide := pick(anyFile).Take || recursive && (pick(anyFolder).Take || pick(action.Entry{Dir: true}).Take)
	tree.Partial = tree.Partial || !wide
	return &tree
}

// maxMatches is how many matches of a glob are followed one by one.
const maxMatches = 200

// glob expands one field against the disk. Without a match it stays as written.
func (in *interpreter) glob(field []piece, s scope) []string {
	var text, pattern strings.Builder
	wild := false
	for _, p := range field {
		text.WriteString(p.text)
		wild = wild || !p.quoted && strings.ContainsAny(p.text, "*?[")
	}
	if !wild || text.Len() > maxTrimmed || hasSet(text.String()) {
		return []string{text.String()}
	}
	for _, p := range field {
		if p.quoted {
			pattern.WriteString(escapeGlob(p.text))
		} else {
			pattern.WriteString(strings.ReplaceAll(p.text, "{", `\{`))
		}
	}
	if matches := in.matches(pattern.String(), s, in.dotGlob); len(matches) > 0 {
		return matches
	}
	return []string{text.String()}
}

func (in *interpreter) matches(pattern string, s scope, hidden bool) []string {
	if !isGlob(pattern) {
		return nil
	}
	if strings.Contains(pattern, "**/") || strings.HasSuffix(pattern, "/**") {
		return []string{in.token(in.globSet(pattern, s, hidden))}
	}
	budget := fsys.MaxEntries
	matches := glob(in.Disk, s.dir, pattern, hidden, &budget)
	if in.spend((fsys.MaxEntries - budget) / 16); budget < 0 || len(matches) > maxMatches {
		return []string{in.token(in.globSet(pattern, s, hidden))}
	}
	if last := path.Base(pattern); last == "*" {
		for _, name := range matches {
			in.swept[in.abs(s, name)] = true
		}
	}
	return matches
}

func (in *interpreter) globSet(pattern string, s scope, hidden bool) fileSet {
	parts := strings.Split(pattern, "/")
	fixed := 0
	for fixed < len(parts)-1 && !isGlob(parts[fixed]) {
		fixed++
	}
	shown := unescapeGlob(strings.Join(parts[:fixed], "/"))
	if fixed > 0 {
		shown += "/"
	}
	glob, foldersOnly := strings.CutSuffix(strings.Join(parts[fixed:], "/"), "/")
	deep, levels := strings.Contains(glob, "**"), strings.Count(glob, "/")
	hidden = hidden || strings.Contains("/"+glob, "/.")
	pick := func(e action.Entry) action.Choice {
		if e.Rel == "" {
			return action.Choice{}
		}
		if !hidden && strings.HasPrefix(path.Base(e.Rel), ".") {
			return action.Choice{Prune: true}
		}
		return action.Choice{Take: (e.Dir || !foldersOnly) && match.Name(glob, e.Rel), Prune: !deep && strings.Count(e.Rel, "/") >= levels}
	}
	return fileSet{top: in.abs(s, shown), shown: shown, tree: action.Tree{Pick: pick}}
}
