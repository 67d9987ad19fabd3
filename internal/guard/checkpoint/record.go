package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"heeler/internal/fsys"
)

const (
	recordDir     = "records"
	recordVersion = 1
)

// Reason says why a checkpoint was taken.
type Reason string

// The reasons. They are stored.
const (
	Baseline      Reason = "baseline"
	TurnStart     Reason = "turn-start"
	BeforeDiscard Reason = "before-discard"
	TurnEnd       Reason = "turn-end"
	BeforeUndo    Reason = "before-undo"
	AfterUndo     Reason = "after-undo"
)

// Record describes one checkpoint.
type Record struct {
	Version int `json:"version"`
	// ID counts up from 1 in each store.
	ID           int       `json:"id"`
	Time         time.Time `json:"time"`
	Reason       Reason    `json:"reason"`
	Client       string    `json:"client,omitempty"`
	Conversation string    `json:"conversation,omitempty"`
	// Start is the checkpoint that began the turn or undo to which this one belongs.
	Start int      `json:"start,omitempty"`
	Tree  Object   `json:"tree"`
	Git   gitState `json:"git,omitzero"`
	// Calls is set at the end of a turn, and Undo before an undo.
	Calls calls   `json:"calls,omitzero"`
	Undo  undoing `json:"undo,omitzero"`
}

// rawName is a name that need not be UTF-8, as JSON would make it.
type rawName string

func (n rawName) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(n))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

func (n *rawName) UnmarshalText(text []byte) error {
	name, err := strconv.Unquote(`"` + string(text) + `"`)
	*n = rawName(name)
	return err
}

// Take records the working tree as it is. Of r it uses the time, the reason, the
// client and the conversation.
func (s *Store) Take(ctx context.Context, r Record) (Record, error) {
	err := s.locked(ctx, func() error {
		if _, err := s.look(ctx, &r); err != nil {
			return err
		}
		return s.add(&r)
	})
	return r, err
}

// present returns the working tree as a checkpoint that is not recorded.
func (s *Store) present(ctx context.Context) (r Record, err error) {
	err = s.locked(ctx, func() error {
		_, err := s.look(ctx, &r)
		return err
	})
	return r, err
}

// look fills in the state of the files and of git. The caller holds the lock.
func (s *Store) look(ctx context.Context, r *Record) (*node, error) {
	state := make(chan gitState, 1)
	go func() { state <- readGitState(s.Root, s.latest().Git) }()
	root, err := s.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	select {
	case r.Git = <-state:
		r.Tree = root.Object
		return root, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// add gives a checkpoint its number and makes it exist. The caller holds the lock.
func (s *Store) add(r *Record) error {
	ids, err := s.ids()
	if err != nil {
		return err
	}
	r.Version, r.ID = recordVersion, slices.Max(append(ids, 0))+1
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return fsys.WriteFile(s.recordFile(r.ID), append(data, '\n'), 0o600)
}

func (s *Store) recordFile(id int) string { return s.path(recordDir, strconv.Itoa(id)+".json") }

func (s *Store) ids() ([]int, error) {
	files, err := os.ReadDir(s.path(recordDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []int
	for _, file := range files {
		if id, err := strconv.Atoi(strings.TrimSuffix(file.Name(), ".json")); err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, err
}

// Record returns one checkpoint.
func (s *Store) Record(id int) (Record, error) {
	var r Record
	data, err := os.ReadFile(s.recordFile(id))
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(data, &r)
	switch {
	case r.Version > recordVersion:
		return r, fmt.Errorf("a newer Heeler wrote checkpoint %d; upgrade Heeler", id)
	case err != nil || r.ID != id:
		return r, fmt.Errorf("the record of checkpoint %d is damaged; delete %s to use the others", id, s.recordFile(id))
	}
	return r, nil
}

// latest returns the zero value where no checkpoint can be read.
func (s *Store) latest() Record {
	ids, _ := s.ids()
	r, _ := s.Record(slices.Max(append(ids, 0)))
	return r
}

// Records returns the checkpoints, the oldest first.
func (s *Store) Records() ([]Record, error) {
	ids, err := s.ids()
	var records []Record
	for _, id := range ids {
		if r, err := s.Record(id); err == nil {
			records = append(records, r)
		} else if !errors.Is(err, fs.ErrNotExist) { // or else it was just pruned
			return nil, err
		}
	}
	return records, err
}
