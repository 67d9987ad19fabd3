package promise_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"heeler/internal/client"
	"heeler/internal/client/codex"
	"heeler/internal/client/registry"
	"heeler/internal/policy"
	"heeler/internal/prove/promise"
)

func parse(t *testing.T, more string) *policy.Policy {
	t.Helper()
	p, err := policy.Parse(t.TempDir(), []byte("version = 1\nclients = [\"codex\"]\n"+more))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func row(rows []promise.Row, id string) promise.Row {
	return rows[slices.IndexFunc(rows, func(r promise.Row) bool { return r.ID == id })]
}

const (
	strict   = "[sandbox]\nlevel = \"strict\"\n"
	approved = "reason = \"r\"\napproved_by = \"Lead\"\nexpires = 2027-06-30\n"
)

func TestCatalogueIsTheContract(t *testing.T) {
	text, err := os.ReadFile("../../../../shared/promises.md")
	if err != nil {
		t.Skip("../shared is not beside the checkout")
	}
	if n := len(promise.All()); n != 35 {
		t.Errorf("%d promises, want 35", n)
	}
	for _, p := range promise.All() {
		star := map[bool]string{true: " ★"}[p.Core]
		if line := "| " + p.ID + star + " | " + p.Title + " |"; !strings.Contains(string(text), line) {
			t.Errorf("the contract has no row %q", line)
		}
	}
}

func TestEveryPackRatesEveryPromise(t *testing.T) {
	for _, pack := range registry.All() {
		if err := promise.Validate(pack.Manifest()); err != nil {
			t.Error(err)
		}
		drivable := pack.Driver != nil
		for _, row := range promise.Rate(pack.Manifest(), parse(t, ""), false) {
			if row.Evidence == client.Measured && !drivable {
				t.Errorf("%s says that %s was measured, but has no driver", pack.Name(), row.ID)
			}
		}
	}
}

func TestValidateFindsFaults(t *testing.T) {
	enforced := client.Grade{Rating: client.Enforced}
	for want, claim := range map[string]client.Claim{
		"how is missing":          {Grade: enforced, Evidence: client.Measured},
		"why is missing":          {Grade: client.Grade{Rating: client.Advisory}, Evidence: client.Measured, How: "x"},
		"enforced needs evidence": {Grade: enforced, Evidence: client.Unknown, How: "x"},
		"no need sandbx":          {Grade: client.Grade{Rating: client.Enforced, Needs: []client.Need{"sandbx"}}},
		"no channel web":          {Channels: map[client.Channel]client.Grade{"web": enforced}},
	} {
		m := &client.Manifest{Name: "x", Promises: map[string]client.Claim{"R1": claim}}
		if !slices.ContainsFunc(strings.Split(promise.Validate(m).Error(), "\n"), func(line string) bool {
			return strings.Contains(line, "R1: ") && strings.Contains(line, want)
		}) {
			t.Errorf("no fault %q", want)
		}
	}
}

func TestRatingsFollowThePolicy(t *testing.T) {
	for _, c := range []struct {
		name, policy, id string
		managed          bool
		want             client.Rating
		fix              string
	}{
		{"the weakest channel counts", "", "B3", false, client.Advisory, "heeler upgrade"},
		{"strict closes it", strict, "B3", false, client.Enforced, ""},
		{"no sandbox", "[sandbox]\nlevel = \"off\"\n", "B8", false, client.Advisory, `level = "standard"`},
		{"an open network", "[sandbox]\nnetwork = true\n", "B8", false, client.Advisory, "network = false"},
		{"a server that is not listed still starts", "[mcp]\nallow = [\"docs\"]\n", "X1", false, client.Advisory, ""},
		{"a script can create a file", strict, "B4", false, client.Advisory, "heeler upgrade"},
		{"a script writes unasked", "presets = [\"regulated\"]\n", "B7", false, client.Advisory, ""},
		{"a hook that only warns", "on_missing = \"warn\"\n", "H4", false, client.Advisory, "on_missing"},
		{"no managed file", "", "M2", false, client.Advisory, "heeler export codex"},
		{"a managed file", "", "M2", true, client.Enforced, ""},
		{"an exception", strict + "[[exception]]\nid = \"locks\"\nrule = \"secret-files\"\neffect = \"allow\"\n" + approved, "B3", false, client.Advisory, `"locks"`},
		{"fixtures are no exception", strict + "[[exception]]\nid = \"f\"\nrule = \"secret-files\"\neffect = \"allow\"\nread = [\"testdata/a.pem\"]\nreason = \"r\"\n", "B3", false, client.Enforced, ""},
		{"nothing closes it", strict, "X2", true, client.Unavailable, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := row(promise.Rate(codex.Spec.Manifest(), parse(t, c.policy), c.managed), c.id)
			fixes := strings.Join(got.Fixes, ";")
			if got.Rating != c.want || !strings.Contains(fixes, c.fix) || (fixes == "") != (c.fix == "") || (got.Why == "") != (c.want == client.Enforced) {
				t.Errorf("%s is %s, because %q, closed by %q", c.id, got.Rating, got.Why, fixes)
			}
		})
	}
}

func TestTheDefaultTotalsOfCodex(t *testing.T) {
	rows := promise.Rate(codex.Spec.Manifest(), parse(t, ""), false)
	var enforced []string
	for _, r := range rows {
		if r.Rating == client.Enforced {
			enforced = append(enforced, r.ID)
		}
	}
	if got, total := strings.Join(enforced, " "), promise.Count(rows); got != "R1 R2 R4 R6 S1 S2 S4 B1 B2 B6 B8 H1 H2 H3 H4" || total.Enforced != 15 || total.CoreEnforced != 3 {
		t.Errorf("%s: %s", total, got)
	}
}

func TestOnlyMeasuredRowsCount(t *testing.T) {
	var rows []promise.Row
	for _, evidence := range []client.Evidence{client.Measured, client.Documented, client.Documented, client.Unknown} {
		rows = append(rows, promise.Row{Promise: promise.Promise{Core: true}, Rating: client.Enforced, Evidence: evidence})
	}
	want := promise.Totals{Tally: promise.Tally{Enforced: 1, CoreEnforced: 1}, Core: 4, Documented: promise.Tally{Enforced: 2, CoreEnforced: 2}, Unknown: 1}
	if got := promise.Count(rows); got != want {
		t.Errorf("%+v", got)
	}
}

func TestThePolicyPicksTheWayAndItsConditions(t *testing.T) {
	m := &client.Manifest{Promises: map[string]client.Claim{"B7": {Channels: map[client.Channel]client.Grade{
		client.ScriptChannel: {Rating: client.Advisory, Why: "Open.", Or: []client.Grade{
			{Rating: client.Enforced, Needs: []client.Need{client.NeedStrict, client.NeedMCPList}, Lapses: []client.Lapse{client.InBypass}},
			{Rating: client.Enforced, Needs: []client.Need{client.NeedEveryWrite}, Conditions: []string{"Restored."}},
		}},
	}}}}
	const asks = "[[rule]]\nid = \"all\"\neffect = \"ask\"\nwrite = [\"**\"]\nreason = \"r\"\n"
	for text, want := range map[string]string{
		"":                             `advisory add a rule with effect = "ask" and write = ["**"]`,
		asks + "except = [\"*.md\"]\n": `advisory add a rule with effect = "ask" and write = ["**"]`,
		asks:                           "enforced Restored.",
		strict + "[mcp]\nallow = []\n": "enforced The script channel does not hold in the client's bypass mode.",
	} {
		r := row(promise.Rate(m, parse(t, text), false), "B7")
		if got := strings.Join(slices.Concat([]string{string(r.Rating)}, r.Fixes, r.Conditions), " "); got != want {
			t.Errorf("under %q: %s", text, got)
		}
	}
}

func TestNoFixIsOfferedThatWouldNotCloseTheGap(t *testing.T) {
	m := &client.Manifest{Promises: map[string]client.Claim{"B3": {Channels: map[client.Channel]client.Grade{
		client.ScriptChannel: {Rating: client.Enforced, Needs: []client.Need{client.NeedStrict}},
		client.MCPChannel:    {Rating: client.Unavailable},
	}}}}
	if got := row(promise.Rate(m, parse(t, ""), false), "B3"); got.Rating != client.Advisory || got.Fixes != nil {
		t.Errorf("B3 is %s, closed by %q", got.Rating, got.Fixes)
	}
}

func TestGapsAndSignoffs(t *testing.T) {
	p := parse(t, "[[signoff]]\nclient = \"codex\"\npromises = [\"B3\"]\n"+approved)
	signed := func(year int) (ids []string) {
		for _, gap := range promise.Unsigned(codex.Spec.Manifest(), p, time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)) {
			ids = append(ids, gap.ID)
		}
		return ids
	}
	if before, after := signed(2027), signed(2028); !slices.Equal(before, []string{"B4", "B5"}) || !slices.Equal(after, []string{"B3", "B4", "B5"}) {
		t.Errorf("gaps are %q before the expiry and %q after it", before, after)
	}
}

func TestEachRuleSaysWhyALayerDoesNotCarryIt(t *testing.T) {
	p := parse(t, "[[exception]]\nid = \"ship\"\nrule = \"publish\"\neffect = \"allow\"\nreason = \"r\"\n")
	m := promise.Build(codex.Spec, p, []client.Carry{{Rule: "git-push", Layer: client.Native, Note: "plain"}}, false)
	var got []string
	for _, rule := range m.Rules {
		for _, l := range rule.Layers {
			got = append(got, rule.ID+" "+string(l.Layer)+" "+l.String())
		}
	}
	for _, want := range []string{
		"git-push native yes: plain", "git-push guard yes", "git-push sandbox no: holds only paths",
		`secret-files sandbox no: needs level = "strict"`, "secret-content native no: needs the guard's logic",
		"mcp guard no: not in force without an [mcp] table", "publish guard no: lifted by the exception ship",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}
