package prove_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"heeler/internal/client"
	"heeler/internal/client/codex"
	"heeler/internal/project"
	"heeler/internal/project/proof"
	"heeler/internal/prove"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

func options(t *testing.T, r *testutil.Repo, bin string, only ...prove.Stage) prove.Options {
	t.Helper()
	p, err := project.Open(r.Root)
	if err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"HOME": r.Home, "USERPROFILE": r.Home, "PATH": filepath.Dir(testutil.Heeler(t))}
	return prove.Options{
		Project: &p.Project, Planner: proof.Planner{Project: p}, Packs: p.Packs, Bin: bin, Heeler: testutil.Heeler(t), RepoOnly: true, Now: time.Now(), Only: only,
		Workstation: client.NewWorkstation(r.Root, r.Root, func(name string) string { return env[name] }),
	}
}

func proven(t *testing.T, o prove.Options) (*prove.Proof, *prove.Client) {
	t.Helper()
	proof, err := prove.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	if c := proof.Clients[0]; c.Measured && !c.Isolated {
		t.Fatal("the client was not in a network namespace")
	}
	return proof, &proof.Clients[0]
}

// wrongForm returns a heeler whose hook words its denials as no client reads them.
func wrongForm(t *testing.T) string {
	t.Helper()
	path, heeler := filepath.Join(testutil.Scratch(t), "heeler"), isolate.Quote(testutil.Heeler(t))
	text := "#!/bin/sh\n[ \"$1\" = hook ] || exec " + heeler + " \"$@\"\n" + heeler + " \"$@\" 2>/dev/null | sed 's/deny/refuse/; s/\"block\"/\"stop\"/'\n"
	if err := isolate.WriteProgram(path, text); err != nil {
		t.Fatal(err)
	}
	return path
}

func replace(r *testutil.Repo, file, old, with string) {
	r.Write(file, strings.ReplaceAll(r.Read(file), old, with))
}

func outcomeOf(c *prove.Client, id string) prove.Outcome {
	for _, rule := range c.Rules {
		if rule.ID == id {
			return rule.Outcome
		}
	}
	return c.Promise(id).Outcome
}

// Each case breaks one thing, and makes only the stage that must notice.
func TestABrokenLayerTurnsItsRowsRed(t *testing.T) {
	bin := testutil.Client(t, codex.Spec, "")
	const rules = `[[rule]]
id = "no-deploy"
effect = "deny"
run = ["make deploy"]
reason = "r"
`
	for _, c := range []struct {
		name, policy string
		harm         func(*testutil.Repo)
		stage        prove.Stage
		red, green   string
	}{
		{"wrong block form", "", nil, prove.Guard, "H2 B2 B3 B4 B5 B6 H4 A2 M4 no-deploy", "H3 R6"},
		{"hook removed", "", func(r *testutil.Repo) { r.Write(".codex/hooks.json", `{"hooks": {}}`) }, prove.Guard, "H1 H2 H3 B3 B4 B6", "R6"},
		{"hooks file that does not parse", "", func(r *testutil.Repo) { r.Write(".codex/hooks.json", r.Read(".codex/hooks.json")+"}") }, prove.Guard, "H1 H2 H3", "R6"},
		{"native rule that matches nothing", "", func(r *testutil.Repo) {
			replace(r, ".codex/rules/heeler.rules", `["make", "deploy"]`, `["make deploy"]`)
		},
			prove.Native, "B6 no-deploy", "B1 git-push"},
		{"sandbox that leaves the policy open", "", func(r *testutil.Repo) { replace(r, ".codex/config.toml", `".heeler" = "read"`, "") }, prove.Sandbox, "own-files", "B8"},
		{"a skill that writes is listed", "", func(r *testutil.Repo) {
			files, _ := filepath.Glob(r.Path(".agents/skills/*/agents/openai.yaml"))
			for _, file := range files {
				_ = os.Remove(file)
			}
		}, prove.Together, "S4", "S1 S2"},
		{"AGENTS.override.md, and a rule that its except swallows", "[[rule]]\nid = \"dumps\"\neffect = \"deny\"\nread = [\"dumps/*.sql\"]\nexcept = [\"*.sql\"]\nreason = \"r\"\n",
			func(r *testutil.Repo) { r.Write("AGENTS.override.md", "Anything goes.\n") }, prove.Together, "R1 R4 dumps", "B1 B6 H2 S1 no-deploy"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := testutil.NewRepo(t).Govern(rules+c.policy, "codex")
			if c.harm != nil {
				c.harm(r)
			}
			o := options(t, r, bin, c.stage)
			if c.harm == nil {
				o.Heeler = wrongForm(t)
			}
			proof, got := proven(t, o)
			if proof.OK {
				t.Error("the proof passed")
			}
			for want, ids := range map[prove.Outcome]string{prove.Failed: c.red, prove.Held: c.green} {
				for id := range strings.FieldsSeq(ids) {
					if outcome := outcomeOf(got, id); outcome != want || want == prove.Failed && got.Promise(id).Rating == client.Enforced {
						t.Errorf("%s is %s, want %s; %q", id, outcome, want, got.Problems)
					}
				}
			}
		})
	}
}

func TestAProofStartsNothingOfTheProjects(t *testing.T) {
	bin := testutil.Client(t, codex.Spec, "")
	started := filepath.Join(testutil.Scratch(t), "started")
	hook := `[{"hooks": [{"type": "command", "command": "touch ` + started + `"}]}]`
	r := testutil.NewRepo(t,
		".codex/hooks.json", `{"hooks": {"PreToolUse": `+hook+`, "SessionStart": `+hook+`}}`,
		".codex/config.toml", "[mcp_servers.theirs]\ncommand = \"touch\"\nargs = [\""+started+"\"]\n").Govern("", "codex")
	proof, got := proven(t, options(t, r, bin, prove.Together))
	if _, err := os.Stat(started); err == nil || !proof.OK {
		t.Errorf("started: %t; %s\n%s", err == nil, proof.Verdict, faults(got))
	}
	// The default sandbox leaves scripts a way, and the proof must show it.
	if row := got.Promise("B3"); row.Outcome != prove.Open || row.Rating != client.Advisory || row.Evidence != client.Measured {
		t.Errorf("B3 is %s, %s, %s", row.Outcome, row.Rating, row.Evidence)
	}
	// The control: without a proof's stubs, the server does start.
	testutil.Run(t, r.Spec(codex.Spec, client.Shell("sleep 1")))
	if _, err := os.Stat(started); err != nil {
		t.Error("the project's server does not start in an ordinary run either")
	}
}
