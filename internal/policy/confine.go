package policy

import (
	"slices"

	"heeler/internal/match"
)

// RevealGrant is the name under which a human grants the sight of the real secret files.
const RevealGrant = "reveal"

// Confines reports whether shell calls are to be confined on the system, a GOOS
// value. Whether that can be had there is for the workstation to say.
func (p *Policy) Confines(goos string) bool {
	return p.Version >= 2 && p.Sandbox.Level != Off && (goos != "darwin" || p.Sandbox.SandboxExec)
}

// confinement checks the keys of [sandbox] that version 2 added.
func (r *report) confinement(d *document) {
	at := Spot{Table: "sandbox", Key: "reveal"}
	if d.Sandbox.Reveal != nil {
		r.patterns(at, *d.Sandbox.Reveal, match.CheckCommand)
	} else if at = at.with("sandbox_exec"); !d.Sandbox.SandboxExec {
		return
	}
	if d.Version == 1 {
		r.addf(at, "%q needs policy version 2; run `heeler upgrade` first", at.Key)
	}
}

// confinement lays those keys over the ones beneath.
func (f *folder) confinement(doc *document) {
	f.Sandbox.SandboxExec = f.Sandbox.SandboxExec || doc.Sandbox.SandboxExec
	if doc.Sandbox.Reveal != nil {
		f.Sandbox.Reveal = f.narrow(doc, Spot{Table: "sandbox", Key: "reveal"}, *doc.Sandbox.Reveal, &f.revealSet,
			func(pattern string) bool { return slices.Contains(f.Sandbox.Reveal, pattern) })
	}
}
