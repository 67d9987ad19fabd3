package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"heeler/internal/project"
)

// loosened is what one policy loosens of those before it.
type loosened struct {
	Policy  string   `json:"policy"`
	Loosens []string `json:"loosens"`
}

func (a *app) showLoosened(all ...loosened) {
	for _, l := range all {
		a.printf("%s loosens a personal or machine policy:\n", l.Policy)
		for _, text := range l.Loosens {
			a.printf("  ! %s\n", text)
		}
	}
}

// personalResult is the JSON of init --user and uninstall --user.
type personalResult struct {
	Applied bool      `json:"applied"`
	Policy  string    `json:"policy"`
	Changes []change  `json:"changes"`
	Clients []trusted `json:"clients"`
	Loosens []string  `json:"loosens,omitempty"`
}

// personal shows a plan, and applies it with the user's consent.
func (a *app) personal(plan *project.Personal, yes bool, apply func() error, done func()) error {
	r := personalResult{Policy: plan.File, Changes: []change{}, Clients: trustResults(plan.Plans), Loosens: plan.Loosens}
	if plan.Action != "" {
		r.Changes = append(r.Changes, change{plan.File, plan.Action})
	}
	if a.format == "text" {
		a.changed(r.Changes)
		a.showTrust(plan.Plans)
		if len(plan.Loosens) > 0 {
			a.showLoosened(loosened{plan.File, plan.Loosens})
		}
	}
	if apply == nil {
		return a.show(r, func() { a.printf("Nothing was changed.\n") })
	}
	unchanged := len(r.Changes)+len(r.Loosens) == 0 && !slices.ContainsFunc(plan.Plans, (*project.TrustPlan).Changing)
	err := a.confirm(yes || unchanged, "Change your settings as shown?")
	if err == nil {
		err = apply()
	}
	if r.Applied = err == nil; !r.Applied {
		done = func() {}
	}
	return cmp.Or(a.show(r, done), err)
}

func (a *app) initUser(s project.Starter, yes bool) error {
	s, err := validNames(s)
	if err != nil {
		return err
	}
	plan, err := project.InitPersonal(s, os.Getenv)
	if err != nil {
		return err
	}
	return a.personal(plan, yes, plan.Install, func() {
		a.printf("%s guards every repository of yours on %s, with no file in any.\n", plan.File, strings.Join(plan.Clients, ", "))
		a.printf("Restart your clients. `heeler doctor` in a repository confirms it, and `heeler uninstall --user` takes it back.\n")
		a.warnIfUnreachable()
	})
}

func (a *app) uninstallUser(f uninstallFlags) error {
	plan, err := project.UninstallPersonal(f.purge, os.Getenv)
	if err != nil {
		return err
	}
	apply := plan.Uninstall
	if f.dryRun {
		apply = nil
	}
	return a.personal(plan, f.yes, apply, func() {
		a.printf("No personal policy is in force. The hooks that a trusted checkout needs stay, as do the checkpoints.\n")
		if _, err := os.Lstat(plan.File); err == nil {
			a.printf("Kept, because you wrote it: %s. --purge deletes that too.\n", plan.File)
		}
	})
}
