package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"heeler/internal/action"
)

// parse reads a policy, and any files that it extends from pairs of name and text.
func parse(text string, files ...string) (*Policy, error) {
	return ParseWith("/project", []byte(text), func(file string) ([]byte, error) {
		if i := slices.Index(files, file); i >= 0 {
			return []byte(files[i+1]), nil
		}
		return nil, fs.ErrNotExist
	})
}

func mustParse(t *testing.T, text string, files ...string) *Policy {
	t.Helper()
	p, err := parse(text, files...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const v1 = "version = 1\n"

func formatOne(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/format1.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

const orgPolicy = v1 + "[[rule]]\nid = \"org-data\"\neffect = \"deny\"\nread = [\"hr/\"]\nlocked = true\n"

// Every later release must open this file with the same meaning.
func TestFormatOneOpensWhole(t *testing.T) {
	plain := formatOne(t)
	for name, text := range map[string]string{
		"plain": plain, "CR": strings.ReplaceAll(plain, "\n", "\r"),
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), "indented": strings.ReplaceAll(plain, "\n", "\n\t "),
	} {
		t.Run(name, func(t *testing.T) {
			p := mustParse(t, text, "vendor/org-policy.toml", orgPolicy)
			data, org := p.Rule("customer-data"), p.Rule("org-data")
			for what, ok := range map[string]bool{
				"clients":   slices.Equal(p.Clients, []string{"codex", "claude-code"}),
				"presets":   slices.Equal(p.Presets, []string{"go"}),
				"settings":  p.OnMissing == Warn && p.Sandbox.Level == Strict && p.Sandbox.Network && slices.Equal(p.Sandbox.Writable, []string{".git"}),
				"project":   p.Project == Project{Test: "go test ./...", Build: "go build", Lint: "go vet", SecurityContact: "Security lead"},
				"lists":     len(p.Network.Allow) == 2 && len(p.MCP.Allow) == 2 && p.SkipSkills[0] == "heeler-plan" && p.SkipAgents[0] == "reviewer",
				"rule":      data.Effect == action.Deny && data.Except[0] == "data/dumps/README.md" && !data.Core && data.Instead != "",
				"inherited": org.Core && org.Locked && org.Origin.File == "vendor/org-policy.toml",
				"exception": p.Exceptions[0].Decision() == action.Ask && p.Exceptions[0].Expires.String() == "2027-06-30",
				"sign-off":  len(p.Signoffs[0].Promises) == 2 && p.Signoffs[0].Expires.String() == "2027-06-30",
			} {
				if !ok {
					t.Errorf("%s was misread", what)
				}
			}
			if want := mustParse(t, plain, "vendor/org-policy.toml", orgPolicy).Hash; name != "indented" && p.Hash != want {
				t.Error("the hash depends on how the file was saved")
			}
		})
	}
}

func TestErrorsNameThePlaceAndTheWayOut(t *testing.T) {
	const rule = v1 + "[[rule]]\nid = \"r\"\neffect = \"deny\"\n"
	const exception = v1 + "[[exception]]\nid = \"e\"\neffect = \"allow\"\n"
	for _, c := range []struct{ text, want string }{
		{rule + `raed = ["x"]`, `.heeler/policy.toml:5:1: unknown key "raed" in [[rule]]; did you mean "read"?`},
		{v1 + `client = ["codex"]`, `:2:1: unknown key "client"; did you mean "clients"?`},
		{v1 + "[sandbx]\nlevel = \"off\"", `unknown key "sandbx"; did you mean "sandbox"?`},
		{v1 + "[[rules]]\nid = \"x\"", `unknown key "rules"; did you mean "rule"?`},
		{v1 + "[project]\non_missing = \"warn\"", `:3:1: unknown key "on_missing" in [project]; move it above the first table`},
		{v1 + "[sandbox]\nlevel = \"strikt\"", `:3:1: "strikt" is not valid for "level"; did you mean "strict"?`},
		{v1 + "[sandbox]\nnetwork = \"true\"", `:3:11: "network" must be true or false`},
		{v1 + "[sandbox]\nwritable = [\"*.log\"]", "sandboxes take no wildcards"},
		{v1 + `clients = "codex"`, `"clients" must be a list of quoted strings`},
		{v1 + `rule = "x"`, `"rule" must be a table that starts with [[rule]]`},
		{v1 + `presets = ["golang"]`, `did you mean "go"?`},
		{"", "start the file with `version = 2`"},
		{"version = 3\nfuture = true", "format 3 is newer"},
		{v1 + "requires = \"99.0.0\"\nfuture = true", ":2:1: this policy needs Heeler 99.0.0 or later"},
		{v1 + `requires = "soon"`, "is not a version"},
		{v1 + "<<<<<<< HEAD\n=======\n>>>>>>> x\n", ":2:1: a merge conflict"},
		{v1 + `level = "strict"`, `unknown key "level"; it belongs under [sandbox]`},
		{v1 + "[project]\n[project]", ":3:2: table project already exists; keep one"},
		{v1 + `sandbox.writable = [".codex"]`, "would let scripts change files that own-files protects"},
		{v1 + `sandbox.writable = [".git/hooks/x"]`, "own-files protects"},
		{v1 + `sandbox.writable = [".git", ".git/hooks"]`, "own-files protects"},
		{v1 + `sandbox.writable = ["~/.config"]`, "own-files protects"},
		{v1 + `sandbox.writable = ["/"]`, "name a narrower folder"},
		{rule + `read = ["$HOME/x"]`, `write "~/"`},
		{rule + `run = ["A=1 make"]`, "not a variable"},
		{exception + "rule = \"privilege\"\nread = [\"x\"]", "another kind of thing"},
		{v1 + "clients =\u00a0[]", ":2:10: there is a no-break space"},
		{v1 + "clients = [“codex”]", "curly quote"},
		{v1 + "x = " + strings.Repeat("[", 100000), "nest deeper"},
		{v1 + "[network]\nallow = [\"https://example.com\"]", "write a bare host"},
		{v1 + "[mcp]\nallow = [\"mcp__docs__get\"]", `write "server" or "server/tool"`},
		{rule, "covers nothing"},
		{rule + "read = [\"a\"]\nrun = [\"b\"]", "mixes kinds"},
		{rule + `read = ["../x"]`, `:5:1: "../x" in "read" can never match`},
		{rule + `write = ['data\dumps']`, "backslash"},
		{rule + `run = ["a | b"]`, "shell syntax"},
		{rule + "run = [\"a\"]\npredicate = \"git-push\"", `unknown key "predicate"`},
		{v1 + "[[rule]]\nid = \"r\"\neffect = \"allow\"\nrun = [\"a\"]", "write an [[exception]]"},
		{v1 + "[[rule]]\nid = \"git-push\"\neffect = \"ask\"", "cannot loosen"},
		{v1 + "[[rule]]\nid = \"lockfiles\"\neffect = \"deny\"\nwrite = [\"x\"]", "choose another id"},
		{exception + `rule = "git-psuh"`, `:5:1: there is no rule "git-psuh"; did you mean "git-push"?`},
		{exception + `rule = "git-push"`, `needs "approved_by" and "expires"`},
		{exception + "rule = \"git-push\"\napproved_by = \" \"\nexpires = 2027-01-01", `needs "approved_by" and "expires"`},
		{exception + `rule = "secret-files"`, `needs "approved_by" and "expires"`},
		{exception + "rule = \"secret-files\"\nread = [\"~/.ssh/\"]", `needs "approved_by" and "expires"`},
		{exception + "rule = \"publish\"\nexpires = \"30.06.2027\"", `:6:11: "30.06.2027" is not a date; write it as 2027-06-30`},
		{exception + "rule = \"publish\"\nexpires = 2027-02-30", ":6:"},
		{v1 + "[[signoff]]\nclient = \"codex\"", "a [[signoff]] needs"},
		{v1 + `extends = ["../org.toml"]`, "not a path inside the project"},
		{v1 + `extends = ["gone.toml"]`, `:2:1: cannot read "gone.toml"`},
		{v1 + `extends = [".heeler/policy.toml"]`, "extending itself"},
		{v1 + "extends = [\"org.toml\"]\n" + exception[len(v1):] + "rule = \"org-data\"\napproved_by = \"x\"\nexpires = 2027-01-01", "is locked"},
	} {
		if _, err := parse(c.text, "org.toml", orgPolicy); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.200q\ngot  %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestExceptionsThatNeedNoApprover(t *testing.T) {
	p := mustParse(t, v1+`exception = [
  {id = "a", rule = "secret-files", effect = "allow", read = ["testdata/*.pem"]},
  {id = "b", rule = "network-tools", effect = "ask"},
]`)
	if !p.Exceptions[0].FixturesOnly() || p.Exceptions[1].FixturesOnly() {
		t.Errorf("got %+v", p.Exceptions)
	}
}

func TestAHigherLayerOnlyTightens(t *testing.T) {
	org := v1 + `on_missing = "block"
sandbox = {level = "strict", network = false, writable = [".git"]}
network.allow = ["*.example.com"]
mcp.allow = ["docs", "tracker/get_*"]
rule = [{id = "git-push", locked = true}, {id = "ci-config", effect = "deny"}]`
	p := mustParse(t, v1+`extends = ["org.toml"]
presets = ["pull-requests"]
on_missing = "warn"
sandbox = {level = "off", network = true, writable = [".git", "~/x"]}
network.allow = ["a.example.com", "example.org"]
mcp.allow = ["docs/search", "tracker", "tracker/get_issue"]`, "org.toml", org)

	if p.OnMissing != Block || p.Sandbox.Level != Strict || p.Sandbox.Network || !slices.Equal(p.Sandbox.Writable, []string{".git"}) {
		t.Errorf("settings were loosened: %v %+v", p.OnMissing, p.Sandbox)
	}
	if !slices.Equal(p.Network.Allow, []string{"a.example.com"}) || !slices.Equal(p.MCP.Allow, []string{"docs/search", "tracker/get_issue"}) {
		t.Errorf("lists were widened: %v %v", p.Network, p.MCP)
	}
	if len(p.Overruled) != 7 || len(p.Presets) > 0 {
		t.Errorf("not every overruled setting is reported: %v", p.Overruled)
	}
	if !p.Rule("git-push").Locked || p.Rule("ci-config").Effect != action.Deny {
		t.Error("the organisation could not raise a built-in rule")
	}
}

func TestWhatAnOrganisationCallsForNeedsAnApprover(t *testing.T) {
	for _, rule := range []string{"every-write", "network-tools", "web-fetch", "mcp"} {
		exception := `exception = [{id = "a", effect = "allow", rule = "` + rule + `"}]`
		mustParse(t, v1+"presets = [\"regulated\"]\n"+exception)
		if _, err := parse(v1+"extends = [\"org.toml\"]\n"+exception, "org.toml", v1+`presets = ["regulated"]`); err == nil || !strings.Contains(err.Error(), "approved_by") {
			t.Errorf("%s: got %v", rule, err)
		}
	}
}

func TestAPresetsEmptyListIsTheProjectsToFill(t *testing.T) {
	p := mustParse(t, v1+"presets = [\"regulated\"]\nnetwork.allow = [\"pkg.go.dev\"]")
	if !slices.Equal(p.Network.Allow, []string{"pkg.go.dev"}) || p.MCP == nil || p.Sandbox.Level != Strict || len(p.Overruled) > 0 {
		t.Errorf("got %+v, %+v, %v", p.Network, p.MCP, p.Sandbox)
	}
}

func TestEmbeddedRulesAreValidAndWorded(t *testing.T) {
	p := mustParse(t, v1+`presets = ["`+strings.Join(PresetNames(), `", "`)+`"]`)
	for _, rule := range p.Rules {
		r := &report{}
		if r.targets(Spot{}, rule.Targets); len(r.errs) > 0 || rule.Summary == "" || rule.Reason == "" || rule.Instead == "" {
			t.Errorf("%s: %v, or a text is missing", rule.ID, r.errs)
		}
	}
	var core []string
	for _, id := range mustParse(t, v1).RuleIDs() {
		if p.Rule(id).Core {
			core = append(core, id)
		}
	}
	if want := []string{"secret-files", "own-files", "ci-config", "lockfiles", "git-push", "wide-delete", "privilege"}; !slices.Equal(core, want) {
		t.Errorf("the core rules are %v", core)
	}
}

func TestADateHoldsToTheEndOfItsDayInUTC(t *testing.T) {
	d := mustParse(t, v1+`exception = [{id = "a", rule = "publish", effect = "ask", expires = "2027-06-30"}]`).Exceptions[0].Expires
	end := time.Date(2027, 7, 1, 0, 0, 0, 0, time.UTC)
	if d.Passed(end.Add(-time.Second)) || !d.Passed(end) || d.Near(end.AddDate(0, 0, -31)) || !d.Near(end.AddDate(0, 0, -30)) || (Date{}).Passed(end) {
		t.Errorf("%v ends at the wrong moment", d)
	}
}

func TestRootsLooksPastNestedRepositories(t *testing.T) {
	top := t.TempDir()
	inner := filepath.Join(top, "a", "b")
	for _, file := range []string{filepath.Join(top, File), filepath.Join(inner, File), filepath.Join(inner, ".git", "HEAD"), filepath.Join(top, "a", Dir)} {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	// a/.heeler is an empty file, as a sandbox leaves one.
	if got := Roots(filepath.Join(inner, "c")); !slices.Equal(got, []string{inner, top}) {
		t.Errorf("got %v", got)
	}
}

func TestAddNamesKeepsEveryOtherByte(t *testing.T) {
	for _, c := range [][2]string{
		{v1 + "clients = [\"a\"] # ours\n", v1 + "clients = [\"a\", \"b\"] # ours\n"},
		{v1 + "clients = [ ]\n", v1 + "clients = [\"b\" ]\n"},
		{"\ufeffclients = [\r\n  'a', # ]\r\n]\r\n", "\ufeffclients = [\r\n  'a', \"b\", # ]\r\n]\r\n"},
		{"# top\r\nversion = 1\r\n[x]\r\nclients = []\r\n", "# top\r\nversion = 1\r\nclients = [\"b\"]\r\n[x]\r\nclients = []\r\n"},
		{"version = 1", "version = 1\nclients = [\"b\"]"},
	} {
		if got := string(AddNames([]byte(c[0]), "clients", []string{"b"})); got != c[1] {
			t.Errorf("got %q, want %q", got, c[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(formatOne(f))
	f.Add(v1 + `rule = [{id = "a", effect = "ask", run = ["x"], bad.key = 1}]`)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parse(text, "vendor/org-policy.toml", orgPolicy)
		if err != nil {
			for _, e := range Errors(err) {
				if e.File == "" || e.Message == "" {
					t.Errorf("an error has no place or no message: %v", e)
				}
			}
			return
		}
		if p.Rule(SecretFiles).Effect != action.Deny || len(p.Looser(p)) > 0 {
			t.Error("the policy lost a built-in rule, or is looser than itself")
		}
	})
}
