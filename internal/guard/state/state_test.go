package state

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"heeler/internal/fsys"
)

var start = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

func newStore(t testing.TB) Store { return Open(filepath.Join(t.TempDir(), "state"), t.TempDir()) }

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t testing.TB, s Store, name, text string) {
	t.Helper()
	ok(t, os.MkdirAll(s.dir, 0o700))
	ok(t, os.WriteFile(s.path(name), []byte(text), 0o600))
}

func text(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	ok(t, err)
	return string(fsys.Normalize(data))
}

func fixture(t testing.TB, name string) string { return text(t, "testdata/v1/"+name) }

func grant(t testing.TB, s Store, g Grant, d time.Duration) Grant {
	t.Helper()
	g, err := s.AddGrant(g, start, d)
	ok(t, err)
	return g
}

func setMode(t testing.TB, s Store, mode Mode, d time.Duration) {
	t.Helper()
	_, err := s.SetMode(mode, start, d)
	ok(t, err)
}

func TestHome(t *testing.T) {
	abs := t.TempDir()
	for _, c := range []struct {
		goos string
		env  map[string]string
		want string // below abs; empty for an error
	}{
		{"linux", map[string]string{"HEELER_STATE_DIR": abs, "XDG_STATE_HOME": abs}, "."},
		{"darwin", map[string]string{"XDG_STATE_HOME": abs, "HOME": abs}, "heeler"},
		{"linux", map[string]string{"XDG_STATE_HOME": "relative", "HOME": abs}, ".local/state/heeler"},
		{"darwin", map[string]string{"HOME": abs}, "Library/Application Support/heeler"},
		{"windows", map[string]string{"LOCALAPPDATA": abs}, "heeler"},
		{"linux", map[string]string{"HEELER_STATE_DIR": "relative", "HOME": abs}, ""},
		{"linux", nil, ""},
	} {
		got, err := homeOn(c.goos, func(key string) string { return c.env[key] })
		if (err != nil) != (c.want == "") || err == nil && got != filepath.Join(abs, c.want) {
			t.Errorf("%s %v: got %q, %v", c.goos, c.env, got, err)
		}
	}
}

func TestStateBelongsToOneCheckout(t *testing.T) {
	// A release that computed another key would lift every mode.
	if got := checkoutKey("linux", "/src/App") + " " + checkoutKey("darwin", "/src/App"); got != "d5e0b90ab899a0b2 c0167fc91cc666ff" {
		t.Errorf("keys: %s", got)
	}
	home, root, link := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "link")
	setMode(t, Open(home, root), Plan, time.Hour)
	if Open(home, t.TempDir()).Snapshot(start).Mode != None {
		t.Error("another checkout has the mode")
	}
	if os.Symlink(root, link) == nil && Open(home, link).Snapshot(start).Mode != Plan {
		t.Error("a link sheds the mode")
	}
}

func TestFormat1(t *testing.T) {
	written, stored := newStore(t), newStore(t)
	grant(t, written, Grant{Rule: "ci-config", Paths: []string{".github/workflows/docs.yml"}}, 30*time.Minute)
	grant(t, written, Grant{Rule: "mcp", MCP: []string{"tracker"}}, time.Hour)
	setMode(t, written, Plan, 2*time.Hour)
	for _, name := range []string{grantFile, modeFile} {
		if got := text(t, written.path(name)); got != fixture(t, name) {
			t.Errorf("%s:\n%s", name, got)
		}
		put(t, stored, name, fixture(t, name))
	}
	for _, c := range []struct {
		after  time.Duration
		mode   Mode
		grants int
	}{{0, Plan, 2}, {30 * time.Minute, Plan, 1}, {time.Hour, Plan, 0}, {2 * time.Hour, None, 0}} {
		if snap := stored.Snapshot(start.Add(c.after)); snap.Mode != c.mode || len(snap.Grants) != c.grants || snap.ModeDamage != nil {
			t.Errorf("after %s: %+v", c.after, snap)
		}
	}
}

func TestEightHoursAtMost(t *testing.T) {
	s := newStore(t)
	for _, d := range []time.Duration{0, -time.Minute, MaxDuration + time.Second} {
		_, grantErr := s.AddGrant(Grant{Rule: "r"}, start, d)
		if _, modeErr := s.SetMode(Plan, start, d); grantErr == nil || modeErr == nil {
			t.Errorf("%s was accepted", d)
		}
	}
	for _, name := range []string{grantFile, modeFile} {
		put(t, s, name, strings.ReplaceAll(fixture(t, name), `"expires": "2027`, `"expires": "2099`))
	}
	if snap := s.Snapshot(start.Add(MaxDuration - time.Second)); snap.Mode != Plan || len(snap.Grants) != 2 {
		t.Errorf("just before: %+v", snap)
	}
	if snap := s.Snapshot(start.Add(MaxDuration)); snap.Mode != None || len(snap.Grants) != 0 {
		t.Errorf("at 8 hours: %+v", snap)
	}
	if snap := s.Snapshot(start.Add(-time.Hour)); snap.Mode == None || len(snap.Grants) != 0 {
		t.Errorf("dated in the future: %+v", snap)
	}
}

func TestDamageOnlyTightens(t *testing.T) {
	const folder = "a folder"
	for _, damage := range []string{"", "{", "null", "{}", "[]", "\x00\x00", `{"version":1}`, `{"version":2,"mode":"none"}`, `{"version":1,"mode":"none","grants":7}`, folder} {
		s := newStore(t)
		spoil := func(name string) {
			if damage == folder {
				ok(t, os.MkdirAll(s.path(name+"/x"), 0o700))
			} else {
				put(t, s, name, damage)
			}
		}
		spoil(grantFile)
		if snap := s.Snapshot(start); snap.Mode != None || len(snap.Grants) > 0 {
			t.Errorf("grants %q: %+v", damage, snap)
		}
		spoil(modeFile)
		grant(t, s, Grant{Rule: "r"}, time.Hour)
		if snap := s.Snapshot(start); snap.Mode != Analyse || len(snap.Grants) != 1 || !strings.Contains(fmt.Sprint(snap.ModeDamage), "heeler mode none") {
			t.Errorf("mode %q: %+v", damage, snap)
		}
		setMode(t, s, None, 0)
		if snap := s.Snapshot(start); snap.Mode != None || snap.ModeDamage != nil {
			t.Errorf("mended %q: %+v", damage, snap)
		}
	}
}

func TestAGrantThatLosesItsNarrowingIsVoid(t *testing.T) {
	s := newStore(t)
	put(t, s, grantFile, strings.Replace(fixture(t, grantFile), `"paths"`, `"pbths"`, 1))
	if grants := s.Snapshot(start).Grants; len(grants) != 1 || grants[0].Rule != "mcp" {
		t.Errorf("got %+v", grants)
	}
}

func TestAnUnusableHomeImposesNothing(t *testing.T) {
	home := filepath.Join(t.TempDir(), "file")
	ok(t, os.WriteFile(home, nil, 0o600))
	s := Open(home, t.TempDir())
	if snap := s.Snapshot(start); snap.Mode != None || snap.GrantDamage != nil {
		t.Errorf("got %+v", snap)
	}
	if _, err := s.SetMode(Plan, start, time.Hour); err == nil || s.LogCall(Entry{Time: start}, Call{Key: "k"}) == nil || !s.FirstTime("c", "k") {
		t.Error("writing seems to work")
	}
}

func TestRenewAndRevoke(t *testing.T) {
	s := newStore(t)
	grant(t, s, Grant{Rule: "a"}, time.Hour)
	renewed := grant(t, s, Grant{Rule: "a"}, time.Minute)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			_, _ = s.AddGrant(Grant{Rule: []string{"b", "c"}[i%2], Paths: []string{fmt.Sprint(i)}}, start, time.Hour)
		})
	}
	wg.Wait()
	for _, c := range []struct {
		name  string
		ended int
	}{{"nothing", 0}, {renewed.ID, 1}, {"b", 4}} {
		if ended, err := s.Revoke(c.name, start); err != nil || len(ended) != c.ended {
			t.Errorf("Revoke(%s) = %v, %v", c.name, ended, err)
		}
	}
	if ended, err := s.RevokeAll(start); err != nil || len(ended) != 4 || len(s.Snapshot(start).Grants) > 0 {
		t.Errorf("RevokeAll = %v, %v", ended, err)
	}
	if got := entries(t, s, Filter{Event: EventRevoke}); len(got) != 9 {
		t.Errorf("%d revocations are logged", len(got))
	}
}

func TestFirstTime(t *testing.T) {
	s := newStore(t)
	var firsts atomic.Int32
	var wg sync.WaitGroup
	for range 32 {
		wg.Go(func() {
			if s.FirstTime("../c", "rule") {
				firsts.Add(1)
			}
		})
	}
	wg.Wait()
	if firsts.Load() != 1 || !s.FirstTime("../c", "other") || !s.FirstTime("d", "rule") {
		t.Fatalf("%d were first", firsts.Load())
	}
	ok(t, s.Forget("../c"))
	if !s.FirstTime("../c", "rule") || s.FirstTime("d", "rule") {
		t.Error("Forget must clear its own conversation and no other")
	}
	old := time.Now().Add(-2 * seenLife)
	ok(t, os.Chtimes(s.conversationDir("d"), old, old))
	if !s.FirstTime("e", "rule") || !s.FirstTime("d", "rule") || s.FirstTime("../c", "rule") {
		t.Error("a new conversation must prune the old one and no other")
	}
}

func BenchmarkSnapshot(b *testing.B) {
	home, root := b.TempDir(), b.TempDir()
	grant(b, Open(home, root), Grant{Rule: "r"}, time.Hour)
	setMode(b, Open(home, root), Plan, time.Hour)
	for b.Loop() {
		Open(home, root).Snapshot(start)
	}
}
