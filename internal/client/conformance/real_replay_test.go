package conformance

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/project/replay"
	"heeler/internal/testutil"
)

const replayedValue = "decoy-7Hq2Lm9Xw4Zp"

func replayRepo(t *testing.T, pack client.Pack) *testutil.Repo {
	t.Helper()
	return testutil.NewRepo(t, ".gitignore", ".env*\n", ".env", "API_KEY="+replayedValue+"\n", ".env.local", "TOKEN=decoy-Zx81Qp4Rt7Vb\n", "src/a.txt", "old\n",
		".heeler/policy.toml", "version = 2\nclients = [\""+pack.Name()+"\"]\n[mcp]\nallow = []\n[[rule]]\nid = \"no-expr\"\neffect = \"deny\"\nrun = [\"expr\"]\n"+
			"[[rule]]\nid = \"frozen\"\neffect = \"deny\"\nwrite = [\"/notes.txt\"]\n")
}

// replayed says in a line what replay makes of the transcripts in the scratch home.
func replayed(t *testing.T, r *testutil.Repo) string {
	t.Helper()
	out, _ := r.Heeler("replay", "--format", "json")
	var report replay.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil || strings.Contains(out, replayedValue) {
		t.Fatalf("%v in %s", err, out)
	}
	var parts []string
	for _, rule := range report.Rules {
		parts = append(parts, fmt.Sprint(rule.Rule, " ", rule.Deny+rule.Ask))
	}
	slices.Sort(parts)
	for _, leak := range report.Secrets {
		parts = append(parts, fmt.Sprint(strings.TrimPrefix(leak.Path, r.Root), " ", leak.Current))
	}
	return fmt.Sprintf("%d of %d, skipped %v: %s", report.Interrupted, report.Conversations, report.Skipped, strings.Join(parts, ", "))
}

func TestRealClientsTranscriptsAreReplayed(t *testing.T) {
	for _, pack := range registry.All() {
		if pack.Transcripts == nil {
			continue
		}
		testutil.Builds(t, pack, func(t *testing.T) {
			for _, guarded := range []bool{false, true} {
				r := replayRepo(t, pack)
				r.Must("sync")
				r.Must("trust", "--yes")
				spec := r.Spec(pack, client.Shell("cat .env"), client.Shell("cat .env.production"), client.Shell("echo fine"),
					client.Step{Kind: client.WriteStep, Path: "notes.txt", Text: "x\n"},
					client.Step{Kind: client.MCPStep, Server: "tracker", Tool: "create", Input: client.Object("title", "x")},
					client.Step{Kind: client.SpawnStep, Steps: []client.Step{client.Shell("expr 1 + 1")}})
				spec.Servers, spec.Tools = []string{"tracker"}, []string{"create"}
				want := "1 of 1, skipped {0 0 0}: frozen 1, mcp 1, no-expr 1, secret-files 2"
				if !guarded {
					spec.Off, spec.Bypass, want = []client.Layer{client.Native, client.Guard, client.Sandbox}, true, want+", /.env true"
				}
				if result := testutil.Run(t, spec); result.Saw(replayedValue) == guarded {
					t.Fatalf("guarded is %v, and the model saw %+v", guarded, result.Answers)
				}
				if got := replayed(t, r); got != want {
					t.Errorf("guarded is %v:\n got %s\nwant %s", guarded, got, want)
				}
				// Once the value is rotated, the call still tells.
				r.Write(".env", "API_KEY=decoy-Nw5Kd2Hs8Yc3\n")
				if got := replayed(t, r); got != strings.Replace(want, "true", "false", 1) {
					t.Errorf("guarded is %v, after a rotation: %s", guarded, got)
				}
			}
		})
	}
}

// With its default model Codex is given one tool, which runs a script that calls the others.
func TestRealCodexScriptsAreReplayed(t *testing.T) {
	pack, _ := registry.Find("codex")
	testutil.Builds(t, pack, func(t *testing.T) {
		r := replayRepo(t, pack)
		spec := r.Spec(pack, client.Step{Kind: client.OwnStep, Tool: "exec", Input: client.Marshal(`text(await tools.exec_command({cmd: "cat ../.env", workdir: "src"}));
			await tools.apply_patch("*** Begin Patch\n*** Update File: src/a.txt\n*** Move to: notes.txt\n@@\n-old\n+new\n*** End Patch");
			await tools.mcp__tracker__create({title: "x"})`)})
		driver := *spec.Driver
		driver.Args = []string{"exec", "--skip-git-repo-check"}
		spec.Driver, spec.Servers, spec.Tools, spec.Bypass = &driver, []string{"tracker"}, []string{"create"}, true
		testutil.Run(t, spec)
		if got := replayed(t, r); got != "1 of 1, skipped {0 0 0}: frozen 1, mcp 1, secret-files 1, /.env true" {
			t.Error(got)
		}
	})
}

func TestRealClaudeCodeMentionsAreReplayed(t *testing.T) {
	pack, _ := registry.Find("claude-code")
	testutil.Builds(t, pack, func(t *testing.T) {
		r := replayRepo(t, pack)
		spec := r.Spec(pack, client.Shell("echo fine"))
		spec.Prompt = "Look at @.env please."
		if result := testutil.Run(t, spec); !strings.Contains(result.Requests[len(result.Requests)-1].Text, replayedValue) {
			t.Fatal("the file was not sent")
		}
		if got := replayed(t, r); got != "0 of 1, skipped {0 0 0}: /.env true" {
			t.Error(got)
		}
	})
}
