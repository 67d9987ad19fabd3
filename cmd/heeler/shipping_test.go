package main

import (
	goversion "go/version"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"golang.org/x/mod/modfile"

	"heeler/internal/testutil"
	"heeler/internal/version"
)

// build runs a command with the real Go environment.
func build(t *testing.T, dir string, env []string, args ...string) {
	t.Helper()
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("this builds Heeler again and needs a Unix shell")
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

// mainJob checks that the heeler in ~/.local/bin governs the repository, through
// the hook's own command line.
func mainJob(t *testing.T, r *testutil.Repo) {
	t.Helper()
	out, code := shell(t, r, `
~/.local/bin/heeler trust --yes
hook=$(sed -n 's/^ *"command": "\(.*\)",$/\1/p' .codex/hooks.json | head -n 1 | sed 's/\\"/"/g')
echo '{"tool_name": "Bash", "tool_input": {"command": "cat .env"}}' | sh -c "$hook"`, "PATH="+testutil.Tools())
	if code != 0 || !strings.Contains(out, "denied by secret-files") {
		t.Errorf("exit %d\n%s", code, out)
	}
}

func TestGoInstallFromAClone(t *testing.T) {
	if _, err := os.Stat(filepath.Join(testutil.Root(), ".git")); err != nil {
		t.Skip("the source tree is not a git checkout")
	}
	r := exampleRepo(t)
	build(t, r.Home, nil, "git", "clone", "--quiet", "file://"+testutil.Root(), "source")
	build(t, filepath.Join(r.Home, "source"), []string{"GOBIN=" + r.Home + "/.local/bin", "CGO_ENABLED=0"}, "go", "install", "-trimpath", "./cmd/heeler")
	if out, code := shell(t, r, "rm -rf ~/source; ~/.local/bin/heeler init --yes --client codex; git add .; ~/.local/bin/heeler check"); code != 0 {
		t.Fatal(out)
	}
	mainJob(t, r)
}

func decodeYAML(t *testing.T, file string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(sources(t, "^"+file+"$")[file]), into); err != nil {
		t.Fatal(err)
	}
}

// loosen commits a policy that permits more, and returns the commit before it.
func loosen(r *testutil.Repo) string {
	base := strings.TrimSpace(r.Git("rev-parse", "HEAD"))
	r.Write(".heeler/policy.toml", r.Read(".heeler/policy.toml")+"sandbox.network = true\n")
	r.Must("sync")
	r.Commit()
	return base
}

func TestAReleaseServesAgentsAndGitLab(t *testing.T) {
	r := exampleRepo(t)
	releases := filepath.Join(r.Home, "releases")
	build(t, testutil.Root(), nil, "go", "run", "./tools/release", "-out", releases, "-formats", "archive", "-only", runtime.GOOS+"/"+runtime.GOARCH)
	r.Write("ci/install-locked.sh", sources(t, "install-locked.sh$")["integrations/install-locked.sh"])
	r.Govern("", "codex").Must("trust", "--yes", "--undo")
	env := []string{"PATH=" + testutil.Tools(), "HEELER_RELEASES=" + releases}

	_, section, _ := strings.Cut(pages(t)["docs/rollout.md"], "## Cloud and CI agents")
	recipe := blocks(section, "sh")[0]
	if out, code := shell(t, r, recipe, env...); code != 0 || !strings.Contains(out, "Protection is on") {
		t.Fatalf("exit %d\n%s", code, out)
	}
	mainJob(t, r)
	archive := filepath.Join(releases, "v"+version.Current, "*.tar.gz")
	if out, _ := shell(t, r, "tar -tzf "+archive); !strings.Contains(out, "man/man1/heeler-sync.1") || !strings.Contains(out, "completions/_heeler") {
		t.Errorf("the archive holds:\n%s", out)
	}

	var gitlab struct {
		Heeler struct {
			Script []string
			Rules  []struct{ If string }
		}
	}
	decodeYAML(t, "integrations/gitlab-ci.yml", &gitlab)
	if rules := gitlab.Heeler.Rules; len(rules) == 0 || rules[0].If != `$CI_PIPELINE_SOURCE == "merge_request_event"` {
		t.Errorf("the job does not run on merge requests: %v", rules)
	}
	job := strings.Join(gitlab.Heeler.Script, "\n")
	r.Git("remote", "add", "origin", r.Root)
	base := loosen(r)
	if out, code := shell(t, r, job, env...); code != 0 {
		t.Errorf("on a branch: exit %d\n%s", code, out)
	}
	if out, code := shell(t, r, job, append(env, "CI_MERGE_REQUEST_DIFF_BASE_SHA="+base)...); code != 1 || !strings.Contains(out, "policy-loosened") {
		t.Errorf("on a merge request: exit %d\n%s", code, out)
	}

	if out, code := shell(t, r, "for f in "+archive+"; do echo >> $f; done\n"+recipe, env...); code == 0 || !strings.Contains(out, "does not match its checksum") {
		t.Errorf("a damaged archive: exit %d\n%s", code, out)
	}
}

func TestTheActionAndThePreCommitHook(t *testing.T) {
	var action struct {
		Runs struct{ Steps []struct{ Run, Uses string } }
	}
	decodeYAML(t, "action.yml", &action)
	for _, step := range action.Runs.Steps {
		if step.Uses != "" || strings.Contains(step.Run, "GITHUB_ENV") {
			t.Errorf("a step may change the tools of the caller's later steps: %+v", step)
		}
	}
	r := exampleRepo(t).Govern("", "codex")
	base := loosen(r)
	r.Git("clone", "--quiet", "--depth", "1", "file://"+r.Root, "../checkout")
	build(t, r.Path("../checkout"), []string{
		"RUNNER_TEMP=" + r.Home, "GITHUB_PATH=" + r.Home + "/path", "GITHUB_ACTION_PATH=" + testutil.Root(),
		"GOOS=plan9", "DIRECTORY=.", "STRICT=false", "AGAINST=" + base, "SARIF_FILE=out.sarif",
	}, "bash", "-c", `bash -eo pipefail -c "$0"; [ $? = 1 ]`, action.Runs.Steps[0].Run)
	if sarif := r.Read("../checkout/out.sarif"); !strings.Contains(sarif, "policy-loosened") {
		t.Errorf("the action wrote:\n%s", sarif)
	}
	if added, _ := os.ReadDir(strings.TrimSpace(r.Read("../home/path"))); len(added) != 1 || added[0].Name() != "heeler" {
		t.Errorf("later steps gain %v on their PATH", added)
	}

	var hooks []struct{ Entry string }
	decodeYAML(t, ".pre-commit-hooks.yaml", &hooks)
	if out, code := shell(t, r, hooks[0].Entry+"; rm .codex/hooks.json; "+hooks[0].Entry); code != 1 || !strings.Contains(out, "drift") {
		t.Errorf("exit %d\n%s", code, out)
	}
}

// A later patch release in go.mod would make the README's Go download another, or refuse to build.
func TestGoModAsksForNoMoreThanTheManual(t *testing.T) {
	mod, err := modfile.Parse("go.mod", []byte(sources(t, `^go\.mod$`)["go.mod"]), nil)
	if err != nil || mod.Toolchain != nil {
		t.Fatalf("go.mod names a toolchain, or is broken: %v", err)
	}
	promised := regexp.MustCompile(`Go (1\.\d+)`).FindStringSubmatch(pages(t)["README.md"])
	if promised == nil || goversion.Compare("go"+mod.Go.Version, "go"+promised[1]+".0") > 0 {
		t.Errorf("go.mod asks for Go %s, and the README for %q", mod.Go.Version, promised)
	}
}
