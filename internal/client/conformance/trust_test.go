package conformance

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

const (
	userConfig  = "../home/.codex/config.toml"
	gitWritable = `sandbox.writable = [".git"]`
	inside      = ".worktrees/wt"
)

// everyday returns a synced repository for Codex and Claude Code. Its branch "before" has nothing of Heeler's.
func everyday(t *testing.T, version int, more string) *testutil.Repo {
	t.Helper()
	r := testutil.NewRepo(t, ".gitignore", ".env\n.worktrees/\n", "note.txt", "it-ran\n", "sub/a.txt", "")
	r.Git("branch", "before")
	r.Write(".heeler/policy.toml", fmt.Sprintf("version = %d\nclients = [\"codex\", \"claude-code\"]\nskills.exclude = [\"*\"]\n%s\n", version, more))
	r.Must("sync")
	r.Commit()
	return r
}

// trustedByTheFirstRelease gives a version 1 repository with .git writable, and its
// worktree, the settings and the trust record that release 0.1.0 wrote.
func trustedByTheFirstRelease(t *testing.T, r *testutil.Repo) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/trust-0.1.0.txtar")
	if err != nil {
		t.Fatal(err)
	}
	r.Git("worktree", "add", "--quiet", inside)
	fill := strings.NewReplacer("@DIR@", filepath.Dir(r.Root), "@PROFILE@", regexp.MustCompile(`heeler-[0-9a-f]{8}`).FindString(r.Read(".codex/config.toml")))
	state, _ := filepath.Rel(r.Root, isolate.StateDir(r.Home))
	for _, file := range archive.Files {
		name := "../" + file.Name
		for client, folder := range map[string]string{"codex": ".codex", "claude-code": ".claude"} {
			if dir := filepath.Join(r.Home, folder); file.Name == "state/trust/"+client+"/lock.json" {
				record := fmt.Sprintf("%s/trust/%s.%.6x/", state, client, sha256.Sum256([]byte(dir)))
				name = record + "lock.json"
				r.Write(record+"folder", dir)
			}
		}
		r.Write(name, fill.Replace(string(file.Data)))
	}
}

func TestTheFirstReleasesTrustOpensAndUndoes(t *testing.T) {
	if t.Parallel(); runtime.GOOS == "windows" {
		t.Skip("the trust in the fixture is for Unix")
	}
	for _, renewed := range []bool{false, true} {
		r := everyday(t, 1, gitWritable)
		trustedByTheFirstRelease(t, r)
		testutil.Holds(t, r.Must("doctor"), "Protection is on", "![sandbox-paths]")
		if renewed {
			r.Must("trust", "--yes")
		}
		r.Must("trust", "--undo", "--yes")
		if left := r.Read(userConfig) + r.Read("../home/.codex/hooks.json") + r.Read("../home/.claude/settings.json"); left != "# mine\nmodel = \"x\"\n" {
			t.Errorf("renewed %t, and this was left:\n%s", renewed, left)
		}
	}
}
