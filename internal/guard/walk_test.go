package guard_test

import (
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"heeler/internal/fsys"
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
