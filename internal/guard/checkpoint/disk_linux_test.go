package checkpoint

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// inNamespace runs the test again in user and mount namespaces of its own, as
// that user, and reports whether this is that run.
func inNamespace(t *testing.T, user int) bool {
	if testing.Short() {
		t.Skip("short")
	}
	if os.Getenv("CHECKPOINT_NAMESPACE") != "" {
		return true
	}
	t.Parallel()
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "CHECKPOINT_NAMESPACE=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.Process == nil && os.Getenv("CI") == "" {
		t.Skip("no user namespaces: ", err)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func (p *project) tellsOfAFullDiskOnce() {
	p.NoteTrouble(ErrTooSlow)
	if !p.FirstTelling() || p.FirstTelling() || !strings.Contains(p.Trouble().Cause, "disk is full") {
		p.t.Fatalf("a full disk is not told exactly once")
	}
}

// The disk has room for one more page each round, so every write is once the one that fails.
func TestAFullDiskAtAnyPointLosesNothing(t *testing.T) {
	if !inNamespace(t, 0) {
		return
	}
	const page = 4096
	for _, job := range []string{"checkpoint", "undo", "prune"} {
		for room, err := 0, error(syscall.ENOSPC); err != nil; room++ {
			dir := t.TempDir()
			if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=512k"); err != nil {
				t.Fatal(err)
			}
			p := projectIn(t, dir)
			p.sh(`mkdir d; seq 3000 >d/a; seq 2000 >b; echo c >c`)
			first := p.picture()
			p.begin("one", Call{})
			p.sh(`rm -r d c; seq 5 2000 >b; echo junk >d`)
			second := p.picture()
			if job != "checkpoint" {
				p.end("one")
			}
			var disk syscall.Statfs_t
			p.must(syscall.Statfs(dir, &disk))
			filler := filepath.Join(dir, "filler")
			p.must(os.WriteFile(filler, make([]byte, (int(disk.Bavail)-room)*page), 0o600))
			switch job {
			case "checkpoint":
				_, err = p.EndTurn(background, agent("one"), false)
			case "prune":
				err = p.Prune(background, time.Now())
			case "undo":
				var plan *Plan
				if plan, err = p.Plan(background, Request{Now: time.Now()}); err == nil {
					_, err = p.Apply(background, plan, time.Now())
				}
			}
			if err == nil && room == 0 || err != nil && !strings.Contains(strings.ToLower(err.Error()), "space") {
				t.Fatalf("%s with %d pages free: %v", job, room, err)
			}
			if room == 0 {
				p.tellsOfAFullDiskOnce()
			}
			p.must(os.Remove(filler))
			p.end("one")
			p.sound()
			p.undo(Request{})
			p.is(first)
			p.undo(Request{To: 2})
			p.is(second)
			p.must(syscall.Unmount(dir, syscall.MNT_DETACH))
		}
	}
}

func TestAnOrdinaryUserGetsPastModes(t *testing.T) {
	if !inNamespace(t, 1000) {
		return
	}
	p := newProject(t, `mkdir -p ro/ro shut; echo 0 >ro/ro/a; echo 0 >shut/b; echo 0 >c; chmod 555 ro/ro ro`)
	defer p.sh(`chmod -R u+rwx .`)
	before := p.picture()
	p.turn(`chmod 755 ro/ro; rm ro/ro/a; chmod 555 ro/ro; mkdir made; echo 1 >made/junk; chmod 500 made; echo 1 >shut/b; chmod 0 shut c; ! cat c`)
	plan, _ := p.undo(Request{})
	p.equal(paths(plan.Kept), "c shut")
	p.undo(Request{Force: true})
	p.is(before)
}
