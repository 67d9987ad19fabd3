package restore

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// The stories through the hook are in package hook.

func TestWhichCommandsOwnALockfile(t *testing.T) {
	for line, want := range map[string]string{
		"npm --prefix web install": "package-lock.json", "yarn --frozen-lockfile": "yarn.lock", "go mod tidy": "go.sum", "./gradlew build": "gradle.lockfile",
		"npm run install": "", "npm test": "", "yarn build": "", "pnpm exec update": "", "poetry run add": "", "terraform plan": "",
	} {
		var found tools
		if found.find(strings.Fields(line)); want == "" && len(found.Owns) > 0 || want != "" && !slices.Contains(found.Owns, want) {
			t.Errorf("%s owns %v, want %q", line, found.Owns, want)
		}
	}
}

func TestWhichTextsStartAJob(t *testing.T) {
	for script, want := range map[string]bool{
		"npm run dev &": true, "(./a &); ./b": true, "nohup ./a": true, "Start-Process a": true,
		"a && b 2>&1": false, "& ./a.ps1": false, "npm start": false, "a &> log": false,
	} {
		if detaches(script) != want {
			t.Errorf("%s: want %v", script, want)
		}
	}
}

func TestOnlyAnAnswerToAPromptIsTheClients(t *testing.T) {
	const before = `{"env": {"A": "1"}, "permissions": {"allow": ["Bash(ls)"], "deny": ["Read(x)"]}}`
	for _, c := range [][2]string{{`"Bash(ls)"`, `"Bash(ls)", "Bash"`}, {`], "deny": ["Read(x)"]`, `, "Bash(make)"]`}, {`"1"`, `"2"`}, {"}}", "}}\n"}, {"}}", ""}} {
		if after := strings.Replace(before, c[0], c[1], 1); onlyAllowsMore([]byte(before), []byte(after)) {
			t.Errorf("%s stays", after)
		}
	}
	if !onlyAllowsMore([]byte(before), []byte(strings.Replace(before, `"Bash(ls)"`, `"Bash(ls)","Bash(make:*)"`, 1))) {
		t.Error("an answer is put back")
	}
}

func newWatch(t *testing.T) (*Watch, *policy.Policy) {
	t.Helper()
	w := Open(t.TempDir(), t.TempDir(), t.TempDir())
	w.Guard = func(p *policy.Policy, _ string) *guard.Guard { return &guard.Guard{Policy: p} }
	p, err := policy.Parse(w.Root, []byte("version = 2\n"))
	if err != nil {
		t.Fatal(err)
	}
	write(t, w.abs("deep/Jenkinsfile"), "before")
	return w, p
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := fsys.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestAfterAnInterruptionOnlyAnEarlyChangeIsTheCalls(t *testing.T) {
	for idle, restored := range map[time.Duration]int{0: 1, time.Hour: 0} {
		w, p := newWatch(t)
		_, begun := w.Begin(t.Context(), Event{Key: "a"}, &Call{Script: true}, p)
		_, aged := w.locked(t.Context(), func(s *session) error { s.Calls[0].Checked = s.now.Add(-idle); return nil })
		write(t, w.abs("deep/Jenkinsfile"), "after")
		report, err := w.Check(t.Context(), Event{Moment: TurnStart, Note: true, Notice: true})
		if err = errors.Join(begun, aged, err); err != nil || len(report.Items) != restored || fsys.Exists(w.path(callsFile)) {
			t.Errorf("after %v: %+v, %v", idle, report, err)
		}
	}
}

func TestASearchThatRunsOutOfTimeGoesOnLater(t *testing.T) {
	w, p := newWatch(t)
	_, err := w.locked(t.Context(), func(s *session) error {
		over, cancel := context.WithCancel(s.ctx)
		cancel()
		s.ctx = over
		return s.prepare(Event{}, &Call{Script: true}, p)
	})
	if !errors.Is(err, errUnfinished) {
		t.Fatal(err)
	}
	_, begun := w.Begin(t.Context(), Event{Key: "a"}, &Call{Script: true}, p)
	write(t, w.abs("deep/Jenkinsfile"), "after")
	report, err := w.Check(t.Context(), Event{Moment: AfterCall, Key: "a"})
	if text, _ := os.ReadFile(w.abs("deep/Jenkinsfile")); begun != nil || err != nil || string(text) != "before" {
		t.Errorf("%+v, %v, %v", report, begun, err)
	}
}

func TestDamagedStateNeverTakesAFile(t *testing.T) {
	for _, name := range []string{callsFile, ledgerFile, policyFile, filepath.Join(copiesDir, sum([]byte("before")))} {
		w, p := newWatch(t)
		write(t, w.abs("go.sum"), "sums")
		if _, err := w.Begin(t.Context(), Event{Key: "a"}, &Call{Script: true}, p); err != nil {
			t.Fatal(err)
		}
		write(t, w.path(name), "{damaged")
		write(t, w.abs("deep/Jenkinsfile"), "after")
		_, _ = w.Check(t.Context(), Event{Moment: AfterCall, Key: "a"})
		text, _ := os.ReadFile(w.abs("deep/Jenkinsfile"))
		if _, err := w.Begin(t.Context(), Event{Key: "b"}, &Call{Script: true}, p); err != nil || !fsys.Exists(w.abs("go.sum")) || !match.Listed("before after", string(text)) {
			t.Errorf("with %s damaged: %q, %v", name, text, err)
		}
	}
}

func TestTheUsersNewTerminalIsNoJob(t *testing.T) {
	o := here()
	if len(o.Ancestors) < 2 {
		t.Skip("processes cannot be listed here")
	}
	const terminal = 1 << 30
	client, above := o.Ancestors[0], o.Ancestors[1]
	for p, want := range map[process]bool{
		{-1, client, o.Clock, terminal}: true, {-1, above, o.Clock, 0}: true, {-1, above, o.Clock, terminal}: false, {-1, client, o.Clock - 1, 0}: false,
	} {
		if o.started(p) != want {
			t.Errorf("%+v: want %v", p, want)
		}
	}
}
