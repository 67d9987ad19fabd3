package scan

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"heeler/internal/fsys"
	"heeler/internal/guard/checkpoint"
)

var (
	secrets   = Matching("secrets", []string{".env", "/data/"})
	protected = Want{Name: "protected", Key: "1", Reach: Own, Patterns: func() ([]string, error) { return []string{"go.sum", ".env"}, nil }}
)

type project struct {
	*testing.T
	root, state string
}

func newProject(t *testing.T, files string) project {
	p := project{t, t.TempDir(), t.TempDir()}
	for name := range strings.FieldsSeq(files) {
		p.write(name)
	}
	return p
}

func (p project) ok(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p project) abs(name string) string { return filepath.Join(p.root, name) }

func (p project) write(name string) {
	p.ok(os.MkdirAll(filepath.Dir(p.abs(name)), 0o755))
	p.ok(os.WriteFile(p.abs(name), nil, 0o644))
}

func (p project) open() *Tree { return Trees(nil).Of(p.state, p.root) }

func (p project) find(t *Tree, w Want) string {
	found, err := t.Find(p.Context(), w)
	p.ok(err)
	var paths []string
	for _, e := range found {
		paths = append(paths, e.Name+map[bool]string{true: "/"}[e.Dir])
	}
	return strings.Join(paths, " ")
}

// settle waits until the folders' stamps vouch for them.
func settle() { time.Sleep(60 * time.Millisecond) }

func TestEachWantGetsItsOwnFiles(t *testing.T) {
	p := newProject(t, ".env go.sum a.go data/x/y.csv src/data/z.csv .git/.env node_modules/.env .next/.env sub/.git sub/.env sub/a/go.sum env/pyvenv.cfg env/.env")
	for range 2 {
		tree := p.open()
		for _, c := range []struct {
			want  Want
			finds string
		}{{secrets, ".env .next/.env data/x/y.csv sub/.env"}, {protected, ".env env/ go.sum sub/"}} {
			if got := p.find(tree, c.want); got != c.finds {
				t.Errorf("%s: got %q, want %q", c.want.Name, got, c.finds)
			}
		}
	}
	if got := p.find(p.open(), Matching("secrets", []string{"*.go"})); got != "a.go" {
		t.Errorf("under other patterns: %q", got)
	}
}

func TestANewFileIsFoundThoughItsFoldersTimeWasPutBack(t *testing.T) {
	p := newProject(t, "a/b/c.go")
	long := time.Now().Add(-time.Hour)
	p.ok(os.Chtimes(p.abs("a/b"), long, long))
	settle()
	tree := p.open()
	p.find(tree, secrets)
	p.write("a/b/.env")
	p.ok(os.Chtimes(p.abs("a/b"), long, long))
	if changed, _ := checkpoint.LastChange(p.abs("a/b")); changed.Before(tree.opened.Add(-time.Minute)) {
		t.Skip("this system keeps no time of change apart")
	}
	if tree.Changed(); p.find(p.open(), secrets) != "a/b/.env" || p.find(tree, secrets) != "a/b/.env" {
		t.Error("it was missed")
	}
}

func TestAKeptScanEqualsAFreshOne(t *testing.T) {
	p, random := newProject(t, "a/x b/x"), rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string { all := strings.Fields(words); return all[random.IntN(len(all))] }
	for step := range 120 {
		dir := pick("a b a/c a/c/d data data/e b/.next")
		switch file := dir + "/" + pick(".env .env go.sum go.sum x .git CACHEDIR.TAG"); random.IntN(6) {
		case 0:
			p.ok(os.RemoveAll(p.abs(pick(dir + " " + dir + "/.git " + dir + "/CACHEDIR.TAG"))))
		case 1:
			_ = os.Rename(p.abs(dir), p.abs(pick("a b data a/c")))
		case 2:
			p.ok(os.RemoveAll(p.abs(file)))
		default:
			p.write(file)
		}
		if step%8 == 0 {
			settle()
		}
		want := []Want{secrets, protected}[random.IntN(2)]
		if kept, fresh := p.find(p.open(), want), p.find(Trees(nil).Of("", p.root), want); kept != fresh {
			t.Fatalf("step %d, %s: got %q, want %q", step, want.Name, kept, fresh)
		}
	}
}

func TestADamagedCacheIsMadeAgain(t *testing.T) {
	p := newProject(t, "a/.env")
	settle()
	p.find(p.open(), secrets)
	whole, err := os.ReadFile(p.open().file)
	p.ok(err)
	for _, damaged := range []string{"", "{damaged", string(whole[:len(whole)-3]), strings.Replace(string(whole), "f.env", "f.enx", 1)} {
		if p.ok(fsys.WriteFile(p.open().file, []byte(damaged), 0o600)); p.find(p.open(), secrets) != "a/.env" {
			t.Errorf("with %q", damaged)
		}
	}
}

func TestAScanThatRanOutOfTimeLeavesNothingStale(t *testing.T) {
	p := newProject(t, "a/.env a/go.sum")
	settle()
	p.find(p.open(), secrets)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.open().Find(over, protected); err == nil {
		t.Error("it was taken for complete")
	}
	if got := p.find(p.open(), protected); got != "a/.env a/go.sum" {
		t.Errorf("got %q", got)
	}
}

func TestAFolderIsNewOnceItIsTheProjectsOwn(t *testing.T) {
	p := newProject(t, "old/x sub/.git sub/in/x")
	p.find(p.open(), protected)
	settle()
	then := time.Now()
	settle()
	p.write("old/y")
	p.write("new/x")
	p.ok(os.Remove(p.abs("sub/.git")))
	tree := p.open()
	p.find(tree, secrets)
	found := slices.DeleteFunc([]string{".", "old", "new", "sub", "sub/in"}, func(dir string) bool { return !tree.FoundAfter(dir, then) })
	if fmt.Sprint(found) != "[new sub sub/in]" {
		t.Error(found)
	}
}
