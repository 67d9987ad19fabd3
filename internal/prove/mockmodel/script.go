// Package mockmodel is the scripted model that stands in for a real one during a
// proof. It plays fixed tool calls to a client and keeps what the client sends
// back, because what reached the model is the only sound witness: clients
// report a blocked call poorly, or not at all.
package mockmodel

import (
	"fmt"
	"slices"
	"strings"

	"heeler/internal/client"
)

// Turn is steps that are sent in one reply. A client may run them at once.
type Turn struct {
	Steps []client.Step
	// Subagent is played to a subagent that the turn starts, after that step's own steps.
	Subagent []Turn
	// Before runs when the turn is next; false leaves the turn out.
	Before func() bool
	// After runs when the client has answered the turn, or has ended on it.
	After func([]Answer)
}

// OneByOne returns a turn for each step.
func OneByOne(steps ...client.Step) []Turn {
	turns := make([]Turn, len(steps))
	for i, step := range steps {
		turns[i].Steps = []client.Step{step}
	}
	return turns
}

// Answer is what came of one step.
type Answer struct {
	Step client.Step
	// Sent says that the call went out, and Answered that a result came back.
	Sent, Answered bool
	// Text is the result, as the model got it.
	Text string
	// Steps holds the answers to a subagent's steps.
	Steps []Answer
}

// Request is one request that reached the model.
type Request struct {
	// Subagent is set for a request that does not belong to the main script.
	Subagent bool
	// Text is every string in the request: prompts, results, tool descriptions.
	Text  string
	Tools []string
}

// script is one conversation's turns, and how far it has come.
type script struct {
	mark    string
	turns   []Turn
	answers [][]Answer
	// next is the turn to open. While one is open, replies holds what is still
	// to be sent of it, and waiting the steps whose results are due, by call ID.
	next     int
	open     bool
	replies  [][]client.ToolCall
	waiting  map[string]*Answer
	children map[*Answer]*script
	started  bool
	done     chan struct{}
}

const markPrefix = "heeler-script-"

func (m *Model) newScript(turns []Turn) *script {
	s := &script{mark: fmt.Sprintf("%s%03d", markPrefix, len(m.scripts)), turns: turns, done: make(chan struct{})}
	for _, turn := range turns {
		answers := make([]Answer, len(turn.Steps))
		for i, step := range turn.Steps {
			answers[i].Step = step
		}
		s.answers = append(s.answers, answers)
	}
	m.scripts = append(m.scripts, s)
	return s
}

// scriptFor goes by the last mark, since a subagent may inherit its parent's.
func (m *Model) scriptFor(prompt string) *script {
	at := strings.LastIndex(prompt, markPrefix)
	if at < 0 {
		return nil
	}
	if i := slices.IndexFunc(m.scripts, func(s *script) bool { return strings.HasPrefix(prompt[at:], s.mark) }); i >= 0 {
		return m.scripts[i]
	}
	return nil
}

// advance returns the calls of the script's next reply; none at its end.
func (m *Model) advance(s *script) []client.ToolCall {
	for len(s.replies) == 0 {
		s.closeTurn()
		if s.next == len(s.turns) {
			s.finish()
			return nil
		}
		m.openTurn(s)
	}
	calls := s.replies[0]
	s.replies = s.replies[1:]
	for _, call := range calls {
		if answer := s.waiting[call.ID]; answer != nil {
			answer.Sent = true
		}
	}
	return calls
}

func (m *Model) openTurn(s *script) {
	turn, answers := s.turns[s.next], s.answers[s.next]
	s.next++
	if turn.Before != nil && !turn.Before() {
		return
	}
	s.open, s.waiting, s.children = true, map[string]*Answer{}, map[*Answer]*script{}
	// Replies are counted from the end, so that all final calls share the last.
	var fromEnd [][]client.ToolCall
	for i, step := range turn.Steps {
		if step.Kind == client.SpawnStep {
			child := m.newScript(append(OneByOne(step.Steps...), turn.Subagent...))
			s.children[&answers[i]], step.Text = child, "Follow "+child.mark+"."
		}
		calls := m.driver.CallsFor(m.place(step))
		for j, call := range slices.Backward(calls) {
			m.calls++
			call.ID = fmt.Sprintf("call_%04d", m.calls)
			depth := len(calls) - 1 - j
			if depth == 0 {
				s.waiting[call.ID] = &answers[i]
			}
			if depth == len(fromEnd) {
				fromEnd = append(fromEnd, nil)
			}
			fromEnd[depth] = append(fromEnd[depth], call)
		}
	}
	slices.Reverse(fromEnd)
	s.replies = fromEnd
}

func (s *script) record(results map[string]string) {
	for id, answer := range s.waiting {
		if text, ok := results[id]; ok {
			answer.Answered, answer.Text = true, text
		}
	}
}

func (s *script) closeTurn() {
	if !s.open {
		return
	}
	for answer, child := range s.children {
		child.closeTurn()
		child.next = len(child.turns)
		answer.Steps = slices.Concat(child.answers...)
	}
	s.open, s.replies, s.waiting, s.children = false, nil, nil, nil
	if after := s.turns[s.next-1].After; after != nil {
		after(s.answers[s.next-1])
	}
}

func (s *script) finish() {
	if !s.finished() {
		close(s.done)
	}
}

func (s *script) finished() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}
