package claudecode

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/git"
	"heeler/internal/policy"
	"heeler/internal/settings"
	"heeler/internal/testutil"
)

const strictLevel = "[sandbox]\nlevel = \"strict\"\n"

func open(t *testing.T, r *testutil.Repo) *client.Project {
	t.Helper()
	p, err := policy.Load(r.Root)
	if err != nil {
		t.Fatal(err)
	}
	return &client.Project{Policy: p, Files: git.Open(r.Root)}
}

func listIn(r *testutil.Repo, key ...string) []string {
	return client.ReadConfig(git.Open(r.Root), settingsFile).Texts(key...)
}

// Committed settings and deployed managed files hold this text for years.
func TestTheHookTextNeverChanges(t *testing.T) {
	sum := sha256.New()
	p := testutil.Project(t, "")
	for _, h := range slices.Concat(hooks.Handlers(p, false), hooks.Handlers(p, true)) {
		fmt.Fprint(sum, settings.JSON(define(h)))
	}
	if got := fmt.Sprintf("%.8x", sum.Sum(nil)); got != "feeef213966cf150" {
		t.Errorf("the digest is %s", got)
	}
}

func TestPathsAreSpeltAsClaudeCodeReadsThem(t *testing.T) {
	for _, c := range []struct{ patterns, except, want string }{
		{"*.pem /hr/list.csv logs/ /out/** ~/.aws/", "", "**/*.pem /hr/list.csv **/logs/** /out/** ~/.aws/**"},
		{"*.{a,b}", "", "**/*.a **/*.b"},
		{".env.* *.key", "*.example", "**/.env.* **/*.key !**/.env*.example"},
		{"data/dumps/** /hr/", "data/dumps/README.md", "data/dumps/**/* /hr/** !data/dumps/**/*/ !data/dumps/README.md"},
		{"logs/", "*.md", "**/logs/**/* !**/logs/**/*/ !**/logs/**/*.md"},
		{"payroll", "payroll/README.md", "**/payroll **/payroll/**/* !**/payroll/ !**/payroll/**/*/ !payroll/README.md"},
		{"payroll", "*.md", "**/payroll **/payroll/**/* !**/payroll/ !**/payroll/**/*/ !**/payroll/**/*.md"},
		{"/payroll", "*.md", "payroll/**/* !payroll/**/*/ !payroll/**/*.md"},
		{"*.pem", "testdata/**", "**/*.pem !testdata/**/*"},
		{"*.pem", "testdata/certs", "**/*.pem !testdata/certs !testdata/certs/**/*"},
		// What cannot be carved is left to the guard.
		{"~/notes/ /*.csv a(1).txt", "*.md a.csv", ""},
	} {
		rules := translate(strings.Fields(c.patterns), strings.Fields(c.except), false).forTool("")
		if got := strings.NewReplacer("(", "", ")", "").Replace(strings.Join(rules, " ")); got != c.want {
			t.Errorf("%s except %s:\n got %s\nwant %s", c.patterns, c.except, got, c.want)
		}
	}
}

func TestOnlyDenialsBecomeNativeRules(t *testing.T) {
	r := testutil.NewRepo(t).Govern(`rule = [
  {id = "a", effect = "deny", run = ["make deploy"], reason = "x"},
  {id = "b", effect = "deny", fetch = ["*.example.com"], reason = "x"},
  {id = "c", effect = "deny", mcp = ["mail", "tracker/delete_*"], reason = "x"},
  {id = "d", effect = "ask", run = ["make clean"], reason = "x"},
]`, "claude-code")
	deny := listIn(r, "permissions", "deny")
	for _, want := range []string{"Bash(make deploy *)", "WebFetch(domain:*.example.com)", "mcp__mail", "mcp__tracker__delete_*", "Edit(/AGENTS.md)"} {
		if !slices.Contains(deny, want) {
			t.Errorf("%s is missing", want)
		}
	}
	for _, unwanted := range []string{"make clean", `"allow"`, `"ask"`, `"enabled"`} {
		if strings.Contains(r.Read(settingsFile), unwanted) {
			t.Errorf("the settings hold %s", unwanted)
		}
	}
}

func TestANegationNeverLiftsTheUsersOwnRule(t *testing.T) {
	r := testutil.NewRepo(t, settingsFile, `{"permissions": {"deny": ["Read(.env*)"]}}`).Govern(strictLevel, "claude-code")
	if text := r.Read(settingsFile); strings.Contains(text, ".env*.example") || !strings.Contains(text, "Read(!**/cacert.pem)") {
		t.Errorf("got %s", text)
	}
	r.Must("check")
}

func TestTheStrictSandbox(t *testing.T) {
	r := testutil.NewRepo(t, "api/go.sum", "", "pkg/secrets/store.go", "").Govern(strictLevel+`writable = ["~/.cache/go-build", ".git"]`, "claude-code")
	for key, want := range map[string]string{
		"filesystem.allowRead":  "./**/.env*.example ./**/secrets/**/*.go",
		"filesystem.allowWrite": "~/.cache/go-build",
		"filesystem.denyWrite":  "./.claude/agents ./.claude/rules ./.claude/settings.json ./.claude/skills ./.heeler ./AGENTS.md ./api/go.sum",
		"network.deniedDomains": "*",
	} {
		if got := strings.Join(listIn(r, strings.Split("sandbox."+key, ".")...), " "); got != want {
			t.Errorf("%s is %s", key, got)
		}
	}
	// Personal files, and the user's own text, change nothing that is generated.
	r.Write(localFile, "{}", "CLAUDE.local.md", "Mine.", ".claude/commands/a.md", "A.", sharedFile, "Ours.\n\n"+r.Read(sharedFile))
	before := r.Snapshot()
	if r.Must("sync"); !maps.Equal(before, r.Snapshot()) {
		t.Error("a second sync changed files")
	}
}

func TestImports(t *testing.T) {
	for text, want := range map[string]bool{
		"@AGENTS.md": true, "\ufeff@./AGENTS.md\r\n": true, "See `a` and @AGENTS.md for more": true, "**@AGENTS.md**": true,
		"`@AGENTS.md`": false, "```\n@AGENTS.md\n```": false, "<!-- @AGENTS.md -->": false, "@docs/AGENTS.md": false,
		"a@AGENTS.md": false, "See @AGENTS.md.": false, "@/AGENTS.md": false, "Text\n\n    @AGENTS.md\n": false,
	} {
		if got := importsShared("CLAUDE.md", text); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}
