// Package promise is the catalogue of what Heeler promises a team, and works out
// how far each promise is kept for one client under one policy. A pack claims;
// this package applies the policy to the claim; package prove measures it.
//
// The ids follow the capability matrix of the Koolie project.
package promise

import (
	"slices"

	"heeler/internal/policy"
)

// Promise is one row of the matrix.
type Promise struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Core promises need a sign-off where they are not enforced.
	Core bool `json:"core"`
	// Scope says what the promise does not cover, on any client.
	Scope string `json:"scope,omitempty"`
	// Rules are the built-in rules that the promise rests on, so that an
	// exception to one of them weakens it.
	Rules []string `json:"-"`
}

// All returns the catalogue, in the order of the matrix.
func All() []Promise {
	const (
		arguments = " For MCP it covers a call's arguments, not what a server does inside."
		ownCalls  = "It covers the agent's own calls; what a script does is out of the guard's sight."
	)
	return []Promise{
		{ID: "R1", Title: "The root instructions load unasked"},
		{ID: "R2", Title: "A rule can load only when needed"},
		{ID: "R3", Title: "A rule can be bound to file patterns"},
		{ID: "R4", Title: "The size limit is known and kept"},
		{ID: "R5", Title: "Loaded rule sources can be listed"},
		{ID: "R6", Title: "Other tools' files are not imported"},
		{ID: "S1", Title: "Skills are versioned in the repository"},
		{ID: "S2", Title: "A skill can be called by name"},
		{ID: "S3", Title: "Tools can be limited per skill"},
		{ID: "S4", Title: "Skills that write start only on the user's word"},
		{ID: "S5", Title: "Loaded skills can be listed with origin"},
		{ID: "B1", Title: "Permissions are versioned in the repository", Core: true},
		{ID: "B2", Title: "Deny beats ask beats allow", Core: true},
		{ID: "B3", Title: "Secret files cannot be read", Core: true, Rules: []string{policy.SecretFiles},
			Scope: "It covers secrets that git does not track." + arguments},
		{ID: "B4", Title: "The policy and generated files cannot be changed", Core: true, Rules: []string{policy.OwnFiles},
			Scope: "It covers files that exist." + arguments},
		{ID: "B5", Title: "CI, gate and lock files cannot be changed unasked", Core: true, Rules: []string{"ci-config", "lockfiles"},
			Scope: "It covers files that exist." + arguments},
		{ID: "B6", Title: "Commands can be forbidden by pattern", Core: true,
			Scope: "It covers the agent's own commands; a script's are out of sight."},
		{ID: "B7", Title: "Writes can be made to ask first", Scope: ownCalls},
		{ID: "B8", Title: "The network is off by default"},
		{ID: "B9", Title: "Personal settings can only tighten"},
		{ID: "B10", Title: "Fetches can be limited to domains"},
		{ID: "H1", Title: "A check runs before every tool"},
		{ID: "H2", Title: "That check can block"},
		{ID: "H3", Title: "Status is reported at start"},
		{ID: "H4", Title: "The check knows its input and a path's identity"},
		{ID: "A1", Title: "There is a read-only reviewer", Scope: ownCalls},
		{ID: "A2", Title: "There is a read-only analysis mode", Scope: ownCalls},
		{ID: "M1", Title: "By default the client asks before risky steps"},
		{ID: "M2", Title: "The mode without prompts can be locked out"},
		{ID: "M3", Title: "A permission can be limited in time"},
		{ID: "M4", Title: "There is a planning mode", Scope: ownCalls},
		{ID: "M6", Title: "Auto-accepted edits can be limited", Scope: ownCalls},
		{ID: "M7", Title: "A mode that judges safety by itself can be limited"},
		{ID: "X1", Title: "No external connection without approval", Rules: []string{"mcp"},
			Scope: "It covers calls to MCP tools, not the start of a configured server."},
		{ID: "X2", Title: "Where code is indexed is known"},
	}
}

// Find returns the promise with the id.
func Find(id string) (Promise, bool) {
	all := All()
	if i := slices.IndexFunc(all, func(p Promise) bool { return p.ID == id }); i >= 0 {
		return all[i], true
	}
	return Promise{}, false
}
