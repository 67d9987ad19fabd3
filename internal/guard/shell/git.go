package shell

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/shell/program"
)

func (in *interpreter) git(c *call) {
	in.arguments(c)
	in.gitEnvironment(c)
	switch c.Sub {
	case "":
		in.gitAlias(c)
	case "add", "stage":
		in.gitAdd(c)
	case "checkout", "restore":
		in.gitRestore(c)
	case "diff", "diff-tree", "diff-index", "difftool", "show", "cat-file", "log", "whatchanged":
		in.gitShow(c)
	case "grep", "ls-files":
		in.gitFiles(c)
	case "config":
		in.gitConfig(c)
	case "branch", "tag":
		c.Changes = c.Changes || len(c.Positional()) > 0 && !c.Is(program.Lists)
	case "rev-parse":
		if repo := in.Git.Find(in.Disk, c.dir); repo != nil && c.Has("--show-toplevel") {
			in.printLines(repo.Top)
		} else if repo != nil && c.Has("--git-dir", "--git-common-dir", "--absolute-git-dir") {
			in.printLines(fsys.Join(repo.Top, ".git"))
		} else if repo != nil && c.Has("--git-path") {
			in.printLines(fsys.Join(repo.Top, ".git/"+strings.Join(c.Positional(), "")))
		}
	}
}

// gitEnvironment reads the variables that stand in for flags.
func (in *interpreter) gitEnvironment(c *call) {
	is := func(name, want string) bool {
		values, _ := in.lookup(c.scope, name)
		return strings.EqualFold(strings.Join(values, ""), want)
	}
	if c.Sub == "commit" && (is("HUSKY", "0") || is("LEFTHOOK", "0")) {
		c.Flags = append(c.Flags, "--no-verify")
	}
	if is("GIT_CONFIG_KEY_0", "core.hooksPath") {
		c.Values = append(c.Values, "-c=core.hooksPath=")
	}
}

// gitAlias reads a subcommand that the call or the configuration defines.
func (in *interpreter) gitAlias(c *call) {
	operands := c.Positional()
	if len(operands) == 0 {
		return
	}
	key := "alias." + operands[0]
	expansion := strings.Join(in.aliases["git "+key], " ")
	settings := []string{"git"}
	for _, arg := range c.Args {
		if name, value, _ := strings.Cut(arg.Text, "="); arg.Flag == "-c" && strings.EqualFold(name, key) {
			expansion = value
		} else if arg.Flag == "-c" {
			settings = append(settings, "-c", arg.Text)
		}
	}
	if repo := in.Git.Find(in.Disk, c.dir); expansion == "" && repo != nil {
		if expansion = repo.Config().Get(key); repo.Err != nil {
			in.giveUp("git could not say whether `" + operands[0] + "` is an alias: " + repo.Err.Error())
		}
	}
	at := slices.Index(c.words[1:], operands[0]) + 1
	if script, isShell := strings.CutPrefix(expansion, "!"); isShell {
		top := c.set(positional, c.words[at+1:]...)
		top.dir = in.gitTop(c)
		in.script(script+` "$@"`, top)
	} else if words := git.AliasWords(expansion); len(words) > 0 && words[0] != operands[0] {
		in.program(slices.Concat(settings, words, c.words[at+1:]), c.scope)
	}
}

// pathspecs expands the globs that git itself would.
func (in *interpreter) pathspecs(c *call, specs []string) []string {
	var names []string
	for _, spec := range specs {
		if strings.HasPrefix(spec, ":!") || strings.HasPrefix(spec, ":^") || strings.HasPrefix(spec, ":(exclude") {
			continue
		}
		if rest, fromTop := strings.CutPrefix(spec, ":/"); fromTop {
			spec = fsys.Join(in.gitTop(c), rest)
		}
		if matches := in.matches(spec, c.scope, true); len(matches) > 0 {
			names = append(names, matches...)
		} else {
			names = append(names, spec)
		}
	}
	return names
}

func (in *interpreter) gitTop(c *call) string {
	if repo := in.Git.Find(in.Disk, c.dir); repo != nil {
		return repo.Top
	}
	return c.dir
}

// gitAdd reads what it names, because the content can be shown from the index.
// Without force it takes no ignored file, so folders are not searched.
func (in *interpreter) gitAdd(c *call) {
	if c.DryRun {
		return
	}
	names := in.pathspecs(c, c.Positional())
	if len(names) == 0 && c.Has("-A") {
		names = []string{in.gitTop(c)}
	}
	for _, name := range names {
		if c.Has("-f") {
			in.read(c.scope, name, &action.Tree{})
		} else if !hasSet(name) {
			in.mayRead(c.scope, name)
		}
	}
}

func (in *interpreter) gitRestore(c *call) {
	if c.Has("--staged") && !c.Has("--worktree") || c.Has("-b", "-B") {
		return
	}
	operands, source := c.Positional(), cmp.Or(c.Value("-s"), "index")
	if c.Has("--staged") {
		source = cmp.Or(c.Value("-s"), "HEAD")
	}
	if c.Sub == "checkout" && len(operands) > 0 && (c.Dashes > 0 || c.Dashes < 0 && !in.Disk.Exists(in.abs(c.scope, operands[0]))) {
		source, operands = operands[0], operands[max(1, c.Dashes):]
	}
	for _, name := range in.pathspecs(c, operands) {
		in.file(c.scope, name, action.Effect{Kind: action.Write, Restores: source})
	}
}

// gitShow finds the files whose content a command prints from any revision.
func (in *interpreter) gitShow(c *call) {
	logs := c.Sub == "log" || c.Sub == "whatchanged"
	if lineRange := c.Value("-L"); lineRange != "" {
		in.read(c.scope, lineRange[strings.LastIndexByte(lineRange, ':')+1:], nil)
	}
	lists := (logs || c.Is(program.Lists)) && !c.Has("-p")
	for i, operand := range c.Positional() {
		afterDashes := c.Dashes >= 0 && i >= c.Dashes
		switch colon := strings.LastIndexByte(operand, ':'); {
		case c.Has("--no-index"):
			in.read(c.scope, operand, &action.Tree{})
		case colon >= 0 && !afterDashes && !logs && !strings.HasPrefix(operand, ":!") && !strings.HasPrefix(operand, ":("):
			inside := c.scope
			if name := operand[colon+1:]; !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../") {
				inside.dir = in.gitTop(c)
			}
			if !c.Has("-e", "-t") {
				in.read(inside, operand[colon+1:], nil)
			}
		case lists:
		case afterDashes || strings.HasPrefix(operand, ".") || in.Disk.Exists(in.abs(c.scope, operand)):
			for _, name := range in.pathspecs(c, []string{operand}) {
				in.read(c.scope, name, nil)
			}
		}
	}
}

// gitFiles is for the commands that go through the tracked files.
func (in *interpreter) gitFiles(c *call) {
	if c.Sub == "ls-files" && in.stdout == nil {
		return
	}
	specs := c.All(program.Text)
	specs = specs[len(specs)-min(len(specs), c.pathspecCount()):]
	set := fileSet{top: c.dir}
	repo := in.Git.Find(in.Disk, c.dir)
	tracked := func(name string) bool { return repo != nil && repo.Tracks(name) }
	switch standard := c.Has("--exclude-standard"); {
	case c.Sub == "ls-files" && c.Has("-o"):
		set.tree.SkipIgnored, set.tree.Partial = standard && !c.Has("-i"), !c.Has("-c")
		set.tree.Confirm = func(name string) bool { return c.Has("-c") || !tracked(name) }
	case c.Has("--no-exclude-standard"), c.Has("--no-index") && !standard:
	case c.Has("--untracked", "--no-index"):
		set.tree.SkipIgnored = true
	default:
		set.tree.Exclude = []string{".git/"}
		set.tree.Enters = func(folder string) bool { return repo != nil && (repo.TracksIn(folder) || repo.Err != nil) }
		set.tree.Confirm = func(name string) bool { return tracked(name) || repo != nil && repo.Err != nil }
	}
	set = set.narrowed(func(e action.Entry) bool { return inPathspecs(specs, e.Rel) })
	if c.Sub == "grep" {
		in.read(c.scope, ".", &set.tree)
		in.printFound(c, in.token(set), nil)
	} else {
		in.printLines(in.token(set))
	}
}

// pathspecCount returns how many of the last operands are paths.
func (c *call) pathspecCount() int {
	operands := len(c.Positional())
	if c.Dashes >= 0 {
		return operands - c.Dashes
	}
	if c.Sub == "grep" && !c.Has("-e", "-f") {
		return max(0, operands-1)
	}
	return operands
}

func inPathspecs(specs []string, rel string) bool {
	included, limited := false, false
	for _, spec := range specs {
		excludes := false
		for _, prefix := range [...]string{":!", ":^", ":(exclude)"} {
			if rest, ok := strings.CutPrefix(spec, prefix); ok {
				spec, excludes = rest, true
			}
		}
		spec = strings.TrimSuffix(strings.TrimPrefix(spec, "./"), "/")
		covers := spec == "." || wildcard(spec, rel) || wildcard(spec+"/*", rel)
		if excludes && covers {
			return false
		}
		limited, included = limited || !excludes, included || covers
	}
	return included || !limited
}

// gitConfig treats as a write of the file only the settings that make git run
// something or skip its hooks. A name or a pull strategy is nobody's concern,
// unless it is set for all of the user's repositories.
func (in *interpreter) gitConfig(c *call) {
	operands, sets := c.Positional(), c.Has("--unset", "-e")
	if len(operands) > 0 && slices.Contains([]string{"set", "unset", "edit", "remove-section", "rename-section"}, operands[0]) {
		operands, sets = operands[1:], true
	} else if c.Is(program.Lists) || len(operands) > 0 && (operands[0] == "get" || operands[0] == "list") {
		operands = nil
	}
	file := c.Value("-f")
	if c.Changes = sets || len(operands) > 1; !c.Changes {
		in.read(c.scope, file, nil)
		return
	}
	if len(operands) > 1 {
		in.aliases["git "+operands[0]] = operands[1:]
	}
	switch {
	case file != "":
	case len(operands) > 0 && !RunsCode(strings.ToLower(operands[0])):
		if c.Has("--global", "--system") && c.assigned("HOME")+c.assigned("GIT_CONFIG_GLOBAL") == "" {
			in.implied(func() { in.write(c.scope, in.Disk.ExpandHome("~/.gitconfig"), false) })
		}
		return
	case c.Has("--global", "--system"):
		file = in.Disk.ExpandHome("~/.gitconfig")
	default:
		file = fsys.Join(in.gitTop(c), ".git/config")
	}
	in.write(c.scope, file, false)
}

// RunsCode reports whether a git setting, in lower case, makes git run something or skip its hooks.
func RunsCode(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	return slices.Contains([]string{"core", "core.hookspath", "core.fsmonitor", "core.sshcommand", "credential.helper", action.Unknown}, key) ||
		slices.Contains([]string{"alias", "include", "includeif", "filter", "hook"}, section)
}
