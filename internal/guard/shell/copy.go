package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/shell/patch"
	"heeler/internal/guard/shell/program"
)

// transfers calls f with each source and the name that it gets.
func (in *interpreter) transfers(c *call, f func(source, target string)) {
	sources, dests := c.All(program.Source), c.All(program.Dest, program.Into)
	if len(dests) == 0 {
		dests = []string{"."}
	}
	dest := dests[0]
	intoFolder := !c.Has("-T") &&
		(c.Has("-t") || len(sources) > 1 || strings.HasSuffix(dest, "/") || in.isDir(in.abs(c.scope, dest)))
	for _, source := range sources {
		contents := source == "." || strings.HasSuffix(source, "/.") || c.Program == "rsync" && strings.HasSuffix(source, "/")
		if intoFolder && !contents {
			f(source, fsys.Join(dest, path.Base(withoutSets(source))))
		} else {
			f(source, dest)
		}
	}
}

// place records the writing of a copy.
func (in *interpreter) place(c *call, source, target string) {
	if c.DryRun {
		return
	}
	effect := action.Effect{Kind: action.Write, Preserves: c.Is(program.Keeps) || c.Value("--update") == "none"}
	from, to := in.abs(c.scope, source), in.abs(c.scope, target)
	if in.isDir(from) {
		if effect.From, effect.Tree = from, c.tree(); effect.Tree == nil {
			effect.Tree = &action.Tree{}
		}
		in.made[to] = true
	}
	in.renamed[to] = cmp.Or(in.renamed[from], from)
	if content, ok := in.written[from]; ok {
		in.written[to] = content
	}
	in.file(c.scope, target, effect)
}

func (in *interpreter) copyFiles(c *call) {
	if c.Program == "install" && c.Has("-d") {
		for _, name := range c.Positional() {
			in.makeFolder(c.scope, name)
		}
		return
	}
	in.transfers(c, func(source, target string) {
		if c.tree() != nil || !in.isDir(in.abs(c.scope, source)) {
			in.read(c.scope, source, c.tree())
			in.place(c, source, target)
		}
	})
}

func (in *interpreter) moveFiles(c *call) {
	if c.DryRun {
		return
	}
	in.transfers(c, func(source, target string) {
		gone := action.Effect{Kind: action.Delete, Moved: true, NoFollow: true}
		if from := in.abs(c.scope, source); in.isDir(from) {
			gone.Tree = &action.Tree{}
		} else if !in.Disk.IsLink(from) {
			in.read(c.scope, source, nil) // under another name it could be read freely
		}
		in.file(c.scope, source, gone)
		in.place(c, source, target)
	})
}

func (in *interpreter) linkFiles(c *call) {
	in.transfers(c, func(source, target string) {
		in.file(c.scope, target, action.Effect{Kind: action.Write, NoFollow: true, Preserves: !c.Has("-f")})
		link := in.abs(c.scope, target)
		if c.Has("-s") {
			in.linked[link] = in.Disk.Abs(fsys.Parent(link), withoutSets(source))
			return
		}
		// A hard link is a second name that nothing on disk tells from a copy.
		in.read(c.scope, source, nil)
		in.write(c.scope, source, true)
	})
}

func (in *interpreter) chmod(c *call) {
	names := c.Positional()
	// The mode or owner comes first, unless it looks like a flag, as -x does.
	if len(names) > 1 && !c.Has("--reference", "-x", "-w", "-r", "-i") {
		names = names[1:]
	}
	for _, name := range names {
		in.file(c.scope, name, action.Effect{Kind: action.Write, Preserves: true, Attributes: true, Deep: c.Is(program.Recursive)})
	}
}

func (in *interpreter) dd(c *call) {
	for _, operand := range c.Positional() {
		switch key, name, _ := strings.Cut(operand, "="); key {
		case "if":
			in.read(c.scope, in.Disk.ExpandHome(name), nil)
		case "of":
			in.write(c.scope, in.Disk.ExpandHome(name), false)
		}
	}
}

// keygen tells making a key from looking at one, which shows its public half.
func (in *interpreter) keygen(c *call) {
	if !c.Has("-l", "-y", "-F", "-R", "-e", "-L") {
		in.write(c.scope, c.Value("-f"), false)
	}
}

func (in *interpreter) tar(c *call) {
	inside := c.scope
	if dir := c.Value("-C"); dir != "" {
		inside.dir = in.abs(c.scope, dir)
	}
	if !c.Has("-c", "-r", "-u") {
		in.read(c.scope, c.Value("-f"), nil)
		if c.Changes = c.Has("-x") && !c.Has("-O"); c.Changes {
			for _, name := range append(c.Positional(), ".") {
				in.write(inside, name, false)
			}
		}
		return
	}
	in.write(c.scope, c.Value("-f"), false)
	tree := c.tree()
	tree.SkipIgnored = c.Has("--exclude-vcs-ignores") || path.Base(c.Value("-X")) == ".gitignore"
	names := c.Positional()
	if list := c.Value("-T"); list != "" {
		names = append(names, lines(in.content(c.scope, list))...)
	}
	for _, name := range names {
		if !excluded(tree, name, in.isDir(in.abs(inside, name))) {
			in.read(inside, name, tree)
		}
	}
}

// cpio packs the files that its input names.
func (in *interpreter) cpio(c *call) {
	if in.arguments(c); c.Has("-o", "-p") {
		for _, name := range lines(in.stdin) {
			in.read(c.scope, name, nil)
		}
	}
}

func (in *interpreter) zip(c *call) {
	var names, excludes []string
	list := &names
	for i := 1; i < len(c.words); i++ {
		switch word := c.words[i]; {
		case word == "-x" || word == "--exclude":
			list = &excludes
		case word == "-P":
			i++
		case word == "-" || !strings.HasPrefix(word, "-"):
			*list = append(*list, word)
		}
	}
	if len(names) == 0 {
		return
	}
	if in.write(c.scope, names[0], false); c.Has("-@") {
		names = append(names, lines(in.stdin)...)
	}
	kept := func(name string) bool {
		return !slices.ContainsFunc(excludes, func(glob string) bool { return wildcard(path.Clean(glob), path.Clean(name)) })
	}
	for _, name := range names[1:] {
		if !c.Is(program.Recursive) || hasSet(name) || !in.isDir(in.abs(c.scope, name)) {
			if kept(name) {
				in.read(c.scope, name, nil)
			}
			continue
		}
		set := fileSet{shown: name, tree: *c.tree()}
		set = set.narrowed(func(e action.Entry) bool { return kept(fsys.Join(name, e.Rel)) })
		in.read(c.scope, name, &set.tree)
	}
}

// applyPatch reads the patch that a program is given, from wherever it comes.
func (in *interpreter) applyPatch(c *call) {
	if c.Reader == "patch" {
		in.change(c.scope, patch.Agent(strings.Join(append(c.Positional(), in.stdin), "\n")))
		return
	}
	in.arguments(c)
	if c.Changes = !c.DryRun; c.DryRun {
		return
	}
	texts := []string{in.stdin}
	for _, name := range append(c.All(program.Read), in.stdinFile) {
		text, written := in.written[in.abs(c.scope, name)]
		if !written {
			text, _ = in.Disk.Text(in.abs(c.scope, name))
		}
		texts = append(texts, text)
	}
	strip := -1
	if level := c.Value("-p"); len(level) == 1 {
		strip = int(level[0] - '0')
	}
	for _, text := range texts {
		if in.spend(len(text) / (4 * bytesPerStep)) {
			in.change(c.scope, patch.Unified(text, strip))
		}
	}
}
