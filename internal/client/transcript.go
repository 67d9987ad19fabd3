package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"heeler/internal/action"
)

// Transcripts says where a client records its conversations, as JSON Lines, and how.
type Transcripts struct {
	// Files holds patterns below the user's folder, parted by spaces.
	Files string
	// StartFile, if set, names a file in a folder above a transcript that says where the
	// client started.
	StartFile string
	// Read takes in one line. For JSON that it does not know it returns ErrUnknownLine.
	Read func(line []byte, t *Transcript) error
}

// ErrUnknownLine marks a line that is JSON, but of no known kind.
var ErrUnknownLine = errors.New("unknown line")

// Transcript is one file, as far as it has been read.
type Transcript struct {
	// Folder is the name of the folder that holds the file.
	Folder       string
	Conversation string
	// Start is where the client started, and Dir where it is now.
	Start, Dir string
	// Time is that of the latest line, in RFC 3339.
	Time string
	// Calls and Results are those of the latest line.
	Calls   []PastCall
	Results []PastResult

	// Message and Seen serve a client that writes one message many times over: they
	// hold its id, and what of it has been reported.
	Message string
	Seen    map[string]bool
}

// PastCall is a tool call, in the names that the client's hook is given.
type PastCall struct {
	ID, Tool string
	// Dir leads on from Transcript.Dir.
	Dir   string
	Input json.RawMessage
}

// PastResult is text that went to the model: what the call with the ID gave or, with
// none, what the user sent.
type PastResult struct {
	ID     string
	Text   json.RawMessage
	Failed bool
	// Inner says that it went to a script of the model's, which may not have passed it on.
	Inner bool
}

// Place notes the time, conversation and folder of a line, where it has them.
func (t *Transcript) Place(time, conversation, dir string) {
	t.Time, t.Conversation, t.Start, t.Dir = cmp.Or(time, t.Time), cmp.Or(t.Conversation, conversation), cmp.Or(t.Start, dir), cmp.Or(dir, t.Dir)
}

// KnownLine returns nil if a line's kind is among those, parted by spaces.
func KnownLine(kind, kinds string) error {
	for known := range strings.FieldsSeq(kinds) {
		if kind == known {
			return nil
		}
	}
	return ErrUnknownLine
}

// Recall returns a past call as the guard would have been given it.
func (s *Spec) Recall(past PastCall, proc Process) (action.Call, error) {
	call := action.Call{Tool: past.Tool, Dir: Below(proc.Dir, past.Dir)}
	field, _, _ := strings.Cut(cmp.Or(s.Envelope.Input, "tool_input"), " ")
	err := s.describe(&call, Fields{field: past.Input}, proc)
	return call, err
}
