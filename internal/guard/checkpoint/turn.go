package checkpoint

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"heeler/internal/fsys"
)

// turnDir holds a file for each conversation that is in a turn, with a line for
// each of its calls that may write. Appending a line takes no lock.
const turnDir = "turns"

// idle is the pause after which a turn counts as over, should no event say so.
const idle = 30 * time.Minute

// Agent is a conversation at one moment.
type Agent struct {
	Client, Conversation string
	Now                  time.Time
}

// calls is what a turn's calls have shown, or one line of that.
type calls struct {
	Start int       `json:"start,omitempty"`
	Last  time.Time `json:"last"`
	// Returned says that Last is when a call ended, and not when one began.
	Returned bool `json:"returned,omitempty"`
	// Named holds the paths that they said they would write.
	Named []rawName `json:"named,omitempty"`
	// Interrupted says that the client never reported the turn's end.
	Interrupted bool `json:"interrupted,omitempty"`
}

// The client is left out, because some run another client's hooks as well.
func (s *Store) turnFile(conversation string) string { return s.path(turnDir, fileName(conversation)) }

// readCalls returns a Start of 0 where there is no turn.
func readCalls(file string) calls {
	var all calls
	data, _ := os.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		var c calls
		if json.Unmarshal([]byte(line), &c) == nil {
			all = calls{Start: max(all.Start, c.Start), Last: c.Last, Returned: c.Returned, Named: append(all.Named, c.Named...)}
		}
	}
	slices.Sort(all.Named)
	all.Named = slices.Compact(all.Named)
	return all
}

func appendCall(file string, flag int, c calls) error {
	line, err := json.Marshal(c)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|flag, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = fmt.Fprintf(f, "\n%s\n", line) // apart from a line that was cut short
	return err
}

// Began reports whether the conversation is in a turn that has a checkpoint.
func (s *Store) Began(conversation string) bool {
	_, err := os.Stat(s.turnFile(conversation))
	return err == nil
}

func (c calls) goOn(now time.Time) bool { return c.Start != 0 && now.Sub(c.Last) < idle }

// Call is a call that may change files. Its paths are absolute.
type Call struct {
	// Writes holds all the paths that it says it changes, and Deletes those that go.
	Writes, Deletes []string
	// Unseen says that it may change others.
	Unseen bool
	// Discards says that it throws work away, and Loses which, where that is in files.
	Discards bool
	Loses    []string
}

func (s *Store) line(a Agent, call Call) calls {
	line := calls{Last: a.Now}
	for _, path := range call.Writes {
		if rel, ok := s.Rel(path); ok {
			line.Named = append(line.Named, rawName(rel))
		}
	}
	return line
}

// reaches reports whether a change to a path may be one to the working tree.
func (s *Store) reaches(path string) bool {
	_, inside := s.Rel(path)
	return inside || strings.Contains(path, fsys.Unknown) || holds(s.Root, path) || holds(path, s.Root)
}

// Needs reports whether a call must wait for Before: it deletes or discards, or is
// the first of its turn that may write. Any other is just noted as part of its turn.
func (s *Store) Needs(a Agent, call Call) bool {
	file := s.turnFile(a.Conversation)
	switch {
	case call.Discards || slices.ContainsFunc(call.Deletes, s.reaches):
		return true
	case !call.Unseen && !slices.ContainsFunc(call.Writes, s.reaches):
		return false
	case readCalls(file).goOn(a.Now):
		_ = appendCall(file, 0, s.line(a, call)) // the turn has its checkpoint either way
		return false
	}
	return !s.tooSlowLately(a.Now)
}

// Before takes a checkpoint before a call, and returns what it lacks of call.Loses.
func (s *Store) Before(ctx context.Context, a Agent, call Call) (gaps []Gap, err error) {
	file, line := s.turnFile(a.Conversation), s.line(a, call)
	last := s.latest()
	err = s.locked(ctx, func() error {
		// A client may run the project's hook and the user's on one call, at once.
		if r := s.latest(); r.ID != last.ID && r.Conversation == a.Conversation && readCalls(file).goOn(a.Now) {
			if root, _ := s.lastWalk(); root.Object == r.Tree {
				gaps = s.gaps(root, call.Loses)
				return appendCall(file, 0, line)
			}
		}
		r := Record{Time: a.Now, Reason: BeforeDiscard, Client: a.Client, Conversation: a.Conversation}
		root, err := s.look(ctx, &r)
		if err != nil {
			return err
		}
		gaps = s.gaps(root, call.Loses)
		if turn := readCalls(file); turn.goOn(a.Now) {
			_ = appendCall(file, 0, line)
			if r.Start = turn.Start; !call.Discards && len(call.Deletes) == 0 {
				return nil // a second hook on the same call has begun the turn
			}
			return s.add(&r)
		}
		if _, err := s.endTurn(file, r, true); err != nil {
			return err
		}
		r.Reason = TurnStart
		if err := s.add(&r); err != nil {
			return err
		}
		line.Start = r.ID
		return appendCall(file, os.O_CREATE, line)
	})
	return gaps, err
}

// After notes that a call has returned. If the turn is then interrupted, what
// changes later is known not to be its work.
func (s *Store) After(a Agent) {
	_ = appendCall(s.turnFile(a.Conversation), 0, calls{Last: a.Now, Returned: true}) // outside a turn there is no file
}

// EndTurn takes the last checkpoint of the conversation's turn, and returns the
// uncommitted files that the turn destroyed. Interrupted says that the end shows
// only in the start of the next. A turn that never wrote costs nothing.
func (s *Store) EndTurn(ctx context.Context, a Agent, interrupted bool) (destroyed []string, err error) {
	file := s.turnFile(a.Conversation)
	if readCalls(file).Start == 0 {
		return nil, nil
	}
	end := Record{Time: a.Now}
	err = s.locked(ctx, func() error {
		if !s.Began(a.Conversation) {
			return nil // a second hook on the same event has ended it
		}
		if _, err = s.look(ctx, &end); err == nil {
			end, err = s.endTurn(file, end, interrupted)
		}
		return err
	})
	if err != nil || end.Start == 0 {
		return nil, err
	}
	start, err := s.Record(end.Start)
	if err != nil {
		return nil, err
	}
	return s.destroyed(start, end)
}

// endTurn records a state as the end of the turn in file, if there is one. The
// caller holds the lock.
func (s *Store) endTurn(file string, state Record, interrupted bool) (Record, error) {
	var end Record
	turn := readCalls(file)
	if start, err := s.Record(turn.Start); err == nil {
		turn.Interrupted = interrupted
		end = Record{Time: state.Time, Reason: TurnEnd, Client: start.Client, Conversation: start.Conversation, Start: start.ID, Tree: state.Tree, Git: state.Git, Calls: turn}
		if err := s.add(&end); err != nil {
			return end, err
		}
	}
	return end, os.RemoveAll(file)
}

func (s *Store) turnFiles() []string {
	entries, _ := os.ReadDir(s.path(turnDir)) // no folder, no turns
	files := make([]string, len(entries))
	for i, entry := range entries {
		files[i] = filepath.Join(s.path(turnDir), entry.Name())
	}
	return files
}
