package install

import (
	"heeler/internal/settings/meaning"
)

// seeThrough returns the hash by which a text on disk counts: that of the wanted
// or a locked text if a formatter has only laid it out anew, and else its own.
func (s *slot) seeThrough(name string, found, wanted []byte, hash string) string {
	if hash == s.hash {
		return hash
	}
	if s.lockedAs(hash) {
		s.cosmetic = s.wanted && meaning.Same(name, found, wanted)
		return hash
	}
	said := meaning.Of(name, found)
	if said == "" {
		return hash
	}
	if s.hash != "" && said == meaning.Of(name, wanted) {
		return s.hash
	}
	for _, r := range s.locked {
		if r.Meaning == said {
			return r.Hash
		}
	}
	return hash
}

// recallMeaning takes what the wanted text says from the lock file, if that knows the text.
func (p *planner) recallMeaning(s *slot) {
	for _, r := range s.locked {
		if p.want.Meanings && s.wanted && r.Hash == s.hash && r.Meaning != "" {
			s.meaning = r.Meaning
			return
		}
	}
}

// noteMeaning keeps what the wanted text says, for when it is wanted no longer.
func (p *planner) noteMeaning(s *slot, name, wanted string) {
	if p.want.Meanings && s.wanted && s.meaning == "" {
		s.meaning = p.digests.Of(name, []byte(wanted))
	}
}
