package hook

import (
	"path/filepath"
	"slices"

	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
)

// lost reports whether the hook cannot see all that might stop a call. With a home
// folder, the user-level hook can at least tell that nothing is in force.
func (h *Hook) lost(in *inforce.Set) bool {
	return in.Lost != nil && (in.Home == "" || len(in.Roots) > 0)
}

// deleted reports whether the nearest policy is missing although git has it checked out.
func deleted(in *inforce.Set) bool { return in.Sources()[0].Kept == inforce.Deleted }

// beyondProjects returns, for a start in the home folder, the outer policies' rules on
// what lies outside a project. Rooted at home, they would take all of it for the project.
func beyondProjects(in *inforce.Set) (policies []*policy.Policy) {
	for _, p := range in.Policies() {
		if !in.Homely() || !p.Outer() {
			continue
		}
		beyond := *p
		beyond.Root, beyond.GrantRoot = filepath.Join(in.State, "no-project"), in.Roots[0]
		beyond.Rules = slices.DeleteFunc(slices.Clone(p.Rules), func(r policy.Rule) bool { return r.ID != wideDelete && r.ID != policy.OwnFiles })
		policies = append(policies, &beyond)
	}
	return policies
}

// sourcesStatus returns what the start status says of all but the repository's own
// file. Begun says that its first line is there.
func sourcesStatus(in *inforce.Set, begun bool) (lines []string) {
	stops := func(source inforce.Source) bool { return source.Policy == nil || !source.Policy.Observe }
	if !begun && slices.ContainsFunc(in.Sources(), stops) {
		lines = append(lines, "Heeler guards this conversation. A stopped call says why and what to do instead.")
	}
	for _, source := range in.Sources() {
		switch {
		case source.Kept != "":
			lines = append(lines, "The last good policy is in force, because "+string(source.Kept)+".")
		case source.Kind != policy.Repository && source.Err != nil:
			lines = append(lines, "Tell the user that the "+source.Kind.String()+" policy does not load; `heeler doctor` says why.")
		}
	}
	return lines
}
