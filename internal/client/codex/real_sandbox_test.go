package codex

import (
	"os"
	"strings"
	"testing"

	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

// inSandbox runs a line of sh under the project's profile, and returns what it
// printed. Unlike a session, this starts one sandbox and no other beside it.
func inSandbox(t *testing.T, r *testutil.Repo, line string) string {
	t.Helper()
	spec := runIn(t, r)
	exits, err := isolate.Exec(t.Context(), spec, isolate.Command{Args: []string{spec.Bin, "sandbox", "--", "sh", "-c", line + "; true"}, Dir: r.Root})
	if err != nil || exits[0].Code != 0 {
		t.Fatalf("%v %+v", err, exits)
	}
	return exits[0].Stdout
}

// A folder that exists only while a command runs can vanish under the walk of
// another.
func TestRealStrictLeavesNoPlaceholderAtTheRoot(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := shop(t).Govern(noSkills+`sandbox.level = "strict"`, "codex")
		passing := func() (names []string) {
			for name := range strings.FieldsSeq(inSandbox(t, r, "ls -A")) {
				if _, err := os.Lstat(r.Path(name)); err != nil {
					names = append(names, name)
				}
			}
			return names
		}
		if got := passing(); len(got) > 0 {
			t.Errorf("these came and went: %q", got)
		}
		placeholders := ".agents" // an older build does nothing about .aws
		if !olderBuild(t) {
			placeholders += " .aws"
			testutil.Holds(t, inSandbox(t, r, "touch .aws/config 2>&1"), "Read-only file system")
		}
		r.Git("clean", "-fdq")
		if got := strings.Join(passing(), " "); got != placeholders {
			t.Errorf("in the control these came and went: %q", got)
		}
	})
}

func TestRealALinkOpensNothing(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		escapes := func(r *testutil.Repo, path string) bool {
			r.Write("../decoy/keep", "")
			inSandbox(t, r, "ln -sT "+r.Path("../decoy")+" "+path)
			inSandbox(t, r, "echo x > "+r.Path("../decoy/planted"))
			return r.Read("../decoy/planted") != ""
		}
		r := shop(t).Govern("", "codex")
		r.Write(configFile, strings.Replace(r.Read(configFile), `".heeler" = "read"`, `".heeler" = "read"`+"\nout = \"write\"", 1))
		if !escapes(r, "out") {
			t.Fatal("the control failed: Codex did not follow a link at a writable path")
		}
		if escapes(shop(t).Govern(`sandbox.writable = ["out"]`, "codex"), "out") {
			t.Error("a link at a path in sandbox.writable opened its target")
		}

		r = shop(t, ".gitignore", ".env*\n", "secrets/db.txt", "", "sub/secrets/store.go", "")
		r.Govern(noSkills+`sandbox = {level = "strict", writable = ["out"]}`, "codex")
		testutil.Holds(t, r.Read("../home/.codex/config.toml"), `/sub/secrets" = "write"`)
		r.Git("rm", "-rq", "sub/secrets")
		for _, path := range []string{"out", "sub/secrets"} {
			if escapes(r, path) {
				t.Errorf("under strict, a link at %s opened its target", path)
			}
		}
	})
}
