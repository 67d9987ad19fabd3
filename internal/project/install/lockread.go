package install

import (
	"bytes"
	"encoding/json"

	"heeler/internal/fsys"
	"heeler/internal/version"
)

// health is the condition in which a lock file was found.
type health int

const (
	sound health = iota
	absent
	conflicted
	corrupt
)

// decodeLock gets what it can out of data, which is nil for no file. It fails
// only for a newer format.
func decodeLock(name string, data []byte) (lock, health, error) {
	if data == nil {
		return lock{}, absent, nil
	}
	data = fsys.Normalize(data)
	l, state := lock{}, sound
	if !l.parse(data) {
		var theirs lock
		ourSide, theirSide, marked := conflictSides(data)
		l, state = lock{}, conflicted
		if marked && l.parse(ourSide) && theirs.parse(theirSide) {
			l.raise(theirs)
			l.add(theirs)
		} else {
			l, state = salvage(data), corrupt
		}
	}
	if l.Format > lockFormat {
		return lock{Version: l.Version}, state, &FormatError{Path: name, Format: l.Format, Version: l.Version}
	}
	return l, state, nil
}

// parse reports whether data is a lock file. Of a newer format only the number
// and the version need to fit.
func (l *lock) parse(data []byte) bool {
	err := json.Unmarshal(data, l)
	return l.Format > lockFormat || err == nil && l.Format > 0
}

// raise takes the format and the version of other where they are newer.
func (l *lock) raise(other lock) {
	l.Format = max(l.Format, other.Format)
	if l.Version == "" || version.Compare(other.Version, l.Version) > 0 {
		l.Version = other.Version
	}
}

// salvage reads the lines of a damaged lock file that are still whole.
func salvage(data []byte) lock {
	var l lock
	for line := range bytes.Lines(data) {
		line = bytes.Trim(line, " \t\r\n,")
		var r record
		var notes fileNotes
		var head lock
		switch {
		case json.Unmarshal(line, &r) == nil && r.Kind != "":
			l.Entries = append(l.Entries, r)
		case json.Unmarshal(line, &notes) == nil && notes.Path != "":
			l.Files = append(l.Files, notes)
		case json.Unmarshal([]byte("{"+string(line)+"}"), &head) == nil:
			l.raise(head)
		}
	}
	return l
}
