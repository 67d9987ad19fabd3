// Package registry lists the client packs. It is the one place outside a pack's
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

// All returns every pack.
func All() []client.Pack {
	return []client.Pack{
		codex.Pack{},
		claudecode.Pack{},
		gemini.Pack{},
		copilot.Pack{},
		opencode.Pack{},
		cursor.Pack{},
		devin.Pack{},
		kiro.Pack{},
	}
}

// Names returns the name of every pack.
func Names() []string {
	var names []string
	for _, pack := range All() {
		names = append(names, pack.Name())
	}
	return names
}

// Find returns the pack with the name.
func Find(name string) (client.Pack, error) {
	for _, pack := range All() {
		if pack.Name() == name {
			return pack, nil
		}
	}
	return nil, fmt.Errorf("unknown client %q; %s", name, match.Hint(name, Names()))
}
