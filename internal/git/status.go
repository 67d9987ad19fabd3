package git

import "cmp"

// Change is a file that differs from the last commit.
type Change struct {
	// Path is from the top. That of a nested repository ends in a slash.
	Path string
	// Staged and Unstaged say where content lies that the commit lacks. A
	// deletion has none.
	Staged, Unstaged bool
	// Untracked is set for a file that is neither in the index nor ignored.
	Untracked bool
	// Added is set for a file that is in the index but not in the commit.
	Added bool
}

// Status returns the changes in the working tree, but not those in submodules.
func (c *Checkout) Status() []Change {
	if c.changes != nil {
		return c.changes
	}
	out, err := Output(c.Command("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all"))
	if err != nil {
		c.Err = cmp.Or(c.Err, err)
		return nil
	}
	c.changes = parseStatus(string(out))
	return c.changes
}
