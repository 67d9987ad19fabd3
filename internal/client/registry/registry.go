// Package registry lists the clients. It is the one place outside a client's
// folder that names it.
package registry

import (
	"fmt"

	"heeler/internal/client"
	"heeler/internal/client/claudecode"
	"heeler/internal/client/codex"
	"heeler/internal/client/copilot"
	"heeler/internal/client/cursor"
	"heeler/internal/client/devin"
	"heeler/internal/client/gemini"
	"heeler/internal/client/kiro"
	"heeler/internal/client/opencode"
	"heeler/internal/match"
)

// All returns every client.
func All() []client.Pack {
	return []client.Pack{
		codex.Spec,
		claudecode.Spec,
		gemini.Spec,
		copilot.Spec,
		opencode.Spec,
		cursor.Spec,
		devin.Spec,
		kiro.Spec,
	}
}

// Names returns the name of every client.
func Names() []string {
	var names []string
	for _, pack := range All() {
		names = append(names, pack.Name())
	}
	return names
}

// Find returns the client with the name.
func Find(name string) (client.Pack, error) {
	for _, pack := range All() {
		if pack.Name() == name {
			return pack, nil
		}
	}
	return nil, fmt.Errorf("unknown client %q; %s", name, match.Hint(name, Names()))
}
