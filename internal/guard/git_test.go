package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGitsConfigurationIsReadAsGitReadsIt(t *testing.T) {
	const tracksMain = "[branch \"topic\"]\nremote = origin\nmerge = refs/heads/main\n"
	b := newBench(t, "presets = [\"pull-requests\"]\n")
	b.Git(t, "switch", "--quiet", "--create", "topic")
	b.Write(t, ".git/upstream.inc", "[push]\ndefault = upstream\n")
	b.Write(t, ".git/alias.inc", "[alias]\np = push\n")
	for _, c := range []struct{ config, script, want string }{
		{"", "git push", "pass"},
		{"[push]\ndefault = upstream", "git push", "deny git-push"},
		{"[push]\ndefault = upstream # team", "git push", "deny git-push"},
		{"[PUSH] Default = upstream", "git push", "deny git-push"},
		{"[include]\npath = upstream.inc", "git push", "deny git-push"},
		{"[includeIf \"onbranch:topic\"]\npath = upstream.inc", "git push", "deny git-push"},
		{"[includeIf \"onbranch:other\"]\npath = upstream.inc", "git push", "pass"},
		{"[remote \"origin\"]\nmirror", "git push", "deny git-push"},
		{"[push]\nfollowTags = Yes", "git push", "deny git-push"},
		{"[push]\nfollowTags = off", "git push", "pass"},
		{"[include]\npath = alias.inc", "git p origin main", "deny git-push"},
		{"[alias]\np = pu\\\nsh", "git p origin main", "deny git-push"},
		{"[alias]\np = push;short", "git p origin main", "deny git-push"},
		{"[alias]\np = \"push\" # c", "git P origin main", "deny git-push"},
		{"[alias]\np = 'push' \\\"origin\\\"", "git p main", "deny git-push"},
		{"[alias]\np = push", "git -c push.default=upstream p", "deny git-push"},
		{"[alias]\np = push", "git p origin topic", "pass"},
		{"[alias]\ns = !cat secrets/db.txt", "cd src && git s", "deny secret-files"},
		{"[broken", "git push origin topic", "deny git-push"},
		{"[broken", "git p origin main", "deny limit"},
		{"[broken", "git status", "pass"},
	} {
		b.Write(t, ".git/config", tracksMain+c.config+"\n")
		if v := b.shell(c.script); summary(v) != c.want {
			t.Errorf("%s with %q\nwant %s, got %s", c.script, c.config, c.want, causes(v))
		}
	}
}

func TestEveryFormOfTheIndexGivesTheSameVerdicts(t *testing.T) {
	b := newBench(t, strings.Replace(exception("fixtures", "secret-files", "allow", `read = ["testdata/*.pem"]`), approved, `reason = "Samples."`, 1))
	for _, name := range []string{"testdata/sample.pem", "testdata/real.pem", "x"} {
		b.Write(t, name, "decoy\n")
	}
	b.Git(t, "add", "--force", "testdata/sample.pem", "config/server.key")
	for _, change := range [][]string{
		{"update-index", "--index-version", "2"}, {"add", "-N", "x"}, {"update-index", "--index-version", "4"}, {"update-index", "--split-index"},
	} {
		b.Git(t, change...)
		b.expect(t, map[string]string{
			"cat testdata/sample.pem": "pass", "cat testdata/real.pem": "deny secret-files",
			"git grep decoy": "deny secret-files", "git grep decoy services": "pass",
		})
	}
	if err := os.WriteFile(filepath.Join(b.Root, ".git/index"), []byte("torn"), 0o644); err != nil {
		t.Fatal(err)
	}
	b.expect(t, map[string]string{"cat testdata/real.pem": "deny secret-files", "git grep decoy": "deny secret-files"})
}
