package guard_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"heeler/internal/fsys"
	"heeler/internal/guard/scan"
)

const dumps = "[[rule]]\nid = \"dumps\"\neffect = \"deny\"\nread = [\"*.dump\"]\nwrite = [\"*.dump\"]\n"

func TestAnUnfinishedWalkNeverPasses(t *testing.T) {
	b := newBench(t, dumps)
	for i := range 40 {
		b.Write(t, fmt.Sprintf("pkg/p%d/a.go", i), "")
	}
	b.Write(t, "pkg/z/a/b/c/d/prod.dump", "")
	b.Git(t, "add", "pkg")
	each := func(verdict string) map[string]string {
		return map[string]string{"rg x pkg": verdict, "grep -rn x pkg": verdict, "git grep x -- pkg": verdict, "find pkg -type f -delete": verdict, "rg x pkg/p1": "pass"}
	}
	b.expect(t, each("deny dumps"))
	b.Env.LimitWalks(300)
	b.expect(t, each("deny limit"))
	b.Env.LimitWalks(0)
	b.Env.FS = failing{err: syscall.EMFILE}
	b.expect(t, each("deny limit"))
	b.Env.FS = failing{err: fs.ErrPermission}
	b.expect(t, map[string]string{"rg x pkg": "pass"})
}

// failing cannot list the folder that leads to the dump.
type failing struct {
	fsys.OS
	err error
}

func (f failing) ReadDir(name string) ([]fs.DirEntry, error) {
	if strings.HasSuffix(name, "/pkg/z") {
		return nil, f.err
	}
	return f.OS.ReadDir(name)
}

func TestGitGrepGoesWhereGitTracksFiles(t *testing.T) {
	b := newBench(t, dumps)
	for i := range 200 {
		b.Write(t, fmt.Sprintf("target/t%d/a.o", i), "")
	}
	b.Env.LimitWalks(1500)
	b.expect(t, map[string]string{"git grep x -- '*.dump'": "pass"})
	b.Write(t, "web/node_modules/m/prod.dump", "")
	b.Git(t, "add", "--force", "web")
	b.expect(t, map[string]string{"git grep x -- '*.dump'": "deny dumps"})
}

func TestAWideSearchFindsAsMuchByWayOfTheScan(t *testing.T) {
	b := newBench(t, dumps+"[[rule]]\nid = \"vault\"\neffect = \"ask\"\nread = [\"vault/\"]\n")
	for i := range 300 {
		b.Write(t, fmt.Sprintf("pkg/p%d/q%d/a.go", i/3, i), "")
	}
	b.Write(t, "other/prod.dump", "")
	state, root := t.TempDir(), fsys.Resolve(b.Root)
	scan.Trees(nil).Of(state, root).Paths("first", nil)
	b.Env.Tree = func(root string) *scan.Tree { return scan.Trees(nil).Of(state, root) }
	// A walk through all the folders would meet this limit.
	b.Env.LimitWalks(2000)
	for file, verdict := range map[string]string{
		"b.go": "pass", "a/b/x.dump": "deny dumps", "node_modules/m/x.dump": "deny dumps", ".git/x/x.dump": "deny dumps", "cache/a/x.dump": "deny dumps",
		"vault/a/notes": "ask vault", "link": "deny dumps",
	} {
		b.expect(t, map[string]string{"grep -Rn x pkg": "pass"})
		b.Write(t, "pkg/p99/q299/new/cache/CACHEDIR.TAG", "")
		if file != "link" {
			b.Write(t, "pkg/p99/q299/new/"+file, "")
		} else if os.Symlink(filepath.Join(root, "other"), filepath.Join(root, "pkg/p99/q299/new/link")) != nil {
			verdict = "pass" // Windows may allow none
		}
		b.expect(t, map[string]string{"grep -Rn x pkg": verdict, "cd pkg/p1 && grep -Rn x ..": verdict})
		if err := os.RemoveAll(filepath.Join(root, "pkg/p99/q299/new")); err != nil {
			t.Fatal(err)
		}
	}
	b.Env.Tree = nil
	b.expect(t, map[string]string{"grep -Rn x pkg": "deny limit"})
}
