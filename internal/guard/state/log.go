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
	// logFormat 2 has the repository and the chain.
	logFormat = 2
	// logWait is how long a line waits for the lock before it is left for the next holder.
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

// Entry is one line of the log. Only Detail holds anything of a call's
// command, paths or content.
type Entry struct {
	// Version is the line's format. The store sets it.
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Event   Event     `json:"event"`
	// Repository is the checkout's folder. The store sets it.
	Repository string `json:"repository,omitempty"`

	Client       string `json:"client,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	// Policy is the hash of the policy that judged.
	Policy  string          `json:"policy,omitempty"`
	Tool    string          `json:"tool,omitempty"`
	Verdict action.Decision `json:"verdict,omitempty"`
	Rule    string          `json:"rule,omitempty"`
	// Observed is the verdict that Rule would have given to a call that passed.
	Observed action.Decision `json:"observed,omitempty"`
	// Detail is a stop's command or path with secrets redacted, if the policy asks for it.
	Detail string `json:"detail,omitempty"`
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

	// Link is set on the lines that are read, from format 2 on.
	Link
	// Stop, if set, is kept beside the log along with the line.
	Stop *Stop `json:"-"`
}

// Stopped reports whether the line is of a call that was denied or asked about.
func (e Entry) Stopped() bool { return e.Verdict == action.Deny || e.Verdict == action.Ask }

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
	e.Repository = s.root
	entry, err := e.marshal()
	if err != nil {
		return err
	}
	unlock, err := s.lock(logLock, s.logWait)
	if err == nil {
		defer unlock()
		if s.repeats(e, call) {
			return nil
		}
		c := s.openChain()
		defer c.close()
		c.takeLate()
		err = c.add(entry)
	} else {
		// The search for its twin is left out: a double line beats a lost one.
		err = s.leaveLate(entry, e.Time)
	}
	if e.Stop != nil {
		s.keep(e.Stop)
	}
	if err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	return nil
}

// marshal returns the line without its place in the chain.
func (e Entry) marshal() ([]byte, error) {
	e.Version, e.Time, e.Link = logFormat, e.Time.UTC().Truncate(time.Millisecond), Link{}
	for _, field := range []*string{&e.Client, &e.Conversation, &e.Policy, &e.Tool, &e.Rule} {
		*field = clip(*field)
	}
	return json.Marshal(e)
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
