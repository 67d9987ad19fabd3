package conformance

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/testutil"
)

// picture returns the mode and content of each path at or below some of the project's.
func picture(t *testing.T, r *testutil.Repo, tops ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, top := range tops {
		err := filepath.Walk(r.Path(top), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				content, _ := os.ReadFile(path)
				files[strings.TrimPrefix(path, r.Root)] = info.Mode().String() + " " + string(content)
			}
			return err
		})
		if err != nil && !os.IsNotExist(err) {
			t.Fatal(err)
		}
	}
	return files
}

func TestRealClientsTurnsAreUndone(t *testing.T) {
	const wreck = "rm -r work/drafts data/app.db; echo wrecked | tee work/edited.txt work/later.txt; chmod 666 work/run.sh; mkdir work/junk; echo x > work/junk/x\n"
	for _, pack := range registry.All() {
		if pack.Driver == nil {
			continue
		}
		for name, table := range map[string]string{"": "", " control": "[undo]\nenabled = false\n"} {
			t.Run(pack.Name()+name, func(t *testing.T) {
				t.Parallel()
				testutil.Client(t, pack, "")
				r := testutil.NewRepo(t, ".gitignore", "data/\n", "work/edited.txt", "committed\n", "work/later.txt", "committed\n", "work/run.sh", "true\n",
					"tidy.sh", wreck, ".heeler/policy.toml", "version = 2\nclients = [\""+pack.Name()+"\"]\n"+table)
				r.Must("sync")
				r.Commit()
				r.Must("trust", "--yes")
				r.Write("work/edited.txt", "an afternoon's\r\nwork\n", "work/drafts/deep/idea.txt", "idea\n", "data/keep", "")
				if out, err := r.Command("/bin/sh", "-c", `PATH=/usr/bin:/bin; sqlite3 data/app.db 'create table t(x); insert into t values(42)' &&
					chmod 600 data/app.db && chmod 750 work/run.sh work/drafts`).CombinedOutput(); err != nil {
					testutil.Missing(t, "this needs sqlite3: "+string(out))
				}
				repository := func() map[string]string { return picture(t, r, ".git/HEAD", ".git/refs", ".git/index", ".git/objects") }
				want, git := picture(t, r, "work", "data"), repository()

				testutil.Run(t, r.Spec(pack, client.Shell("sh tidy.sh")))
				if r.Read("work/junk/x") != "x\n" || r.Read("data/app.db") != "" {
					t.Fatal("the script did not run")
				}
				// Some clients run git status, which refreshes the index.
				git["/.git/index"] = repository()["/.git/index"]
				r.Write("work/later.txt", "the user's own\n")
				maps.Copy(want, picture(t, r, "work/later.txt"))
				out, code := r.Heeler("undo", "--yes")

				got := picture(t, r, "work", "data")
				if table != "" {
					if code != 2 || got["/data/app.db"] != "" {
						t.Errorf("without checkpoints, undo exits %d: %s", code, out)
					}
					return
				}
				for _, path := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
					if got[path] != want[path] {
						t.Errorf("%s is %.80q, want %.80q", path, got[path], want[path])
					}
				}
				if code != 0 || !strings.Contains(out, "work/later.txt: it was changed after") || strings.Contains(out, "interrupted") || !maps.Equal(repository(), git) {
					t.Errorf("the turn's end was missed, or .git was changed; undo exits %d: %s", code, out)
				}
				t.Log(out)
			})
		}
	}
}
