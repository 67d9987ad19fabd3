package client

import (
	"cmp"
	"fmt"
	"path/filepath"

	"heeler/internal/finding"
	"heeler/internal/settings"
)

// User says what a client keeps, and needs, on a workstation.
type User struct {
	Dir UserDir
	// Settings is the main file in Dir, and Checks what can be wrong in it.
	Settings string
	Checks   []Check
	// Trust adds what the client needs beside the user-level hook.
	Trust func(t *Trust, p *Project, w *Workstation) error
	// TrustHooks takes its place in a Bare project, and Silenced says there why the
	// client would skip the user-level hook, or returns "".
	TrustHooks func(t *Trust, p *Project, w *Workstation)
	Silenced   func(d *Checkup) string
	// Mend is set where the going of Heeler's entries, from the user's folder dir or
	// from the checkout, could break a setting of the user's.
	Mend func(w *Workstation, dir string, planned Planned) Mending
	// Unseen is set where the client's trust cannot be read from outside. It says
	// what that is, and ToDo what is therefore left to the user.
	Unseen, ToDo string

	// Trusted says whether the client has what Trust writes. If it reports false,
	// nothing else can be told.
	Trusted func(d *Checkup) bool
	// Lost says why a start where the user is would skip the project's files, or
	// returns "". Unguarded names such a start.
	Lost      func(w *Workstation) string
	Unguarded string
	// Guarded, if set, has the last word on whether the user-level hook runs. Where it
	// does not, it may give the finding another fix than trust.
	Guarded func(d *Checkup, off *finding.Finding) bool
	// Diagnose adds the findings and sources that no row can say.
	Diagnose func(d *Checkup)
	Loads    Loads
	// HookBookkeeping is a key among the hooks in Settings that is no hook.
	HookBookkeeping string
}

// UserDir is a client's user-level folder.
type UserDir struct {
	// Usual is a path from home, which the environment's Variable replaces. Below
	// leads on from there.
	Variable, Usual, Below string
	// SettingsOnly is set where the variable leaves the hooks in the usual place.
	SettingsOnly bool
	// AppData is set where Windows has the folder below that one.
	AppData bool
}

// Path returns the folder.
func (u UserDir) Path(w *Workstation) string {
	dir := filepath.Join(w.Home, u.Usual)
	if u.AppData && w.OS == "windows" {
		dir = cmp.Or(w.Getenv("APPDATA"), filepath.Join(w.Home, "AppData", "Roaming"))
	} else if u.Variable != "" && !u.SettingsOnly && w.Getenv(u.Variable) != "" {
		dir = w.Disk.Resolve(w.Getenv(u.Variable))
	}
	return filepath.Join(dir, u.Below)
}

// Config reads a file in the folder.
func (u UserDir) Config(w *Workstation, name string) Config { return w.Config(u.Path(w), name) }

// Trust is what a user's own configuration needs for one project.
type Trust struct {
	// Dir is the folder that the entries' paths start at, such as ~/.codex.
	Dir string
	// Entries need no owner: the caller sets it. Each says in Why what it is for.
	Entries []settings.Entry
	// Folders are to exist in the checkout, if only empty.
	Folders []Folder
	// Notes say what is looser than the user's own settings, and what is left
	// for them to do.
	Notes []string
}

// Folder is an absolute path, and what it is for.
type Folder struct{ Path, Why string }

// Silent ends what is said of a user-level hook, and WhyNested says it for most.
const (
	Silent    = "; it is silent where no policy is in force"
	WhyNested = "guards a start that loads no project files, such as in a nested repository" + Silent
)

// Note adds a note.
func (t *Trust) Note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// Trust returns what the user's own configuration should hold.
func (s *Spec) Trust(p *Project, w *Workstation) (Trust, error) {
	var t Trust
	hooked := s.Hooks.forUser(p)
	if hooked {
		t.Dir = s.User.Dir.Path(w)
	}
	if p.Bare && s.User.TrustHooks != nil && !w.ProjectOnly {
		s.User.TrustHooks(&t, p, w)
	} else if !p.Bare && s.User.Trust != nil {
		if err := s.User.Trust(&t, p, w); err != nil {
			return Trust{}, err
		}
	}
	if w.EntryScript != "" && s.Entry.Trust != nil && (!w.ProjectOnly || w.WithEntry) {
		s.Entry.Trust(&t, w)
	}
	if hooked && !w.ProjectOnly {
		t.Entries = append(t.Entries, s.Hooks.entries(p, true)...)
	}
	t.Notes = append(t.Notes, If(s.User.ToDo != "" && !p.Bare, s.User.ToDo)...)
	return t, nil
}
