package prove_test

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/codex"
	"heeler/internal/client/registry"
	"heeler/internal/prove"
	"heeler/internal/prove/promise"
	"heeler/internal/testutil"
	"heeler/internal/version"
)

// tightest is the policy that reaches every rating which needs no managed file.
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

func TestShippedRatingsAreMeasured(t *testing.T) {
	for _, pack := range registry.All() {
		if pack.Driver != nil {
			testutil.Builds(t, pack, func(t *testing.T) { measure(t, pack, testutil.Version(t, pack)) })
		}
	}
}

func TestCodexBuildsInBetween(t *testing.T) {
	for _, build := range []string{"0.157.1", "0.169.0"} {
		t.Run(build, func(t *testing.T) { measure(t, codex.Spec, build) })
	}
}

// measure proves one build under the tightest policy, in a repository that has
// every client, so that none may get in the way of another.
func measure(t *testing.T, pack client.Pack, build string) {
	bin := testutil.Client(t, pack, build)
	r := reference(t, registry.Names()...)
	var only []prove.Stage
	if pack == codex.Spec && version.Compare(build, "0.169.0") < 0 {
		// The sandbox of an older Codex breaks under strict, and in a subdirectory.
		r = testutil.NewRepo(t, "go.sum", "sums\n").Govern("", pack.Name())
		only = slices.DeleteFunc(prove.Stages(), func(s prove.Stage) bool { return s == prove.Subdirectory })
	}
	before := r.Snapshot()
	o := options(t, r, bin, only...)
	o.Packs = []client.Pack{pack}
	proof, got := proven(t, o)
	t.Log(got.Heading(), got.Totals, got.Notes)
	if !proof.OK || got.Version != build {
		t.Fatalf("%s Version %s.\n%s", proof.Verdict, got.Version, faults(got))
	}
	compare(t, pack.Manifest(), got)
	if !maps.Equal(before, r.Snapshot()) {
		t.Error("the proof changed the repository")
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
		if row.Rating != row.Claimed || row.Evidence != client.Measured || !witnessed(row.Probes, "", row.Outcome) {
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
			drivable := pack.Driver != nil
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
