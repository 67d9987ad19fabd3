package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Request says what to undo.
type Request struct {
	// To is the checkpoint to go back to. With 0, the last turn is taken back that
	// changed the paths and is not yet undone.
	To int
	// Paths are from the root. None means the whole tree.
	Paths []string
	// Force also puts back what was changed after the turn.
	Force bool
	Now   time.Time
}

// Plan is what an undo would do.
type Plan struct {
	// Target is the checkpoint that it goes back to. Its ID is 0 if no turn is left.
	Target Record
	// Steps have the state to bring back as Before, and the present one as After.
	Steps []Change
	// Kept is left as it is, and Lost cannot be brought back.
	Kept, Lost []Note
	Git        []GitCommand
	// Unfinished says that the client did not report the end of the turn, and
	// Shared that another conversation was at work during it.
	Unfinished, Shared bool

	now     Record
	undoing undoing
}

// Note says why a path is not put back.
type Note struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
	// Forcible says that Request.Force would put it back.
	Forcible bool `json:"forcible"`
}

// planner works out a Plan.
type planner struct {
	*reader
	history
	Request
	plan Plan
	// wanted holds the paths to put back, and theirs, by path, why one may be
	// somebody else's work.
	wanted map[string]bool
	theirs map[string]string
}

// Plan works out an undo. It changes nothing in the project.
func (s *Store) Plan(ctx context.Context, req Request) (*Plan, error) {
	records, err := s.Records()
	if err != nil {
		return nil, err
	} else if len(records) == 0 {
		return nil, ErrNone
	}
	now, err := s.roomy().present(ctx)
	if err != nil {
		return nil, fmt.Errorf("nothing was changed, because the present state could not be saved first: %w", err)
	}
	now.Time = req.Now
	p := &planner{reader: s.reader(), history: s.history(records, now), Request: req, wanted: map[string]bool{}, theirs: map[string]string{}}
	defer p.close()
	p.plan.now = now
	for _, path := range req.Paths {
		p.plan.undoing.Paths = append(p.plan.undoing.Paths, rawName(path))
	}
	if req.To == 0 {
		err = p.lastTurn()
	} else {
		err = p.backTo()
	}
	if err != nil || p.plan.Target.ID == 0 {
		return &p.plan, err
	}
	changes, err := p.changes(p.plan.Target, now)
	p.choose(changes)
	return &p.plan, err
}

func (p *planner) lastTurn() error {
	undos := p.undos()
	for _, turn := range slices.Backward(p.spans) {
		if turn.isUndo() {
			continue
		}
		// An undo may be repeated with force, for what it left alone.
		done := undos
		if p.Force && len(undos) > 0 && undos[0].start.Undo.Turn == turn.start.ID {
			done = nil
		}
		open := func(path string) bool {
			return within(path, p.Paths) && !slices.ContainsFunc(done, func(u span) bool { return u.tookBack(turn, path) })
		}
		changes, err := p.changes(turn.start, turn.end)
		if err != nil {
			return err
		}
		changes = slices.DeleteFunc(changes, func(c Change) bool { return !open(c.Path) })
		found, err := p.outstanding(turn, changes)
		if err != nil {
			return err
		}
		if open(".") {
			// Later turns that only committed are passed over, but HEAD goes back past them too.
			if commands := gitCommands(turn.start.Git, turn.end.Git, p.now().Git); len(commands) > 0 || len(p.plan.Git) > 0 {
				p.plan.Git = gitCommands(turn.start.Git, p.lastTurnEnd().Git, p.now().Git)
			}
			found = found || len(lostRefs(turn.start.Git, turn.end.Git, p.now().Git)) > 0 && len(p.plan.Git) > 0
		}
		if found {
			return p.takeBack(turn, changes)
		}
	}
	return nil
}

// outstanding reports whether any of a turn's changes is still there.
func (p *planner) outstanding(turn span, changes []Change) (bool, error) {
	if !slices.ContainsFunc(changes, Change.matters) {
		return false, nil
	}
	still, err := p.paths(turn.start, p.now())
	return slices.ContainsFunc(changes, func(c Change) bool { return c.matters() && still[c.Path] }), err
}

func (p *planner) paths(from, to Record) (map[string]bool, error) {
	changes, err := p.changes(from, to)
	paths := make(map[string]bool, len(changes))
	for _, c := range changes {
		paths[c.Path] = true
	}
	return paths, err
}

func (h history) lastTurnEnd() Record {
	for _, t := range slices.Backward(h.spans) {
		if !t.isUndo() {
			return t.end
		}
	}
	return h.now()
}

const changedLater = "was changed after the agent's turn"

func (p *planner) takeBack(turn span, changes []Change) error {
	p.plan.Target, p.plan.undoing.Turn, p.plan.Unfinished = turn.start, turn.start.ID, !turn.finished
	for _, c := range changes {
		p.wanted[c.Path] = true
	}
	for _, other := range p.spans {
		if other.isUndo() || other.start.ID == turn.start.ID || other.start.ID >= turn.end.ID || other.end.ID <= turn.start.ID || other.end.Tree == turn.start.Tree {
			continue
		}
		p.plan.Shared = true
		for _, path := range other.calls.Named {
			if !slices.Contains(turn.calls.Named, path) {
				p.theirs[string(path)] = "was written by another conversation"
			}
		}
	}
	p.markAfterLastCall(turn, changes)
	later, err := p.changes(turn.end, p.now())
	// An undo that was cut short may have removed one thing and not yet made the other.
	last := p.spans[len(p.spans)-1]
	resumes := last.isUndo() && !last.finished
	for _, c := range later {
		if !resumes || c.After.Kind != Missing && c.After.Kind != Folder {
			p.theirs[c.Path] = changedLater
		}
	}
	return err
}

// markAfterLastCall goes by the files' times for a turn that has no checkpoint
// from the moment it stopped.
func (p *planner) markAfterLastCall(turn span, changes []Change) {
	if turn.finished || !turn.calls.Returned {
		return
	}
	for _, c := range changes {
		info, err := os.Lstat(filepath.Join(p.store.Root, c.Path))
		if err == nil && !info.IsDir() && info.ModTime().After(turn.calls.Last) && !info.ModTime().After(turn.end.Time) {
			p.theirs[c.Path] = changedLater
		}
	}
}

func (p *planner) backTo() error {
	at := slices.IndexFunc(p.records, func(r Record) bool { return r.ID == p.To })
	if at < 0 || p.To == p.now().ID {
		return fmt.Errorf("there is no checkpoint %d; `heeler undo --list` shows those that are kept", p.To)
	}
	p.plan.Target, p.plan.undoing.To = p.records[at], p.To
	if end := p.lastTurnEnd(); len(p.Paths) == 0 && end.ID > p.To {
		p.plan.Git = gitCommands(p.plan.Target.Git, end.Git, p.now().Git)
	}
	for i, from := range p.records[at : len(p.records)-1] {
		to := p.records[at+i+1]
		changes, err := p.changes(from, to)
		if err != nil {
			return err
		}
		during := slices.IndexFunc(p.spans, func(t span) bool { return t.start.ID <= from.ID && to.ID <= t.end.ID })
		for _, c := range changes {
			if p.wanted[c.Path] = within(c.Path, p.Paths); during < 0 {
				p.theirs[c.Path] = "was changed outside an agent's turn"
			}
		}
		if during >= 0 {
			p.markAfterLastCall(p.spans[during], changes)
		}
	}
	return nil
}
