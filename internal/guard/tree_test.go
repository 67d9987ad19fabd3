package guard

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/git"
)

func tree(t *testing.T, texts map[string]string) (*files, string) {
	top := t.TempDir()
	for name, content := range texts {
		name = filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	view := newFiles(Env{Home: top, Windows: filepath.Separator == '\\'})
	return view, view.Home
}

type everything struct{ files []string }

func (*everything) Wants(string) bool               { return true }
func (*everything) Enter(string, bool) (bool, bool) { return true, true }
func (e *everything) Visit(rel string) bool {
	e.files = append(e.files, rel)
	return false
}

func walked(view *files, top string, tree action.Tree) []string {
	var e everything
	if err := view.Walk(top, &tree, &e); err != nil {
		return []string{err.Error()}
	}
	slices.Sort(e.files)
	return e.files
}

func TestWalk(t *testing.T) {
	view, top := tree(t, map[string]string{".git/HEAD": "", ".gitignore": "*.log\nout/\n", "a.go": "", "a.log": "", "d/.b": "", "d/b.go": "", "out/c.log": ""})
	for want, tree := range map[string]action.Tree{
		".git/HEAD .gitignore a.go a.log d/.b d/b.go out/c.log": {},
		"a.go d/b.go": {SkipHidden: true, SkipIgnored: true},
		"a.log":       {SkipIgnored: true, Include: []string{"*.log"}},
		"a.go a.log":  {Exclude: []string{"*/", ".*"}},
		"d/.b d/b.go": {Pick: func(e action.Entry) action.Choice { return action.Choice{Take: e.Rel == "d", Whole: true} }},
	} {
		if got := strings.Join(walked(view, top, tree), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestIgnoreRulesAndIndexAgreeWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	files := map[string]string{
		".gitignore":     "\uFEFF*.log\r\n# note\r\n!keep.log\n/top\nout/\ndata/**\n!data/keep\ndoc/*.tmp\n{a,b}\n\\#hash\n",
		"sub/.gitignore": "!*.log\nlocal\n",
	}
	for _, name := range strings.Fields("a a.log keep.log top sub/top sub/b.log sub/local local out/keep.log sub/out data/x data/keep doc/a.tmp doc/d/a.tmp {a,b} #hash") {
		files[name] = ""
	}
	view, top := tree(t, files)
	run := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = top, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "XDG_CONFIG_HOME="+top)
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %v: %v", args, err)
		}
		return string(out)
	}
	run("init", "-q")
	run("add", "-A")
	want := strings.Fields(run("ls-files"))
	if got := walked(view, top, action.Tree{SkipIgnored: true}); !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	repo := git.Checkouts{}.Find(view.View, fsys.Join(top, "sub"))
	for name := range files {
		if tracked := slices.Contains(want, name); repo.Tracks(fsys.Join(top, name)) != tracked || view.Ignored(fsys.Join(top, name)) == tracked {
			t.Errorf("%s: git says tracked = %v", name, tracked)
		}
	}
}
