package git

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"heeler/internal/fsys"
)

// Checkouts holds those that one call has asked about, so that git is asked
// each question once. It must not outlive the call. Nil remembers nothing.
type Checkouts map[string]*Checkout

// Find returns the checkout that holds dir, or nil. It starts no program.
func (known Checkouts) Find(view *fsys.View, dir string) *Checkout {
	for !view.Exists(fsys.Join(dir, ".git")) {
		if fsys.Parent(dir) == dir {
			return nil
		}
		dir = fsys.Parent(dir)
	}
	c := cmp.Or(known[dir], &Checkout{Top: dir})
	// On Windows git has its own idea of the home folder.
	if !view.Windows {
		c.home = view.Home
	}
	if known != nil {
		known[dir] = c
	}
	return c
}

// Checkout answers questions about one working tree. A question that git cannot
// answer yields the zero value and sets Err, so whoever would let a call pass on
// an answer looks at Err afterwards. It is not safe for concurrent use.
type Checkout struct {
	// Top is the top folder of the working tree, spelt as a fsys.View does.
	Top string
	// Err is the first failure.
	Err error

	home    string
	answers map[string]string
	config  Config
	tracked []string
	changes []Change
}

// Ask returns what git prints, without the last line break. Exit status 1 is
// git's "no", and no failure. It is for questions about configuration, refs,
// objects and the index.
func (c *Checkout) Ask(args ...string) string { return c.askWith("", args...) }

func (c *Checkout) askWith(input string, args ...string) string {
	key := input + strings.Join(args, "\x00")
	answer, asked := c.answers[key]
	if asked {
		return answer
	}
	cmd := c.command(args)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := Output(cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && exit.ExitCode() == 1 {
		answer = strings.TrimSuffix(string(out), "\n")
	} else {
		c.Err = cmp.Or(c.Err, err)
	}
	if c.answers == nil {
		c.answers = map[string]string{}
	}
	c.answers[key] = answer
	return answer
}

func (c *Checkout) command(args []string) *exec.Cmd {
	cmd := Command(c.Top, args...)
	if c.home != "" {
		cmd.Env = append(cmd.Env, "HOME="+c.home)
	}
	return cmd
}

// Command returns git, with every filter turned off, for a command that looks
// at the content of the working tree, as status does. A submodule has filters
// of its own, so give that --ignore-submodules=dirty.
func (c *Checkout) Command(args ...string) *exec.Cmd {
	cmd := c.command(append(c.withoutFilters(), args...))
	cmd.Err = cmp.Or(cmd.Err, c.Err)
	return cmd
}

func (c *Checkout) withoutFilters() (flags []string) {
	for _, key := range slices.Sorted(maps.Keys(c.Config())) {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") {
			c.Err = cmp.Or(c.Err, fmt.Errorf("git's setting %q cannot be turned off; rename that filter", key))
		}
		flags = append(flags, "-c", key+"=")
	}
	return flags
}

// Branch returns the branch that is checked out, or "".
func (c *Checkout) Branch() string {
	return strings.TrimPrefix(c.Ask("symbolic-ref", "--quiet", "HEAD"), "refs/heads/")
}

// DefaultBranch returns the remote's default branch as last fetched, or "".
func (c *Checkout) DefaultBranch(remote string) string {
	prefix := "refs/remotes/" + remote + "/"
	return strings.TrimPrefix(c.Ask("symbolic-ref", "--quiet", prefix+"HEAD"), prefix)
}

// HasRef reports whether a full ref, such as refs/tags/v1, exists.
func (c *Checkout) HasRef(ref string) bool {
	return c.Ask("rev-parse", "--quiet", "--verify", ref) != ""
}

// Tracked returns the paths in the index, sorted. One listing costs less than
// a few questions about single files.
func (c *Checkout) Tracked() []string {
	if c.tracked == nil {
		c.tracked = Split(c.Ask("ls-files", "-z"))
	}
	return c.tracked
}

// Tracks reports whether the file, given by its absolute path, is in the index.
func (c *Checkout) Tracks(name string) bool {
	rel, _ := fsys.Rel(name, c.Top)
	_, found := slices.BinarySearch(c.Tracked(), rel)
	return found
}

// TracksIn reports whether the index has a file below the folder, given likewise.
func (c *Checkout) TracksIn(folder string) bool {
	rel, _ := fsys.Rel(folder, c.Top)
	i, _ := slices.BinarySearch(c.Tracked(), rel+"/")
	return i < len(c.tracked) && strings.HasPrefix(c.tracked[i], rel+"/")
}

// Contains reports whether the holders, with their ancestors, include every
// commit but the merges that the others lead to.
func (c *Checkout) Contains(holders, commits []string) bool {
	// There may be more refs than a command line holds.
	input := strings.Join(append([]string{strings.Join(commits, "\n")}, slices.Sorted(slices.Values(holders))...), "\n^") + "\n"
	return c.askWith(input, "rev-list", "--max-count=1", "--no-merges", "--stdin") == "" && c.Err == nil
}
