package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"heeler/internal/policy"
)

// doJob is the process that a test kills.
func doJob(job, state, root string) int {
	s := Open(state, root, LimitsOf(policy.DefaultUndo()))
	fmt.Println("ready")
	var err error
	switch job {
	case "checkpoint":
		_, err = s.EndTurn(background, agent("one"), false)
	case "prune":
		err = s.Prune(background, time.Now())
	case "undo":
		var plan *Plan
		if plan, err = s.Plan(background, Request{Now: time.Now()}); err == nil {
			_, err = s.Apply(background, plan, time.Now())
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// kill runs a job, and kills it after a while. It returns how long it ran, and
// whether it was cut short.
func (p *project) kill(job string, after time.Duration) (time.Duration, bool) {
	cmd := exec.Command(os.Args[0], p.stateHome, p.Root)
	cmd.Env = append(os.Environ(), "CHECKPOINT_JOB="+job)
	out, err := cmd.StdoutPipe()
	p.must(errors.Join(err, cmd.Start()))
	_, _ = out.Read(make([]byte, 1))
	start := time.Now()
	defer time.AfterFunc(after, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); cmd.ProcessState.Exited() {
		p.must(err)
	}
	return time.Since(start), !cmd.ProcessState.Exited()
}

const (
	busyTree  = `for d in $(seq 6); do mkdir d$d; chmod 750 d$d; seq $d 3000 >d$d/a; echo b >d$d/b; echo c >c$d; seq $d 2000 >e$d; done`
	busyWreck = `for d in $(seq 6); do rm -r d$d c$d; echo $d >d$d; mkdir c$d; seq $d 4000 >c$d/junk; echo $d >>e$d; done`
)

func TestAKillAtAnyMomentLosesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("short")
	}
	for _, job := range []string{"checkpoint", "undo", "prune"} {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			random, whole, killed := rand.New(rand.NewPCG(1, 2)), time.Hour, 0
			for round := 0; killed < 8; round++ {
				if round == 200 {
					t.Fatalf("only %d runs were cut short", killed)
				}
				p := newProject(t, busyTree)
				first := p.picture()
				p.begin("one", Call{})
				p.sh(busyWreck)
				second := p.picture()
				if job != "checkpoint" {
					p.end("one")
				}
				if round == 0 {
					whole, _ = p.kill(job, whole)
				} else if _, cut := p.kill(job, time.Duration(random.Int64N(int64(whole)))); cut {
					killed++
				}
				p.end("one")
				p.sound()
				p.undo(Request{})
				p.is(first)
				p.undo(Request{To: 2})
				p.is(second)
			}
		})
	}
}

func TestWhatADeadProcessLeftStopsNothing(t *testing.T) {
	p := newProject(t, `echo 0 >a; repo; touch .git/index.lock`)
	want := p.picture()
	p.begin("one", Call{})
	p.sh(`rm a; echo half >` + partialFile + `; cd ` + quote(p.Dir) + `; echo half >` + partialPack + `; echo half >objects/pack/pack-x.pack
		echo half >>` + cacheFile + `; echo half >records/.tmp-2.json1; printf '{"la' >>turns/$(ls turns)`)
	p.end("one")
	p.undo(Request{})
	p.is(want)
}

func TestFailuresNameTheirCause(t *testing.T) {
	p := newProject(t, `echo 0 >a`)
	late, cancel := context.WithTimeout(background, 0)
	defer cancel()
	if _, err := p.Before(late, agent("one"), Call{}); !errors.Is(err, context.DeadlineExceeded) || p.Began("one") {
		t.Errorf("past the deadline: %v", err)
	}
	p.turn(`echo 1 >a`)
	fails := func(want string) {
		t.Helper()
		if _, err := p.Plan(background, Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	p.must(p.removePacks(p.packs()))
	fails("are damaged")
	p.must(os.WriteFile(p.recordFile(1), []byte(`{"version":2}`), 0o600))
	fails("a newer Heeler")
	p.must(os.WriteFile(p.recordFile(1), nil, 0o600))
	fails("is damaged; delete")
	p.must(os.Remove(p.recordFile(1)))
	t.Setenv("HOME", filepath.Join(p.Root, "me"))
	fails("home folder")
	t.Setenv("PATH", "")
	fails("git is not on the PATH")
}
