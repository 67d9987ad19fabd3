package state

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"heeler/internal/action"
)

func verify(t testing.TB, s Store) Verification {
	t.Helper()
	v, err := s.Verify()
	ok(t, err)
	return v
}

func logSome(t testing.TB, s Store, n int) {
	t.Helper()
	for i := range n {
		ok(t, s.LogCall(Entry{Time: start, Tool: strconv.Itoa(i), Verdict: action.Deny, Rule: "git-push"}, Call{}))
	}
}

// rotated returns a store whose log has lost its first files, and has lines in both.
func rotated(t *testing.T) Store {
	s := newStore(t)
	s.root, s.logLimit = "/src/shop", 1200
	logSome(t, s, 18)
	if v := verify(t, s); !v.OK || v.Seq != 18 || v.Lines != 8 {
		t.Fatalf("%+v", v)
	}
	return s
}

func TestEveryChangedOrRemovedLineIsFound(t *testing.T) {
	reseal := func(line string) string {
		body, _, _ := strings.Cut(strings.Replace(line, "deny", "pass", 1), hashKey)
		return body + hashKey + hashOf([]byte(body)) + "\"}\n"
	}
	for name, change := range map[string]func(string) string{
		"removed":       func(string) string { return "" },
		"changed":       func(line string) string { return strings.Replace(line, "deny", "pass", 1) },
		"hashed again":  reseal,
		"repeated":      func(line string) string { return line + line },
		"cut short":     func(line string) string { return line[:40] + "\n" },
		"field added":   func(line string) string { return strings.Replace(line, "}\n", `,"verdict":"pass"}`+"\n", 1) },
		"made format 1": func(string) string { return strings.SplitAfter(fixture(t, logFile), "\n")[0] },
	} {
		for _, file := range []string{oldLogFile, logFile} {
			for i := range strings.Count(text(t, rotated(t).path(file)), "\n") {
				s := rotated(t)
				lines := strings.SplitAfter(text(t, s.path(file)), "\n")
				lines[i] = change(lines[i])
				put(t, s, file, strings.Join(lines, ""))
				if v := verify(t, s); v.OK {
					t.Errorf("%s: line %d %s: %+v", file, i+1, name, v)
				}
				// The hooks that come later must not heal it.
				s.logLimit = logLimit
				if logSome(t, s, 1); verify(t, s).OK {
					t.Errorf("%s: line %d %s is forgotten after the next line", file, i+1, name)
				}
			}
		}
	}
	for _, file := range []string{oldLogFile, logFile, headFile} {
		s := rotated(t)
		ok(t, os.Remove(s.path(file)))
		if verify(t, s).OK {
			t.Errorf("%s is not missed", file)
		}
	}
}

func TestABreakNamesItsLineAlone(t *testing.T) {
	s := newStore(t)
	logSome(t, s, 5)
	put(t, s, logFile, strings.Replace(text(t, s.LogPath()), `"tool":"2"`, `"tool":"x"`, 1))
	if v := verify(t, s); !slices.Equal(v.Breaks, []Break{{s.LogPath(), 3, "this line was changed or added"}}) {
		t.Errorf("%+v", v.Breaks)
	}
}

func TestAccidentsAreNoBreaks(t *testing.T) {
	for name, accident := range map[string]func(s Store){
		"a torn line":      func(s Store) { put(t, s, logFile, text(t, s.LogPath())+`{"version":2,"ti`) },
		"an older release": func(s Store) { put(t, s, logFile, text(t, s.LogPath())+fixture(t, logFile)) },
		"line endings":     func(s Store) { put(t, s, logFile, "\uFEFF"+strings.ReplaceAll(text(t, s.LogPath()), "\n", "\r\n")) },
		"a lost note":      func(s Store) { put(t, s, headFile, "\x00\x00") },
		"a crash before the note": func(s Store) {
			note := text(t, s.path(headFile))
			logSome(t, s, 1)
			put(t, s, headFile, note)
		},
	} {
		s := rotated(t)
		accident(s)
		for range 12 {
			if logSome(t, s, 1); !verify(t, s).OK {
				t.Fatalf("%s: %+v", name, verify(t, s))
			}
		}
	}
}

func TestLinesThatMissTheLockAreChained(t *testing.T) {
	s := newStore(t)
	s.logWait = 0
	var wg sync.WaitGroup
	for i := range 16 {
		wg.Go(func() {
			for n := range 5 {
				if err := s.LogCall(Entry{Time: start, Tool: fmt.Sprint(i, n)}, Call{}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if v := verify(t, s); !v.OK || v.Lines != 80 || v.Waiting != 0 {
		t.Errorf("%+v", v)
	}
}

func TestLogFormats(t *testing.T) {
	s := newStore(t)
	s.root = "/src/shop"
	put(t, s, logFile, fixture(t, logFile))
	stop := &Stop{Time: start, Client: "codex", Conversation: "c1", Tool: "Bash", Verdict: action.Deny, Call: "git push", Objections: []Objection{
		{Verdict: action.Deny, Rule: "git-push", Cause: "the call would run `git push`", Targets: []Target{{action.Run, "git push"}}},
	}}
	ok(t, s.LogCall(Entry{Time: start, Client: "codex", Conversation: "c1", Policy: "9f2c", Tool: "Bash", Verdict: action.Deny, Rule: "git-push", Detail: "git push", Stop: stop}, Call{}))
	ok(t, s.LogCall(Entry{Time: start, Client: "codex", Conversation: "c1", Policy: "9f2c", Tool: "Bash", Verdict: action.Pass, Rule: "cloud", Observed: action.Ask}, Call{}))
	setMode(t, s, Plan, 2*time.Hour)
	stored := newStore(t)
	for _, name := range []string{logFile, headFile, stopsFile, checkoutFile} {
		want := text(t, "testdata/v2/"+name)
		if put(t, stored, name, want); text(t, s.path(name)) != want {
			t.Errorf("%s:\n%s", name, text(t, s.path(name)))
		}
	}
	last, err := stored.LastStop()
	ok(t, err)
	if v := verify(t, stored); !v.OK || v.Lines != 3 || v.Unchained != 4 || len(entries(t, stored, Filter{Stops: true})) != 3 || last.Call != "git push" {
		t.Errorf("%+v, %+v", v, last)
	}
	if all, err := All(stored.home); err != nil || len(all) != 1 || all[0].Root() != "/src/shop" {
		t.Errorf("%+v, %v", all, err)
	}
}

func TestStopsAreBoundedAndPrivate(t *testing.T) {
	s := newStore(t)
	for i := range 200 {
		stop := &Stop{Call: strings.Repeat("x", 1000) + strconv.Itoa(i), Objections: []Objection{{Rule: "r"}}}
		ok(t, s.LogCall(Entry{Time: start, Stop: stop}, Call{}))
	}
	last, err := s.LastStop()
	ok(t, err)
	if size := len(text(t, s.path(stopsFile)) + text(t, s.path(oldStopsFile))); size > 3*stopsLimit || !strings.HasSuffix(last.Call, "x199") {
		t.Errorf("%d bytes, the last %+v", size, last)
	}
	if info, _ := os.Stat(s.path(stopsFile)); os.PathSeparator == '/' && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}
