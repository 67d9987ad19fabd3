package git_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heeler/internal/fsys"
	"heeler/internal/git"
)

// repository runs a script in a new repository, and returns its checkout. The
// program "trap" leaves a file named "sprung" in the folder above.
func repository(t *testing.T, script string) *git.Checkout {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the repository is set up by a POSIX shell")
	}
	home := t.TempDir()
	run(t, home, home, `printf '#!/bin/sh\necho "$@" >> "%s/sprung"\ncat\n' "$HOME" > trap; chmod +x trap
		git config --global user.name Test; git config --global user.email test@example.com
		git init -q --template= -b main repo; cd repo; echo a > a; git add a; git commit -qm a
		`+script)
	return git.Checkouts{}.Find(fsys.NewView(nil, home, false), filepath.Join(home, "repo"))
}

func run(t *testing.T, home, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			text, _ := os.ReadFile(name)
			files[name] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAQuestionRunsAndWritesNothing(t *testing.T) {
	const filtered = "echo '* filter=x.Y' > .gitattributes; "
	for name, c := range map[string]struct{ setup, question string }{
		"monitor":     {"git config core.fsmonitor ~/trap", "status"},
		"hook":        {"mkdir .git/hooks; cp ~/trap .git/hooks/post-index-change", "status"},
		"filter":      {filtered + "git config filter.x.Y.clean ~/trap; git config filter.x.Y.required true", "status"},
		"user filter": {filtered + `git config --global filter.x.Y.process "$HOME/trap </dev/null"`, "status"},
		"lazy fetch": {`git config core.repositoryFormatVersion 1; git config extensions.partialClone origin; git config protocol.ssh.allow always
			git config remote.origin.url host.invalid:x; git config core.sshCommand "$HOME/trap </dev/null"`, "cat-file -t " + strings.Repeat("1", 40)},
	} {
		t.Run(name, func(t *testing.T) {
			repo := repository(t, c.setup+"\ntouch -t 200101010000 a")
			home := filepath.Dir(repo.Top)
			before := contents(t, home)
			if _, err := git.Output(repo.Command(strings.Fields(c.question)...)); err != nil && c.question == "status" {
				t.Error(err)
			}
			if after := contents(t, home); !maps.Equal(before, after) {
				t.Errorf("files changed; the trap holds %q", after[filepath.Join(home, "sprung")])
			}
			// Plain git does spring it.
			run(t, home, repo.Top, "git "+c.question+" || :; test -e ~/sprung")
		})
	}
}

func TestAFilterThatCannotBeTurnedOffStopsTheQuestion(t *testing.T) {
	repo := repository(t, "git config filter.a=b.clean ~/trap")
	if err := repo.Command("status").Run(); err == nil || !strings.Contains(err.Error(), "rename that filter") {
		t.Errorf("got %v", err)
	}
}

func TestAQuestionIsAskedOnceAndOfThisCheckout(t *testing.T) {
	repo := repository(t, "git tag v1")
	t.Setenv("GIT_DIR", t.TempDir())
	t.Setenv("GIT_INDEX_FILE", "elsewhere")
	for range 2 {
		if repo.Branch() != "main" || !repo.Tracks(repo.Top+"/a") || !repo.HasRef("refs/tags/v1") || repo.HasRef("refs/tags/v2") || repo.Err != nil {
			t.Fatalf("wrong answers; error: %v", repo.Err)
		}
		t.Setenv("PATH", "")
	}
	if repo.DefaultBranch("origin") != "" || repo.Err == nil {
		t.Error("a missing git is no failure")
	}
}

func TestAliasWords(t *testing.T) {
	for alias, want := range map[string][]string{
		"push  origin":         {"push", "origin"},
		`'pu'"sh" a\ b '\' $x`: {"push", "a b", `\`, "$x"},
		`commit -m "it's; ok"`: {"commit", "-m", "it's; ok"},
	} {
		if got := git.AliasWords(alias); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", alias, got)
		}
	}
}
