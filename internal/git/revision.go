package git

import "strings"

// Revision returns the commit that is checked out in dir, or "" if there is none,
// and whether any of the paths differ from it. Comparing runs the repository's
// clean filters, so it is for a command that the user starts, not for the guard.
func Revision(dir string, paths ...string) (commit string, modified bool) {
	head, err := ask(dir, nil, "rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil {
		return "", false
	}
	changes, err := ask(dir, nil, append([]string{"--literal-pathspecs", "status", "--porcelain", "--untracked-files=normal", "--"}, paths...)...)
	return strings.TrimSpace(string(head)), err != nil || len(changes) > 0
}
