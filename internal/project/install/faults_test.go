package install

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"heeler/internal/settings"
)

var errDiskFull = errors.New("no space left on device")

// applyWith runs the plan and calls fault from step n on, with how many steps
// past n it is. A panic stands for a kill: no clean-up runs. It reports whether
// step n was reached.
func applyWith(plan *Plan, n int, fault func(past int) error) (reached bool, err error) {
	steps := 0
	plan.job.before = func(string, string) error {
		if steps++; steps <= n {
			return nil
		}
		reached = true
		return fault(steps - n - 1)
	}
	defer func() {
		if cause := recover(); cause != nil && cause != errDiskFull { //nolint:errorlint // the very value that kill panics with
			panic(cause)
		}
	}()
	err = plan.Apply()
	return reached, err
}

func kill(int) error { panic(errDiskFull) }

var faults = map[string]func(int) error{
	"kill":          kill,
	"lasting fault": func(int) error { return errDiskFull },
	"one fault": func(past int) error {
		if past == 0 {
			return errDiskFull
		}
		return nil
	},
}

func TestFaultAtEveryStep(t *testing.T) {
	installed := func(r repo) { r.sync(forced(everything("1"))) }
	runs := map[string]struct {
		prepare func(repo)
		want    Want
	}{
		"first sync": {func(repo) {}, forced(everything("1"))},
		"update":     {installed, everything("2")},
		"uninstall":  {installed, Want{}},
		"new folder": {func(repo) {}, newFolder()},
	}
	for runName, run := range runs {
		for faultName := range faults {
			t.Run(runName+"/"+faultName, func(t *testing.T) {
				t.Parallel()
				failEachStep(t, run.prepare, run.want, faultName)
			})
		}
	}
}

// newFolder wants enough files in a missing folder to make a bundle.
func newFolder() Want {
	want := wanting(keyEntry("new/c.json", "a", settings.Int(1)))
	for i := range bundleFrom {
		want.Entries = append(want.Entries, fileEntry(fmt.Sprintf("new/in/%d/%d.md", i%2, i), Header+"\n"))
	}
	return want
}

func TestAFolderThatAppearsDuringApplyIsKept(t *testing.T) {
	r := newRepo(t, nil)
	_, err := applyWith(r.plan(newFolder()), 12, func(int) error { r.put("new/c.json", "{}\n"); return nil })
	if !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	r.expect(tree{"new/": "", "new/c.json": "{}\n"})
}

func failEachStep(t *testing.T, prepare func(repo), want Want, faultName string) {
	control := newRepo(t, usersFiles)
	prepare(control)
	control.sync(want)
	r := newRepo(t, usersFiles)
	for n := 0; ; n++ {
		prepare(r)
		before := r.tree()
		reached, err := applyWith(r.plan(want), n, faults[faultName])
		if !reached {
			if n < 10 {
				t.Fatalf("only %d steps", n)
			}
			return
		}
		if faultName != "kill" && !errors.Is(err, errDiskFull) {
			t.Fatalf("step %d: got %v", n, err)
		}
		if faultName == "one fault" {
			r.expect(before)
		}
		// After a kill, going back must work as well as going on.
		if faultName != "kill" || n%2 == 0 {
			r.sync(want)
			r.expect(control.tree())
		}
		r.sync(Want{})
		r.expect(usersFiles)
	}
}

func TestFileChangedAfterPlanningIsKept(t *testing.T) {
	for _, when := range []string{"before Apply", "during Apply"} {
		r := newRepo(t, tree{"AGENTS.md": "mine\n"})
		plan := r.plan(everything("1"))
		change := func(int) error { r.put("AGENTS.md", "newer\n"); return nil }
		if when == "before Apply" {
			_ = change(0)
		}
		if _, err := applyWith(plan, 8, change); !errors.Is(err, ErrChanged) {
			t.Errorf("%s: got %v", when, err)
		}
		r.expect(tree{"AGENTS.md": "newer\n"})
	}
}

func TestReadOnlyFileStopsEverything(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write any file")
	}
	files := tree{"AGENTS.md": "mine\n"}
	r := newRepo(t, files)
	r.must(os.Chmod(r.abs("AGENTS.md"), 0o444))
	if err := r.plan(everything("1")).Apply(); err == nil || !strings.HasPrefix(err.Error(), "AGENTS.md: cannot be written") {
		t.Errorf("got %v", err)
	}
	r.expect(files)
}

func TestSyncsAtOnce(t *testing.T) {
	for _, generations := range []int{1, 3} {
		r := newRepo(t, usersFiles)
		var group sync.WaitGroup
		for i := range 6 {
			group.Go(func() {
				plan, err := r.Plan(forced(everything(fmt.Sprint(i % generations))))
				if err == nil {
					err = plan.Apply()
				}
				if err != nil && (generations == 1 || !errors.Is(err, ErrChanged)) {
					t.Error(err)
				}
			})
		}
		group.Wait()
		r.sync(Want{})
		r.expect(usersFiles)
	}
}

// Many files are written side by side, which the small cases above never are.
func TestAFaultAmongManyFilesUndoesAll(t *testing.T) {
	want := Want{Version: "0.1.0"}
	for i := range 300 {
		want.Entries = append(want.Entries, settings.Entry{Path: fmt.Sprintf("rules/%d/%d.md", i%3, i), Kind: settings.File, Text: Header + "\n"})
	}
	for _, failing := range []string{"write", "commit"} {
		// The first two folders arrive whole, and are undone too.
		r := newRepo(t, tree{"rules/2/mine.md": "mine\n"})
		files, plan := r.tree(), r.plan(want)
		plan.job.before = func(step, path string) error {
			if step == failing && strings.HasSuffix(path, "290.md") {
				return errDiskFull
			}
			return nil
		}
		if err := plan.Apply(); !errors.Is(err, errDiskFull) {
			t.Errorf("%s: got %v", failing, err)
		}
		r.expect(files)
	}
}
