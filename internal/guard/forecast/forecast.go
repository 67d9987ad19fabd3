// Package forecast works out what a call would do to git repositories: which
// branches it moves on a remote, and which work it loses. It starts from what git
// says of a repository, and plays the call's earlier parts on a model of it, so
// that `git stash && git reset --hard` loses nothing. Each part is taken to
// succeed. Git is started only for a part whose outcome depends on that state.
package forecast

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/git"
)

// World is what a forecast starts from. Its paths are in slash form.
type World struct {
	Disk      *fsys.View
	Checkouts git.Checkouts
	// Root is the project's folder, and Dir the one that the call starts in.
	Root, Dir string
	// Args are those of an MCP tool.
	Args []action.Arg
	// Ignored reports whether git ignores a file, and Scratch whether it is in a
	// temp folder.
	Ignored, Scratch func(path string) bool
	// Reached lists the files that an effect on part of a tree picks.
	Reached func(action.Effect) []string
}

// Kind says which concern an outcome raises.
type Kind int

// The kinds of outcome.
const (
	// Push changes what others depend on in a remote repository.
	Push Kind = iota
	// NewRemote pushes to a remote that only this call sets up.
	NewRemote
	// Inferred is a push that is harmless by more than its words and the present branch.
	Inferred
	// Loss loses work.
	Loss
	// SkipsHooks goes round the project's checks.
	SkipsHooks
	// ByName replaces or deletes named files, whether or not git has their content.
	ByName
)

// Outcome is one thing of concern that an effect would do.
type Outcome struct {
	Kind   Kind
	Effect action.Effect
	// Does completes "it would".
	Does string
	// Subject, Suggested and Loses are as in an action.Stop.
	Subject, Suggested string
	Loses              []string
}

type forecast struct {
	World
	effects []action.Effect
	// at is the effect being read.
	at       int
	outcomes []Outcome
	repos    map[string]*repository
	// touched holds the writes and deletions so far.
	touched []action.Effect
	// switched is set once the call has gone to a branch that it did not create.
	switched bool
	// wholeTree is set while the writes are those of a restore of all files.
	wholeTree bool
	// foreach is the source of a command that runs its script in each submodule.
	foreach string
}

// Of returns the outcomes of a call's effects, in their order.
func Of(w World, effects []action.Effect) []Outcome {
	f := &forecast{World: w, effects: effects, repos: map[string]*repository{}}
	for i, e := range effects {
		switch f.at = i; {
		case e.Kind == action.Run && e.Command != nil && !e.Command.Help && !e.Command.DryRun:
			f.run(e.Command)
		case e.Kind == action.MCP:
			f.tool(e.Tool)
		case e.Kind == action.Delete || e.Kind == action.Write && !e.Folder && !e.Attributes:
			f.file(e)
			f.touched = append(f.touched, e)
		}
	}
	return f.outcomes
}

func (f *forecast) add(o Outcome) {
	o.Effect = f.effects[f.at]
	f.outcomes = append(f.outcomes, o)
}

func (f *forecast) run(c *action.Command) {
	s := newStep(c, f.touched)
	f.wholeTree = false
	switch c.Program {
	case "git", "hub":
		switch {
		case s.is("submodule", "foreach"):
			f.foreach = f.effects[f.at].Source
		case f.foreach != "" && f.foreach == f.effects[f.at].Source:
			f.inSubmodules(s)
		default:
			f.git(s)
		}
	case "gh", "glab":
		f.hosting(s)
	case "bfg", "git-filter-repo":
		f.rewrites(s)
	case "java":
		if slices.ContainsFunc(c.Words, func(word string) bool { return strings.Contains(word, "bfg") && strings.HasSuffix(word, ".jar") }) {
			f.rewrites(s)
		}
	case "pre-commit", "lefthook", "husky", "prek":
		if s.sub == "uninstall" {
			f.add(Outcome{Kind: SkipsHooks, Does: "remove the project's git hooks"})
		}
	}
}

func (f *forecast) git(s step) {
	r := f.repository(s)
	f.skipsHooks(s)
	switch s.sub {
	case "push", "subtree", "send-pack", "svn", "p4":
		f.push(r, s)
	case "reset":
		f.reset(r, s)
	case "checkout", "switch", "restore", "checkout-index", "read-tree":
		f.checkout(r, s)
	case "clean":
		f.clean(r, s)
	case "branch", "update-ref":
		f.branch(r, s)
	case "stash":
		f.stash(r, s)
	case "reflog":
		f.reflog(r, s)
	case "worktree":
		f.worktree(r, s)
	case "submodule":
		f.deinit(r, s)
	case "filter-branch", "filter-repo":
		f.rewrites(s)
	}
	r.pending = append(r.pending, s)
	if s.sub == "checkout" || s.sub == "switch" {
		f.switched = s.value("-b", "-B", "--create", "--force-create") == ""
	} else if s.sub == "symbolic-ref" || s.sub == "branch" && s.has("--move") {
		f.switched = true
	}
}

func (f *forecast) inSubmodules(s step) {
	r := f.repository(s)
	if r.git == nil {
		f.git(s)
		return
	}
	for _, dir := range r.submodules() {
		inner := *s.Command
		inner.Dir = dir
		f.git(newStep(&inner, f.touched))
	}
}

// repository returns the model of the one that a command works in.
func (f *forecast) repository(s step) *repository {
	if strings.Contains(s.Dir, action.Unknown) || !s.Local() || s.has("--git-dir") || s.variable("GIT_DIR") != "" || s.variable("GIT_WORK_TREE") != "" {
		return &repository{forecast: f, unknown: true}
	}
	return f.repositoryAt(s.Dir)
}

func (f *forecast) repositoryAt(dir string) *repository {
	dir = f.Disk.Resolve(dir)
	top := ""
	checkout := f.Checkouts.Find(f.Disk, dir)
	if checkout != nil {
		top = checkout.Top
	}
	// A clone or worktree that the call has made is not on the disk yet.
	for made, r := range f.repos {
		if r.git == nil && len(made) > len(top) && fsys.Within(dir, made) {
			top = made
		}
	}
	if top == "" {
		top = dir
	}
	if f.repos[top] == nil {
		f.repos[top] = &repository{forecast: f, git: checkout, top: top}
	}
	return f.repos[top]
}

// suggest joins git commands into a line for the folder that the call starts
// in. It gives none if a word would need quoting.
func (f *forecast) suggest(s step, commands ...string) string {
	program := "git "
	if s.Dir != f.Dir {
		program = "git -C " + s.Dir + " "
	}
	special := func(r rune) bool { return r > '~' || strings.ContainsRune("\"'`$&|;<>()*?[]{}\\!#\n", r) }
	if strings.ContainsFunc(program+strings.Join(commands, ""), special) || s.Dir != f.Dir && strings.Contains(s.Dir, " ") {
		return ""
	}
	return program + strings.Join(commands, " && "+program)
}
