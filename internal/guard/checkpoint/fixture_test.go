package checkpoint

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"heeler/internal/policy"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "40")
	_ = flag.Set("rapid.nofailfile", "true")
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1"} {
		os.Setenv(name, value)
	}
	if job := os.Getenv("CHECKPOINT_JOB"); job != "" {
		os.Exit(doJob(job, os.Args[1], os.Args[2]))
	}
	os.Exit(m.Run())
}

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// project is a working tree with a store.
type project struct {
	*Store
	t failer
}

func projectIn(t failer, dir string) *project {
	p := &project{Open(filepath.Join(dir, "state"), filepath.Join(dir, "project"), LimitsOf(policy.DefaultUndo())), t}
	p.must(os.MkdirAll(p.Root, 0o755))
	return p
}

// newProject runs a shell script in an empty folder.
func newProject(t *testing.T, script string) *project {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("this needs a Unix shell")
	}
	p := projectIn(t, t.TempDir())
	p.sh(script)
	return p
}

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("%v", err)
	}
}

// sh runs a script at the root. In it, `repo` commits everything to a new repository.
func (p *project) sh(script string) string {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", `repo() { git init -qb main --template=; mkdir .git/info; commit; }; commit() { git add -A; git commit -qm x --allow-empty; }`+"\n"+script)
	cmd.Dir = p.Root
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func agent(conversation string) Agent { return Agent{"codex", conversation, time.Now()} }

func (p *project) begin(conversation string, call Call) []Gap {
	p.t.Helper()
	if call.Unseen = true; !p.Needs(agent(conversation), call) {
		return nil
	}
	lacking, err := p.Before(background, agent(conversation), call)
	p.must(err)
	return lacking
}

func (p *project) end(conversation string) []string {
	p.t.Helper()
	destroyed, err := p.EndTurn(background, agent(conversation), false)
	p.must(err)
	return destroyed
}

// turn runs a script as an agent's turn.
func (p *project) turn(script string) (destroyed []string) {
	p.t.Helper()
	p.begin("one", Call{})
	p.sh(script)
	return p.end("one")
}

func (p *project) plan(req Request) *Plan {
	p.t.Helper()
	req.Now = time.Now()
	plan, err := p.Plan(background, req)
	p.must(err)
	return plan
}

// undo returns the plan, and the checkpoint that takes the undo back.
func (p *project) undo(req Request) (*Plan, int) {
	p.t.Helper()
	plan := p.plan(req)
	if len(plan.Steps) == 0 {
		return plan, 0
	}
	before, err := p.Apply(background, plan, time.Now())
	p.must(err)
	return plan, before.ID
}

// picture is the mode and content of each path below a folder.
type picture map[string]string

// pictureOf reads a folder without any of the package's own code.
func (p *project) pictureOf(dir string, withGit bool) picture {
	p.t.Helper()
	files := picture{}
	p.must(filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err != nil || name == dir {
			return err
		} else if info.IsDir() && info.Name() == ".git" && !withGit {
			return fs.SkipDir
		}
		text, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(name)
			text = string(data)
		}
		// Whatever reads a split index renews the time of its shared part.
		if withGit && !strings.HasPrefix(info.Name(), "sharedindex.") {
			s, _ := statusOf(name)
			text += fmt.Sprint(s.changed)
		}
		files[filepath.ToSlash(name[len(dir)+1:])] = fmt.Sprintf("%v %q", info.Mode(), text)
		return nil
	}))
	return files
}

func (p *project) picture() picture { return p.pictureOf(p.Root, false) }

func (p *project) same(got, want picture) {
	p.t.Helper()
	both := maps.Clone(got)
	maps.Copy(both, want)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if got[name] != want[name] {
			p.t.Fatalf("%q is %.200s, want %.200s", name, got[name], want[name])
		}
	}
}

func (p *project) is(want picture) {
	p.t.Helper()
	p.same(p.picture(), want)
}

func (p *project) equal(got, want string) {
	p.t.Helper()
	if got != want {
		p.t.Fatalf("got %q, want %q", got, want)
	}
}

// sound has git check the store's packs, and that every checkpoint is whole.
func (p *project) sound() {
	p.t.Helper()
	records, err := p.Records()
	p.must(err)
	args := []string{"fsck", "--full", "--no-dangling"}
	for _, r := range records {
		args = append(args, r.Tree.String())
	}
	if out, err := p.git(p.Dir, args...).CombinedOutput(); err != nil {
		p.t.Fatalf("git fsck: %v\n%s", err, out)
	}
}

func paths(notes []Note) string {
	var names []string
	for _, note := range notes {
		names = append(names, note.Path)
	}
	return strings.Join(names, " ")
}

var background = context.Background()
