package policy

// gitRules are version 2's rules on the working tree and its history.
func gitRules() []Rule { return asBefore("lockfiles", "git-push", "git-destructive", "wide-delete") }
