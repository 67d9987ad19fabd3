package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"heeler/internal/action"
	"heeler/internal/guard/shell/program"
	"heeler/internal/match"
)

func (in *interpreter) grep(c *call) {
	tree, names := c.tree(), c.All(program.Read)
	if c.Value("-d") == "recurse" {
		tree = (&call{Invocation: program.Parse(append([]string{c.Program, "-r"}, c.words[1:]...))}).tree()
	}
	for _, name := range c.All(program.Rules) {
		in.read(c.scope, name, nil)
	}
	// Unlike grep -r, ripgrep and its kin search their input if they have one.
	piped := in.stdin != "" && !strings.HasSuffix(c.Program, "grep") && !c.Is(program.Lists)
	if len(names) == 0 && (tree == nil || piped) {
		in.filter(c)
		return
	}
	if c.Has("--version") {
		return
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	if depth := c.Value("-d"); tree != nil && c.Program == "rg" && len(depth) == 1 {
		tree.Exclude = append(tree.Exclude, "/"+strings.Repeat("*/", int(depth[0]-'0')))
	}
	for _, name := range names {
		isDir := in.isDir(in.abs(c.scope, name))
		// Grep applies its globs to the files on the command line too.
		if isDir && tree == nil || tree != nil && strings.HasSuffix(c.Program, "grep") && !hasSet(name) && excluded(tree, name, isDir) {
			continue
		}
		if !c.Is(program.Lists) {
			in.read(c.scope, name, tree)
		}
		in.printFound(c, name, tree)
	}
}

// excluded reports whether a tree's globs leave out a name on the command line.
func excluded(tree *action.Tree, name string, isDir bool) bool {
	covers := func(pattern string) bool {
		glob := match.ParseGlob(pattern)
		return name != "." && (isDir || !glob.DirOnly) && (match.Name(glob.Text, path.Base(name)) || match.Name(glob.Text, path.Clean(name)))
	}
	return slices.ContainsFunc(tree.Exclude, covers) ||
		!isDir && path.Ext(name) != "" && len(tree.Include) > 0 && !slices.ContainsFunc(tree.Include, covers)
}

// printFound prints what a search of one operand would.
func (in *interpreter) printFound(c *call, name string, tree *action.Tree) {
	if in.stdout == nil {
		return
	}
	if !c.Is(program.Names) {
		in.printLines(action.Unknown)
		return
	}
	// A rename across the project touches a protected file only if that matches.
	matches, inverted := c.matcher(), c.Has("--files-without-match")
	holds := func(file string) bool {
		text, ok := in.Disk.Text(file)
		return !ok || c.Is(program.Lists) || c.Has("-v") || matches(text) != inverted
	}
	set, _, isSet := in.setAt(name)
	switch top := in.abs(c.scope, name); {
	case !isSet && (tree == nil || !in.isDir(top)):
		if holds(top) {
			in.printLines(name)
		}
		return
	case !isSet:
		set = fileSet{top: top, shown: name, tree: *tree}
	}
	if before := set.tree.Confirm; !c.Is(program.Lists) {
		set.tree.Confirm = func(file string) bool { return (before == nil || before(file)) && holds(file) }
		set.tree.Partial = true
	}
	in.printLines(in.token(set))
}

// filter passes on the input lines that match.
func (in *interpreter) filter(c *call) {
	if in.stdout == nil {
		return
	}
	if c.Has("-o", "-c") {
		in.printLines(action.Unknown)
		return
	}
	matches, inverted := c.matcher(), c.Has("-v")
	keep := func(line string) bool { return strings.Contains(line, action.Unknown) || matches(line) != inverted }
	for _, line := range lines(in.stdin) {
		if set, _, ok := in.setAt(line); ok {
			in.printLines(in.token(set.narrowed(func(e action.Entry) bool { return matches(set.name(e)) != inverted })))
		} else if in.spend(1) && keep(line) {
			in.printLines(line)
		}
	}
}

// matcher returns the search's test of a text. Where the pattern is unknown or
// not one that Go reads, it answers so that the most files are kept.
func (c *call) matcher() func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp {
		patterns := c.All(program.Pattern)
		for i, pattern := range patterns {
			switch {
			case strings.Contains(pattern, action.Unknown) || len(pattern) > maxTrimmed:
				return nil
			case c.Has("-F") || c.Program == "fgrep":
				patterns[i] = regexp.QuoteMeta(pattern)
			case slices.Contains([]string{"grep", "git"}, c.Program) && !c.Has("-E", "-P"):
				patterns[i] = extended(pattern)
			}
		}
		flags := "(?m)"
		if c.Has("-i", "-S") {
			flags = "(?mi)"
		}
		re, _ := regexp.Compile(flags + strings.NewReplacer(`\<`, `\b`, `\>`, `\b`).Replace(strings.Join(patterns, "|")))
		return re
	})
	return func(text string) bool {
		if re := compiled(); re != nil {
			return re.MatchString(text)
		}
		return !c.Has("-v", "--files-without-match")
	}
}

// extended turns a basic regular expression into an extended one.
func extended(basic string) string {
	var pairs []string
	for _, c := range "|(){}+?" {
		pairs = append(pairs, `\`+string(c), string(c), string(c), `\`+string(c))
	}
	return strings.NewReplacer(pairs...).Replace(basic)
}

func (in *interpreter) sed(c *call) {
	first := slices.IndexFunc(c.Args, func(arg program.Arg) bool { return arg.Flag == "" })
	// BSD sed takes the backup suffix as a word of its own.
	if c.Is(program.InPlace) && first >= 0 && first+2 < len(c.Args) && c.Args[first].Role == program.Pattern &&
		(c.Args[first].Text == "" || c.Args[first].Text[0] == '.') {
		c.Args[first+1].Role = program.Pattern
	}
	in.arguments(c)
	for _, script := range c.All(program.Pattern) {
		for line := range strings.Lines(script) {
			// The commands r and w, after an address or as a flag of s.
			before, name, _ := strings.Cut(strings.TrimSpace(line), " ")
			command := strings.TrimLeft(before[strings.LastIndexByte(before, '/')+1:], "0123456789$,g")
			if strings.Count(before, "/") == 1 || strings.HasPrefix(before, "s") && strings.Count(before, "/") < 3 {
				continue
			}
			switch command {
			case "r":
				in.read(c.scope, name, nil)
			case "w":
				in.write(c.scope, name, false)
			}
		}
	}
}
