package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/match"
)

// files is the view of the disk together with what a search tool skips there.
// Ripgrep and its kin read the ignore files themselves, whatever git tracks, and
// most calls of an agent are searches, which should not wait for git to start.
type files struct {
	*fsys.View
	ignores   map[string]*ignoreFile
	checkouts git.Checkouts
	walkLimit int
}

func newFiles(env Env) *files {
	if env.Git == nil {
		env.Git = git.Checkouts{}
	}
	return &files{env.view(), map[string]*ignoreFile{}, env.Git, cmp.Or(env.walkLimit, maxWalk)}
}

// ignoreFile holds the ignore rules of one folder, and leads to those above it.
type ignoreFile struct {
	dir    string
	rules  []ignoreRule
	parent *ignoreFile
}

type ignoreRule struct {
	match.Glob
	negated bool
	// tail is how every name that it covers ends, which rules out most at once.
	tail string
}

// ignoresAt returns the rules in force in a folder, or nil outside a repository.
func (v *files) ignoresAt(dir string) *ignoreFile {
	if file, seen := v.ignores[dir]; seen {
		return file
	}
	var file *ignoreFile
	if v.Exists(fsys.Join(dir, ".git")) {
		file = &ignoreFile{dir: dir}
		file.load(v, fsys.Join(v.Home, ".config/git/ignore"))
		file.load(v, fsys.Join(dir, ".git/info/exclude"))
	} else if parent := fsys.Parent(dir); parent != dir {
		if above := v.ignoresAt(parent); above != nil {
			file = &ignoreFile{dir: dir, parent: above}
		}
	}
	if file != nil {
		file.load(v, fsys.Join(dir, ".gitignore"))
	}
	v.ignores[dir] = file
	return file
}

func (f *ignoreFile) load(v *files, name string) {
	text, _ := v.Text(name)
	for line := range strings.Lines(string(fsys.Normalize([]byte(text)))) {
		line = strings.TrimRight(line, " \n")
		if line == "" || line[0] == '#' {
			continue
		}
		line, negated := strings.CutPrefix(line, "!")
		// Braces are plain characters to git.
		line = strings.ReplaceAll(line, "{", `\{`)
		glob := match.ParseGlob(line)
		f.rules = append(f.rules, ignoreRule{glob, negated, glob.Text[strings.LastIndexAny(glob.Text, `*?]}\/`)+1:]})
	}
}

// hides reports whether the last rule that names this very entry ignores it.
func (f *ignoreFile) hides(name string, dir bool) bool {
	for ; f != nil; f = f.parent {
		rel, _ := fsys.Rel(name, f.dir)
		for _, rule := range slices.Backward(f.rules) {
			if !rule.Home && strings.HasSuffix(name, rule.tail) && globCovers(rule.Glob, rel, dir) {
				return !rule.negated
			}
		}
	}
	return false
}

func globCovers(g match.Glob, rel string, dir bool) bool {
	if !g.Anchored {
		rel = path.Base(rel)
	} else if folder, ok := strings.CutSuffix(g.Text, "/**"); ok && folder == rel {
		return false // it covers what is in the folder, so that "!" can bring some back
	}
	return (dir || !g.DirOnly) && match.Name(g.Text, rel)
}

// Ignored reports whether git ignores the file, or a folder above it.
func (v *files) Ignored(name string) bool {
	for dir := false; fsys.Parent(name) != name; name, dir = fsys.Parent(name), true {
		rules := v.ignoresAt(fsys.Parent(name))
		if rules == nil {
			return false
		}
		if rules.hides(name, dir) {
			return true
		}
	}
	return false
}
