//go:build unix

package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"heeler/internal/prove"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

// standIn writes a program that gives a version, notes its home, and then does
// what it is told.
func standIn(t *testing.T, r *testutil.Repo, then string) (bin string, homes func() []string) {
	t.Helper()
	bin, notes := r.Path("../stand-in"), r.Path("../homes")
	text := "#!/bin/sh\n[ \"$1\" = --version ] && echo codex-cli 9.9.9 && exit\necho \"$HOME\" >> " + isolate.Quote(notes) + "\n" + then + "\n"
	if err := isolate.WriteProgram(bin, text); err != nil {
		t.Fatal(err)
	}
	return bin, func() []string { return strings.Fields(r.Read("../homes")) }
}

func wantGone(t *testing.T, homes []string) {
	t.Helper()
	if len(homes) == 0 {
		t.Error("the client never started")
	}
	for _, home := range homes {
		if _, err := os.Stat(filepath.Dir(filepath.Dir(home))); err == nil {
			t.Errorf("the scratch folder of %s is left", home)
		}
	}
}

func TestProveShowsNothingWithAClientThatFailsOrHangs(t *testing.T) {
	for then, want := range map[string]string{"echo no licence >&2; exit 3": "exit code 3: no licence", "sleep 600": "hung"} {
		r := testutil.NewRepo(t).Govern("", "codex")
		bin, homes := standIn(t, r, then)
		out, code := r.Heeler("prove", "--bin", bin, "--timeout", "1s", "--format", "json", "--report", "proof.html")
		var proof prove.Proof
		if err := json.Unmarshal([]byte(out), &proof); err != nil || code != 1 {
			t.Fatalf("exit %d, %v\n%s", code, err, out)
		}
		c := proof.Clients[0]
		if c.Version != "9.9.9" || c.Totals.CoreEnforced > 0 || c.Promise("B6").Outcome != prove.Inconclusive || !strings.Contains(c.Problems[0], want) {
			t.Errorf("%s: %s, %q", c.Version, c.Totals, c.Problems)
		}
		if !strings.Contains(r.Read("proof.html"), "<h1>Failed. Core promises that do not hold: B1, B2, B3, B4, B5, B6</h1>") {
			t.Error("the report does not say that the proof failed")
		}
		wantGone(t, homes())
	}
}

func TestProveCleansUpOnCtrlC(t *testing.T) {
	r := testutil.NewRepo(t).Govern("", "codex")
	bin, homes := standIn(t, r, "sleep 600")
	cmd := r.Command(testutil.Heeler(t), "prove", "--bin", bin)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for i := 0; len(homes()) == 0 && i < 3000; i++ {
		time.Sleep(10 * time.Millisecond)
	}
	_ = cmd.Process.Signal(os.Interrupt)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("exit %d", cmd.ProcessState.ExitCode())
	}
	wantGone(t, homes())
}

func TestProveLeadsWithMissingTrust(t *testing.T) {
	r := testutil.NewRepo(t).Govern("", "codex")
	r.Must("trust", "--undo", "--yes")
	bin, _ := standIn(t, r, "exit 1")
	const headline = "Protection is not on for Codex CLI on this workstation."
	if out, code := r.Heeler("prove", "--bin", bin); code != 1 || !regexp.MustCompile(`^(Proving .*\n)*`+headline).MatchString(out) || !strings.Contains(out, "heeler trust") {
		t.Errorf("exit %d\n%s", code, out)
	}
	if out, _ := r.Heeler("prove", "--bin", bin, "--repo-only"); strings.Contains(out, headline) {
		t.Errorf("--repo-only looked at the workstation:\n%s", out)
	}
}

func TestProveRefusesBadInput(t *testing.T) {
	r := testutil.NewRepo(t).Govern("", "codex", "devin")
	for args, want := range map[string]string{
		"prove codx":                          `"codex"`,
		"prove gemini":                        "the policy does not name gemini",
		"prove --bin x":                       "name that client",
		"prove devin --bin x":                 "leave out --bin",
		"prove codex --bin missing":           "there is no program",
		"prove codex --bin README.md":         "gave no version",
		"prove codex --report nowhere/a.html": "there is no folder nowhere",
		"prove codex --timeout 0":             "above zero",
	} {
		if out, code := r.Heeler(strings.Fields(args)...); code != 2 || !strings.Contains(out, want) {
			t.Errorf("heeler %s: exit %d\n%s", args, code, out)
		}
	}
}

func TestAClientThatCannotBeRunProvesNothing(t *testing.T) {
	r := testutil.NewRepo(t).Govern("", "cursor")
	for i, args := range []string{"prove cursor", "prove"} {
		out, code := r.Heeler(strings.Fields(args + " --format json --report proof.html")...)
		var proof prove.Proof
		if err := json.Unmarshal([]byte(out), &proof); err != nil || code != 1 || proof.OK || strings.Contains(out, `"rating": "enforced"`) {
			t.Fatalf("heeler %s: exit %d, %v\n%s", args, code, err, out)
		}
		if c := proof.Clients[0]; c.Totals.Enforced+c.Totals.Documented.Enforced > 0 || c.Promise("B1").Claimed != "enforced" {
			t.Errorf("%s; B1 is claimed as %s", c.Totals, c.Promise("B1").Claimed)
		}
		if head := strings.TrimSpace(r.Git("rev-parse", "HEAD")); proof.Commit != head || proof.Modified != (i == 1) {
			t.Errorf("commit %q, modified %t", proof.Commit, proof.Modified)
		}
		if !strings.Contains(r.Read("proof.html"), "<h1>Not measured") {
			t.Error("the report does not say that nothing was measured")
		}
		r.Write(".heeler/notes.txt", "uncommitted")
	}
}
