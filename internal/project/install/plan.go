package install

import "heeler/internal/settings"

// Site is a folder that entries are installed in.
type Site struct {
	// Root is the folder, as the operating system spells it.
	Root string
	// Lock is the full path of the lock file. It need not lie below Root.
	Lock string
	// Personal marks a user's own configuration. There, links are followed
	// wherever they lead (dotfiles are often links), and new files are private.
	Personal bool
}

// Want is what a site should hold. Uninstalling is wanting no entries.
type Want struct {
	Entries []settings.Entry
	// Version is the Heeler release that rendered the entries, and Source a
	// digest of what it rendered them from. The lock file keeps both.
	Version, Source string
	// Stamp, if set, gives those two instead. It gets the lock file's, and whether
	// the plan changes any other file.
	Stamp func(version, source string, changes bool) (string, string)
	// Owner, if set, limits the plan to this owner: the entries of others stay,
	// and a shared one stays until its last owner has gone. It owns the entries that name none.
	Owner string
	// Gone, if set, names further owners whose claims end.
	Gone func(owner string) bool
	// Leave names keys of Heeler's that become the user's, where they would go.
	Leave []settings.Entry
	// Renames are made, in their order, once the unwanted entries have gone.
	Renames []settings.Rename
	// Force replaces hand edits of Heeler's entries and displaces conflicting
	// settings of the user's, which come back when the entry goes.
	Force bool
	// Sides, if set, returns the lock files of the commits that are being merged. Git
	// may have merged a record away while its entry still stands in a conflict.
	Sides func() [][]byte
	// Meanings makes the lock file keep what each text says, so that it is known as
	// Heeler's when a formatter has been over it and the want has moved on.
	Meanings bool
	// Former lists entries that Heeler may have installed but does not want now;
	// on uninstall, what it would render. They are never written. They say where
	// to look if the lock file is lost, and vouch for files without a header.
	Former []settings.Entry
}

// State says how an entry on disk relates to the lock file and to the want.
type State string

// The states of an entry.
const (
	// Current is on disk as wanted.
	Current State = "current"
	// New is wanted, and neither on disk nor in the lock file.
	New State = "new"
	// Stale is on disk as Heeler wrote it, but is now wanted differently.
	Stale State = "stale"
	// Obsolete is on disk as Heeler wrote it, but is no longer wanted.
	Obsolete State = "obsolete"
	// Missing is wanted and in the lock file, but gone from the disk.
	Missing State = "missing"
	// Edited was changed by hand after Heeler wrote it.
	Edited State = "edited"
	// Conflict is a setting or file of the user's in the entry's place.
	Conflict State = "conflict"
)

// Status is the state of one entry before the plan is applied.
type Status struct {
	// Entry is the wanted entry, or what the lock file knows of an unwanted one.
	Entry settings.Entry
	State State
	// Line is where the entry or the conflict stands, from 1; 0 if nowhere.
	Line int
	// Found is the user's value in a Conflict over a Key or Unset, as written.
	Found string
	// Cosmetic says that a Stale text already says what is wanted, in another layout.
	Cosmetic bool
}

// Change is the new content of one file. Nil stands for no file.
type Change struct {
	Path          string
	Before, After []byte
}

// Plan is what it takes to bring a site to a want.
type Plan struct {
	// Version and Source are those in the lock file; empty if there is none.
	Version, Source string
	// Recovered says why the lock file had to be rebuilt; empty if it did not.
	Recovered string
	// Notes tell the user what was left alone although the lock file names it.
	Notes []string
	// Statuses has one element for each entry that is wanted or locked, except
	// those that stay for other owners.
	Statuses []Status
	// Changes holds the files that Apply would change, the lock file included
	// if it lies below the root.
	Changes []Change

	force bool
	job   job
}

// Blocked returns the Edited entries, which stop Apply. With Want.Force there
// are none.
func (p *Plan) Blocked() []Status {
	var blocked []Status
	for _, s := range p.Statuses {
		if s.State == Edited && !p.force {
			blocked = append(blocked, s)
		}
	}
	return blocked
}
