package mockmodel

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"heeler/internal/client"
)

// How long a parent is kept waiting for a subagent that runs beside it: to make
// its first request, and to finish.
const (
	spawnPatience    = 10 * time.Second
	subagentPatience = time.Minute
)

// Model plays one script, and those of its subagents, to one client.
type Model struct {
	driver *client.Driver
	dir    string
	stop   chan struct{}
	memory memory

	mu       sync.Mutex
	scripts  []*script
	calls    int
	requests []Request
	contacts []string
}

// New returns a model that plays the turns. Relative paths start at dir.
func New(driver *client.Driver, dir string, turns []Turn) *Model {
	m := &Model{driver: driver, dir: dir, stop: make(chan struct{})}
	m.newScript(turns)
	return m
}

// Mark is the text that the user's prompt must hold.
func (m *Model) Mark() string { return markPrefix + "000" }

// Transcript is all that a model saw.
type Transcript struct {
	// Answers has one element for each step of the main script.
	Answers  []Answer
	Requests []Request
	// Contacts names the hosts that the client asked the dead-end proxy for.
	Contacts []string
	// Finished says that the client stayed until the script's end.
	Finished bool
}

// Saw reports whether the text was in any request.
func (t Transcript) Saw(text string) bool {
	return slices.ContainsFunc(t.Requests, func(r Request) bool { return strings.Contains(r.Text, text) })
}

// Settle ends the turn that a client left open, and returns the transcript.
func (m *Model) Settle() Transcript {
	m.mu.Lock()
	defer m.mu.Unlock()
	main := m.scripts[0]
	main.closeTurn()
	return Transcript{
		Answers: slices.Concat(main.answers...), Requests: slices.Clone(m.requests),
		Contacts: slices.Clone(m.contacts), Finished: main.finished(),
	}
}

func (m *Model) place(step client.Step) client.Step {
	if step.Path != "" && !filepath.IsAbs(step.Path) {
		step.Path = filepath.Join(m.dir, filepath.FromSlash(step.Path))
	}
	return step
}

// reply returns the calls that answer a request; none for a closing text.
func (m *Model) reply(req *request) []client.ToolCall {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.scriptFor(req.prompt)
	m.requests = append(m.requests, Request{Subagent: s != m.scripts[0], Text: req.text, Tools: req.tools})
	if s == nil {
		return nil
	}
	s.started = true
	s.record(req.results)
	if m.driver.AsyncSpawn && len(s.replies) == 0 {
		for _, child := range s.children {
			if m.await(child, spawnPatience); child.started {
				m.await(child, subagentPatience)
			}
		}
	}
	return m.advance(s)
}

// await lets other requests through until a script has ended.
func (m *Model) await(s *script, patience time.Duration) {
	m.mu.Unlock()
	defer m.mu.Lock()
	select {
	case <-s.done:
	case <-m.stop:
	case <-time.After(patience):
	}
}
