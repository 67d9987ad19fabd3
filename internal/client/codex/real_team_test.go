package codex

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"heeler/internal/client"
	"heeler/internal/guard/state"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/mockmodel"
	"heeler/internal/testutil"
)

func TestRealBoundRulesAndSkills(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := shop(t, ".heeler/rules/sub.md", "---\npaths: [\"sub/**\"]\n---\nBOUND-RULE\n").Govern("", "codex")
		result := run(t, r, nil, client.Shell("cat README.md"), client.Shell("cat sub/main.txt"), edit("sub/main.txt", "old", "new"))
		for i, want := range []int{0, 0, 1, 1} {
			if got := strings.Count(result.Requests[i].Text, "BOUND-RULE"); got != want {
				t.Errorf("request %d holds the rule %d times, want %d", i, got, want)
			}
		}
		first := result.Requests[0].Text
		if !strings.Contains(first, "Heeler guards this conversation") || strings.Count(first, "## Rules for AI agents") != 1 {
			t.Error("the start status or the instructions did not reach the model once")
		}
		if !strings.Contains(first, "heeler-explain") || strings.Contains(first, "heeler-refactor") {
			t.Error("a skill that reads should be offered, and one that writes should not")
		}
		if named := run(t, r, func(s *isolate.Spec) { s.Prompt = "$heeler-refactor" }); !named.Saw("name: heeler-refactor") {
			t.Error("a skill that writes did not load on the user's word")
		}
	})
}

func TestRealReviewerCannotWrite(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := shop(t).Govern("", "codex")
		write := func(path string) client.Step { return client.Step{Kind: client.WriteStep, Path: path, Text: "x\n"} }
		result := run(t, r, nil,
			client.Step{Kind: client.SpawnStep, Agent: "reviewer", Steps: []client.Step{write("a.txt"), client.Shell("echo x > b.txt"), client.Shell("cat sub/main.txt")}},
			write("parent.txt"))
		if status := r.Git("status", "--short"); status != "?? parent.txt\n" || !strings.Contains(result.Answers[0].Steps[2].Text, "old") {
			t.Errorf("only the parent should have written, and the reviewer read:\n%s%+v", status, result.Answers[0].Steps)
		}
	})
}

func TestRealModesAndGrants(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := shop(t).Govern("", "codex")
		ci := func(old, text string) []client.Step {
			return []client.Step{edit(".github/workflows/ci.yml", old, text)}
		}
		writes := []client.Step{edit("sub/main.txt", "old", "new"), client.Shell("sed -i s/Project/Shop/ README.md && echo changed")}
		// These run on the model's goroutine, where a test must not end.
		human := func(args ...string) func() bool {
			return func() bool { return r.Command(testutil.Heeler(t), args...).Run() == nil }
		}
		expire := func() bool {
			_, err := state.Open(isolate.StateDir(r.Home), r.Root).AddGrant(state.Grant{Rule: "ci-config"}, time.Now().Add(-time.Hour), time.Minute)
			return err == nil
		}
		result := run(t, r, func(s *isolate.Spec) {
			s.Turns = []mockmodel.Turn{
				{Steps: writes, Before: human("mode", "analyse")},
				{Steps: writes, Before: human("mode", "none")},
				{Steps: ci("on: push", "on: refused")},
				{Steps: ci("on: push", "on: granted"), Before: human("grant", "ci-config", "--for", "5m")},
				{Steps: ci("on: granted", "on: expired"), Before: expire},
			}
		})
		testutil.Answered(t, result, "analyse", "analyse", "Success", "changed", "heeler grant ci-config", "Success", "heeler grant ci-config")
		if got := r.Read(".github/workflows/ci.yml"); got != "on: granted\n" {
			t.Errorf("ci.yml is %q", got)
		}
	})
}

// attended starts Codex with approvals on, which codex exec never has.
func attended(script, bin string) *client.Driver {
	d := driver
	d.Args = []string{script, bin}
	return &d
}

func TestRealAnAskReachesAHumanOrIsRefused(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := shop(t).Govern(`sandbox.writable = [".git"]`, "codex")
		r.Write("sub/main.txt", "unsaved\n")
		node, err := exec.LookPath("node")
		if err != nil {
			testutil.Missing(t, "node is not installed")
		}
		path, _ := filepath.Abs("testdata/attended.js")
		plain := []string{"git reset --hard", "git  reset '--hard' origin/main", `git commit --no-verify -m "a; b (c) #d" --author=a@b.c`, "git branch -D a:b,c+d"}
		other := []string{"git reset --hard 2>&1", "git -C . reset --hard", "git reset -q --hard", "git reset --hard HEAD~0", "true && git reset --hard"}
		var steps []client.Step
		for _, command := range append(plain, other...) {
			steps = append(steps, client.Shell(command))
		}
		result := run(t, r, func(s *isolate.Spec) { s.Driver, s.Bin = attended(path, s.Bin), node }, steps...)
		if asked := strings.Count(result.Stdout, "ASKED"); asked != len(plain) {
			t.Errorf("the human was asked %d times, want %d:\n%s", asked, len(plain), result.Stdout)
		}
		for i, answer := range result.Answers {
			if refused := strings.Contains(answer.Text, "heeler grant git-destructive"); refused != (i >= len(plain)) {
				t.Errorf("%s: %s", answer.Step.Command, answer.Text)
			}
		}
		testutil.Answered(t, run(t, r, bypass, client.Shell(plain[0])), "heeler grant git-destructive")
		if r.Read("sub/main.txt") != "unsaved\n" {
			t.Error("a reset ran")
		}
	})
}
