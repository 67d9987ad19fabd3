package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/policy"
	"heeler/internal/version"
)

// Moment is where in a conversation an event comes.
type Moment int

// The moments.
const (
	BeforeCall Moment = iota
	AfterCall
	// AfterBatch comes when all of an agent's calls so far have run or been declined.
	AfterBatch
	TurnStart
	TurnEnd
)

// Event is one call of a hook.
type Event struct {
	Moment Moment
	// Context identifies a subagent, whose calls run beside the others.
	Conversation, Context string
	// Key is the same before and after a call, and Hook names the hook that reports.
	Key, Hook string
	// Declined says that the call never ran.
	Declined bool
	// Note and Notice say whether the reply reaches the agent, and the user.
	Note, Notice bool
}

const (
	// grace is how long after its last sign of life an interrupted call is taken to have run.
	grace = 30 * time.Second
	// foreignPermit is how long another conversation's call, which may have died, vouches for a change.
	foreignPermit = 30 * time.Minute
	// maxDormant bounds the calls of a conversation that are followed although they gave no sign.
	maxDormant = 4
	// forgotten is when a call that nothing has ended is dropped.
	forgotten = 24 * time.Hour
)

// ErrPolicyRestored is Begin's answer where the call was judged under a policy
// that a parallel call had changed. It must be judged again.
var ErrPolicyRestored = errors.New("the policy was put back")

// ErrUnlimited wraps the reason why a mode cannot be held against a script.
var ErrUnlimited = errors.New("the working tree could not be recorded")

var errUnfinished = errors.New("the first search of the project is not finished; it goes on with each call")

// Check puts back what the conversation's calls have changed so far, and lets go
// of those that are over.
func (w *Watch) Check(ctx context.Context, e Event) (Report, error) {
	return w.locked(ctx, func(s *session) error {
		s.Calls = slices.DeleteFunc(s.Calls, func(c *Call) bool { return e.Declined && c.is(e) })
		err := s.settle(e)
		s.close(e)
		s.tell(e)
		return err
	})
}

// Begin follows a call that is about to run under a policy.
func (w *Watch) Begin(ctx context.Context, e Event, c *Call, p *policy.Policy) (Report, error) {
	return w.locked(ctx, func(s *session) error {
		defer s.tell(e)
		if c.Script {
			if err := s.prepare(e, c, p); err != nil {
				return err
			}
		}
		c.Conversation, c.Context, c.Key = e.Conversation, e.Context, sum([]byte(e.Key))
		c.Began, c.Checked, c.Seen = s.now, s.now, map[string]int{}
		if i := slices.IndexFunc(s.Calls, func(other *Call) bool { return other.is(e) }); i >= 0 {
			c.join(s.Calls[i])
			s.Calls = slices.Delete(s.Calls, i, i+1)
		}
		c.Seen[e.Hook]++
		s.Calls = append(s.Calls, c)
		s.dropDormant(e.Conversation)
		return nil
	})
}

// dropDormant keeps only the newest of the calls that never returned, since each is
// looked for at every event.
func (s *session) dropDormant(conversation string) {
	kept := 0
	for i, c := range slices.Backward(s.Calls) {
		if c.Dormant && c.Conversation == conversation {
			if kept++; kept > maxDormant {
				s.Calls = slices.Delete(s.Calls, i, i+1)
			}
		}
	}
}

func (c *Call) is(e Event) bool {
	return c.Conversation == e.Conversation && !c.Returned && c.Key == sum([]byte(e.Key))
}

// join takes over from a twin: the same call as a second hook saw it, or another with its key.
func (c *Call) join(twin *Call) {
	if twin.Dormant {
		return
	}
	if c.Seen = twin.Seen; !twin.Script {
		c.Permits = append(c.Permits, twin.Permits...)
		return
	}
	c.Script, c.Origin, c.Doubts, c.Tree = true, twin.Origin, twin.Doubts, twin.Tree
	c.Asked, c.Detaches, c.Permits = c.Asked || twin.Asked, c.Detaches || twin.Detaches, append(c.Permits, twin.Permits...)
	c.Tools.join(twin.Tools)
}

// prepare notes how things stand before a script.
func (s *session) prepare(e Event, c *Call, p *policy.Policy) error {
	// What changed since this event's check is the work of a parallel call.
	compared := slices.ContainsFunc(s.Calls, func(c *Call) bool { return c.Script }) && s.load()
	if err := s.settle(e); err != nil {
		return err
	}
	if slices.ContainsFunc(s.report.Items, func(item Item) bool { return item.Failure == nil && isSource(p, item.Path) }) {
		return ErrPolicyRestored
	}
	s.load()
	s.policy = p
	key := p.Hash + "-" + version.Current
	renewed := s.ledger.Policy != key
	if renewed {
		if err := s.write(policyFile, p); err != nil {
			return err
		}
		s.ledger.Policy, s.changed = key, true
	}
	if renewed || !compared {
		if err := s.acceptAll(renewed, compared); err != nil && c.limited() {
			return fmt.Errorf("%w: %w", ErrUnlimited, err)
		} else if err != nil {
			return err
		}
	}
	if c.Origin = here(); (c.limited() || guard.CoversAll(p)) && p.Undo.Enabled {
		var err error
		if c.Tree, err = s.checkpoints().Look(s.ctx); err != nil {
			return fmt.Errorf("%w: %s", ErrUnlimited, checkpoint.Explain(err))
		}
	}
	return s.noteCommits()
}

// acceptAll takes the files as they are, since no script has run. Under a renewed
// policy they are sorted anew, but those that were just compared keep their state.
func (s *session) acceptAll(renewed, compared bool) error {
	known := s.ledger.Files
	if renewed {
		s.ledger.Files, s.stale = table{}, true
	}
	changes, err := s.changes()
	for _, c := range changes {
		if last, ok := known[c.path]; ok && compared && !last.same(c.after) {
			s.ledger.Files[c.path] = last
		} else {
			err = errors.Join(err, s.accept(c))
		}
	}
	if s.unfinished {
		// A file that has not been met yet would be taken for a new one.
		s.Calls = nil
		return errUnfinished
	}
	return err
}

// review is the calls as one event finds them.
type review struct {
	// suspects are the scripts that may have run since the last event, and idle the others.
	suspects, idle []*Call
	// vouching are the calls whose permits count.
	vouching []*Call
	// until, if set, is the time after which a change is not the suspects'.
	until time.Time
}

// settle compares the files, if a script is followed.
func (s *session) settle(e Event) error {
	r := s.review(e)
	if len(r.suspects)+len(r.idle) == 0 && !slices.ContainsFunc(s.Calls, func(c *Call) bool { return len(c.Undone) > 0 }) || !s.load() {
		return nil
	}
	for _, c := range s.Calls {
		if c.Conversation == e.Conversation && !c.Dormant {
			s.reopen(c, e)
		}
	}
	return s.compare(r)
}

func (s *session) review(e Event) (r review) {
	s.Calls = slices.DeleteFunc(s.Calls, func(c *Call) bool { return s.now.Sub(c.Checked).Abs() > forgotten })
	for _, c := range s.Calls {
		own, returning := c.Conversation == e.Conversation, e.Moment == AfterCall && c.is(e)
		// This comes before the files are read: a job that is over by now has written all that it will.
		c.alive = own && s.running(c)
		active := own && (stirs(c, e, returning) || c.alive)
		if !c.Dormant && (returning || c.Returned || !c.Asked) && (own || s.now.Sub(c.Began) < foreignPermit) {
			r.vouching = append(r.vouching, c)
		}
		if c.Script && active {
			r.suspects = append(r.suspects, c)
		} else if c.Script {
			r.idle = append(r.idle, c)
		}
	}
	// The user has interrupted the turn, and may have been editing since.
	if e.Moment == TurnStart && !slices.ContainsFunc(r.suspects, func(c *Call) bool { return !c.Returned && c.alive }) {
		for _, c := range r.suspects {
			r.until = c.Checked.Add(grace)
		}
	}
	return r
}

// stirs decides whether a call of the event's conversation is dormant, and reports whether it is not.
func stirs(c *Call, e Event, returning bool) bool {
	switch {
	case returning:
		c.Dormant = false
	case c.Returned || e.Moment == AfterCall:
	case c.Outlived || c.Asked && e.Moment == TurnStart:
		c.Dormant = c.Dormant || !c.alive
	}
	return !c.Dormant
}

// reopen makes good what was decided while the call gave no sign of having run.
func (s *session) reopen(c *Call, e Event) {
	for name, before := range c.Doubts {
		before.Stamp = 0
		s.ledger.Files[name], s.changed = before, true
	}
	if c.Doubts, c.Checked = nil, s.now; e.Moment != AfterCall || !c.is(e) {
		return
	}
	for name, edit := range c.Undone {
		content, err := s.copyOf(edit)
		if err == nil || edit.missing() {
			_, err = s.replace(name, edit, content)
		}
		if err == nil {
			s.report.Reinstated = append(s.report.Reinstated, name)
		}
	}
	c.Undone = nil
}

// close lets go of the calls that an event shows to be over.
func (s *session) close(e Event) {
	returned := slices.IndexFunc(s.Calls, func(c *Call) bool { return c.is(e) })
	at := -1
	s.Calls = slices.DeleteFunc(s.Calls, func(c *Call) bool {
		switch at++; {
		case c.Conversation != e.Conversation:
			return false
		case e.Moment == TurnEnd:
			// A subagent may work on in the background.
			c.Outlived = true
			return c.Returned || c.Agent == ""
		case e.Moment == TurnStart:
			return c.Returned || c.Dormant || !c.alive
		case e.Moment == AfterBatch && c.Context == e.Context && !c.Returned:
			return !c.alive
		case e.Moment == AfterCall && at == returned:
			c.Seen[e.Hook]--
			c.Returned, c.Outlived = c.Seen[e.Hook] <= 0, true
		case e.Moment == AfterCall && c.Context == e.Context && (at < returned || returned < 0):
			c.Outlived = true
		}
		return c.Returned && !c.alive
	})
}
