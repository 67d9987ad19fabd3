package policy

// familyRules are version 2's rules on what lies outside the project.
func familyRules() []Rule { return asBefore("privilege", "network-tools", "publish") }
