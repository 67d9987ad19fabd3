// Package proof lends package prove the plans of a project, so that a scratch copy
// is rendered and trusted by the same code as a real checkout.
package proof

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/project"
	"heeler/internal/project/audit"
	"heeler/internal/settings"
)

// Planner implements prove.Planner for a project.
type Planner struct{ Project *project.Project }

// Renderings implements prove.Planner.
func (Planner) Renderings(root string) ([]client.Rendering, error) {
	p, err := project.Open(root)
	if err != nil {
		return nil, err
	}
	return p.Renderings()
}

// Faults implements prove.Planner.
func (p Planner) Faults(name string, run bool) (faults []string) {
	if !run {
		for _, f := range audit.Generated(p.Project) {
			if f.Severity == finding.Error && (f.Client == "" || f.Client == name) {
				faults = append(faults, f.Location()+": "+f.Message+". "+f.Fix)
			}
		}
		return faults
	}
	// The probes try only some tools, and an edited hook may leave others out.
	if sync, err := p.Project.Plan(false); err == nil {
		for _, s := range sync.Blocked() {
			if s.Entry.Sign != "" && slices.Contains(s.Entry.Owners, name) {
				faults = append(faults, "Heeler's hook in "+s.Entry.Path+" was edited by hand, so it may not run before every tool. Run `heeler sync --force`.")
			}
		}
	}
	return faults
}

// Trust implements prove.Planner. Files that were changed by hand may be refused
// trust; they are then trusted as they were generated, as on a workstation that
// was set up before the change.
func (Planner) Trust(pack client.Pack, w *client.Workstation, keep func(file string)) (note string, err error) {
	scratch, err := project.Open(w.Root)
	if err != nil {
		return "", err
	}
	plan, refusal := scratch.Trust(pack, w)
	if refusal != nil {
		note = "Trust was given to the files as generated, because " + strings.TrimPrefix(refusal.Error(), pack.Name()+": ") + "."
		if refusal = regenerate(scratch, keep); refusal == nil {
			plan, refusal = scratch.Trust(pack, w)
		}
	}
	if refusal != nil {
		return "The scratch copy could not be trusted: " + refusal.Error(), nil //nolint:nilerr // the probes then show what is lost
	}
	return note, plan.Apply()
}

// regenerate brings the generated files up to the policy.
func regenerate(scratch *project.Project, keep func(file string)) error {
	const mostUnreadable = 8
	full := func(path string) string { return filepath.Join(scratch.Root, filepath.FromSlash(path)) }
	plan, err := scratch.Plan(true)
	// A file that cannot be parsed is set aside, and generated anew.
	for range mostUnreadable {
		var fault *settings.FileError
		if !errors.As(err, &fault) || !filepath.IsLocal(fault.Path) {
			break
		}
		keep(full(fault.Path))
		_ = os.Remove(full(fault.Path))
		plan, err = scratch.Plan(true)
	}
	if err != nil {
		return err
	}
	for _, change := range plan.Changes {
		keep(full(change.Path))
	}
	return plan.Apply()
}
