package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestUndoKeepsALaterEditUntilForced(t *testing.T) {
	p := newProject(t, `echo 0 >a; echo 0 >b; echo 0 >c`)
	p.turn(`echo 1 >a; echo 1 >b; mkdir d; echo 1 >d/junk`)
	p.sh(`echo mine >b; echo mine >c; echo mine >d/mine`)
	plan, _ := p.undo(Request{})
	p.equal(paths(plan.Kept), "b d")
	p.equal(p.sh(`cat a b c d/*`), "0\nmine\nmine\nmine\n")
	_, redo := p.undo(Request{Force: true})
	p.equal(p.sh(`cat a b c d/*`), "0\n0\nmine\nmine\n")
	p.undo(Request{To: redo})
	p.equal(p.sh(`cat a b`), "0\nmine\n")
}

func TestUndoStepsBackTurnByTurn(t *testing.T) {
	p := newProject(t, `echo 0 >a; echo 0 >b`)
	p.turn(`echo 1 >a; echo 1 >b`)
	p.turn(`echo 2 >a; echo 2 >b`)
	p.turn(`mkdir __pycache__`)
	for _, step := range []struct {
		req  Request
		want string
	}{{Request{Paths: []string{"a"}}, "1\n2\n"}, {Request{}, "1\n1\n"}, {Request{}, "0\n0\n"}, {Request{}, "0\n0\n"}, {Request{Force: true}, "0\n0\n"}, {Request{To: 4}, "2\n2\n"}, {Request{}, "1\n1\n"}} {
		p.undo(step.req)
		p.equal(p.sh(`cat a b`), step.want)
	}
}

func TestGoingBackSeveralTurnsKeepsWhatTheUserDidBetweenThem(t *testing.T) {
	p := newProject(t, `echo 0 >a; echo 0 >b`)
	p.turn(`echo 1 >a; echo 1 >b`)
	p.sh(`echo mine >b; echo mine >c`)
	p.turn(`echo 2 >a; echo 2 >d`)
	plan, _ := p.undo(Request{To: 1})
	p.equal(paths(plan.Kept), "b c")
	p.equal(p.sh(`cat *`), "0\nmine\nmine\n")
	if _, err := p.Plan(background, Request{To: 7}); err == nil || !strings.Contains(err.Error(), "no checkpoint 7") {
		t.Errorf("got %v", err)
	}
}

func TestAPathBringsItsFoldersBack(t *testing.T) {
	p := newProject(t, `mkdir -p d/e; chmod 700 d; echo a >d/e/a; echo b >d/b`)
	want := p.picture()
	delete(want, "d/b")
	p.turn(`rm -r d`)
	p.undo(Request{Paths: []string{"d/e/a"}})
	p.is(want)
}

func TestWhatChangesWhileTheUndoWaitsIsKept(t *testing.T) {
	p := newProject(t, `echo 0 >a; mkdir d; echo 0 >d/b; echo 0 >c; mkdir other`)
	p.turn(`echo 1 >a; rm d/b c`)
	plan := p.plan(Request{})
	p.sh(`echo mine >a; rmdir d; ln -s other d`)
	_, err := p.Apply(background, plan, time.Now())
	p.must(err)
	p.equal(paths(plan.Kept)+"; "+p.sh(`cat a c; ls other`), "a d/b; mine\n0\n")
}

func TestOnlyTheFirstWriteAndDeletionsTakeACheckpoint(t *testing.T) {
	p := newProject(t, ``)
	p.end("one")
	if p.Exists() {
		t.Fatal("a turn that never wrote made a store")
	}
	p.begin("one", Call{})
	p.sh(`echo draft >a`)
	p.begin("one", Call{})
	p.begin("one", Call{Discards: true})
	p.sh(`rm a`)
	p.end("one")
	records, err := p.Records()
	p.must(err)
	var reasons []Reason
	for _, r := range records {
		reasons = append(reasons, r.Reason)
	}
	p.equal(fmt.Sprint(reasons), "[turn-start before-discard turn-end]")
	p.undo(Request{To: 2})
	p.equal(p.sh(`cat a`), "draft\n")
}

func TestAnInterruptedTurnIsUndoneButForLaterEdits(t *testing.T) {
	for _, nextPrompt := range []bool{false, true} {
		p := newProject(t, `echo 0 >a; echo 0 >b`)
		p.begin("one", Call{})
		p.sh(`rm a; echo 1 >b`)
		p.After(agent("one"))
		p.sh(`sleep 0.05; echo mine >b`)
		if nextPrompt {
			_, err := p.EndTurn(background, agent("one"), true)
			p.must(err)
		}
		if plan, _ := p.undo(Request{}); !plan.Unfinished || p.Began("one") {
			t.Error("the turn passes for finished, or goes on after the undo")
		}
		p.equal(p.sh(`cat a b`), "0\nmine\n")
	}
}

func TestAnAbandonedTurnEndsWhereTheNextBegins(t *testing.T) {
	p := newProject(t, `echo 0 >a; echo 0 >b`)
	p.begin("abandoned", Call{})
	p.sh(`echo 1 >a`)
	p.turn(`echo 2 >b`)
	p.undo(Request{})
	p.equal(p.sh(`cat a b`), "1\n0\n")
	p.undo(Request{})
	p.equal(p.sh(`cat a b`), "0\n0\n")
}

func TestALongPauseEndsATurn(t *testing.T) {
	p := newProject(t, `echo 0 >a`)
	_, err := p.Before(background, Agent{"kiro", "one", time.Now().Add(-time.Hour)}, Call{})
	p.must(err)
	p.sh(`echo 1 >a`)
	p.turn(`echo 2 >a`)
	p.undo(Request{})
	p.equal(p.sh(`cat a`), "1\n")
}

func TestAnotherConversationsEditsAreKept(t *testing.T) {
	p := newProject(t, `echo 0 >a; echo 0 >b`)
	p.begin("one", Call{Writes: []string{filepath.Join(p.Root, "a")}})
	p.begin("two", Call{Writes: []string{filepath.Join(p.Root, "b")}})
	p.sh(`echo 1 >a; echo 2 >b`)
	p.end("two")
	p.end("one")
	if plan, _ := p.undo(Request{}); !plan.Shared {
		t.Error("the other conversation goes unmentioned")
	}
	p.equal(p.sh(`cat a b`), "0\n2\n")
	p.undo(Request{})
	p.equal(p.sh(`cat a b`), "0\n0\n")
}

func TestManyConversationsAtOnce(t *testing.T) {
	p := newProject(t, `echo 0 >a`)
	before := p.picture()
	var all sync.WaitGroup
	for i := range 12 {
		// Each is there twice, as where a client runs two hooks.
		all.Go(func() {
			a := agent(fmt.Sprint(i / 2))
			if _, err := p.Before(background, a, Call{}); err != nil {
				t.Error(err)
			}
			if err := os.WriteFile(filepath.Join(p.Root, a.Conversation), []byte(a.Conversation), 0o644); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if files := p.turnFiles(); len(files) != 6 {
		t.Errorf("%d turns are open", len(files))
	}
	p.sound()
	p.undo(Request{To: 1, Force: true})
	p.is(before)
}

func TestTheEndOfATurnNamesDestroyedWork(t *testing.T) {
	p := newProject(t, `echo '* text=auto' >.gitattributes; for f in clean edited reset rewritten committed; do echo $f >$f; done; printf 'a\r\n' >crlf; repo
		for f in edited reset rewritten committed new moved; do echo more $f >>$f; done`)
	got := p.turn(`rm clean crlf edited new; mv moved there; git checkout -q reset; echo again >>rewritten; git commit -qm x committed`)
	p.equal(strings.Join(got, " "), "edited new reset")

	p.sh(`mkdir lib; cd lib; for f in clean edited reset; do echo lib $f >$f; done; repo; echo more | tee -a edited >>reset`)
	p.equal(strings.Join(p.turn(`cd lib; rm clean edited; git checkout -q reset`), " "), "lib/edited lib/reset")
}

func TestATurnThatOutgrowsTheStoreIsStillUndone(t *testing.T) {
	p := newProject(t, `echo 0 >a`)
	p.Total = 100_000
	before := p.picture()
	p.begin("one", Call{})
	p.sh(`rm a; seq 50000 >junk`)
	if _, err := p.EndTurn(background, agent("one"), false); err == nil {
		t.Fatal("the hook went past the bound")
	}
	p.undo(Request{})
	p.is(before)
}

func TestThePrintedCommandsBringGitsStateBack(t *testing.T) {
	const state = `git for-each-ref; git symbolic-ref -q HEAD || true; git rev-parse HEAD; git stash list --format=%H; git status --porcelain`
	for _, c := range [][2]string{
		{``, `git branch -qD 'it'\''s$(x)'; git stash drop -q`},
		{`echo staged >'s 1'; git add .`, `git reset -q --hard HEAD~`},
		{``, `echo 3 >a; commit`},
		{``, `git switch -q --detach HEAD~`},
		{`git switch -q --detach`, `git switch -q main`},
	} {
		t.Run(c[1], func(t *testing.T) {
			if testing.Short() && c[0] != "" {
				t.Skip("short")
			}
			p := newProject(t, `echo 0 >a; repo; git branch 'it'\''s$(x)'; echo 1 >a; commit; echo 2 >a; git stash -q; `+c[0])
			want := p.sh(state)
			p.turn(c[1])
			plan, _ := p.undo(Request{})
			for _, git := range plan.Git {
				p.sh(git.Command)
			}
			p.equal(p.sh(state), want)
			if again := p.plan(Request{}); len(again.Git) > 0 {
				t.Errorf("it still advises %v", again.Git)
			}
		})
	}
}

func TestATurnThatOnlyCommittedIsPassedOver(t *testing.T) {
	p := newProject(t, `echo 0 >a; repo`)
	first := p.sh(`git rev-parse HEAD`)
	p.turn(`echo 1 >a`)
	p.turn(`commit`)
	plan, _ := p.undo(Request{})
	p.equal(p.sh(`cat a`)+fmt.Sprint(plan.Git), "0\n[{HEAD was moved git reset --quiet "+strings.TrimSpace(first)+"}]")
}

func TestPutBackRestoresChosenPaths(t *testing.T) {
	p := newProject(t, `mkdir d; echo 0 >d/a; echo 0 >b`)
	start, err := p.Take(background, Record{Time: time.Now(), Reason: Baseline})
	p.must(err)
	p.sh(`rm -r d; echo 1 >b`)
	changes, err := p.Since(background, start)
	p.must(err)
	p.equal(fmt.Sprintf("%d %s", len(changes), changes[2].Path), "3 d/a")
	p.must(p.PutBack(background, changes[2:]))
	p.equal(p.sh(`cat d/a b`), "0\n1\n")
}

// waiting says when its job first tries for the lock.
type waiting struct {
	context.Context
	arrived func()
}

func (w waiting) Err() error {
	w.arrived()
	return nil
}

func TestTwoHooksOnOneCallShareACheckpoint(t *testing.T) {
	p := newProject(t, `echo 0 >a`)
	var arrived, done sync.WaitGroup
	p.must(p.locked(background, func() error {
		for range 2 {
			arrived.Add(1)
			done.Go(func() {
				call := Call{Discards: true, Loses: []string{filepath.Join(p.Root, "a"), filepath.Join(p.Root, ".git")}}
				if gaps, err := p.Before(waiting{background, sync.OnceFunc(arrived.Done)}, agent("one"), call); err != nil || len(gaps) != 1 {
					t.Errorf("got %v, %v", gaps, err)
				}
			})
		}
		arrived.Wait()
		return nil
	}))
	done.Wait()
	p.equal(fmt.Sprint(p.latest().ID), "1")
}
