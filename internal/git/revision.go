package git

// Revision returns the commit that is checked out in dir, or "" if there is none,
// and whether any of the paths differ from it, or may.
func Revision(dir string, paths ...string) (commit string, modified bool) {
	c := &Checkout{Top: dir}
	if commit = c.Ask("rev-parse", "--verify", "--quiet", "HEAD"); commit == "" {
		return "", false
	}
	status := []string{"--literal-pathspecs", "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty", "--"}
	changes, err := Output(c.Command(append(status, paths...)...))
	return commit, err != nil || len(changes) > 0
}
