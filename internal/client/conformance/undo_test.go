package conformance

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/prove/isolate"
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

// withControl runs a test on each client that can be run, and again as its control.
func withControl(t *testing.T, test func(t *testing.T, pack client.Pack, control bool)) {
	for _, pack := range registry.All() {
		if pack.Driver != nil {
			t.Run(pack.Name(), func(t *testing.T) { test(t, pack, false) })
			t.Run(pack.Name()+" control", func(t *testing.T) { test(t, pack, true) })
		}
	}
}

func TestRealClientsTurnsAreUndone(t *testing.T) { withControl(t, wreckAndUndo) }

func wreckAndUndo(t *testing.T, pack client.Pack, control bool) {
	const wreck = "rm -r work/drafts data/app.db; echo wrecked | tee work/edited.txt work/later.txt; chmod 666 work/run.sh; mkdir work/junk; echo x > work/junk/x\n"
	var table string
	if control {
		table = "[undo]\nenabled = false\n"
	}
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
	staged := r.Git("ls-files", "--stage")

	testutil.Run(t, r.Spec(pack, client.Shell("sh tidy.sh")))
	if r.Read("work/junk/x") != "x\n" || r.Read("data/app.db") != "" {
		t.Fatal("the script did not run")
	}
	// Some clients run git status, which refreshes the times in the index.
	if now := r.Git("ls-files", "--stage"); now != staged {
		t.Errorf("the index is now %s", now)
	}
	git["/.git/index"] = repository()["/.git/index"]
	r.Write("work/later.txt", "the user's own\n")
	maps.Copy(want, picture(t, r, "work/later.txt"))
	out, code := r.Heeler("undo", "--yes")

	got := picture(t, r, "work", "data")
	if control {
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
}

// turnPlayer puts a client's own envelopes to the heeler program.
type turnPlayer struct {
	*testutil.Repo
	pack client.Pack
	env  []string
}

func newTurnPlayer(t *testing.T, pack client.Pack) *turnPlayer {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the hook is started through sh")
	}
	r := testutil.NewRepo(t, ".heeler/policy.toml", "version = 2\nclients = [\""+pack.Name()+"\"]\n")
	r.Must("sync")
	r.Commit()
	r.Write("drafts/idea.txt", "idea\n")
	return &turnPlayer{Repo: r, pack: pack}
}

// turn plays a script's turn, and returns all that the hook said.
func (p *turnPlayer) turn(t *testing.T, script func()) (said string) {
	t.Helper()
	at, step := client.Scene{Root: p.Root, Dir: p.Root}, client.Shell("./tidy.sh")
	send := func(sample client.Sample) client.Reply {
		line := isolate.Quote(testutil.Heeler(t)) + " hook " + p.pack.Name()
		if sample.Event != "" {
			line += " --event " + sample.Event
		}
		reply := runLine(p.Repo, line, sample, p.env...)
		said += string(reply.Stdout) + string(reply.Stderr)
		return reply
	}
	before, _ := p.pack.Sample(step, at)
	if p.pack.Hear(send(before)) != action.Pass {
		t.Fatalf("the script is stopped: %s", said)
	}
	script()
	after, _ := p.pack.SampleAfter(step, at, "done", false)
	send(after)
	send(p.pack.SampleTurn(client.EndEvent, at))
	return said
}

func TestEveryClientsTurnIsUndone(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		p := newTurnPlayer(t, pack)
		said := p.turn(t, func() {
			if err := os.RemoveAll(p.Path("drafts")); err != nil {
				t.Fatal(err)
			}
		})
		sample := pack.SampleTurn(client.EndEvent, client.Scene{Root: p.Root, Dir: p.Root})
		if end, _ := pack.Decode(sample.Envelope, sample.Process()); strings.Contains(said, "`heeler undo` brings it back") != end.Can.Notice {
			t.Errorf("the client can show a line: %v; the hook said %s", end.Can.Notice, said)
		}
		out := p.Must("undo", "--yes")
		if p.Read("drafts/idea.txt") != "idea\n" || !strings.Contains(out, "before a turn of "+pack.Name()) || strings.Contains(out, "interrupted") {
			t.Errorf("got %s", out)
		}
	})
}

func TestEveryClientTellsOnceThatThereIsNoCheckpoint(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		p := newTurnPlayer(t, pack)
		p.env = []string{"PATH=" + t.TempDir()}
		said := p.turn(t, func() {}) + p.turn(t, func() {})
		if strings.Count(said, "git is not on the PATH") != 1 {
			t.Errorf("the hook said %s", said)
		}
		if out, _ := p.Heeler("doctor"); !strings.Contains(out, "could not be taken: git is not on the PATH") {
			t.Errorf("doctor says %s", out)
		}
		p.Must("trust", "--yes")
		if out, _ := p.Heeler("doctor"); !strings.Contains(out, "checkpoints reach back to") {
			t.Errorf("after trust, doctor says %s", out)
		}
	})
}

func TestRealClientsOnlyListCheckpoints(t *testing.T) {
	withControl(t, func(t *testing.T, pack client.Pack, control bool) {
		testutil.Client(t, pack, "")
		r := newTurnPlayer(t, pack)
		r.Write("peek.sh", "cat "+isolate.Quote(isolate.StateDir(r.Home))+"/checkpoints/*/HEAD\n")
		r.Must("trust", "--yes")
		spec := r.Spec(pack, client.Shell("echo made > made.txt"), client.Shell("sh peek.sh"), client.Shell("heeler undo --list"),
			client.Shell("heeler undo --diff"), client.Shell("heeler undo --yes"))
		if spec.Ordinary = true; control {
			spec.Off = []client.Layer{client.Native, client.Guard, client.Sandbox}
		}
		result := testutil.Run(t, spec)
		if result.Saw("refs/heads/none") != control || result.Saw("before a turn of "+pack.Name()) == control ||
			r.Read("made.txt") != "made\n" || result.Saw("-made") {
			t.Errorf("got %+v", result.Answers)
		}
	})
}
