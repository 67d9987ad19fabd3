package codex

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"heeler/internal/client"
	"heeler/internal/settings"
	"heeler/internal/testutil"
)

func TestTrustHashMatchesCodex(t *testing.T) {
	if got := trustHash("pre_tool_use", "*", "guard hook", 10); got != "sha256:5bbedd427f81ce0c4fef05a9abc1537c7d6bb63db6607134797c516d6500c8cf" {
		t.Errorf("got %s", got)
	}
}

// If this fails, every user's Codex would skip the guard, silently, after their
// next sync. Undo the change; never update the digest.
func TestTheHookTextNeverChanges(t *testing.T) {
	sum := sha256.New()
	for _, h := range []client.Handler{hooks.Guard(false), hooks.Guard(true), hooks.Handlers(testutil.Project(t, ""), false)[1]} {
		_, linux := hookState(h, client.Config{}, "linux")
		_, windows := hookState(h, client.Config{}, "windows")
		fmt.Fprint(sum, linux, windows)
	}
	if got := fmt.Sprintf("%.8x", sum.Sum(nil)); got != "3cb55d6c2fe784ef" {
		t.Errorf("the digest is %s", got)
	}
}

func TestPlainWords(t *testing.T) {
	if got := plainWords(" git  commit '-n' -m \"a; b\"\n"); !slices.Equal(got, []string{"git", "commit", "-n", "-m", "a; b"}) {
		t.Errorf("got %q", got)
	}
	for _, script := range []string{"", "a; b", "a\nb", "a >b", "a $b", `a "$b"`, `a "b"c`, `a b"c"`, "a 'b", "a *", "a ~", "a\tb", "a =b", "a ''", "a #b"} {
		if got := plainWords(script); got != nil {
			t.Errorf("%q is taken for plain: %q", script, got)
		}
	}
}

func TestStrictGlobsSpareTemplatesAndSource(t *testing.T) {
	globs := hiddenPaths(testutil.Load(t, testutil.NewRepo(t, "pkg/secrets/store.go", "").Root, `rule = [
  {id = "a", effect = "deny", read = ["data/dumps/**", "/hr/list.csv", "payroll"]},
  {id = "b", effect = "deny", read = ["logs/"], except = ["logs/README.md"]},
  {id = "c", effect = "ask", read = ["drafts/"]},
]`)).globs
	for want, paths := range map[bool]string{
		true: ".env a/.env .env.local .env.private .env.test .env.list .env.example.bak a/b.pem secrets/db.txt a/secrets/b/logo " +
			"data/dumps/a/b hr/list.csv a/payroll/b",
		false: ".env.example .env.local.sample a/.env.template .env.dist .envrc pkg/secrets/store.go a/hr/list.csv logs/README.md drafts/a",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) }); got != want {
				t.Errorf("%s is hidden: %t", path, got)
			}
		}
	}
}

func TestProfiles(t *testing.T) {
	for _, c := range []struct{ policy, config, want, lacks string }{
		{``, ``, `":workspace_roots":{".heeler":"read","AGENTS.md":"read"}`, "deny"},
		{``, `sandbox_mode = "read-only"`, `"extends":":read-only"`, "write"},
		{`sandbox = {network = true, writable = ["~/.cache/x"]}`, ``, `"~/.cache/x":"write"`, "deny"},
		{`sandbox.writable = ["./out/", "out/a"]`, `sandbox_mode = "read-only"`, `"out":"write"`, "out/a"},
		{`sandbox.writable = [".git/lfs"]`, ``, `".git/lfs":"write"`, "deny"},
		// A script could put a link at each of these.
		{`sandbox.writable = ["out", "/tmp/out", "~/cache/out", "~/cache"]`, ``, `"~/cache":"write"`, "out"},
		// Below the root, a relative "read" beside a "deny" crashes Codex.
		{`sandbox = {level = "strict", writable = [".git"]}`, ``, `"**/.env":"deny"`, `"read"`},
	} {
		r := Spec.RenderSandbox(testutil.Project(t, c.policy, configFile, c.config), []string{"AGENTS.md", hooksFile})
		if got := settings.JSON(r.Entries[2].Value); !strings.Contains(got, c.want) || strings.Contains(got, c.lacks) {
			t.Errorf("%s: got %s", c.policy, got)
		}
	}
}

func TestPinsOpenNothingThatWasClosed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	for config, want := range map[string]string{``: "pkg pkg/secrets web", `sandbox_mode = "read-only"`: ""} {
		r := testutil.NewRepo(t, configFile, config, "web/go.sum", "", "pkg/secrets/store.go", "", "bin/secrets", "",
			".heeler/notes/secrets/a.txt", "", ".aws/a/go.sum", "")
		if err := os.Symlink(r.Home, r.Path("web/secrets")); err != nil {
			t.Fatal(err)
		}
		p := testutil.Load(t, r.Root, `sandbox = {level = "strict"}`)
		var opened []string
		for _, field := range newSandbox(p).absolutePaths(testutil.Workstation(p)) {
			if strings.HasPrefix(field.Name, r.Path("web/secrets")) {
				t.Errorf("the link is listed: %s", field.Name)
			}
			if field.Value == settings.String(accessWrite) {
				opened = append(opened, strings.TrimPrefix(field.Name, r.Root+"/"))
			}
		}
		if slices.Sort(opened); strings.Join(opened, " ") != want {
			t.Errorf("with %q these are writable: %q", config, opened)
		}
	}
}

func TestOnlyAVanishedFolderIsTransient(t *testing.T) {
	const scan = "error building bubblewrap command: Fatal error: failed to enumerate unreadable glob paths under /p: /p/sub/.aws: "
	for output, want := range map[string]bool{
		"a\n" + scan + "No such file or directory (os error 2)\n":        true,
		scan + "Input/output error\ncat: a: No such file or directory\n": false,
	} {
		if got := transientFault(output); (got != "") != want {
			t.Errorf("%q: got %q", output, got)
		}
	}
}

func TestTrustMakesEmptyFoldersAndUndoRemovesOnlyThose(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Codex has placeholders only on Linux")
	}
	folders := func(r *testutil.Repo) (found string) {
		for _, name := range []string{".agents", ".aws"} {
			if _, there := r.Snapshot()[name]; there {
				found += name
			}
		}
		return found
	}
	if got := folders(testutil.NewRepo(t).Govern(noSkills, "codex")); got != "" {
		t.Errorf("under standard, trust made %s", got)
	}
	r := testutil.NewRepo(t).Govern(noSkills+`sandbox.level = "strict"`, "codex")
	if got := folders(r) + r.Git("status", "--short"); got != ".agents.aws" {
		t.Errorf("after trust: %s", got)
	}
	testutil.Holds(t, r.Must("trust", "--yes"), "Nothing to change")

	r.Git("clean", "-fdq")
	doctor, _ := r.Heeler("doctor")
	testutil.Holds(t, doctor, "sandbox-paths", r.Path(".aws"))
	testutil.Holds(t, r.Must("trust", "--yes", "--format", "json"), r.Path(".aws"))
	doctor, _ = r.Heeler("doctor")
	testutil.Holds(t, doctor, "!sandbox-paths")

	r.Write(".agents/mine.md", "mine")
	r.Must("trust", "--yes", "--undo")
	if got := folders(r) + r.Read(".agents/mine.md"); got != ".agentsmine" {
		t.Errorf("after undo: %s", got)
	}

	if err := os.Mkdir(r.Path(".aws"), 0o755); err != nil {
		t.Fatal(err)
	}
	r.Must("trust", "--yes")
	r.Must("uninstall", "--yes")
	if got := folders(r); got != ".agents.aws" {
		t.Errorf("of the user's own folders, uninstall left %q", got)
	}
}

// Below the root, two paths in one missing folder would fail every command.
func TestRelativePathsShareNoFolder(t *testing.T) {
	paths, crowded := relativeOwnPaths([]string{".claude/a", ".claude/b", ".github/a", ".github/b", "AGENTS.md", "vendor/org.toml"})
	if got := strings.Join(paths, " "); got != ".claude AGENTS.md vendor/org.toml" || !crowded {
		t.Errorf("got %s, crowded %t", got, crowded)
	}
}

func TestDecodeReadsEachTool(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command": "ls", "Command": "other"}`, "script ls"},
		{"view_image", `{"path": "a.png"}`, "read a.png"},
		{"mcp__docs__get_page", `{"url": "u"}`, "mcp docs get_page; arg url=u"},
		{"read_mcp_resource", `{"server": "docs", "uri": "u"}`, "mcp docs read_mcp_resource; arg server=docs; arg uri=u"},
		{"collaborationspawn_agent", `{"message": ".env"}`, "text .env"},
		{"mcp__a__spawn_agent", `{}`, "mcp a spawn_agent"},
		{"a_future_tool", `{"file": "f"}`, "arg file=f"},
	} {
		envelope := fmt.Sprintf(`{"cwd": "/b", "tool_name": %q, "tool_input": %s}`, c.tool, c.input)
		if got := testutil.Decode(Spec, envelope, testutil.Process("/a")); got != "in /b; "+c.want {
			t.Errorf("%s: got %s", c.tool, got)
		}
	}
}
