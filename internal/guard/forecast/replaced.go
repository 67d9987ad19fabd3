package forecast

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/git"
)

// Replacement is what one git command of a call has to do with the files that git
// replaces on its way to another commit.
type Replacement struct {
	Effect action.Effect
	// Files are absolute. They are those that the command has to replace, unless one of these is set.
	Files []string
	// LeftBehind says that it would record them as an earlier switch left them.
	LeftBehind bool
	// Unsure says that it goes to a commit that is not known yet, and that the call goes on to commit.
	Unsure bool
}

var (
	moving    = []string{"switch", "checkout", "merge", "pull", "rebase", "reset", "bisect"}
	recording = []string{"commit", "add"}
)

func gitSteps(effects []action.Effect, subs []string) (at []int) {
	for i, e := range effects {
		c := e.Command
		if e.Kind == action.Run && c != nil && c.Program == "git" && !c.Help && !c.DryRun && c.Local() && !strings.Contains(c.Dir, action.Unknown) &&
			slices.Contains(subs, newStep(c, nil).sub) {
			at = append(at, i)
		}
	}
	return at
}

// MayReplace reports, without starting git, whether Replaced could find anything.
func MayReplace(effects []action.Effect) bool {
	return gitSteps(effects, moving) != nil || gitSteps(effects, recording) != nil
}

// Replaced returns the first replacement in a checkout of files that are frozen.
func Replaced(c *git.Checkout, effects []action.Effect, frozen func(file string) bool) *Replacement {
	among := func(listed string) (files []string) {
		for _, name := range git.Split(listed) {
			if file := fsys.Join(c.Top, name); frozen(file) {
				files = append(files, file)
			}
		}
		return files
	}
	elsewhere := func(i int) bool { return git.Top(fsys.Resolve(effects[i].Command.Dir)) != fsys.Resolve(c.Top) }
	records := slices.DeleteFunc(gitSteps(effects, recording), elsewhere)
	for _, i := range slices.DeleteFunc(gitSteps(effects, moving), elsewhere) {
		s := newStep(effects[i].Command, nil)
		name, since := s.destination()
		if name == "" {
			continue
		}
		commit := commitOf(c, name)
		if commit != "" {
			if files := among(c.Ask("diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", "HEAD"+since+commit, "--")); files != nil {
				return &Replacement{Effect: effects[i], Files: files}
			}
		}
		// Only these two go on, and exit with 0, where they cannot replace a file.
		unknown := strings.Contains(name, action.Unknown) || gitSteps(effects[:i], []string{"fetch", "pull"}) != nil
		if unknown && (s.sub == "switch" || s.sub == "checkout") && len(records) > 0 && records[len(records)-1] > i {
			return &Replacement{Effect: effects[i], Unsure: true}
		}
	}
	if len(records) == 0 {
		return nil
	}
	differing := func(from ...string) []string {
		out, _ := git.Output(c.Command(slices.Concat([]string{"diff", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules", "-z"}, from, []string{"--"})...))
		return among(string(out))
	}
	files := differing()
	if files == nil || commitOf(c, "-") == "" {
		return nil
	}
	edited := differing("@{-1}")
	if files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(edited, file) }); len(files) == 0 {
		return nil
	}
	return &Replacement{Effect: effects[records[0]], Files: files, LeftBehind: true}
}

// destination returns the revision whose files a command takes, or "", and the dots
// that give git's diff from HEAD to it.
func (s step) destination() (name, since string) {
	switch {
	case s.has("--abort", "--continue", "--quit", "--skip", "--patch"):
	case s.sub == "switch", s.sub == "checkout" && len(s.args) == 1 && !slices.Contains(s.Words[:len(s.Words)-1], "--"), s.sub == "reset" && s.has("--hard", "--keep", "--merge"):
		return s.arg(0), ".."
	case s.sub == "pull" && len(s.args) > 1:
		return s.args[0] + "/" + s.args[1], "..."
	case s.sub == "pull", len(s.args) == 0 && (s.sub == "merge" || s.sub == "rebase"):
		return "@{upstream}", "..."
	case s.sub == "merge", s.sub == "rebase":
		return s.args[0], "..."
	case s.is("bisect", "start") && len(s.args) > 2:
		return s.args[2], ".."
	case s.is("bisect", "good", "old"):
		return s.arg(1), ".."
	}
	return "", ""
}

// commitOf follows git, which takes a name that only a remote has for a new branch.
func commitOf(c *git.Checkout, name string) string {
	if name == "-" {
		name = "@{-1}"
	}
	if strings.HasPrefix(name, "-") || strings.Contains(name, action.Unknown) {
		return ""
	}
	// A name that is no revision is no failure here, as it would be to Ask.
	if out, err := git.Output(git.Command(c.Top, "rev-parse", "--quiet", "--verify", name+"^{commit}")); err == nil {
		return strings.TrimSpace(string(out))
	}
	return c.Ask("for-each-ref", "--count=1", "--format=%(objectname)", "refs/remotes/*/"+name)
}
