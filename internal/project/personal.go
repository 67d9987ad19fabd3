package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
)

// The owners of entries in a user's settings, beside a checkout's root: the personal
// policy, and with a suffix a checkout that only the user-level hooks guard.
const (
	personalOwner = "heeler init --user"
	bareSuffix    = " (user-level hooks)"
)

const personalStarter = `# What AI coding agents may do in every repository of yours. A change holds from the next call.
# Built-in rules already cover secrets, lockfiles, CI, pushing and publishing: see "heeler matrix".
version = 2

# observe = true              # log what would be stopped, and stop nothing
# lock = ["secret-files"]     # no repository may lift these, even one that you trust
# on_missing = "warn"         # calls run where the binary is missing; then run "heeler init --user"

# [[rule]]
# id = "my-notes"
# effect = "deny"             # deny | ask
# read = ["~/notes/"]         # or write, run, fetch, mcp
# reason = "These are private."
`

// Personal is the plan of init --user or of uninstall --user.
type Personal struct {
	// File is the personal policy, and Action what becomes of it: "create", "update",
	// "delete", or "" if it stays as it is.
	File, Action string
	Clients      []string
	Plans        []*TrustPlan
	// Loosens holds what the policy loosens of the machine's.
	Loosens []string

	places inforce.Places
	home   *client.Workstation
	text   []byte
	blocks bool
}

// InitPersonal plans a personal policy, and the user-level hooks of the starter's
// clients or else of all that are installed. A policy that is there stays.
func InitPersonal(s Starter, getenv func(string) string) (*Personal, error) {
	places := inforce.PlacesOf(getenv)
	if places.Lost != nil {
		return nil, places.Lost
	}
	w := client.NewWorkstation(places.Home, places.Home, getenv)
	plan := &Personal{File: places.PersonalFile(), places: places}
	pol, err := plan.policy(w.Root, s.Presets)
	if err != nil {
		return nil, err
	}
	if len(s.Clients) == 0 {
		s.Clients = InstalledClients(w)
	}
	plan.Clients, plan.blocks = policy.Unique(slices.Concat(places.Clients(), pol.Clients, s.Clients)), pol.OnMissing == policy.Block
	if len(plan.Clients) == 0 {
		return nil, errors.New("found no client's program or settings; name yours with --client")
	}
	p, err := Bare(pol, plan.Clients)
	if err != nil {
		return nil, err
	}
	p.owner, p.Outside = personalOwner, client.BlockIfMarked
	plan.Loosens = places.AgainstMachine(pol)
	plan.Plans, err = p.TrustAll(w)
	return plan, err
}

func (plan *Personal) policy(root string, presets []string) (*policy.Policy, error) {
	text, err := fsys.Read(plan.File, policy.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		text, plan.Action = []byte(personalStarter), "create"
	} else if err != nil {
		return policy.LoadOuter(policy.Personal, plan.File, root)
	}
	pol, err := policy.ParseOuter(policy.Personal, plan.File, root, text)
	if err != nil {
		return nil, err
	}
	plan.text = policy.AddNames(text, "presets", slices.DeleteFunc(slices.Clone(presets), func(name string) bool { return slices.Contains(pol.Presets, name) }))
	if plan.Action == "" && !bytes.Equal(text, plan.text) {
		plan.Action = "update"
	}
	return policy.ParseOuter(policy.Personal, plan.File, root, plan.text)
}

// Install writes the policy before the hooks that call for it.
func (plan *Personal) Install() error {
	var err error
	if plan.Action != "" {
		err = fsys.WriteFile(fsys.Resolve(plan.File), plan.text, 0o600)
	}
	if err == nil && plan.blocks {
		err = fsys.WriteFile(plan.marker(), []byte("While this file is here, Heeler's user-level hooks block a call if the heeler binary is missing.\n"), 0o600)
	} else if err == nil {
		err = removeIfThere(plan.marker())
	}
	if err != nil {
		return fmt.Errorf("cannot write the personal policy: %w; make that folder writable", err)
	}
	return errors.Join(plan.places.TrustPersonal(plan.File, plan.Loosens, plan.Clients), applyAll(plan.Plans))
}

func (plan *Personal) marker() string {
	return filepath.Join(plan.places.Home, filepath.FromSlash(client.BlockMarker))
}

// UninstallPersonal plans the way back. It works with a broken policy too, which
// stays unless purge is set or it is still as init wrote it.
func UninstallPersonal(purge bool, getenv func(string) string) (*Personal, error) {
	places := inforce.PlacesOf(getenv)
	if places.Lost != nil {
		return nil, places.Lost
	}
	plan := &Personal{File: places.PersonalFile(), places: places}
	if text, err := fsys.Read(plan.File, policy.MaxSize); err == nil && string(fsys.Normalize(text)) == personalStarter || purge && !errors.Is(err, fs.ErrNotExist) {
		plan.Action = "delete"
	}
	var err error
	plan.home = client.NewWorkstation(places.Home, places.Home, getenv)
	plan.Plans, err = distrust(plan.home, personalOwner)
	return plan, err
}

// Uninstall takes the hooks out first, so that an interrupted run can be repeated.
func (plan *Personal) Uninstall() error {
	err := errors.Join(applyAll(plan.Plans), removeIfThere(plan.marker()))
	if err == nil {
		err = plan.reopen()
	}
	if err == nil && plan.Action == "delete" {
		err = removeIfThere(plan.File)
	}
	if err != nil {
		return err
	}
	for _, file := range []string{plan.File, plan.marker()} {
		if info, err := os.Lstat(filepath.Dir(file)); err == nil && info.IsDir() {
			_ = os.Remove(filepath.Dir(file)) // it stays if anything is left in it
		}
	}
	return plan.places.EndPersonal()
}

// reopen gives the hooks that stay for trusted checkouts the text that they had before.
// Only an owner can rewrite an entry, so it claims them once more, and lets go again.
func (plan *Personal) reopen() error {
	w := plan.home
	marked := slices.DeleteFunc(plan.places.Clients(), func(name string) bool {
		pack, err := registry.Find(name)
		return err != nil || !bytes.Contains(pack.User.Dir.Config(w, pack.Hooks.UserFile).Data, []byte(client.BlockMarker))
	})
	if len(marked) == 0 {
		return nil
	}
	pol, err := policy.Parse(w.Root, []byte(personalStarter))
	if err != nil {
		return err
	}
	p, err := Bare(pol, marked)
	if err != nil {
		return err
	}
	p.owner = personalOwner
	plans, err := p.TrustAll(w)
	if err = errors.Join(err, applyAll(plans)); err == nil {
		plans, err = distrust(w, personalOwner)
	}
	return errors.Join(err, applyAll(plans))
}

// applyAll goes on after one client's failure, so that the others are served.
func applyAll(plans []*TrustPlan) (err error) {
	for _, plan := range plans {
		err = errors.Join(err, plan.Apply())
	}
	return err
}

func removeIfThere(file string) error {
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
