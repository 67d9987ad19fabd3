package project

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/guard/confine"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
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
	// Make lists the empty folders to make in the checkout. Unmake lists those
	// that trust made, which go unless something has been put in them.
	Make   []client.Folder
	Unmake []string

	record string
	// install writes the entry script, if the entries may name one.
	install func() error
}

// Each client folder that trust has written to has a record in the state
// directory: a lock file, and the folder's path, by which undo finds it again
// whatever has become of the policy or the environment. A file in recordMade
// holds the path of each empty folder that trust made.
const (
	recordLock = "lock.json"
	recordDir  = "folder"
	recordMade = "made"
)

func records(w *client.Workstation) (string, error) {
	home, err := state.Home(w.Getenv)
	return filepath.Join(home, "trust"), err
}

// Trust plans the entries that one client needs on a workstation.
func (p *Project) Trust(pack client.Pack, w *client.Workstation) (*TrustPlan, error) {
	if w.Home == "" {
		return nil, fmt.Errorf("there is no home folder to write trust to; set HOME")
	}
	all, err := records(w)
	if err != nil {
		return nil, err
	}
	local, scripts := *w, confine.Store{State: filepath.Dir(all)}
	if pack.Entry != nil && w.OS != "windows" && p.Policy.Confines(w.OS) {
		local.EntryScript = scripts.Script(pack)
	}
	// The user-level hooks are shared with the personal policy, which may want them closed.
	wanted, owner := p.Project, cmp.Or(p.owner, w.Root)
	if owner != personalOwner && slices.Contains(inforce.PlacesOf(w.Getenv).Clients(), pack.Name()) {
		wanted.Outside = client.BlockIfMarked
	}
	trust, err := pack.Trust(&wanted, &local)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pack.Name(), err)
	}
	t := &TrustPlan{Plan: &install.Plan{}, Client: pack.Name(), Dir: trust.Dir, Notes: trust.Notes, Make: trust.Folders}
	if trust.Dir == "" {
		return t, nil
	}
	if local.EntryScript != "" {
		t.install = func() error { return scripts.InstallFor(pack, w.Getenv) }
	}
	sum := sha256.Sum256([]byte(w.Disk.Resolve(trust.Dir)))
	t.record = filepath.Join(all, fmt.Sprintf("%s.%x", pack.Name(), sum[:6]))
	for i := range trust.Entries {
		trust.Entries[i].Owners = []string{owner}
	}
	// Forced, because the user is shown each value that gives way, and undo
	// brings it back.
	return t, t.plan(install.Want{Entries: trust.Entries, Owner: owner, Force: true})
}

func (t *TrustPlan) plan(want install.Want) (err error) {
	want.Version = version.Current
	t.Plan, err = install.Site{Root: t.Dir, Lock: filepath.Join(t.record, recordLock), Personal: true}.Plan(want)
	if fault := (*settings.FileError)(nil); errors.As(err, &fault) && !filepath.IsAbs(fault.Path) {
		fault.Path = filepath.Join(t.Dir, fault.Path)
	}
	return err
}

// Distrust plans the removal of what Trust wrote for the project at w.Root, and
// for checkouts that no longer exist. What other projects also need stays.
func Distrust(w *client.Workstation) ([]*TrustPlan, error) { return distrust(w, w.Root) }

func distrust(w *client.Workstation, owner string) ([]*TrustPlan, error) {
	gone := func(other string) bool {
		root := strings.TrimSuffix(other, bareSuffix)
		return root == owner || other != personalOwner && !w.Disk.Exists(root)
	}
	all, err := records(w)
	if err != nil {
		return nil, err
	}
	var plans []*TrustPlan
	for _, file := range w.Disk.Glob(all, "*/"+recordDir) {
		dir, err := w.Disk.Read(file)
		if err != nil {
			return nil, err
		}
		t := &TrustPlan{Dir: string(dir), record: filepath.Dir(file)}
		t.Client = filepath.Base(t.record[:len(t.record)-len(filepath.Ext(t.record))])
		if err := t.plan(install.Want{Owner: owner, Gone: gone, Force: true}); err != nil {
			return nil, err
		}
		for _, made := range w.Disk.Glob(t.record, recordMade+"/*") {
			if path, err := w.Disk.Read(made); err == nil && filepath.Dir(string(path)) == owner {
				t.Unmake = append(t.Unmake, string(path))
			}
		}
		slices.Sort(t.Unmake)
		plans = append(plans, t)
	}
	return plans, nil
}

// Changing reports whether Apply has anything to do.
func (t *TrustPlan) Changing() bool { return len(t.Changes)+len(t.Make)+len(t.Unmake) > 0 }

// Apply writes the plan.
func (t *TrustPlan) Apply() error {
	if t.record == "" {
		return nil
	}
	if err := keepRecord(filepath.Join(t.record, recordDir), t.Dir); err != nil {
		return err
	}
	if t.install != nil {
		if err := t.install(); err != nil {
			return fmt.Errorf("cannot write the entry script: %w", err)
		}
	}
	if err := t.Plan.Apply(); err != nil {
		return err
	}
	return t.applyFolders()
}

func keepRecord(file, text string) error {
	if err := fsys.WriteFile(file, []byte(text), 0o600); err != nil {
		return fmt.Errorf("cannot keep a record for --undo: %w", err)
	}
	return nil
}

func (t *TrustPlan) applyFolders() error {
	note := func(path string) string {
		return filepath.Join(t.record, recordMade, fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))))
	}
	for _, folder := range t.Make {
		if err := keepRecord(note(folder.Path), folder.Path); err != nil {
			return err
		}
		if err := os.Mkdir(folder.Path, 0o755); err != nil && !errors.Is(err, os.ErrExist) {
			return fmt.Errorf("%w; make the checkout writable, and run `heeler trust` again", err)
		}
	}
	for _, path := range t.Unmake {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path) // fails for one that is in use
		}
		if err := os.Remove(note(path)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}
