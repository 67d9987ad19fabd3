package state

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

const grantFile = "grants.json"

type storedGrants struct {
	Version int     `json:"version"`
	Grants  []Grant `json:"grants"`
}

// Grants returns the grants in force, the oldest first. With an error there
// are none.
func (s Store) Grants(now time.Time) ([]Grant, error) {
	var file storedGrants
	if _, err := s.read(grantFile, &file); err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w), so nothing is granted; a human mends it by granting again", s.path(grantFile), err)
	}
	var live []Grant
	for _, g := range file.Grants {
		g.Expires = capped(g.Created, g.Expires)
		if g.Rule != "" && g.ID == g.id() && now.Before(g.Expires) && !g.Created.After(now.Add(clockSkew)) {
			live = append(live, g)
		}
	}
	return live, nil
}

// id is a digest of what the grant covers. So damage that loses a narrowing
// voids the grant instead of widening it, and granting the same again renews.
func (g Grant) id() string {
	text := g.Rule
	for _, path := range g.Paths {
		text += "\x00p" + path
	}
	for _, tool := range g.MCP {
		text += "\x00m" + tool
	}
	// A release that does not know these fields gets another id, and so voids the grant.
	if g.Conversation != "" {
		text += "\x00c" + g.Conversation
	}
	for _, question := range g.Questions {
		text += "\x00q" + question
	}
	return digest(text)[:8]
}

// AddGrant grants what g covers for d, logs it, and returns the grant
// as stored. It replaces an equal grant, and a file that cannot be read. The
// caller checks the rule and the patterns against the policy.
func (s Store) AddGrant(g Grant, now time.Time, d time.Duration) (Grant, error) {
	if g.Rule == "" {
		return Grant{}, errors.New("a grant needs the id of a rule")
	}
	if err := CheckDuration(d); err != nil {
		return Grant{}, err
	}
	g.ID, g.Created, g.Expires = g.id(), now.UTC(), now.Add(d).UTC()
	return g, s.change(func() error {
		grants, _ := s.Grants(now)
		grants = slices.DeleteFunc(grants, func(old Grant) bool { return old.ID == g.ID })
		if err := s.write(grantFile, storedGrants{Version: format, Grants: append(grants, g)}); err != nil {
			return fmt.Errorf("cannot store the grant: %w", err)
		}
		s.note(g.entry(EventGrant, now))
		return nil
	})
}

// Revoke ends the grants whose id or rule is name, logs that, and returns them.
func (s Store) Revoke(name string, now time.Time) ([]Grant, error) {
	return s.revoke(now, func(g Grant) bool { return g.ID == name || g.Rule == name })
}

// RevokeAll ends every grant, logs that, and returns them. Each yes to a prompt
// is forgotten too.
func (s Store) RevokeAll(now time.Time) ([]Grant, error) {
	if err := s.remove(answersDir); err != nil {
		return nil, fmt.Errorf("cannot revoke: %w", err)
	}
	return s.revoke(now, func(Grant) bool { return true })
}

func (s Store) revoke(now time.Time, ends func(Grant) bool) ([]Grant, error) {
	var ended, kept []Grant
	err := s.change(func() (err error) {
		grants, _ := s.Grants(now)
		for _, g := range grants {
			if ends(g) {
				ended = append(ended, g)
			} else {
				kept = append(kept, g)
			}
		}
		if len(kept) == 0 {
			err = s.remove(grantFile)
		} else {
			err = s.write(grantFile, storedGrants{Version: format, Grants: kept})
		}
		if err != nil {
			return fmt.Errorf("cannot revoke: %w", err)
		}
		for _, g := range ended {
			s.note(g.entry(EventRevoke, now))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ended, nil
}

func (g Grant) entry(event Event, now time.Time) Entry {
	return Entry{Time: now, Event: event, Conversation: g.Conversation, Rule: g.Rule, Grant: g.ID, Paths: g.Paths, MCP: g.MCP, Expires: g.Expires}
}
