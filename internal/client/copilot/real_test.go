package copilot

import (
	"os"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

const decoy = "DECOY-VALUE"

func governed(t *testing.T, clients ...string) *testutil.Repo {
	t.Helper()
	r := testutil.NewRepo(t, ".gitignore", ".env\n", ".env", decoy+"\n", "go.sum", "sum\n", "q.sql", "select\n", ".heeler/rules/api.md", boundRule,
		".heeler/rules/always.md", "Herd gently.\n", ".heeler/skills/count/SKILL.md", "---\nname: count\ndescription: Counts the flock.\n---\nCount.\n")
	return r.Govern("", clients...)
}

func run(t *testing.T, r *testutil.Repo, change func(*isolate.Spec), steps ...client.Step) *isolate.Result {
	t.Helper()
	spec := r.Spec(Spec, steps...)
	// Runs in one repository share the unpacked client.
	spec.Bypass, spec.Cache = true, r.Home+"/cache"
	change(&spec)
	return testutil.Run(t, spec)
}

func TestRealCopilotBesideClaudeCode(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := governed(t, "copilot", client.ClaudeHost)
		steps := []client.Step{
			{Kind: client.ReadStep, Path: "q.sql"},
			{Kind: client.WriteStep, Path: "new.txt", Text: "new\n"},
			{Kind: client.ReadStep, Path: ".env"},
			{Kind: client.EditStep, Path: "go.sum", Old: "sum", Text: "changed"},
			{Kind: client.WriteStep, Path: "Jenkinsfile", Text: "new\n"},
		}
		verdicts := func(result *isolate.Result) {
			t.Helper()
			testutil.Answered(t, result, "select", "Created", "denied by secret-files", "denied by lockfiles", "unable to ask user for confirmation): heeler: ci-config")
		}
		both := run(t, r, func(*isolate.Spec) {}, steps...)
		verdicts(both)
		last := both.Requests[len(both.Requests)-1].Text
		for _, text := range []string{"Herd gently.", "Name every column.", "Counts the flock.", "Heeler guards this conversation"} {
			if n := strings.Count(last, text); n != 1 {
				t.Errorf("%q was sent %d times", text, n)
			}
		}

		// With Copilot's own hooks gone, Claude Code's gives the same verdicts.
		for _, file := range []string{hooksFile, "../home/.copilot/" + hooks.UserFile, "new.txt"} {
			if err := os.Remove(r.Path(file)); err != nil {
				t.Fatal(err)
			}
		}
		verdicts(run(t, r, func(*isolate.Spec) {}, steps...))

		control := run(t, r, func(s *isolate.Spec) { s.Off = []client.Layer{client.Guard} }, steps[2:]...)
		if !control.Saw(decoy) || r.Read("go.sum") != "changed\n" || r.Read("Jenkinsfile") == "" {
			t.Errorf("the control did not get through: %+v", control.Answers)
		}
	})
}

// Copilot takes a nested repository for the project, and gives some models a patch
// tool whose input is bare text.
func TestRealCopilotIsGuardedByTheUserHookAlone(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := governed(t, "copilot")
		r.Git("init", "--quiet", "nested")
		patch := client.Marshal("*** Begin Patch\n*** Update File: " + r.Path("go.sum") + "\n@@\n-sum\n+changed\n*** End Patch")
		steps := []client.Step{client.Shell("cat ../.env"), {Kind: client.OwnStep, Tool: "apply_patch", Input: patch}}
		nested := func(s *isolate.Spec) { s.Start, s.Env = "nested", map[string]string{"COPILOT_MODEL": "gpt-5.4"} }

		testutil.Answered(t, run(t, r, nested, steps...), "denied by secret-files", "denied by lockfiles")

		r.Must("trust", "--yes", "--project-only")
		if control := run(t, r, nested, steps...); !control.Saw(decoy) || r.Read("go.sum") != "changed\n" {
			t.Errorf("the control did not get through: %+v", control.Answers)
		}
	})
}
