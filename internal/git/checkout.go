package git

import (
	"slices"
	"strings"

	"heeler/internal/fsys"
)

// Checkout answers the guard's questions about one working tree.
type Checkout struct {
	// Top is the top folder of the working tree, spelt as a fsys.View does.
	Top string
}

// Find returns the checkout that holds dir, or nil. It starts no program.
func Find(view *fsys.View, dir string) *Checkout {
	for !view.Exists(fsys.Join(dir, ".git")) {
		if fsys.Parent(dir) == dir {
			return nil
		}
		dir = fsys.Parent(dir)
	}
	return &Checkout{Top: dir}
}

func (c *Checkout) line(args ...string) string {
	out, _ := ask(c.Top, nil, args...)
	return strings.TrimSuffix(string(out), "\n")
}

// Branch returns the branch that is checked out, or "".
func (c *Checkout) Branch() string {
	return strings.TrimPrefix(c.line("symbolic-ref", "--quiet", "HEAD"), "refs/heads/")
}

// DefaultBranch returns the remote's default branch as last fetched, or "".
func (c *Checkout) DefaultBranch(remote string) string {
	prefix := "refs/remotes/" + remote + "/"
	return strings.TrimPrefix(c.line("symbolic-ref", "--quiet", prefix+"HEAD"), prefix)
}

// HasRef reports whether a full ref, such as refs/tags/v1, exists.
func (c *Checkout) HasRef(ref string) bool { return c.line("show-ref", "--verify", ref) != "" }

// Tracks reports whether the file is in the index.
func (c *Checkout) Tracks(name string) bool {
	rel, _ := fsys.Rel(name, c.Top)
	out, _ := ask(c.Top, nil, "--literal-pathspecs", "ls-files", "-z", "--", rel)
	return slices.Contains(split(out), rel)
}

// Config returns a setting such as "alias.co", or "".
func (c *Checkout) Config(key string) string { return c.line("config", "--get", key) }
