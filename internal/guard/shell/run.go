package shell

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/shell/program"
	"heeler/internal/match"
)

// call is a program about to be read, in the scope that it works in.
type call struct {
	*program.Invocation
	scope
	words []string
}

// run reads one command whose words are expanded.
func (in *interpreter) run(words []string, s scope) outcome {
	if len(words) == 0 || !in.spend(1+len(words)/8) {
		return succeeds(s)
	}
	name := words[0]
	if f, ok := in.functions[name]; ok && !f.active {
		return in.callFunction(f, words, s)
	}
	if alias, ok := in.aliases[name]; ok {
		words = slices.Concat(alias, words[1:])
		if len(words) == 0 {
			return succeeds(s)
		}
	}
	if result, ok := in.builtin(words, s); ok {
		return result
	}
	if strings.Contains(program.Name(words[0]), action.Unknown) {
		words = append([]string{in.guessProgram(words)}, words[1:]...)
	}
	if name := in.trueName(words[0], s); name != "" {
		words = append([]string{name}, words[1:]...)
	}
	return in.program(words, s)
}

// trueName returns the known program that a path is a link to or a copy of.
func (in *interpreter) trueName(word string, s scope) string {
	if !strings.Contains(word, "/") || program.Known(program.Name(word)) {
		return ""
	}
	path := in.abs(s, word)
	if name := program.Name(cmp.Or(in.renamed[path], in.linked[path], in.Disk.Resolve(path))); program.Known(name) {
		return name
	}
	return ""
}

func (in *interpreter) callFunction(f function, words []string, s scope) outcome {
	text, result := in.text, succeeds(s)
	in.text, f.active = f.text, true
	in.functions[words[0]] = f
	in.nested(func() { result = in.statement(f.body, worlds{s.set(positional, words[1:]...)}) })
	in.text, f.active = text, false
	in.functions[words[0]] = f

	args, _ := in.lookup(s, positional)
	var after worlds
	for _, s := range result.all() {
		after = append(after, s.set(positional, args...))
	}
	return outcome{ok: after.or(worlds{s})}
}

// guessProgram names a program that comes from an unknown variable: by the
// variable's name ($GIT, $RM), or by arguments that only one program takes.
func (in *interpreter) guessProgram(words []string) string {
	first, _, _ := strings.Cut(in.source, " ")
	name := strings.ToLower(strings.Trim(first, `"${}`))
	name = strings.TrimSuffix(strings.TrimSuffix(name, "_bin"), "_cmd")
	switch {
	case name == "shell":
		return "sh"
	case strings.Contains(first, "$") && name != "cmd" && name != "command" && program.Known(name):
		return name
	case len(words) > 1 && (words[1] == "-rf" || words[1] == "-fr"):
		return "rm"
	case len(words) > 1 && slices.Contains([]string{"push", "reset", "clean"}, words[1]):
		return "git"
	}
	return action.Unknown
}

func (in *interpreter) program(words []string, s scope) outcome {
	c := &call{Invocation: program.Parse(words), scope: s, words: words}
	in.spend(stepsPerProgram)
	for _, dir := range c.All(program.Chdir) {
		c.dir = in.abs(c.scope, dir)
	}
	c.Dir = c.dir
	for i, operand := range c.Operands {
		c.Operands[i].Text = withoutSets(operand.Text)
	}
	in.starts(&c.Command, words, c.scope)
	defer in.follow(c)()
	in.seeThrough(c, s)
	in.busy = in.busy || c.Changes || !c.Known || c.Reader == "tar"

	outerLoaded, printed := in.loaded, in.printed()
	in.loaded = slices.Concat(in.loaded, mapped(c.All(program.Loads), func(name string) string { return in.abs(c.scope, name) }))
	result := succeeds(s)
	switch {
	case c.Program == "command" || c.Program == "builtin":
		if result = eitherWay(s); c.Is(program.Lists) {
			in.printLines(mapped(c.Rest, func(name string) string { return "/usr/bin/" + name })...)
		} else {
			in.nested(func() { result = in.external(c.Rest, s) })
		}
	case c.Reader != "":
		in.special(c)
	default:
		in.ordinary(c)
	}
	in.loaded = outerLoaded
	if in.stdout != nil && in.printed() == printed && c.Reader != "grep" && c.Reader != "print" {
		in.printLines(action.Unknown)
	}
	if names := c.Positional(); len(names) == 1 && (c.Program == "ls" || c.Program == "stat") {
		return in.test([]string{"-e", names[0]}, s)
	}
	if c.Reader == "grep" || slices.Contains([]string{"ls", "diff", "cmp", "which", "type"}, c.Program) {
		return eitherWay(s)
	}
	return result
}

func (in *interpreter) printed() int {
	if in.stdout == nil {
		return 0
	}
	return in.stdout.Len()
}

// external runs a command that a wrapper starts, after any NAME=value words.
func (in *interpreter) external(words []string, s scope) outcome {
	for len(words) > 0 {
		if name, value, ok := assignment(words[0]); ok {
			s = s.set(name, value)
		} else if words[0] != "--" {
			break
		}
		words = words[1:]
	}
	return in.run(words, s)
}

// ordinary does what the table says, and no more.
func (in *interpreter) ordinary(c *call) {
	in.arguments(c)
	switch {
	case len(c.Rest) > 0 && !c.Is(program.Lists):
		in.nested(func() { in.external(c.Rest, c.scope) })
	case c.Is(program.Passes) && len(c.All(program.Read)) == 0:
		in.print(in.stdin)
		for _, name := range c.All(program.Write) {
			in.store(in.abs(c.scope, name), in.stdin, c.Is(program.Keeps))
		}
	case c.Program == "which":
		in.printLines(mapped(c.Positional(), func(name string) string { return "/usr/bin/" + name })...)
	case c.Program == "tr" && len(c.words) == 3 && c.words[1] == `\n`:
		in.print(in.stdin)
	case !c.Known && strings.Contains(c.words[0], "/"):
		in.runWritten(c)
	}
}

// arguments records the effects that the roles of the arguments imply.
func (in *interpreter) arguments(c *call) {
	changes := !c.DryRun && !c.Is(program.Lists)
	for _, arg := range c.Args {
		var tree *action.Tree
		if arg.Flag == "" {
			tree = c.tree()
		}
		switch arg.Role {
		case program.Maybe, program.Format:
			in.mayRead(c.scope, arg.Text)
		case program.Read, program.Edit, program.Rules:
			if !c.Is(program.Lists) {
				in.read(c.scope, arg.Text, tree)
			}
		case program.Script:
			in.script(arg.Text, c.scope)
		case program.Data:
			in.sent(c.scope, arg.Text)
		}
		if changes {
			in.changed(c, arg)
		}
	}
}

func (in *interpreter) changed(c *call, arg program.Arg) {
	switch arg.Role {
	case program.Edit, program.Format:
		if c.Is(program.InPlace) && (arg.Role == program.Edit || hasSet(arg.Text) || in.Disk.IsFile(in.abs(c.scope, arg.Text))) {
			in.write(c.scope, arg.Text, false)
		}
	case program.Write:
		in.write(c.scope, arg.Text, c.Is(program.Keeps))
	case program.Touch:
		in.file(c.scope, arg.Text, action.Effect{Kind: action.Write, Preserves: true, Attributes: c.Program == "touch"})
	case program.Delete:
		in.remove(c.scope, arg.Text, c.Is(program.Recursive))
	case program.Folder:
		in.makeFolder(c.scope, arg.Text)
	}
}

// tree returns how far the program reaches below a folder, or nil.
func (c *call) tree() *action.Tree {
	if !c.Is(program.Recursive) {
		return nil
	}
	tree := &action.Tree{
		SkipHidden:  c.Is(program.Skips) && !c.Is(program.Hidden) && c.Count(program.Ignored) < 2,
		SkipIgnored: c.Is(program.Skips) && !c.Is(program.Ignored),
		Follow:      c.Is(program.Follow),
	}
	for _, arg := range c.Args {
		glob, negated := strings.CutPrefix(arg.Text, "!")
		switch {
		case arg.Role == program.Include, arg.Role == program.Glob && !negated:
			tree.Include = append(tree.Include, glob)
		case arg.Role == program.Glob:
			tree.Exclude = append(tree.Exclude, glob)
		case arg.Role == program.Exclude:
			// To most programs, a star in an exclusion crosses folders.
			if rest, ok := strings.CutPrefix(glob, "*/"); ok {
				glob = "**/" + rest
			}
			tree.Exclude = append(tree.Exclude, glob)
		case arg.Role == program.SkipDir:
			tree.Exclude = append(tree.Exclude, strings.TrimSuffix(glob, "/")+"/")
		}
	}
	if types := c.All(program.Type); len(types) > 0 {
		tree.Pick = fileSet{}.narrowed(func(e action.Entry) bool { return match.HasType(e.Rel, types) }).tree.Pick
	}
	return tree
}

// special hands a command to the reader that its row names.
func (in *interpreter) special(c *call) {
	if read := readerFor(c.Reader); read != nil {
		in.nested(func() { read(in, c) })
	}
}
