package state

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const modeFile = "mode.json"

type storedMode struct {
	Version int  `json:"version"`
	Mode    Mode `json:"mode"`
	// Paths come only with modes that an older release does not know, and reads as analyse.
	Paths   []string  `json:"paths,omitempty"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
}

func (m storedMode) check(now time.Time) error {
	switch {
	case m.Mode == None || m.Created.IsZero() || !m.Expires.After(m.Created):
		return errors.New("its mode or times are missing or wrong")
	case capped(m.Created, m.Expires).After(now.Add(MaxDuration + clockSkew)):
		return errors.New("it is dated in the future")
	}
	return nil
}

func (s Store) mode(now time.Time) (m storedMode, damage error) {
	found, err := s.read(modeFile, &m)
	if found && err == nil {
		err = m.check(now)
	}
	if err != nil {
		return storedMode{Mode: Analyse}, fmt.Errorf(
			"%s cannot be read (%w), so analyse mode holds; a human mends it with `heeler mode none`", s.path(modeFile), err)
	}
	if m.Expires = capped(m.Created, m.Expires); !now.Before(m.Expires) {
		return storedMode{}, nil
	}
	return m, nil
}

// SetMode sets the mode for d, whatever state its file was in, and logs the
// change. For None, d is ignored and the expiry is zero.
func (s Store) SetMode(mode Mode, now time.Time, d time.Duration, paths ...string) (expires time.Time, err error) {
	if mode, err = ParseMode(mode.String()); err != nil {
		return time.Time{}, err
	}
	if len(paths) > 0 && !mode.HasPaths() {
		return time.Time{}, fmt.Errorf("mode %s takes no paths; choose change, tests or docs", mode)
	}
	if mode != None {
		if err := CheckDuration(d); err != nil {
			return time.Time{}, err
		}
		expires = now.Add(d).UTC()
	}
	return expires, s.change(func() (err error) {
		if mode == None {
			err = s.remove(modeFile)
		} else {
			err = s.write(modeFile, storedMode{Version: format, Mode: mode, Paths: paths, Created: now.UTC(), Expires: expires})
		}
		if err != nil {
			return fmt.Errorf("cannot set the mode: %w", err)
		}
		s.note(Entry{Time: now, Event: EventMode, Mode: mode.String(), Paths: paths, Expires: expires})
		return nil
	})
}

// Opens words what a mode with paths lets an agent write.
func (s Snapshot) Opens() string {
	switch {
	case len(s.ModePaths) > 0:
		return strings.Join(s.ModePaths, ", ")
	case s.Mode == Tests:
		return "tests"
	case s.Mode == Docs:
		return "documentation"
	}
	return "the project's files"
}
