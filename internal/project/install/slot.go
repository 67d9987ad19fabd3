package install

import (
	"slices"

	"heeler/internal/settings"
	"heeler/internal/settings/splice"
	"heeler/internal/settings/value"
)

// slot is one place in a file: what is wanted there, what the lock file says of
// it, and what the plan makes of the two.
type slot struct {
	// entry is the wanted or former entry, or else what the lock file knows.
	entry          settings.Entry
	wanted, former bool
	// hash is that of entry's content, if it is wanted or former.
	hash string
	// meaning is the digest of what a wanted text says, if the lock file keeps that.
	meaning string
	// locked has several records after a merge conflict or an interrupted run.
	locked []record
	// others are the owners beyond the reach of this plan.
	others []string
	// asides holds all that was displaced here, and displaced the one that returns here.
	asides    []aside
	displaced *displaced
	// merged says that the file had merge conflicts in Heeler's entries.
	merged bool

	state State // empty if the plan has nothing to say
	line  int
	found string
	// mine says that the place is Heeler's once the plan is applied.
	mine bool
	// adopted says that it was recognised without a record.
	adopted bool
	// cosmetic says that only the layout of the wanted text has changed.
	cosmetic bool
	// redundant marks an item that goes because the user has the new value already.
	redundant bool
	// seen is the hash of what is on disk.
	seen string
}

// sight is what stands in a slot on disk.
type sight struct {
	present bool
	hash    string
	// marked says that it bears Heeler's header, comment or sign.
	marked bool
	// unmarked says that it lacks a mark that Heeler would have written.
	unmarked bool
}

func hashValue(v settings.Value) string { return splice.Hash(value.Canonical(v)) }

func (s *slot) lockedAs(hash string) bool {
	return slices.ContainsFunc(s.locked, func(r record) bool { return r.Hash == hash })
}

// stays reports whether the entry is there for other owners only.
func (s *slot) stays() bool { return !s.wanted && len(s.others) > 0 }

// judge sets the state of s from what is seen in its place.
func (p *planner) judge(s *slot, seen sight) {
	if seen.present && s.displaced != nil && seen.hash == s.displaced.Hash && !s.lockedAs(seen.hash) {
		// The user's own is back, or an interrupted run never took it away.
		s.locked, s.displaced = nil, nil
	}
	s.seen = seen.hash
	if s.entry.Seed && seen.present && seen.hash != s.hash && !s.lockedAs(seen.hash) {
		if s.locked, s.state = nil, ""; s.wanted {
			s.state = Current
		}
		return
	}
	locked := len(s.locked) > 0
	equal := seen.present && seen.hash == s.hash
	if !locked && seen.present {
		s.adopted = seen.marked && (equal || p.lost() || s.merged) || equal && p.recovering && !seen.unmarked
	}
	known := s.adopted || s.lockedAs(seen.hash) || p.torn(s)
	switch {
	case !s.wanted && !locked && !s.adopted:
		s.state = ""
	case !s.wanted && (!seen.present || known || equal):
		s.state = Obsolete
	case !s.wanted && p.site.Personal && s.entry.Kind == settings.Key:
		// The user or their client has put a value of their own there since.
		s.state = ""
	case !s.wanted:
		s.state = Edited
	case !seen.present && locked:
		s.state = Missing
	case !seen.present:
		s.state = New
	case equal:
		s.state, s.mine = Current, locked || s.adopted
	case known:
		s.state = Stale
	case locked || seen.marked:
		s.state = Edited
	default:
		s.state = Conflict
	}
}

// lost reports whether the lock file cannot be taken as complete.
func (p *planner) lost() bool { return p.health == absent || p.health == corrupt }

// torn reports whether two merged branches both changed the entry. What git made
// of it on disk then matches neither record, and is no hand edit.
func (p *planner) torn(s *slot) bool {
	if s.merged && len(s.entry.Key) == 0 {
		return true
	}
	return (p.health == conflicted || s.merged) && slices.ContainsFunc(s.locked, func(r record) bool { return r.Hash != s.locked[0].Hash })
}

// writes reports whether the plan puts the wanted content in s.
func (p *planner) writes(s *slot) bool {
	switch s.state {
	case New, Missing, Stale:
		return !s.redundant
	case Edited, Conflict:
		return s.wanted && p.want.Force
	}
	return false
}

// removes reports whether the plan takes the content of s away.
func (p *planner) removes(s *slot) bool {
	return s.state == Obsolete || s.redundant || s.state == Edited && !s.wanted && p.want.Force
}

// records returns what the next lock file keeps of s.
func (p *planner) records(s *slot) []record {
	switch {
	case s.stays():
		kept := slices.Clone(s.locked)
		for i := range kept {
			kept[i].Owners = s.others
		}
		return kept
	case s.mine || p.writes(s):
		e := s.entry
		r := record{
			Path: e.Path, Kind: e.Kind, Key: e.Key, Name: e.Name, Sign: e.Sign, Hash: s.hash,
			Owners: union(e.Owners, s.others), Executable: e.Executable, Seed: e.Seed, Meaning: s.meaning,
		}
		if settings.IsTOML(e.Path) && e.Kind == settings.Key {
			r.Comment = e.Comment
		}
		return s.withAsides(r)
	case s.state == "" || p.removes(s):
		return nil
	}
	return s.locked
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
