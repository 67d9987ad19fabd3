package client

import (
	"slices"
	"strings"

	"heeler/internal/finding"
)

// RunInitUser is the fix where a user-level hook is all that could guard a client.
const RunInitUser = "Run `heeler init --user`, or `heeler trust` for this checkout alone."

// Deployed reports whether the client's organisation-level file holds Heeler's hook.
func (s *Spec) Deployed(w *Workstation) bool {
	if s.Managed == nil {
		return false
	}
	text, _ := w.Disk.Read(s.Managed.Dir(w) + s.Managed.File)
	return strings.Contains(string(text), s.Hooks.Shim.Command()) || s.Managed.Plugin != "" && strings.Contains(string(text), s.Managed.Plugin)
}

// bare diagnoses a project in which only the user-level and managed hooks run.
func (d *Checkup) bare() {
	u, deployed := d.Spec.User, d.Spec.Deployed(d.W)
	if deployed {
		d.Add(finding.New(finding.OK, "user-hook-on", "the managed hook is in place"))
		d.Sources = append(d.Sources, Source{Kind: "managed", Path: d.Spec.Managed.Dir(d.W) + d.Spec.Managed.File})
	} else if d.userHook(); !d.Guarded {
		off := &d.Findings[len(d.Findings)-1]
		off.Severity, off.Code, off.Message = finding.Error, Untrusted, "the user-level hook is missing or off, so nothing guards "+d.Spec.Short+" here"
		off.Fix = strings.Replace(off.Fix, RunTrust, RunInitUser, 1)
	}
	if u.Silenced != nil && (!deployed || !d.Spec.Managed.Binds) {
		if cause := u.Silenced(d); cause != "" {
			d.Add(finding.New(finding.Error, "hook-disabled", "%s runs no user-level hook here, because %s", d.Spec.Short, cause).
				Fixed("Change that before you start %s here.", d.Spec.Short))
		}
	}
	loads := u.Loads
	if deployed {
		loads.Managed = ""
	}
	d.List(u.Dir.Path(d.W), loads)
	d.dropBookkeeping()
}

func (d *Checkup) dropBookkeeping() {
	if name := d.Spec.User.HookBookkeeping; name != "" {
		d.Sources = slices.DeleteFunc(d.Sources, func(s Source) bool { return s.Kind == "hook" && s.Path == d.User.Path && s.Name == name })
	}
}

// OffInProject is User.Silenced for a client whose project settings can switch every hook off.
func OffInProject(d *Checkup) string { return d.Spec.Hooks.Off(d.P.Files) }

// forms returns the ways in which Heeler writes a hook. The user-level ones are shared,
// so one may stand there as another project or policy wanted it.
func (h Handler) forms() (forms []Handler) {
	for _, h.Shim.Outside = range append([]Outside{h.Shim.Outside}, If(h.Shim.User, PassOutside, BlockIfMarked, BlockOutside)...) {
		forms = append(forms, h)
	}
	return forms
}

// As returns a hook in the form in which it stands in a file, if it does.
func (h *Hooks) As(file Config, handler Handler) (Handler, bool) {
	list := file.List("hooks", handler.Name)
	if i, _ := h.Index(file, handler); i < len(list) {
		for _, form := range handler.forms() {
			if Equal(list[i], h.Define(form)) {
				return form, true
			}
		}
	}
	return handler, false
}
