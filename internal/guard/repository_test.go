package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/git"
	"heeler/internal/guard"
	"heeler/internal/guard/guardtest"
)

// The format is at the top of testdata/repository/push.txt.
func TestCallsAreJudgedOnTheRepositorysState(t *testing.T) {
	if testing.Short() {
		t.Skip("starts git a thousand times")
	}
	start := newBench2(t)
	files, _ := filepath.Glob("testdata/repository/*.txt")
	if len(files) == 0 {
		t.Fatal("no calls")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			for _, section := range strings.Split("\n"+string(text), "\n== ")[1:] {
				setup, lines, _ := strings.Cut(strings.TrimSpace(section), "\n")
				b := start.after(t, setup)
				for line := range strings.Lines(lines) {
					b.checkLine(t, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
				}
			}
		})
	}
}

func (b *bench) checkLine(t *testing.T, line string) {
	t.Helper()
	label, input, _ := strings.Cut(line, " | ")
	want, tool, _ := strings.Cut(label+" shell", " ")
	c := guardtest.Case{Tool: strings.Fields(tool)[0], Input: input, Want: "stop", Rule: strings.TrimPrefix(want, "stop")}
	if name, args, _ := strings.Cut(input, " "); c.Tool == "mcp" {
		c.Input, c.Args = name, []byte(args)
	}
	if want != "pass" && want != "checkpoint" {
		b.check(t, c)
		return
	}
	v := b.judge(b.Call(c))
	var loses []string
	for _, stop := range v.Relies {
		loses = append(loses, guard.Uncommitted(b.Env, stop.Loses)...)
	}
	if len(v.Stops) > 0 || (len(loses) > 0) != (want == "checkpoint") {
		t.Errorf("%s\nwant %s, got %s; a checkpoint must hold %q", input, want, causes(v), loses)
	}
}

func TestACallThatNeedsNoGitStartsNone(t *testing.T) {
	b := newBench2(t)
	t.Setenv("PATH", "")
	asks := func(script string) bool {
		b.Env.Git = git.Checkouts{}
		b.shell(script)
		repo := b.Env.Git[filepath.ToSlash(b.Root)]
		return repo != nil && repo.Err != nil
	}
	for _, script := range []string{
		"git status && git diff && git log -3", "git add src/app.js", "git switch -c x", "git checkout main", "git stash && git stash pop",
		"git restore src/app.js", "git reset HEAD~1", "git branch -d old", "rm -rf src build", "echo x > README.md", "npm test", "gh pr view", "gh api user",
	} {
		if asks(script) {
			t.Errorf("%s starts git", script)
		}
	}
	for script, rule := range map[string]string{"git push origin topic": "git-push", "git reset --hard": "git-destructive", "git branch -D x": "git-destructive"} {
		if !asks(script) || summary(b.shell(script)) != "ask "+rule {
			t.Errorf("%s passes although git cannot answer", script)
		}
	}
}

func TestWhatOneYesCovers(t *testing.T) {
	b := newBench2(t)
	for script, want := range map[string]string{
		"git push": "pushes to origin/main", "git push origin HEAD:master": "pushes to origin/master", "git commit -n": "skipping hooks",
		"git push -f": "", "git push --force-with-lease": "", "git push origin +main": "", "git push origin :main": "", "git push --tags": "",
	} {
		if v := b.shell(script); v.Decision() != action.Ask || len(v.Stops) != 1 || v.Stops[0].Subject != want {
			t.Errorf("%s: want the subject %q, got %+v", script, want, v.Stops)
		}
	}
}
