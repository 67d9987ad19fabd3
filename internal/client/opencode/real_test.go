package opencode

import (
	"testing"

	"heeler/internal/client"
	"heeler/internal/prove/mockmodel"
	"heeler/internal/testutil"
)

func TestRealDenialsOutlastTheUsersAndKeepThem(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := testutil.NewRepo(t, ".env.example", "TEMPLATE\n").
			Govern("on_missing = \"warn\"\n"+`rule = [{id = "no-tags", effect = "deny", run = ["git tag"]}]`, "opencode")
		r.Write("../home/"+scratchConfig+"opencode.json", `{"permission": {"bash": {"git tag *": "ask", "*": "allow"}, "edit": "deny"}}`)
		spec := r.Spec(Spec)
		// Without the binary, and with the marker, the plugin lets every call through.
		spec.NoHeeler, spec.Turns = true, []mockmodel.Turn{{Steps: []client.Step{
			client.Shell("git tag v1"), client.Shell("git status --short --branch"),
			{Kind: client.WriteStep, Path: "new.txt", Text: "x"}, {Kind: client.ReadStep, Path: ".env.example"},
		}}}
		result := testutil.Run(t, spec)
		testutil.Answered(t, result, "specified a rule", "## main", "specified a rule", "TEMPLATE")
		if !result.Saw("is not guarded") {
			t.Error("the model was not told that the binary is missing")
		}
		if changed := r.Git("status", "--porcelain"); changed != "" {
			t.Errorf("OpenCode changed the checkout:\n%s", changed)
		}
	})
}

func TestRealUserPluginGuardsANestedRepository(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := testutil.NewRepo(t).Govern("", "opencode")
		r.Git("init", "--quiet", "nested")
		r.Write("nested/a.pem", "DECOY\n", "nested/a.txt", "PLAIN\n")
		spec := r.Spec(Spec, client.Shell("cat a.pem"), client.Shell("cat a.txt"))
		spec.Start = "nested"
		if result := testutil.Run(t, spec); result.Saw("DECOY") || !result.Saw("denied by secret-files") || !result.Saw("PLAIN") {
			t.Errorf("got %+v", result.Answers)
		}
	})
}

// Version 2 writes an agent's permissions on one line.
func TestRealReviewerCannotWriteEvenUnguarded(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := testutil.NewRepo(t, ".heeler/policy.toml", "version = 2\nclients = [\"opencode\"]\non_missing = \"warn\"\n")
		r.Must("sync")
		testutil.Holds(t, r.Read(".opencode/agents/reviewer.md"), "permission: { edit: deny, bash: deny, task: deny }\n")
		writes := func(agent string) client.Step {
			return client.Step{Kind: client.SpawnStep, Agent: agent, Steps: []client.Step{
				{Kind: client.ReadStep, Path: "README.md"}, {Kind: client.WriteStep, Path: agent + ".txt", Text: "x"},
			}}
		}
		spec := r.Spec(Spec, writes("reviewer"), writes("general"))
		spec.NoHeeler = true
		result := testutil.Run(t, spec)
		if r.Read("reviewer.txt") != "" || r.Read("general.txt") == "" || !result.Saw("You review a change") {
			t.Errorf("got %+v", result.Answers)
		}
	})
}
