package client

import (
	"cmp"
	"strings"
)

// Managed is a client's organisation-level file.
type Managed struct {
	// Linux, Darwin and Windows are its folders, each with a separator at the end.
	Linux, Darwin, Windows string
	File                   string
	// Render returns the text, and notes on what it cannot carry and on deploying it.
	// It applies to every project, so its hooks are the user-level ones.
	Render func(p *Project) (text string, notes []string)
	// Beside returns the files that go with it, if any.
	Beside func(p *Project) []ManagedFile
	// Plugin is the one of those that holds the hooks, where File only names it.
	Plugin string
	// Binds is set where no setting of a user's or a project's switches its hooks off.
	Binds bool
}

// InstallFirst is a note on a managed file that holds a hook.
const InstallFirst = "The heeler binary must be installed, in a place that users cannot write to and ahead of theirs on PATH."

// Dir returns the folder on a workstation.
func (m Managed) Dir(w *Workstation) string {
	switch w.OS {
	case "windows":
		return strings.Replace(m.Windows, "%ProgramData%", cmp.Or(w.Getenv("ProgramData"), `C:\ProgramData`), 1)
	case "darwin":
		return m.Darwin
	}
	return m.Linux
}

// ManagedFile is one file for device management.
type ManagedFile struct {
	// Places says where the file is deployed, by GOOS.
	Places map[string]string `json:"places"`
	Text   string            `json:"text"`
}

// At returns a file of that name in the folders.
func (m Managed) At(name, text string) ManagedFile {
	return ManagedFile{map[string]string{"linux": m.Linux + name, "darwin": m.Darwin + name, "windows": m.Windows + name}, text}
}

// Export is a policy as a client's organisation-level file.
type Export struct {
	ManagedFile
	// Notes say what the file cannot carry, and what deploying it takes.
	Notes []string `json:"notes"`
	// Beside holds the files that go with it.
	Beside []ManagedFile `json:"beside,omitempty"`
}

// Export returns the policy as the file.
func (m Managed) Export(p *Project) Export {
	text, notes := m.Render(p)
	e := Export{ManagedFile: m.At(m.File, text), Notes: notes}
	if m.Beside != nil {
		e.Beside = m.Beside(p)
	}
	return e
}
