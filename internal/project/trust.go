package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/guard/confine"
	"heeler/internal/guard/inforce"
	"heeler/internal/project/install"
	"heeler/internal/settings"
	"heeler/internal/version"
)

// TrustPlan is the plan for one client's folder in the user's home.
type TrustPlan struct {
	*install.Plan
	Client string
	// Dir is where the plan's paths start.
	Dir   string
	Notes []string
	// Make lists the empty folders to make in the checkouts. Unmake lists those
	// that trust made, which go unless something has been put in them.
	Make   []client.Folder
	Unmake []string
	// Err says why the plan could not be made or applied. Other clients' plans do
	// not depend on it.
	Err error

	record string
	// read holds the settings that the plan rests on, and again makes it anew.
	read  map[string]client.Config
	again func() *TrustPlan
	// install writes the entry script, if the entries may name one.
	install func() error
}

// worktree is another checkout of the repository, which is trusted along with one.
type worktree struct {
	*Project
	w *client.Workstation
}

// Trust plans the entries that one client needs on a workstation.
func (p *Project) Trust(pack client.Pack, w *client.Workstation) (*TrustPlan, error) {
	t := p.trust(pack, w, nil)
	return t, t.Err
}

func (p *Project) trust(pack client.Pack, w *client.Workstation, others []worktree) *TrustPlan {
	t := &TrustPlan{Plan: &install.Plan{}, Client: pack.Name(), read: map[string]client.Config{}}
	t.again = func() *TrustPlan { return p.trust(pack, w, others) }
	all, err := records(w)
	if w.Home == "" {
		err = errors.New("there is no home folder to write trust to; set HOME")
	}
	if err != nil {
		return t.failed(err)
	}
	scripts, owner := confine.Store{State: filepath.Dir(all)}, cmp.Or(p.owner, w.Root)
	// The user-level hooks are shared with the personal policy, which may want them closed.
	personal := owner != personalOwner && slices.Contains(inforce.PlacesOf(w.Getenv).Clients(), pack.Name())
	want, owners := install.Want{Owner: owner}, map[string]bool{}
	for i, c := range append([]worktree{{p, w}}, others...) {
		if i > 0 && !slices.Contains(c.Packs, pack) {
			continue
		}
		wanted, local := c.Project.Project, *c.w
		if personal {
			wanted.Outside = client.BlockIfMarked
		}
		if local.Configs = t.read; pack.Entry != nil && w.OS != "windows" && c.Policy.Confines(w.OS) {
			local.EntryScript = scripts.Script(pack)
			t.install = func() error { return scripts.InstallFor(pack, w.Getenv) }
		}
		trust, err := pack.Trust(&wanted, &local)
		if err != nil && i == 0 {
			return t.failed(err)
		} else if err != nil {
			t.Notes = append(t.Notes, fmt.Sprintf("The checkout %s is left as it is: %v.", local.Root, err))
			continue
		}
		name := cmp.Or(c.owner, local.Root)
		t.Dir, t.Make, owners[name] = trust.Dir, append(t.Make, trust.Folders...), true
		t.Notes = append(t.Notes, slices.DeleteFunc(trust.Notes, func(note string) bool { return slices.Contains(t.Notes, note) })...)
		want.Entries = merge(want.Entries, trust.Entries, name)
	}
	if t.Dir == "" {
		return t
	}
	t.record, want.Gone = recordOf(all, pack.Name(), t.Dir), amongOrGone(owners, w)
	return t.failed(t.plan(pack, w, want, nil))
}

// merge adds a checkout's entries. Where checkouts share one, the first has the say.
func merge(entries, more []settings.Entry, owner string) []settings.Entry {
	known := entries
	for _, e := range more {
		i := slices.IndexFunc(known, func(k settings.Entry) bool {
			return k.Path == e.Path && k.Kind == e.Kind && k.Name == e.Name && slices.Equal(k.Key, e.Key)
		})
		if i >= 0 {
			entries[i].Owners = append(entries[i].Owners, owner)
		} else {
			e.Owners = []string{owner}
			entries = append(entries, e)
		}
	}
	return entries
}

// amongOrGone returns a test for the owners whose claims a plan ends: the given ones,
// and checkouts that no longer exist, whose paths can break a client in others.
func amongOrGone(owners map[string]bool, w *client.Workstation) func(string) bool {
	known := maps.Clone(owners)
	return func(owner string) bool {
		if _, asked := known[owner]; !asked {
			known[owner] = owner != personalOwner && !w.Disk.Exists(strings.TrimSuffix(owner, bareSuffix))
		}
		return known[owner]
	}
}

// plan works out the changes, and what else they call for. Pack may be nil, and
// elsewhere holds what is about to change in the checkout.
func (t *TrustPlan) plan(pack client.Pack, w *client.Workstation, want install.Want, elsewhere []install.Change) error {
	// Forced, because the user is shown each value that gives way, and undo
	// brings it back.
	want.Version, want.Force = version.Current, true
	site := install.Site{Root: t.Dir, Lock: filepath.Join(t.record, recordLock), Personal: true}
	plan, err := site.Plan(want)
	if err != nil {
		return err
	}
	t.Plan = plan
	if pack == nil || pack.User.Mend == nil || len(elsewhere) == 0 && !slices.ContainsFunc(plan.Statuses, func(s install.Status) bool { return s.State == install.Obsolete }) {
		return nil
	}
	planned, local := client.Planned{Disk: w.Disk, After: map[string][]byte{}}, *w
	for dir, changes := range map[string][]install.Change{t.Dir: plan.Changes, w.Root: elsewhere} {
		for _, c := range changes {
			planned.After[w.Disk.Resolve(client.Below(dir, c.Path))] = c.After
		}
	}
	local.Configs = t.read
	m := pack.User.Mend(&local, t.Dir, planned)
	if len(m.Leave)+len(m.Renames) == 0 {
		return nil
	}
	want.Leave, want.Renames, t.Notes = m.Leave, m.Renames, append(t.Notes, m.Notes...)
	if plan, err = site.Plan(want); err == nil {
		t.Plan = plan
	}
	return err
}

// failed notes an error, if there is one, with the client's name and the file's whole path.
func (t *TrustPlan) failed(err error) *TrustPlan {
	if t.Err = nil; err == nil {
		return t
	}
	byHand := t.ByHand(err)
	if fault, ok := errors.AsType[*settings.FileError](err); ok && !filepath.IsAbs(fault.Path) {
		fault.Path = filepath.Join(t.Dir, fault.Path)
	}
	t.Err = fmt.Errorf("%s: %w%s", t.Client, err, byHand)
	return t
}

// Changing reports whether Apply has anything to do.
func (t *TrustPlan) Changing() bool {
	return t.Err == nil && len(t.Changes)+len(t.Make)+len(t.Unmake) > 0
}
