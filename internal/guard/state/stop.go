package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"heeler/internal/action"
	"heeler/internal/fsys"
)

// The last stops are kept apart from the log, which may be shipped. They are appended
// like its lines, because replacing a file waits for the disk.
const (
	stopsFile, oldStopsFile = "stops.jsonl", "stops.1.jsonl"
	stopsLimit              = 32 << 10
)

// Stop is a call that was stopped, or only observed, with its secrets redacted.
type Stop struct {
	Version      int             `json:"version"`
	Time         time.Time       `json:"time"`
	Client       string          `json:"client"`
	Conversation string          `json:"conversation,omitempty"`
	Tool         string          `json:"tool,omitempty"`
	Verdict      action.Decision `json:"verdict"`
	// Observed says that the call ran, and Verdict is what it would have met.
	Observed bool `json:"observed,omitempty"`
	// Call is the command, or the paths, hosts or MCP tool. Under policy version 1
	// nothing of a call is kept, here or in an Objection.
	Call       string      `json:"call,omitempty"`
	Objections []Objection `json:"objections"`
}

// Objection is what one rule had against the call.
type Objection struct {
	Verdict action.Decision `json:"verdict"`
	Rule    string          `json:"rule"`
	// Source is the file of the personal or machine policy that objects, if it is one.
	Source    string   `json:"source,omitempty"`
	Cause     string   `json:"cause,omitempty"`
	Reason    string   `json:"reason,omitempty"`
	Instead   string   `json:"instead,omitempty"`
	Suggested string   `json:"suggested,omitempty"`
	Question  string   `json:"question,omitempty"`
	Targets   []Target `json:"targets,omitempty"`
}

// Target is what an exception must cover for an objection to fall.
type Target struct {
	Kind action.Kind `json:"kind"`
	// Text is an absolute path, or else a pattern for a command, a host or an MCP tool.
	Text string `json:"text"`
}

// keep needs no lock: a line is appended whole, and a rotation too many loses only old stops.
func (s Store) keep(stop *Stop) {
	stop.Version, stop.Time = format, stop.Time.UTC().Truncate(time.Millisecond)
	stop.Conversation, stop.Tool = clip(stop.Conversation), clip(stop.Tool)
	line, _ := json.Marshal(stop) // only a time beyond the year 9999 fails
	if info, err := os.Stat(s.path(stopsFile)); err == nil && info.Size() >= stopsLimit {
		_ = os.Rename(s.path(stopsFile), s.path(oldStopsFile))
	}
	_, _ = appendLine(s.path(stopsFile), append(line, '\n'), maxFileSize) // then the last stop is an earlier one, and shows its time
}

// LastStop returns the newest stop, or nil.
func (s Store) LastStop() (*Stop, error) {
	var last *Stop
	for _, name := range []string{oldStopsFile, stopsFile} {
		data, err := fsys.Read(s.path(name), 2*maxFileSize)
		if err != nil && !s.neverWritten(err) {
			return nil, fmt.Errorf("cannot read %s: %w; remove it", s.path(name), errors.New(fsys.Cause(err)))
		}
		for line := range bytes.Lines(fsys.Normalize(data)) {
			if stop := new(Stop); json.Unmarshal(line, stop) == nil && stop.Version == format && len(stop.Objections) > 0 {
				last = stop
			}
		}
	}
	return last, nil
}
