package match

// Generated reports whether a folder's name says that a tool fills it. The
// lockfiles and sample keys in there are not the project's.
func Generated(name string) bool {
	switch name {
	case "node_modules", "bower_components", "vendor", ".venv", "venv", "site-packages", ".tox", "__pycache__",
		"target", "build", "dist", ".next", ".nuxt", ".cache", ".terraform", ".gradle", "Pods", "worktrees":
		return true
	}
	return false
}
