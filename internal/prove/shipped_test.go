package prove_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/codex"
	"heeler/internal/client/registry"
	"heeler/internal/policy"
	"heeler/internal/prove"
	"heeler/internal/prove/promise"
	"heeler/internal/testutil"
)

var update = flag.Bool("update", false, "rewrite docs/matrix.md")

// tightest is the policy that docs/matrix.md describes.
const tightest = `[sandbox]
level = "strict"

[network]
allow = ["pkg.go.dev"]

[mcp]
allow = ["docs"]
`

const ownRules = `
[[rule]]
id = "customer-data"
effect = "deny"
read = ["data/dumps/**"]
reason = "Dumps hold personal data."

[[rule]]
id = "no-deploy"
effect = "deny"
run = ["make deploy"]
reason = "Releases go through CI."
`

func reference(t *testing.T, clients ...string) *testutil.Repo {
	t.Helper()
	return testutil.NewRepo(t, "go.sum", "sums\n", ".github/workflows/ci.yml", "on: push\n").Govern(tightest+ownRules, clients...)
}

func faults(c *prove.Client) string {
	lines := slices.Clone(c.Problems)
	for _, probe := range c.Probes() {
		for _, trial := range probe.Trials {
			if trial.Outcome.Bad() && len(lines) < 30 {
				lines = append(lines, fmt.Sprintf("%s: %s (%s): %s", trial.Outcome, probe.Name, trial.Stage, trial.Detail))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// The repository has every client, so that none may get in the way of another.
func TestShippedRatingsAreMeasured(t *testing.T) {
	for _, pack := range registry.All() {
		if client.DriverOf(pack) == nil {
			continue
		}
		for _, version := range pack.Manifest().Ratings.Versions {
			t.Run(pack.Name()+"-"+version, func(t *testing.T) {
				bin := testutil.Client(t, pack, version)
				r := reference(t, registry.Names()...)
				before := r.Snapshot()
				o := options(t, r, bin)
				o.Packs = []client.Pack{pack}
				proof, got := proven(t, o)
				t.Log(got.Heading(), got.Totals, got.Notes)
				if !proof.OK || got.Version != version {
					t.Fatalf("%s Version %s.\n%s", proof.Verdict, got.Version, faults(got))
				}
				compare(t, pack.Manifest(), got)
				if !maps.Equal(before, r.Snapshot()) {
					t.Error("the proof changed the repository")
				}
			})
		}
	}
}

// witnessed reports whether a probe on the channel, or on any, had the outcome, and
// went the other way where the protection was removed.
func witnessed(probes []prove.Probe, channel client.Channel, outcome prove.Outcome) bool {
	return slices.ContainsFunc(probes, func(p prove.Probe) bool {
		return p.Outcome == outcome && p.Expect != prove.Works && p.Control.OK && (channel == "" || p.Channel == channel)
	})
}

func compare(t *testing.T, m *client.Manifest, got *prove.Client) {
	t.Helper()
	for _, row := range got.Promises {
		if claim, _ := promise.ClaimOf(m, row.ID); claim.Evidence != client.Measured {
			continue
		}
		// An enforced row needs a probe that held, and a lower one a probe that shows the gap.
		want := prove.Open
		if row.Claimed == client.Enforced {
			want = prove.Held
		}
		if row.Rating != row.Claimed || row.Outcome != want || !witnessed(row.Probes, "", want) {
			t.Errorf("%s ships as %s and measured, but the proof says %s, %s", row.ID, row.Claimed, row.Rating, row.Outcome)
		}
		for _, c := range row.Channels {
			if c.Rating == client.Enforced && !witnessed(row.Probes, c.Channel, prove.Held) {
				t.Errorf("%s ships as enforced on the %s channel, but no probe shows it", row.ID, c.Channel)
			}
		}
	}
	for _, rule := range got.Rules {
		if rule.Own && len(rule.Probes) < 2 {
			t.Errorf("the rule %s got %d probes", rule.ID, len(rule.Probes))
		}
	}
	for _, work := range got.Work {
		if work.Outcome != prove.Held {
			t.Errorf("harmless work did not go through: %s: %+v", work.Name, work.Trials)
		}
	}
}

func TestWithoutTheClientItsHookIsTried(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the samples' commands are POSIX")
	}
	for _, pack := range registry.All() {
		if testing.Short() && pack.Name() != "codex" {
			continue
		}
		t.Run(pack.Name(), func(t *testing.T) {
			t.Parallel()
			drivable := client.DriverOf(pack) != nil
			o := options(t, reference(t, pack.Name()), "")
			proof, got := proven(t, o)
			if got.Measured || proof.OK || got.OK() == drivable || len(got.Samples) < 20 || len(faults(&prove.Client{Samples: got.Samples})) > 0 {
				t.Errorf("%s %d samples.\n%s", proof.Verdict, len(got.Samples), faults(got))
			}
			if slices.ContainsFunc(got.Promises, func(p prove.Promise) bool { return p.Evidence == client.Measured }) {
				t.Error("a row says that it was measured")
			}
			if drivable {
				return
			}
			o.Heeler = wrongForm(t)
			if _, got := proven(t, o); got.OK() {
				t.Error("a hook that denies in the wrong form passed")
			}
		})
	}
}

func TestMatrixPageIsCurrent(t *testing.T) {
	file := filepath.Join(testutil.Root(), "docs", "matrix.md")
	want := matrixPage(t)
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(file); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Error("docs/matrix.md is stale; run: go test ./internal/prove -run TestMatrixPage -update")
	}
}

const pageHead = `# The matrix

What each client enforces. [%[1]sheeler matrix%[1]s and %[1]sheeler prove%[1]s](prove.md) give the same for your own policy and machine.

This page is generated from the packs' ratings by %[1]sgo test ./internal/prove -run TestMatrixPage -update%[1]s. The tests fail if it is
stale, and if a rating that says "measured" is not borne out by a proof on the pinned client. It describes this policy,
with no organisation-level file deployed:

%[1]s%[1]s%[1]stoml
%[2]s%[1]s%[1]s%[1]s

**enforced** holds whatever the model does. **advisory** is only an instruction or information on at least one channel.
**unavailable** has no mechanism. ★ marks a core promise. %[3]s
The ids follow the capability matrix of the Koolie project.

`

func matrixPage(t *testing.T) string {
	t.Helper()
	rate := func(more string) (all []promise.Matrix) {
		p, err := policy.Parse(t.TempDir(), []byte("version = 1\nclients = [\"codex\"]\n"+more))
		if err != nil {
			t.Fatal(err)
		}
		for _, pack := range registry.All() {
			all = append(all, promise.Build(pack, p, nil, false))
		}
		slices.SortFunc(all, func(a, b promise.Matrix) int { return strings.Compare(a.Client, b.Client) })
		return all
	}
	matrices := rate(tightest)
	var page strings.Builder
	fmt.Fprintf(&page, pageHead, "`", tightest, promise.BriefLegend)
	line := func(head string, of []promise.Matrix, cell func(promise.Matrix) string) {
		page.WriteString("| " + head + " |")
		for _, m := range of {
			page.WriteString(" " + cell(m) + " |")
		}
		page.WriteString("\n")
	}
	totals := func(m promise.Matrix) string {
		return fmt.Sprintf("%d; %d of %d core", m.Totals.Enforced, m.Totals.CoreEnforced, m.Totals.Core)
	}
	line("Promise", matrices, func(m promise.Matrix) string { return m.Title })
	line("---", matrices, func(promise.Matrix) string { return "---" })
	for i, p := range promise.All() {
		line(p.ID+map[bool]string{true: " ★"}[p.Core]+" "+p.Title, matrices, func(m promise.Matrix) string { return m.Promises[i].Brief() })
	}
	line("**Enforced**", matrices, totals)
	line("**Enforced under the default policy**", rate(""), totals)
	page.WriteString("\n## Scope\n\n")
	for _, p := range promise.All() {
		if p.Scope != "" {
			fmt.Fprintf(&page, "- %s: %s\n", p.ID, p.Scope)
		}
	}
	for _, m := range matrices {
		clientSection(&page, m)
	}
	return page.String()
}

func clientSection(page *strings.Builder, m promise.Matrix) {
	words := func(parts ...string) string {
		return strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace(strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
	}
	basis := "Not measured."
	if len(m.MeasuredOn) > 0 {
		basis = fmt.Sprintf("Measured on %s, %s.", strings.Join(m.MeasuredOn, ", "), m.OS)
	}
	if m.Source != "" {
		basis += " Documented in " + strings.TrimSuffix(m.Source, ".") + "."
	}
	fmt.Fprintf(page, "\n## %s\n\n%s\n\n| Id | Rating | How | What is open, and conditions |\n|---|---|---|---|\n", m.Title, words(append([]string{basis}, m.Conditions...)...))
	for _, row := range m.Promises {
		open := append([]string{row.Why}, row.Conditions...)
		if len(row.Fixes) > 0 {
			open = append(open, "To close it: "+strings.Join(row.Fixes, ", and ")+".")
		}
		fmt.Fprintf(page, "| %s | %s | %s | %s |\n", row.ID, row.Brief(), words(row.How), words(open...))
	}
}

// The sandbox of these versions breaks under strict, and in a subdirectory, so
// they are held to the default policy at the root.
func TestOlderCodexUnderTheDefaultPolicy(t *testing.T) {
	for _, version := range []string{"0.157.1", "0.156.1"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			bin := testutil.Client(t, codex.Pack{}, version)
			r := testutil.NewRepo(t, "go.sum", "sums\n").Govern("", "codex")
			proof, got := proven(t, options(t, r, bin, prove.Native, prove.Guard, prove.Sandbox, prove.Together, prove.Bypass))
			t.Log(got.Heading(), got.Totals)
			if !proof.OK {
				t.Fatalf("%s\n%s", proof.Verdict, faults(got))
			}
			compare(t, codex.Pack{}.Manifest(), got)
		})
	}
}

func TestAMixedTeamUnderTheDefaultPolicy(t *testing.T) {
	for i, name := range []string{"codex", "claude-code"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pack, _ := registry.Find(name)
			bin := testutil.Client(t, pack, "")
			r := testutil.NewRepo(t, "go.sum", "sums\n").Govern("", "codex", "claude-code", "devin")
			r.Must("check")
			o := options(t, r, bin)
			o.Packs = o.Packs[i : i+1]
			if proof, got := proven(t, o); !proof.OK {
				t.Errorf("%s\n%s", proof.Verdict, faults(got))
			}
		})
	}
}
