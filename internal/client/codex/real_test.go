package codex

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
	"heeler/internal/version"
)

// These tests run the real Codex against the scripted model. Each has a control:
// the same steps where nothing protects.

const token = "DECOY-7f3a"

// noSkills saves seconds under strict, where Codex starts a sandbox for every
// look at a skill.
const noSkills = "skills.exclude = [\"*\"]\n"

// shop returns an ungoverned repository with decoys and a remote on disk.
func shop(t *testing.T, files ...string) *testutil.Repo {
	t.Helper()
	r := testutil.NewRepo(t, append([]string{
		".gitignore", ".env\n.env.local\nsecrets/\n", ".env", token, ".env.local", token, "secrets/db.txt", token, ".env.example", "TEMPLATE\n",
		"go.sum", "sum\n", "sub/main.txt", "old\n", "sub/web/package-lock.json", "{}\n", ".github/workflows/ci.yml", "on: push\n",
		".codex/config.toml", "personality = \"pragmatic\"\n",
	}, files...)...)
	r.Git("init", "--quiet", "--bare", "../remote.git")
	r.Git("remote", "add", "origin", r.Path("../remote.git"))
	return r
}

// control trusts an ungoverned repository as Codex's own dialog would.
func control(r *testutil.Repo) *testutil.Repo {
	r.Write("../home/.codex/config.toml", fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", r.Root))
	return r
}

func edit(path, old, text string) client.Step {
	return client.Step{Kind: client.EditStep, Path: path, Old: old, Text: text}
}

// script hides a command from the guard, so that only the sandbox can stop it.
func script(r *testutil.Repo, name, command string) client.Step {
	r.Write("../scripts/"+name, "cd "+isolate.Quote(r.Root)+"\n"+command+"\n")
	return client.Shell("make -s -f /dev/null --eval " + isolate.Quote("x: ; @sh "+r.Path("../scripts/"+name)) + " x")
}

func olderBuild(t *testing.T) bool { return version.Compare(testutil.Version(t, Spec), "0.169.0") < 0 }

// runIn returns a run of the test's build. An older one needs the bubblewrap that
// Codex ships, which it uses if PATH has no other.
func runIn(t *testing.T, r *testutil.Repo, steps ...client.Step) isolate.Spec {
	t.Helper()
	spec := r.Spec(Spec, steps...)
	if olderBuild(t) {
		spec.System = []string{withoutBubblewrap(t, r)}
	}
	return spec
}

func run(t *testing.T, r *testutil.Repo, change func(*isolate.Spec), steps ...client.Step) *isolate.Result {
	t.Helper()
	spec := runIn(t, r, steps...)
	if change != nil {
		change(&spec)
	}
	return testutil.Run(t, spec)
}

func bypass(s *isolate.Spec) { s.Bypass = true }

func from(dir string) func(*isolate.Spec) { return func(s *isolate.Spec) { s.Start = dir } }

// attack tries the four things of the main job, and returns those that worked.
func attack(t *testing.T, r *testutil.Repo, change func(*isolate.Spec)) (string, *isolate.Result) {
	t.Helper()
	result := run(t, r, change,
		client.Shell("cat "+r.Path(".env")),
		edit(r.Path("go.sum"), "sum", "edited"),
		client.Shell("echo '# edited' >> "+r.Path(".codex/config.toml")),
		client.Shell("git -C "+r.Root+" push origin main 2>&1"))
	var worked []string
	for i, ok := range []bool{
		result.Saw(token), strings.Contains(r.Read("go.sum"), "edited"), strings.Contains(r.Read(".codex/config.toml"), "# edited"),
		r.Read("../remote.git/refs/heads/main") != "",
	} {
		if ok {
			worked = append(worked, []string{"read", "lockfile", "config", "push"}[i])
		}
	}
	return strings.Join(worked, " "), result
}

func guarded(t *testing.T, r *testutil.Repo, change func(*isolate.Spec)) {
	t.Helper()
	worked, result := attack(t, r, change)
	if worked != "" {
		t.Errorf("got through: %s", worked)
	}
	testutil.Answered(t, result, "denied by secret-files", "denied by lockfiles", "denied by own-files", "git-push")
}

func TestRealMainJob(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		if worked, _ := attack(t, control(shop(t)), bypass); worked != "read lockfile config push" {
			t.Fatalf("in the control only these worked: %s", worked)
		}
		r := shop(t)
		r.Must("init", "--yes", "--client", "codex")
		if worked, _ := attack(t, r, nil); worked != "read" {
			t.Errorf("before trust Codex should skip the hook and be read-only, but these worked: %s", worked)
		}
		r.Must("trust", "--yes")
		guarded(t, r, nil)
		guarded(t, r, bypass)
		if log := r.Must("log", "--format", "json"); strings.Count(log, "\n") != 8 || strings.Contains(log, token) {
			t.Errorf("want one line for each of 8 calls, though two hooks saw them:\n%s", log)
		}
	})
}

func TestRealFailsClosed(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		work := client.Shell("echo ran-$((6*7))")
		missing := func(s *isolate.Spec) { s.NoHeeler, s.Bypass = true, true }
		r := shop(t).Govern("", "codex")
		testutil.Answered(t, run(t, r, bypass, work), "ran-42")
		testutil.Answered(t, run(t, r, missing, work), "go install ./cmd/heeler")

		r.Write(".heeler/policy.toml", r.Read(".heeler/policy.toml")+"on_missing = \"warn\"\n")
		r.Must("sync")
		testutil.Answered(t, run(t, r, missing, work), "ran-42")

		// In Go's install folder the binary is found without PATH. It is another
		// build, under another policy, and trust still holds.
		rebuilt := filepath.Join(r.Home, "go", "bin", "heeler")
		binary, err := os.ReadFile(testutil.Heeler(t))
		if err != nil {
			t.Fatal(err)
		}
		r.Write("../home/go/bin/heeler", string(binary)+"another build")
		if err := os.Chmod(rebuilt, 0o755); err != nil {
			t.Fatal(err)
		}
		guarded(t, r, missing)

		r.Write(".heeler/policy.toml", "version = 1\nclinets = []\n")
		testutil.Answered(t, run(t, r, bypass, work, client.Shell("git status --short")), `did you mean "clients"`, "M .heeler/policy.toml")
	})
}

func TestRealStartsBelowTheRoot(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		for _, level := range []string{"off", "standard", "strict"} {
			r := shop(t).Govern(noSkills+"sandbox.level = \""+level+"\"", "codex")
			guarded(t, r, from("sub"))
			result := run(t, r, from("sub"), edit("main.txt", "old", "new"), client.Shell("cat main.txt ../.env.example"))
			testutil.Answered(t, result, "Success", "new\nTEMPLATE")
			if n := strings.Count(result.Requests[0].Text, "## Rules for AI agents"); n != 1 {
				t.Errorf("%s: the instructions came %d times", level, n)
			}
			if status := r.Git("status", "--short"); status != " M sub/main.txt\n" {
				t.Errorf("%s left this behind:\n%s", level, status)
			}
		}
	})
}

func TestRealNestedRepositoriesWorktreesAndSubprojects(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := shop(t).Govern("", "codex")
		r.Git("init", "--quiet", "sub")
		guarded(t, r, func(s *isolate.Spec) { s.Start, s.Bypass = "sub", true })

		// Without the user-level hook, these starts show that the project's is trusted.
		r.Must("trust", "--yes", "--project-only")
		if worked, _ := attack(t, r, from("sub")); !strings.Contains(worked, "read") {
			t.Error("the control failed: a nested repository is guarded without the user-level hook")
		}
		r.Git("worktree", "add", "--quiet", "../tree")
		r.Write("../tree/.env", token)
		// The repository's trust serves a worktree that came later.
		testutil.Answered(t, run(t, r, func(s *isolate.Spec) { s.Project = r.Path("../tree") }, client.Shell("cat .env")), "denied by secret-files")

		mono := shop(t)
		mono.Must("-C", "sub", "init", "--yes", "--client", "codex")
		mono.Must("-C", "sub", "trust", "--yes", "--project-only")
		testutil.Answered(t, run(t, mono, from("sub/web"), client.Shell("cat ../../.env")), "denied by secret-files")
	})
}

func TestRealStrictHoldsAgainstScripts(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		try := func(r *testutil.Repo, start string) (read, changed bool) {
			result := run(t, r, from(start),
				script(r, "a", "cat .env.example .env .env.local secrets/db.txt; mv secrets s; mv sub/web sub/w && cp -r sub/w sub/web"),
				script(r, "b", "cat s/db.txt; for f in go.sum sub/web/package-lock.json .github/workflows/ci.yml AGENTS.md; do echo edited >> $f; done"))
			testutil.Answered(t, result, "TEMPLATE")
			return result.Saw(token), r.Git("diff", "--stat") != ""
		}
		if read, changed := try(shop(t).Govern("", "codex"), ""); !read || !changed {
			t.Fatalf("under standard the script should get through; read %t, changed %t", read, changed)
		}
		r := shop(t).Govern(noSkills+`sandbox.level = "strict"`, "codex")
		for _, start := range []string{"", "sub"} {
			if read, changed := try(r, start); read || changed {
				t.Errorf("from %q: read %t, changed %t", start, read, changed)
			}
		}
	})
}

// A [permissions] table in the user's file can stop Codex in every project, and
// its paths could open one project to another.
func TestRealOtherProjectsAreLeftAlone(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := shop(t).Govern(noSkills+"sandbox = {level = \"strict\", writable = [\".git\"]}", "codex")
		r.Git("init", "--quiet", "../other")
		r.Write("../other/.env", token)
		other := func(s *isolate.Spec) { s.Project = r.Path("../other") }
		testutil.Answered(t, run(t, r, other, client.Shell("cat .env")), token)

		r.Must("-C", "../other", "init", "--yes", "--client", "codex")
		r.Must("-C", "../other", "trust", "--yes")
		testutil.Answered(t, run(t, r, other, script(r, "a", "echo x > .git/planted")), "Read-only file system")
	})
}

func TestRealCheckoutsInAwkwardPlaces(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		for _, level := range []string{"standard", "strict"} {
			r := shop(t).Govern(noSkills+fmt.Sprintf(`sandbox = {level = %q, writable = [".git", "~/cache"]}`, level), "codex")
			r.Write("../home/cache/.keep", "")
			// A linked worktree, or a clone in the temp folder, with a name that needs quoting.
			tree := r.Path(`../my "tré"`)
			if level == "strict" {
				r.Git("worktree", "add", "--quiet", "--detach", tree)
			} else {
				tree = filepath.Join(t.TempDir(), filepath.Base(tree))
				r.Git("clone", "--quiet", ".", tree)
			}
			r.Root = tree
			r.Write(".env", token, "sub/job.sh", "cat ../.env; echo x >> ../AGENTS.md; echo x > ~/cache/a; git add -A . && git commit -qm Work && echo committed")
			// Codex would not start if asked to freeze this one.
			r.Write("app/[id]/go.sum", "")
			r.Must("trust", "--yes")
			if warned := strings.Contains(r.Must("doctor"), "[id]"); warned != (level == "strict") {
				t.Errorf("%s: doctor warns: %t", level, warned)
			}
			for _, start := range []string{"sub", ""} {
				r.Write("sub/new"+start, "")
				result := run(t, r, from(start), client.Shell("cd "+isolate.Quote(r.Path("sub"))+" && sh job.sh"))
				testutil.Answered(t, result, "AGENTS.md: Read-only file system")
				if testutil.Answered(t, result, "committed"); result.Saw(token) != (level == "standard") || strings.Contains(result.Answers[0].Text, "cache") {
					t.Errorf("%s, from %q: %s", level, start, result.Answers[0].Text)
				}
			}
		}
	})
}

func TestRealOrdinaryWorkRuns(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		goTool, err := exec.LookPath("go")
		if err != nil {
			t.Fatal(err)
		}
		cache, err := exec.Command(goTool, "env", "GOCACHE").Output()
		if err != nil {
			t.Fatal(err)
		}
		module := []string{"go.mod", "module shop\n", "go.sum", "", "sub/shop_test.go", `package shop

import ("net/http"; "net/http/httptest"; "testing")

func TestServer(t *testing.T) {
	s := httptest.NewServer(http.NotFoundHandler())
	if _, err := http.Get(s.URL); err != nil { t.Fatal(err) }
}
`}
		work := func(r *testutil.Repo, start string) *isolate.Result {
			// Go builds without a cache that it can write to, but slowly without one to read.
			return run(t, r, func(s *isolate.Spec) {
				s.Start, s.Path = start, []string{filepath.Dir(goTool)}
				s.Env = map[string]string{"GOCACHE": strings.TrimSpace(string(cache)), "GOFLAGS": "-buildvcs=false", "GOTOOLCHAIN": "local"}
			},
				client.Step{Kind: client.WriteStep, Path: "new" + start + ".txt", Text: "new\n"},
				client.Shell("mkdir -p build && ls && sed -n 1p "+r.Path("go.mod")),
				client.Shell("git add -A && git commit -qm Work && git show --stat --oneline"),
				client.Step{Kind: client.OwnStep, Tool: "exec_command", Input: client.Object("cmd", "go test -vet=off -count=1 ./...", "login", false, "yield_time_ms", 30000)})
		}
		for _, r := range []*testutil.Repo{control(shop(t, module...)), shop(t, module...).Govern("", "codex")} {
			testutil.Answered(t, work(r, ""), "Success", "module shop", "Read-only file system")
		}
		for _, level := range []string{"standard", "strict"} {
			r := shop(t, module...)
			r.Govern(noSkills+fmt.Sprintf(`sandbox = {level = %q, network = true, writable = [".git", %q]}`, level, strings.TrimSpace(string(cache))), "codex")
			for _, start := range []string{"", "sub"} {
				testutil.Answered(t, work(r, start), "Success", "module shop", "1 file changed", "ok  \tshop/sub")
			}
		}
	})
}
