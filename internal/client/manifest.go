package client

import (
	"bytes"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// Manifest holds a pack's facts, from its manifest.toml.
type Manifest struct {
	Name  string `toml:"name"`
	Title string `toml:"title"`
	// Binaries are the names under which the client may be on PATH.
	Binaries []string `toml:"binaries"`
	// Detect holds paths whose presence shows that a repository uses the client.
	Detect []string `toml:"detect"`
	// Oldest and Newest bound the versions that were measured; empty if none was.
	Oldest string `toml:"oldest"`
	Newest string `toml:"newest"`
	// InstructionFile holds the always-on text, and InstructionLimit is how many
	// bytes of that file the client loads; 0 if it has no known limit.
	InstructionFile  string `toml:"instruction_file"`
	InstructionLimit int    `toml:"instruction_limit"`
	// RulesDir, SkillsDir and AgentsDir are where the pack puts such content.
	RulesDir  string `toml:"rules_dir"`
	SkillsDir string `toml:"skills_dir"`
	AgentsDir string `toml:"agents_dir"`

	// Ratings and Promises say what the client enforces, by the promise's id.
	Ratings  Ratings          `toml:"ratings"`
	Promises map[string]Claim `toml:"promise"`
}

// LazyManifest returns a function that decodes an embedded manifest when first
// called. The conformance tests call it, so its panic never reaches a user.
func LazyManifest(parts ...[]byte) func() *Manifest {
	return sync.OnceValue(func() *Manifest {
		var m Manifest
		if err := toml.NewDecoder(bytes.NewReader(bytes.Join(parts, nil))).DisallowUnknownFields().Decode(&m); err != nil {
			panic("embedded manifest: " + err.Error())
		}
		return &m
	})
}
