package confine

import (
	"os"
	"slices"

	"heeler/internal/fsys"
	"heeler/internal/secret"
)

// maxSecretFile is the size above which a file's values are not looked for.
const maxSecretFile = 1 << 20

// Redaction says where the values come from that a call's output must not show.
type Redaction struct {
	Files []string `json:"files"`
	Terms []string `json:"terms"`
}

// With adds a plan's terms and secret files, and the login files that a call keeps.
func (r Redaction) With(p Plan, kept []string) Redaction {
	r.Terms = append(r.Terms, p.Terms...)
	for _, m := range p.Masks {
		if !m.Harmless && (m.Kind == Secret || m.Kind == Login && slices.Contains(kept, m.Path)) {
			r.Files = append(r.Files, m.Path)
		}
	}
	return r
}

// Redactor reads the values, and this process's environment.
func (r Redaction) Redactor() *secret.Redactor {
	var redactor secret.Redactor
	for _, file := range r.Files {
		// What Heeler cannot read, the call cannot either.
		if content, err := fsys.Read(file, maxSecretFile); err == nil {
			redactor.AddFile(file, content)
		}
	}
	redactor.AddEnvironment(os.Environ())
	redactor.AddTerms(r.Terms)
	return &redactor
}
