package policy

// ownRules are version 2's rules on what instructs, limits or checks the agent.
func ownRules() []Rule { return asBefore(OwnFiles, ProjectRules, "ci-config") }
