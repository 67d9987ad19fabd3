package policy

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
)

const v2 = "version = 2\n"

// Verdicts and generated files follow from these tables, so they never change.
func TestVersionOneKeepsItsRules(t *testing.T) {
	sum := sha256.New()
	for _, r := range mustParse(t, v1+`presets = ["`+strings.Join(PresetNames(), `", "`)+`"]`).Rules {
		fmt.Fprintln(sum, r.ID, r.Effect, r.Read, r.Write, r.Run, r.Except, r.Core, r.Predicate, r.Native, r.OneYes, r.Summary, r.Reason, r.Instead)
	}
	if got := fmt.Sprintf("%.8x", sum.Sum(nil)); got != "c9629d52a74656aa" {
		t.Errorf("version 1's rules have changed (%s); give a preset's new table Only: 2", got)
	}
}

// Every later release must open this file with the same meaning.
func TestFormatTwoOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/format2.toml")
	if err != nil {
		t.Fatal(err)
	}
	p := mustParse(t, string(text), "vendor/org-policy.toml", strings.Replace(orgPolicy, v1, v2, 1))
	if p.Version != 2 || p.Holds(1) || p.Rule("database").Effect != action.Deny || p.Rule("git-push").Effect != action.Ask || !p.Rule("org-data").Locked ||
		len(p.Exceptions) != 2 || len(p.Signoffs) != 1 || p.Sandbox.Level != Strict || len(p.Network.Allow) != 2 || p.Project.Lint != "go vet" {
		t.Errorf("it was misread: %+v", p.Exceptions)
	}
}

func TestNoLayerShedsTheRulesOfAnothersVersion(t *testing.T) {
	for _, versions := range [][2]string{{v1, v2}, {v2, v1}} {
		p := mustParse(t, versions[0]+`extends = ["org.toml"]`, "org.toml", versions[1])
		if p.Rule("git-push").Effect != action.Deny || p.Rule("database") == nil {
			t.Errorf("%q over %q lost a rule", versions[0], versions[1])
		}
	}
}

func upgrade(t *testing.T, text string) *Upgraded {
	t.Helper()
	u, err := mustParse(t, text).Upgrade([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestUpgradeChangesOnlyTheNumber(t *testing.T) {
	for _, text := range []string{
		"version = @", "# version = 1\nclients = [\n'codex',\n]\n\t\"version\"=@ # 1 is ours\n[project]\ntest = 'version = 1'\n",
		"\ufeff# é\r\nversion = @\r\n\r\n", "# old\rversion = @\r",
	} {
		if u := upgrade(t, strings.Replace(text, "@", "1", 1)); string(u.Text) != strings.Replace(text, "@", "2", 1) || len(u.Notes) > 0 {
			t.Errorf("%q became %q, with %q", text, u.Text, u.Notes)
		}
	}
}

func TestAnExceptionFollowsTheRuleThatMoved(t *testing.T) {
	const approved = "\napproved_by = \"Lead\"\nexpires = 2027-06-30\nreason = \"It's \\\"ours\\\".\\n\""
	for exception, want := range map[string]string{
		`rule = "publish"` + "\nrun = ['terraform apply', 'npm publish']": `cloud [run "terraform apply"]`,
		`rule = "publish"` + "\nrun = ['gh auth token']":                  `secret-print [run "gh auth token"]`,
		`rule = "publish"` + "\nrun = ['npm publish', 'gh pr merge']":     "",
		`rule = "own-files"` + "\nwrite = ['CLAUDE.md', '.mcp.json']":     `project-rules [write "CLAUDE.md"]`,
		`rule = "own-files"` + "\nwrite = ['/.claude/skills/ours/**']":    `project-rules [write "/.claude/skills/ours/**"]`,
		`rule = "own-files"` + "\nwrite = ['/.claude/']":                  `project-rules [write "/.claude/"]`,
		`rule = "own-files"` + "\nwrite = ['/.git/hooks/']":               "",
	} {
		u, got := upgrade(t, v1+"[[exception]]\nid = \"e\"\neffect = \"allow\"\n"+exception+approved), ""
		for _, e := range u.Exceptions[1:] {
			if got += fmt.Sprint(e.Rule, " ", e.labelled()); e.Expires != u.Exceptions[0].Expires || e.ApprovedBy != "Lead" || e.Reason != u.Exceptions[0].Reason {
				t.Errorf("the copy differs: %+v", e)
			}
		}
		if got != want || len(u.Notes) != len(u.Exceptions)-1 {
			t.Errorf("%s\ngot %s with %q, want %s", exception, got, u.Notes, want)
		}
	}
	for text, note := range map[string]string{
		`exception = [{id = "e", rule = "publish", effect = "allow", run = ["helm"]}]`: "No copy could be added",
		`rule = [{id = "publish", locked = true}]`:                                     "moves to cloud, which is not",
	} {
		if u := upgrade(t, v1+text); !strings.Contains(strings.Join(u.Notes, " "), note) {
			t.Errorf("%s: got %q", text, u.Notes)
		}
	}
}

func TestUpgradeRefusesARuleWhoseNameIsNowTaken(t *testing.T) {
	text := v1 + `rule = [{id = "database", effect = "deny", run = ["psql"]}]`
	if _, err := mustParse(t, text).Upgrade([]byte(text)); err == nil || !strings.Contains(err.Error(), "choose another id") {
		t.Errorf("got %v", err)
	}
}

func TestAChangeOfVersionIsLooserEitherWay(t *testing.T) {
	const locked = `rule = [{id = "privilege", locked = true}]`
	for _, c := range []struct {
		old, now string
		want     []string
	}{
		{v1, v2, []string{"loosens git-push, network-tools"}},
		{v2, v1, []string{"loosens database, cloud"}},
		{v1 + locked, v2, []string{"loosens git-push", "privilege is no longer locked"}},
		{v1 + `extends = ["org.toml"]`, v2 + `extends = ["org.toml"]`, nil},
	} {
		got := mustParse(t, c.now, "org.toml", v1).Looser(mustParse(t, c.old, "org.toml", v1))
		if !slices.EqualFunc(got, c.want, func(e *Error, want string) bool { return strings.Contains(e.Message, want) }) {
			t.Errorf("from %q to %q: got %v", c.old, c.now, got)
		}
	}
}
