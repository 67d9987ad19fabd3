package policy

import "slices"

// builtIn returns the rules that a policy of a version starts from.
func builtIn(version int) []Rule {
	if version == 1 {
		return version1
	}
	return slices.Concat(secretRules(), ownRules(), undoRules(), gitRules(), familyRules(), listRules())
}

// asBefore returns version 1's tables of the rules, for a later version to keep.
func asBefore(ids ...string) []Rule {
	var kept []Rule
	for i := range version1 {
		if slices.Contains(ids, version1[i].ID) {
			kept = append(kept, version1[i])
		}
	}
	return kept
}

// listRules hold a call against the project's [network] and [mcp] lists.
func listRules() []Rule {
	rules := asBefore("web-fetch", "mcp")
	rules[0].OneYes = true
	return rules
}
