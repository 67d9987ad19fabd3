package restore

import (
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/policy"
)

// maxRefused is how many refused contents are remembered.
const maxRefused = 500

// change is a file that is not as it was.
type change struct {
	path          string
	before, after file
	// content is what it holds now. old, if set, is what it held.
	content, old []byte
	// stop is the objection to it, if any, and byMode says that this is the mode's.
	stop   *action.Stop
	byMode bool
}

func (c *change) refusal() string { return sum([]byte(c.path + "\x00" + c.after.Sum)) }

// isSource reports whether the policy, or what is generated from it, is made from a file.
func isSource(p *policy.Policy, rel string) bool {
	return fsys.Within(rel, policy.Dir) || slices.ContainsFunc(p.Extends, func(name string) bool { return path.Clean(name) == rel })
}

// changes returns the protected files that differ from the ledger.
func (s *session) changes() (changes []*change, err error) {
	paths, err := s.protected()
	folders := map[string]bool{}
	for _, name := range paths {
		c := &change{path: name, before: s.ledger.Files[name]}
		if s.direct(path.Dir(name), folders) {
			if c.after, c.content, err = s.look(name, c.before); err != nil {
				return nil, err
			}
		}
		switch {
		case !c.after.same(c.before):
			changes = append(changes, c)
		case c.after.missing():
			delete(s.ledger.Files, name)
		case c.after.Stamp != c.before.Stamp:
			c.before.Stamp = c.after.Stamp
			s.ledger.Files[name], s.changed = c.before, true
		}
	}
	return changes, err
}

// accept makes a change the state that later ones are compared with.
func (s *session) accept(c *change) error {
	s.changed, s.stale = true, s.stale || !c.before.missing()
	if c.after.missing() {
		delete(s.ledger.Files, c.path)
		return nil
	}
	p, err := s.stored()
	if err != nil {
		return err
	}
	c.after.Secret = (len(c.content) > 0 || c.after.Unheld) && s.rules(p).Secret(c.path)
	// Whoever switches checkpoints off wants no copy of a secret.
	c.after.Unheld = c.after.Unheld || c.after.Secret && !p.Undo.Enabled
	if err := s.hold(c.after, c.content); err != nil {
		return err
	}
	s.ledger.Files[c.path] = c.after
	if i := slices.Index(s.ledger.Refused, c.refusal()); i >= 0 {
		s.ledger.Refused = slices.Delete(s.ledger.Refused, i, i+1)
	}
	return nil
}

// rules returns the policy's view of files, apart from any call.
func (s *session) rules(p *policy.Policy) *guard.Hindsight {
	if s.hindsight == nil || s.hindsightOf != p {
		s.hindsight, s.hindsightOf = s.Guard(p, "").Hindsight(""), p
	}
	return s.hindsight
}

// compare puts back what the suspects were not to change, and accepts the rest.
func (s *session) compare(r review) error {
	changes, err := s.changes()
	if err == nil {
		err = s.weigh(r, changes)
	}
	if err != nil {
		return err
	}
	for _, c := range changes {
		if c.stop != nil && s.putBack(c) {
			s.noteUndone(r, c)
			continue
		}
		doubtful := len(r.suspects) == 0 && !r.permits(c)
		for _, call := range r.idle {
			if _, known := call.Doubts[c.path]; !doubtful {
				delete(call.Doubts, c.path)
			} else if !known {
				call.Doubts.set(c.path, c.before)
			}
		}
		err = errors.Join(err, s.accept(c))
	}
	return errors.Join(err, s.compareTree(r, changes))
}

// noteUndone remembers a refused content, and that a call may yet turn out to have had leave for it.
func (s *session) noteUndone(r review, c *change) {
	if !c.after.missing() && !c.byMode {
		refused := slices.Concat(s.ledger.Refused, []string{c.refusal()})
		s.ledger.Refused, s.changed = refused[max(0, len(refused)-maxRefused):], true
	}
	for _, call := range s.Calls {
		if !slices.Contains(r.vouching, call) && call.permits(c) && s.hold(c.after, c.content) == nil {
			call.Undone.set(c.path, c.after)
		}
	}
}

func (c *Call) permits(change *change) bool {
	// Under a mode, leave for a folder says nothing of each file in it.
	return slices.ContainsFunc(c.Permits, func(p permit) bool {
		return p.covers(change) && (!p.Below || !change.byMode || !c.limited())
	})
}

func (r review) permits(c *change) bool {
	return slices.ContainsFunc(r.vouching, func(call *Call) bool { return call.permits(c) })
}

// authors returns the suspects that a change is laid to: a job only while no call runs.
func (r review) authors() []*Call {
	for _, out := range []func(*Call) bool{func(c *Call) bool { return c.Returned || c.Dormant }, func(c *Call) bool { return c.Dormant }} {
		if authors := slices.DeleteFunc(slices.Clone(r.suspects), out); len(authors) > 0 {
			return authors
		}
	}
	return r.suspects
}

// weigh gives a stop to each change that is to be put back.
func (s *session) weigh(r review, changes []*change) error {
	if len(changes) == 0 || len(r.suspects) == 0 {
		return nil
	}
	p, err := s.stored()
	if err != nil {
		return err
	}
	var judges []*guard.Hindsight
	for _, call := range r.authors() {
		g := s.Guard(p, call.Conversation)
		if !call.Returned {
			// The script may itself have ended the mode.
			g.State.Mode, g.State.ModePaths = call.Mode, call.Paths
		}
		if call.ReadOnly {
			g.ReadOnlyAgents = []string{call.Agent}
		}
		judges = append(judges, g.Hindsight(call.Agent))
	}
	var objected []*change
	for _, c := range changes {
		if s.object(judges, c); c.stop == nil {
			continue
		}
		if r.permits(c) || s.late(r, c) || s.uncovered(r, judges[0], c) || s.byTool(r, judges[0], c) {
			c.stop = nil
		} else {
			objected = append(objected, c)
		}
	}
	s.spareGits(r, objected)
	return nil
}

// object finds the objection to a change that holds whichever call made it.
func (s *session) object(judges []*guard.Hindsight, c *change) {
	changed := guard.Changed{Path: c.path, Deleted: c.after.missing(), WasSecret: c.before.Secret}
	changed.Texts = func() (before, after []byte) { return s.previous(c), c.content }
	if (c.before.isLink() || c.after.isLink()) && !judges[0].Names(c.path) {
		if behind := judges[0].Behind(c.path); behind != "" {
			changed.Path = behind
		}
	}
	for i, judge := range judges {
		mode, rules := judge.Objections(changed)
		stops := slices.Concat(mode, rules)
		if len(stops) == 0 {
			c.stop = nil
			return
		}
		if i == 0 || len(mode) == 0 {
			c.stop, c.byMode = &stops[0], len(mode) > 0
		}
	}
}

// previous returns what a file held, or nil.
func (s *session) previous(c *change) []byte {
	if c.old == nil && !c.before.missing() {
		c.old, _ = s.copyOf(c.before) // putBack says so
	}
	return c.old
}

// late reports whether a change was made too long after an interruption to be the call's.
func (s *session) late(r review, c *change) bool {
	if r.until.IsZero() {
		return false
	}
	for name := c.path; ; name = path.Dir(name) {
		if changed, err := checkpoint.LastChange(s.abs(name)); err == nil || name == "." {
			return changed.After(r.until)
		}
	}
}

// uncovered reports whether a file only seems new, because its folder was moved or
// has stopped being a checkout or ignored.
func (s *session) uncovered(r review, rules *guard.Hindsight, c *change) bool {
	if !c.before.missing() || c.byMode || c.after.isLink() || !s.inNewFolder(r, c) && !checkpoint.BuildOutput(path.Dir(c.path), true) ||
		rules.Behind(path.Dir(c.path)) != "" {
		return false
	}
	changed, err := checkpoint.LastChange(s.abs(c.path))
	// The file system's clock may be coarse.
	return err == nil && !slices.ContainsFunc(r.suspects, func(call *Call) bool { return changed.After(call.Began.Add(-2 * time.Second)) })
}

func inGit(rel string) bool { return strings.HasPrefix(rel, ".git/") }
