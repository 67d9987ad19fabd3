// Package client is what Heeler asks of each AI coding client, and what the
// packs that answer have in common. A pack is one folder below this one and one
// line in the registry. It is pure: it reads no clock and no disk, and writes
// nothing; files reach it through its arguments.
package client

import (
	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// Pack is one client.
type Pack interface {
	Codec
	Sampler
	// Manifest returns the client's facts. The guard never asks for them.
	Manifest() *Manifest
	// Render returns what the repository should hold for this client.
	Render(p *Project) (Rendering, error)
	// Inspect finds what in the repository switches off or loosens a layer.
	// Drift of rendered entries is found elsewhere.
	Inspect(p *Project) []finding.Finding
	// Trust returns what the user's own configuration should hold.
	Trust(p *Project, w *Workstation) (Trust, error)
	// Diagnose says whether the client honours the repository's files on this
	// workstation, and lists what it loads from outside the repository.
	Diagnose(p *Project, w *Workstation) Diagnosis
}

// Sandboxer is a pack whose client has a sandbox. That is rendered last,
// because it protects the files that all packs generate.
type Sandboxer interface {
	RenderSandbox(p *Project, generated []string) (Rendering, error)
}

// Exporter is a pack whose client reads an organisation-level file.
type Exporter interface {
	Export(p *Project) (Export, error)
}

// Export is a policy as a client's organisation-level file.
type Export struct {
	// Places says where the file is deployed, by GOOS.
	Places map[string]string `json:"places"`
	Text   string            `json:"text"`
	// Notes say what the file cannot carry, and what deploying it takes.
	Notes []string `json:"notes"`
}

// Project is all that a pack may know of a repository.
type Project struct {
	Policy  *policy.Policy
	Content *content.Set
	Files   Files
	// Peers holds the facts of every client that the policy names, so that a
	// pack can leave out what its client already loads from another's files.
	Peers []*Manifest
}

// Files is a repository's working tree. Paths start at the project root and
// have forward slashes.
type Files interface {
	// Paths lists the files that git tracks or could add, and Tracked the former.
	Paths() []string
	Tracked() []string
	Read(path string) ([]byte, error)
	Exists(path string) bool
	// Link returns where a symbolic link points, or "".
	Link(path string) string
	// ID tells this project from others on a workstation. A shallow clone has
	// another, so a pack that writes it keeps what it finds written.
	ID() string
}

// Rendering is a pack's part of a repository.
type Rendering struct {
	// Entries need no owner: the caller sets it.
	Entries []settings.Entry
	// Carried says which rules the client's own layers hold. The guard holds
	// them all.
	Carried []Carry
	// InstructionLimit replaces the manifest's, where the repository sets its own.
	InstructionLimit int
}

// Layer is one of the places where a rule can be held.
type Layer string

// The layers that hold against something.
const (
	Native  Layer = "native"
	Guard   Layer = "guard"
	Sandbox Layer = "sandbox"
)

// Carry says that one of a client's own layers holds a rule, or part of it.
type Carry struct {
	Rule  string `json:"rule"`
	Layer Layer  `json:"layer"`
	// Note says where the layer is narrower or wider than the rule.
	Note string `json:"note,omitempty"`
}
