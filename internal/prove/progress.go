package prove

import (
	"sync"

	"heeler/internal/prove/mockmodel"
)

// Progress is how far the proof of one client has come.
type Progress struct {
	Client string
	// Done counts those of the client's Runs that have ended.
	Done, Runs int
	// Percent also counts the calls of runs that are under way. It never falls.
	Percent int
}

// meter gathers the progress of runs that go on at once.
type meter struct {
	tell func(Progress)
	mu   sync.Mutex
	now  Progress
	// shares holds for each run how many hundredths of it are done.
	shares []int
}

func newMeter(client string, runs int, tell func(Progress)) *meter {
	m := &meter{tell: tell, now: Progress{Client: client, Runs: runs}, shares: make([]int, runs)}
	if tell != nil {
		tell(m.now)
	}
	return m
}

// reach notes how far a run has come. One that is made again keeps its share.
func (m *meter) reach(run, percent int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.shares[run] = max(m.shares[run], percent)
	next, sum := Progress{Client: m.now.Client, Runs: m.now.Runs}, 0
	for _, share := range m.shares {
		sum, next.Done = sum+share, next.Done+share/100
	}
	if next.Percent = sum / next.Runs; next != m.now && m.tell != nil {
		m.tell(next)
	}
	m.now = next
}

// announced returns the turns, each after an empty one that reports how far they are.
func announced(turns []mockmodel.Turn, reach func(percent int)) (all []mockmodel.Turn) {
	for i, turn := range turns {
		all = append(all, mockmodel.Turn{Before: func() bool { reach(100 * (i + 1) / (len(turns) + 1)); return false }}, turn)
	}
	return all
}
