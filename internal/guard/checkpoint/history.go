package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

// undoing is what an undo set out to do: take back one turn, or go back to a checkpoint.
type undoing struct {
	Turn  int       `json:"turn,omitempty"`
	To    int       `json:"to,omitempty"`
	Paths []rawName `json:"paths,omitempty"`
}

// span is a turn or an undo. What changed outside every span is the user's work.
type span struct {
	start, end Record
	calls      calls
	// finished says that it ran to its end.
	finished bool
}

func (t span) isUndo() bool { return t.start.Reason == BeforeUndo }

// history is a store's checkpoints, ending with the present state.
type history struct {
	records []Record
	// spans are in the order of their ends.
	spans []span
}

func (h history) now() Record { return h.records[len(h.records)-1] }

func (s *Store) history(records []Record, now Record) history {
	now.ID = records[len(records)-1].ID + 1
	h := history{records: append(slices.Clip(records), now)}
	open := map[int]calls{}
	for _, file := range s.turnFiles() {
		c := readCalls(file)
		open[c.Start] = c
	}
	last := map[int]int{} // the place of each span's latest record
	for i, r := range records {
		last[cmp.Or(r.Start, r.ID)] = i
	}
	for i, r := range records {
		if r.Reason != TurnStart && r.Reason != BeforeUndo {
			continue
		}
		t := span{start: r, end: records[last[r.ID]], calls: open[r.ID]}
		if t.end.Reason == TurnEnd {
			t.calls = t.end.Calls
		}
		if t.finished = t.end.Reason == AfterUndo || t.end.Reason == TurnEnd && !t.calls.Interrupted; !t.finished {
			// It ends with the first checkpoint that was taken after its last call.
			next := i + 1
			for next < len(records) && !records[next].Time.After(t.calls.Last) && (records[next].Start != r.ID || records[next].Reason != TurnEnd) {
				next++
			}
			t.end = h.records[next]
		}
		h.spans = append(h.spans, t)
	}
	slices.SortStableFunc(h.spans, func(a, b span) int { return a.end.ID - b.end.ID })
	return h
}

// undos returns the undos that still stand, the latest first. Going back to a
// checkpoint takes back the undos that came after it.
func (h history) undos() []span {
	var standing []span
	before := h.now().ID
	for _, t := range slices.Backward(h.spans) {
		if t.isUndo() && t.finished && t.start.ID < before {
			standing = append(standing, t)
			if u := t.start.Undo; u.To != 0 && len(u.Paths) == 0 {
				before = u.To
			}
		}
	}
	return standing
}

// tookBack reports whether the undo dealt with a turn's change to a path.
func (t span) tookBack(turn span, path string) bool {
	u := t.start.Undo
	return (u.Turn == turn.start.ID || u.To != 0 && u.To <= turn.start.ID && turn.start.ID < t.start.ID) && within(path, u.Paths)
}

// Listing is a checkpoint to go back to, with what changed next: in its turn or
// undo if it began one, and otherwise up to the next checkpoint.
type Listing struct {
	Record
	Changes []Change
}

// List returns the checkpoints, the latest first, but for those after which
// none of the paths changed.
func (s *Store) List(ctx context.Context, now time.Time, paths []string) ([]Listing, error) {
	records, err := s.Records()
	if err != nil || len(records) == 0 {
		return nil, err
	}
	// An agent's sandbox may forbid writing to the store, and the past is known without.
	present, err := s.present(ctx)
	if err != nil {
		present = records[len(records)-1]
	}
	present.Time = now
	h := s.history(records, present)
	ends := map[int]Record{}
	for _, t := range h.spans {
		ends[t.start.ID] = t.end
	}
	r := s.reader()
	defer r.close()
	var listings []Listing
	for i, record := range slices.Backward(records) {
		end, begins := ends[record.ID]
		if i > 0 && record.Reason == BeforeDiscard && records[i-1].ID == record.Start && records[i-1].Tree == record.Tree {
			continue // the start of its turn holds the same
		}
		if !begins {
			end = h.records[i+1]
		}
		changes, err := r.changes(record, end)
		if err != nil {
			return nil, err
		}
		changes = slices.DeleteFunc(changes, func(c Change) bool { return !c.matters() || !within(c.Path, paths) })
		if len(changes) > 0 || len(paths) == 0 && (i == len(records)-1 || begins && len(gitCommands(record.Git, end.Git, end.Git)) > 0) {
			listings = append(listings, Listing{record, changes})
		}
	}
	return listings, nil
}

// ErrNone is the answer of a store without checkpoints.
var ErrNone = errors.New("there is no checkpoint of this folder; under a version 2 policy `heeler trust` takes the first, and `heeler doctor` says whether hooks take more")
