package project

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/git"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
	"heeler/internal/project/install"
)

// Withdrawal is the plan that takes trust back, also from checkouts that no longer
// exist. What other projects need stays.
type Withdrawal struct {
	Plans []*TrustPlan

	w *client.Workstation
	// alone says that the repository's other checkouts stay trusted.
	alone bool
}

// Distrust plans that for the repository at w.Root, with all its worktrees.
func Distrust(w *client.Workstation) (*Withdrawal, error) {
	plans, err := withdraw(w, git.Worktrees(w.Root), nil)
	return &Withdrawal{Plans: plans, w: w}, err
}

// Distrust plans that for the checkout from which Heeler is removed. A linked
// worktree goes alone, as long as another checkout has a policy.
func (r *Removal) Distrust(w *client.Workstation) (*Withdrawal, error) {
	owners := git.Worktrees(w.Root)
	alone := git.Shared(w.Root) != w.Root && slices.ContainsFunc(owners[1:], func(root string) bool { return w.Disk.Exists(filepath.Join(root, policy.File)) })
	if alone {
		owners = owners[:1]
	}
	plans, err := withdraw(w, owners, r.Changes)
	return &Withdrawal{Plans: plans, w: w, alone: alone}, err
}

// Changing reports whether there is anything to take back.
func (d *Withdrawal) Changing() bool {
	return slices.ContainsFunc(d.Plans, (*TrustPlan).Changing) || inforce.PlacesOf(d.w.Getenv).Trusts(d.w.Root)
}

// Apply serves every client that it can.
func (d *Withdrawal) Apply() error {
	places := inforce.PlacesOf(d.w.Getenv)
	state.Open(places.State, d.w.Root).Unlist()
	forget := places.Distrust
	if d.alone {
		forget = places.Exempt
	}
	return errors.Join(applyAll(d.Plans), forget(d.w.Root))
}

func distrust(w *client.Workstation, owner string) ([]*TrustPlan, error) {
	return withdraw(w, []string{owner}, nil)
}

func withdraw(w *client.Workstation, owners []string, elsewhere []install.Change) (plans []*TrustPlan, err error) {
	all, err := records(w)
	if err != nil {
		return nil, err
	}
	// The folders that the clients use now stand in where a record has lost its own.
	dirs, found := map[string]string{}, w.Disk.Glob(all, "*.*")
	var unrecorded []string
	for _, pack := range registry.All() {
		dir := pack.User.Dir.Path(w)
		record := recordOf(all, pack.Name(), dir)
		// A hook of the user's in the checkout may be trusted although Heeler's never was.
		if dirs[record] = dir; pack.User.Mend != nil && elsewhere != nil && !slices.Contains(found, record) {
			unrecorded = append(unrecorded, record)
		}
	}
	for _, record := range append(found, unrecorded...) {
		noted, _ := w.Disk.Read(filepath.Join(record, recordDir))
		t := withdrawFrom(w, record, cmp.Or(dirs[record], string(noted)), owners, elsewhere)
		if t.Changing() || w.Disk.Exists(filepath.Join(record, recordLock)) {
			plans = append(plans, t)
		}
	}
	return plans, nil
}

func withdrawFrom(w *client.Workstation, record, dir string, owners []string, elsewhere []install.Change) *TrustPlan {
	t := &TrustPlan{Plan: &install.Plan{}, Dir: dir, record: record, read: map[string]client.Config{}}
	t.Client = filepath.Base(strings.TrimSuffix(record, filepath.Ext(record)))
	t.again = func() *TrustPlan { return withdrawFrom(w, record, dir, owners, elsewhere) }
	if !filepath.IsAbs(dir) {
		file := filepath.Join(record, recordDir)
		return t.failed(fmt.Errorf("%s has lost the path of the client's folder; write that into it, or set the client's variable for it as when you ran `heeler trust`", file))
	}
	among := map[string]bool{}
	for _, owner := range owners {
		among[owner], among[owner+bareSuffix] = true, true
	}
	for _, made := range w.Disk.Glob(record, recordMade+"/*") {
		if path, err := w.Disk.Read(made); err == nil && among[filepath.Dir(string(path))] {
			t.Unmake = append(t.Unmake, string(path))
		}
	}
	slices.Sort(t.Unmake)
	pack, _ := registry.Find(t.Client) // a later release may know more clients
	return t.failed(t.plan(pack, w, install.Want{Owner: owners[0], Gone: amongOrGone(among, w)}, elsewhere))
}
