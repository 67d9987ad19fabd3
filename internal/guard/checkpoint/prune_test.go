package checkpoint

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func (p *project) idsAre(want string) {
	p.t.Helper()
	ids, err := p.ids()
	p.must(err)
	p.equal(fmt.Sprint(ids), want)
}

func TestOldCheckpointsGoWithTheirContent(t *testing.T) {
	p := newProject(t, `echo TOKEN=old >.env; echo 0 >a`)
	_, err := p.Take(background, Record{Time: time.Now().AddDate(0, 0, -15), Reason: Baseline})
	p.must(err)
	p.sh(`rm .env`)
	p.turn(`echo 1 >a`)
	if !p.PruneDue(time.Now()) {
		t.Error("no pruning is due")
	}
	p.must(p.Prune(background, time.Now()))
	p.idsAre("[2 3]")
	if all, _ := p.git(p.Dir, "cat-file", "--batch", "--batch-all-objects").Output(); strings.Contains(string(all), "TOKEN") || p.PruneDue(time.Now()) {
		t.Error("the old content is still there")
	}
	p.sound()
	p.undo(Request{})
	p.equal(p.sh(`cat a`), "0\n")
}

func TestTheOldestGoWhenTheStoreIsTooLarge(t *testing.T) {
	p := newProject(t, ``)
	p.Total = 350_000
	for range 5 {
		p.turn(`cp data ../previous || true; head -c 100000 /dev/urandom >data`)
	}
	if !p.PruneDue(time.Now()) {
		t.Error("no pruning is due")
	}
	p.must(p.Prune(background, time.Now()))
	if ids, _ := p.ids(); p.Size() > p.Total || len(ids) <= 2 {
		t.Errorf("%d bytes are left, in %v", p.Size(), ids)
	}
	p.undo(Request{})
	p.sh(`cmp data ../previous; head -c 400000 /dev/urandom >more`)
	if _, err := p.Before(background, agent("one"), Call{}); err == nil || !strings.Contains(err.Error(), "max_total_mb") {
		t.Errorf("a tree past the bound gives %v", err)
	}
}

func TestPruningLosesNothingOfCheckpointsTakenMeanwhile(t *testing.T) {
	if testing.Short() {
		t.Skip("short")
	}
	p := newProject(t, `echo 0 >a`)
	p.turn(``)
	stop, done := make(chan struct{}), make(chan error)
	go func() {
		for {
			select {
			case <-stop:
				done <- nil
				return
			default:
				if err := p.Prune(background, time.Now()); err != nil {
					done <- err
					return
				}
			}
		}
	}()
	for i := range 30 {
		p.turn(fmt.Sprint("echo ", i%2, " >a; echo ", i, " >b"))
	}
	close(stop)
	p.must(<-done)
	p.sound()
}

// testdata/format-1 was written by the first release with checkpoints, and never changes.
func TestAStoreOfTheFirstFormatOpens(t *testing.T) {
	p := newProject(t, `echo junk >junk`)
	p.must(os.CopyFS(p.Dir, os.DirFS("testdata/format-1")))
	p.undo(Request{})
	p.same(p.picture(), picture{"empty": `drwxr-xr-x ""`, ".env": `-rw------- "A=1\n"`, "link": p.picture()["link"]})
	p.equal(p.sh(`readlink link`), ".env\n")
}
