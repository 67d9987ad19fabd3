package client

import "heeler/internal/settings"

// Mending is what keeps the user's own settings working once Heeler's have gone.
type Mending struct {
	// Leave names keys of Heeler's that have to stay, and so become the user's.
	Leave   []settings.Entry
	Renames []settings.Rename
	// Notes say both in words.
	Notes []string
}

// Planned is a workstation's Files as a plan would leave them.
type Planned struct {
	Disk
	// After holds the files that change, by their resolved paths. Nil is no file.
	After map[string][]byte
}

// Changes reports whether the plan touches a file.
func (p Planned) Changes(path string) bool {
	_, changes := p.After[p.Resolve(path)]
	return changes
}

// Read implements Files.
func (p Planned) Read(path string) ([]byte, error) {
	if data, changes := p.After[p.Resolve(path)]; changes {
		return data, nil
	}
	return p.Disk.Read(path)
}
