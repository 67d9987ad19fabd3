package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"heeler/internal/action"
)

const (
	logFile    = "log.jsonl"
	oldLogFile = "log.1.jsonl"
	logLock    = "log.lock"
	logLimit   = 4 << 20
	// logWait is how long a line waits for the lock before it goes without.
	logWait = 500 * time.Millisecond
	// maxField bounds each value that comes from a client's envelope.
	maxField = 200
)

// Event says what a line of the log records.
type Event string

// The events.
const (
	EventCall   Event = "call"
	EventGrant  Event = "grant"
	EventRevoke Event = "revoke"
	EventMode   Event = "mode"
	// EventRestore is a change that was put back.
	EventRestore Event = "restore"
)

// Entry is one line of the log. It has no field for a command, a call's paths
// or any content, so that it cannot hold a secret.
type Entry struct {
	// Version is the line's format. The store sets it.
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Event   Event     `json:"event"`

	Client       string `json:"client,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	// Policy is the hash of the policy that judged.
	Policy  string          `json:"policy,omitempty"`
	Tool    string          `json:"tool,omitempty"`
	Verdict action.Decision `json:"verdict,omitempty"`
	Rule    string          `json:"rule,omitempty"`
	// Unconfined names the program for whose sake a shell call ran outside
	// confinement, or is "unavailable".
	Unconfined string `json:"unconfined,omitempty"`

	// Grant is the id of the grant that was given or revoked.
	Grant string `json:"grant,omitempty"`
	// Paths and MCP are the patterns that a human narrowed a grant to.
	Paths   []string  `json:"paths,omitempty"`
	MCP     []string  `json:"mcp,omitempty"`
	Mode    string    `json:"mode,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// LogPath returns the file that holds the newest lines.
func (s Store) LogPath() string { return s.path(logFile) }

// LogCall records a verdict, unless another hook has just recorded the same
// one for the same call. The caller must not let an error change the verdict.
func (s Store) LogCall(e Entry, call Call) error {
	e.Event = EventCall
	return s.append(e, call)
}

// LogRestore records that a change was put back under a rule.
func (s Store) LogRestore(e Entry) {
	e.Event = EventRestore
	s.note(e)
}

// note records a change that has already been made, and so stands even if the
// log is full or broken.
func (s Store) note(e Entry) { _ = s.append(e, Call{}) }

func (s Store) append(e Entry, call Call) error {
	line, err := e.line()
	if err != nil {
		return err
	}
	// Without the lock the line is still appended whole. Only rotation and the
	// search for its twin are left out: a double line beats a lost one.
	unlock, err := s.lock(logLock, s.logWait)
	locked := err == nil
	if locked {
		defer unlock()
		if s.repeats(e, call) {
			return nil
		}
	}
	size, err := appendLine(s.LogPath(), line, 2*s.logLimit)
	if locked && size >= s.logLimit {
		// This fails on Windows while a reader has the file; the next line retries.
		if os.Rename(s.LogPath(), s.path(oldLogFile)) == nil && errors.Is(err, errLogFull) {
			_, err = appendLine(s.LogPath(), line, 2*s.logLimit)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	return nil
}

func (e Entry) line() ([]byte, error) {
	e.Version, e.Time = format, e.Time.UTC().Truncate(time.Millisecond)
	for _, field := range []*string{&e.Client, &e.Conversation, &e.Policy, &e.Tool, &e.Rule} {
		*field = clip(*field)
	}
	line, err := json.Marshal(e)
	return append(line, '\n'), err
}

func clip(s string) string {
	count := 0
	for i := range s {
		if count++; count > maxField {
			return s[:i]
		}
	}
	return s
}

var errLogFull = errors.New("it is full and cannot be rotated")

// appendLine returns the file's new size. It does not sync: that would cost
// more than the whole rest of a hook.
func appendLine(path string, line []byte, limit int64) (int64, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return 0, err
	case !info.Mode().IsRegular():
		return 0, fmt.Errorf("%s is not a regular file", path)
	case info.Size() >= limit:
		return info.Size(), errLogFull
	}
	// A line that a crash or a full disk tore must not take this one with it.
	var last [1]byte
	if _, err := f.ReadAt(last[:], max(info.Size()-1, 0)); err == nil && last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	n, err := f.Write(line)
	return info.Size() + int64(n), err
}
