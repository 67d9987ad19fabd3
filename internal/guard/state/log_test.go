package state

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"heeler/internal/action"
)

const linesEach = 5

// TestMain lets the test binary stand in for a hook. It waits for the end of
// its input, so that all start at once.
func TestMain(m *testing.M) {
	dir, name, isHook := strings.Cut(os.Getenv("TEST_HOOK"), "|")
	if !isHook {
		os.Exit(m.Run())
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	s := Store{dir: dir, logLimit: 32 << 10, logWait: time.Hour}
	for i := range linesEach {
		// Two hooks share each conversation. The last call is this one's alone.
		key := strconv.Itoa(i)
		if i == linesEach-1 {
			key = "pid " + strconv.Itoa(os.Getpid())
		}
		if err := s.LogCall(Entry{Time: start, Conversation: name, Tool: key, Verdict: action.Pass}, Call{Key: key}); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

func entries(t testing.TB, s Store, f Filter) []Entry {
	t.Helper()
	got, _, err := s.ReadLog(f)
	ok(t, err)
	return got
}

func TestConcurrentHooksWriteEachCallOnce(t *testing.T) {
	s := newStore(t)
	gate, open, err := os.Pipe()
	ok(t, err)
	defer gate.Close()
	var hooks []*exec.Cmd
	for i := range 64 {
		hook := exec.Command(os.Args[0])
		hook.Env, hook.Stdin, hook.Stderr = append(os.Environ(), fmt.Sprintf("TEST_HOOK=%s|c%d", s.dir, i/2)), gate, os.Stderr
		ok(t, hook.Start())
		hooks = append(hooks, hook)
	}
	ok(t, open.Close())
	for _, hook := range hooks {
		ok(t, hook.Wait())
	}
	got, skipped, err := s.ReadLog(Filter{})
	ok(t, err)
	calls := map[string]bool{}
	for _, e := range got {
		calls[e.Conversation+" "+e.Tool] = true
	}
	if want := 32*(linesEach-1) + 64; len(got) != want || len(calls) != want || skipped > 0 {
		t.Errorf("%d lines for %d calls and %d torn, want %d", len(got), len(calls), skipped, want)
	}
	if v := verify(t, s); !v.OK || v.Lines != len(got) {
		t.Errorf("%+v", v)
	}
	if _, err := os.Stat(s.path(oldLogFile)); err != nil {
		t.Errorf("the log was not rotated: %v", err)
	}
}

func TestTwins(t *testing.T) {
	id, project, user := Call{Key: "k"}, Call{Key: "k", Digest: true, Hook: "project"}, Call{Key: "k", Digest: true, Hook: "user"}
	first := Entry{Time: start, Conversation: "c", Verdict: action.Pass}
	later := func(d time.Duration) Entry { e := first; e.Time = start.Add(d); return e }
	for name, c := range map[string]struct {
		a, b   Call
		second Entry
		lines  int
	}{
		"same id":              {id, id, later(20 * time.Second), 1},
		"earlier clock":        {id, id, later(-time.Second), 1},
		"id reused much later": {id, id, later(time.Hour), 2},
		"other id":             {id, Call{Key: "l"}, first, 2},
		"other conversation":   {id, id, Entry{Time: start, Conversation: "d", Verdict: action.Pass}, 2},
		"other verdict":        {id, id, Entry{Time: start, Conversation: "c", Verdict: action.Deny}, 2},
		"no key":               {Call{}, Call{}, first, 2},
		"digest, two hooks":    {project, user, later(time.Second), 1},
		"digest, later":        {project, user, later(3 * time.Second), 2},
		"digest, same hook":    {project, project, first, 2},
	} {
		s := newStore(t)
		ok(t, s.LogCall(first, c.a))
		ok(t, s.LogCall(c.second, c.b))
		if got := entries(t, s, Filter{}); len(got) != c.lines {
			t.Errorf("%s: %d lines", name, len(got))
		}
	}
}

func TestTheLogIsBounded(t *testing.T) {
	s := newStore(t)
	s.logLimit = 4 << 10
	for i := range 400 {
		ok(t, s.LogCall(Entry{Time: start, Rule: strconv.Itoa(i), Tool: strings.Repeat("é", 10000)}, Call{Key: strconv.Itoa(i)}))
	}
	got := entries(t, s, Filter{})
	if len(got) < 5 || len(got) > 20 || got[len(got)-1].Rule != "399" || got[0].Tool != strings.Repeat("é", maxField) {
		t.Errorf("%d lines", len(got))
	}
}

func TestAStuckLockLosesNoLine(t *testing.T) {
	s := newStore(t)
	s.logWait = 0
	unlock, err := s.lock(logLock, 0)
	ok(t, err)
	ok(t, s.LogCall(Entry{Time: start}, Call{Key: "k"}))
	if v := verify(t, s); !v.OK || v.Waiting != 1 {
		t.Errorf("while it is held: %+v", v)
	}
	unlock()
	if got := entries(t, s, Filter{}); len(got) != 1 || got[0].Seq != 1 {
		t.Errorf("%d lines", len(got))
	}
}

func TestReadLog(t *testing.T) {
	s := newStore(t)
	if got := entries(t, s, Filter{}); got != nil {
		t.Errorf("an unused store has %v", got)
	}
	put(t, s, logFile, fixture(t, logFile)+`{"version":1,"ti`)
	later := start.Add(time.Hour)
	ok(t, s.LogCall(Entry{Time: later, Client: "kiro", Conversation: "c2", Verdict: action.Deny, Rule: "git-push"}, Call{}))
	ok(t, s.LogCall(Entry{Time: later, Client: "kiro", Conversation: "d", Verdict: action.Pass}, Call{}))
	for f, want := range map[Filter]int{
		{}: 6, {Since: later}: 2, {Client: "codex"}: 1, {Rule: "ci-config"}: 2, {Verdict: action.Deny}: 1, {Conversation: "c"}: 2, {Last: 3}: 3,
	} {
		if got, skipped, err := s.ReadLog(f); len(got) != want || skipped != 1 || err != nil {
			t.Errorf("%+v: %d lines, %d skipped, %v", f, len(got), skipped, err)
		}
	}
	want := []RuleCount{
		{Rule: "ci-config", Ask: 1, Grants: 1, Last: start}, {Rule: "git-push", Deny: 1, Last: later},
		{Pass: 1, Last: later}, {Rule: "mcp", Grants: 1, Last: start},
	}
	if got := Summarize(entries(t, s, Filter{})); !slices.Equal(got, want) {
		t.Errorf("summary: %+v", got)
	}
}

func BenchmarkLogCall(b *testing.B) {
	s, n := newStore(b), 0
	for b.Loop() {
		n++
		ok(b, s.LogCall(Entry{Time: time.Now(), Client: "codex", Conversation: "c", Tool: "Bash", Verdict: action.Pass}, Call{Key: strconv.Itoa(n)}))
	}
}
