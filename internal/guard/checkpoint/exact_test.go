package checkpoint

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// Each row is a way in which a checkpoint made with `git add` holds wrong bytes, or none.
func TestUndoIsExact(t *testing.T) {
	const sub = `mkdir ../lib; (cd ../lib; echo lib >l; repo); repo; git -c protocol.file.allow=always submodule -q add ../lib lib; commit; `
	for _, c := range []struct {
		name, setup, wreck string
		quick              bool
	}{
		{"no repository", `mkdir d; echo a >d/a; echo b >b; echo '*.db' >.gitignore; echo rows >x.db`, `rm -r d x.db; echo new >b; echo junk >junk`, true},
		{"line endings", `echo '* text=auto' >.gitattributes; printf 'a\r\nb\r\n' >crlf; printf 'a\nb\r\n' >mixed; repo; git config core.autocrlf true`, `echo x >crlf; rm mixed`, true},
		{"filters and hooks", `echo '* filter=lfs ident' >.gitattributes; echo 'abc $Id$' >f; repo; echo staged >s; git add s
			for key in filter.lfs.clean filter.lfs.smudge core.fsmonitor; do git config $key 'touch ../ran; tr a-z A-Z'; done`, `rm f`, false},
		{"another encoding", `echo 'u working-tree-encoding=UTF-16' >.gitattributes; printf '\377\376a\0\n\0' >u; repo`, `rm u`, false},
		{"assume-unchanged", `echo old >a; echo old >s; repo; git update-index --assume-unchanged a; git update-index --skip-worktree s; echo new >a; echo new >s`, `rm a s`, false},
		{"split index", `mkdir dist; echo a >dist/a; repo; git update-index --split-index; echo dist >.gitignore; echo b >dist/a`, `rm -r dist`, false},
		{"sparse index", `mkdir in out dist; echo a >in/a; echo b >out/b; echo c >dist/c; repo; git sparse-checkout set --cone --sparse-index in dist
			echo dist >.gitignore; echo edit >in/a`, `rm -r in dist`, false},
		{"nested repositories", `repo; mkdir new old; (cd new; git init -q; echo a >a); cd old; echo '* filter=f' >.gitattributes; echo b >b; repo; echo c >c
			git config filter.f.clean 'touch ../../ran; cat'`, `rm new/a old/c; echo x >old/b`, false},
		{"submodule", sub + `echo edit >lib/l; echo new >lib/n`, `rm -r lib`, false},
		{"linked worktree", `mkdir ../main; cd ../main; echo a >a; repo; git worktree add -q ../project; echo edit >../project/a`, `rm a; echo junk >j`, false},
		{"tracked though ignored", `mkdir build; echo a >build/keep; echo b >x.log; repo; printf 'build\n*.log\n' >.gitignore`, `rm -r build x.log`, false},
		{"ignored and small", `printf '.env\ndata/\n' >.gitignore; repo; echo local >.git/info/exclude; mkdir -p data/x; echo A=1 >.env; echo r >data/x/app.db; echo l >local`, `rm -r .env data local`, true},
		{"odd names", `repo; for n in 'a b' -rf '*' ':(glob)x' '"q"' 'back\slash' 'é' "$(printf 'new\nline')" "$(printf 'tab\there')" .heeler-notes .heeler-notes+ git~1; do
			mkdir -- "$n"; echo "$n" >"./$n/$n"; chmod 600 "./$n/$n"; done; touch "$(printf 'bad\377')" 2>/dev/null || true`, `rm -rf ./* .heeler-notes*`, true},
		{"modes", `mkdir p s; echo a >p/key; echo b >run; echo c >ro; chmod 700 p; chmod 600 p/key; chmod 750 run; chmod 444 ro; chmod 1777 s`, `chmod 755 p; chmod 644 p/key run; rm -f ro; rmdir s`, true},
		{"empty and missing", `mkdir -p e/e/e; : >empty; echo a >full`, `rm -r e empty; : >full; : >made; mkdir -p m/m`, true},
		{"links", `echo a >a; ln -s a l; ln -s nowhere dangling; mkdir d; ln -s d dl`, `rm l dangling dl; echo x >l; mkdir dl; ln -sf l a`, true},
		{"a hard link to outside", `echo a >a; echo theirs >../outside/f`, `ln -f ../outside/f a`, false},
		{"links to outside", `mkdir d; echo a >d/f; echo b >b; echo theirs >../outside/f`, `rm -r d b; ln -s ../outside d; ln -s ../outside/f b; ln -s ../outside new`, true},
		{"same size and time", `echo aaa >a; touch -r a ../time; sleep 0.1`, `echo bbb >a; touch -r ../time a; sleep 0.1`, true},
		{"the ignore rules go", `echo '*.db' >.gitignore; echo rows >x.db; repo`, `echo '*' >.gitignore; echo other >x.db; echo junk >junk`, false},
		{"a pipe", `mkfifo p; echo a >a`, `rm a`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if testing.Short() && !c.quick {
				t.Skip("short")
			}
			t.Parallel()
			p := newProject(t, "mkdir ../outside; "+c.setup)
			dir := filepath.Dir(p.Root)
			untouched := func() picture {
				all := picture{}
				for _, name := range []string{"project/.git", "project/old/.git", "main/.git"} {
					if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
						for path, text := range p.pictureOf(filepath.Join(dir, name), true) {
							all[name+"/"+path] = text
						}
					}
				}
				return all
			}
			before, repository, outside := p.picture(), untouched(), p.pictureOf(dir+"/outside", false)
			p.turn(c.wreck)
			wrecked := p.picture()
			plan, redo := p.undo(Request{})
			p.equal(paths(plan.Kept)+paths(plan.Lost), "")
			p.is(before)
			p.undo(Request{To: redo})
			p.is(wrecked)
			p.same(untouched(), repository)
			p.same(p.pictureOf(dir+"/outside", false), outside)
			p.sh("test ! -e ../ran")
			p.sound()
		})
	}
}

func TestStagedWorkOutlivesGitsOwnPruning(t *testing.T) {
	p := newProject(t, `repo; echo staged >s; git add s`)
	before := p.picture()
	p.turn(`git reset -q --hard; git reflog expire --expire=now --all; git gc -q --prune=now`)
	p.undo(Request{})
	p.is(before)
}

func TestAnOpenDatabaseComesBackWithItsLastRow(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	// The copy is made while the row is only in the write-ahead log.
	p := newProject(t, `echo 'app.db*' >.gitignore
		printf '%s\n' 'pragma journal_mode=wal;' 'create table t(x);' 'insert into t values(42);' '.shell cp ../app.db* .' | sqlite3 ../app.db; test -s app.db-wal`)
	p.turn(`sqlite3 app.db 'delete from t'; test ! -e app.db-wal`)
	p.undo(Request{Paths: []string{"app.db"}})
	p.equal(p.sh(`sqlite3 app.db 'select x from t'`), "42\n")
}

func TestADatabaseIsNeverMixedWithAnotherStatesJournal(t *testing.T) {
	p := newProject(t, `echo 1 >app.db`)
	before := p.picture()
	p.turn(`echo 2 >app.db`)
	p.sh(`echo later >app.db-wal`)
	later := p.picture()
	plan, _ := p.undo(Request{})
	p.equal(paths(plan.Kept), "app.db app.db-wal")
	p.is(later)
	p.undo(Request{Force: true})
	p.is(before)
}

func TestWhatIsLeftOutIsNamedAndNeverRemoved(t *testing.T) {
	p := newProject(t, `printf 'dist\nmany\n*.o\n' >.gitignore; mkdir node_modules dist many build; echo a >node_modules/a; echo a >dist/a; echo a >a.o; echo a >build/a
		(cd many; seq 1001 | xargs touch); seq 1000 >big; seq 1000 >shrinks; echo a >grows; repo; git rm -qr --cached node_modules; mkdir n; cd n; repo`)
	p.File = 1000
	lacking := p.begin("one", Call{Discards: true, Loses: []string{p.Root + "/big", p.Root + "/build", p.Root + "/dist/a", p.Root + "/n", p.Root + "/.git/x", "/elsewhere"}})
	var causes []string
	for _, gap := range lacking {
		causes = append(causes, gap.Cause)
	}
	p.equal(fmt.Sprint(causes), "[big is over the size limit dist is left out of checkpoints n/.git is left out of checkpoints "+
		".git is left out of checkpoints /elsewhere is not inside the project]")
	p.sh(`rm -rf .gitignore big node_modules build n; echo a >shrinks; seq 1000 >grows; seq 1000 >made`)
	p.end("one")
	plan, _ := p.undo(Request{})
	p.equal(paths(plan.Lost), "big n/.git node_modules shrinks")
	p.equal(paths(plan.Kept), "grows made")
	p.sh(`test -e dist/a -a -e many/1 -a -e a.o -a -e build/a -a -e shrinks -a -e made; test $(wc -l <grows) = 1000`)
	p.undo(Request{Force: true})
	p.sh(`test -e dist/a -a -e many/1 -a -e made; test $(cat grows) = a`)
}

func TestANewIgnoreRuleCountsAtOnce(t *testing.T) {
	p := newProject(t, `mkdir -p a/dist b/out; echo 1 >a/dist/f; echo 1 >b/out/f; git init -q; sleep 0.1`)
	loses := Call{Discards: true, Loses: []string{p.Root + "/a/dist", p.Root + "/b/out"}}
	for _, step := range []struct {
		script  string
		lacking int
	}{{"", 0}, {"echo dist >.gitignore", 1}, {"echo '!dist' >a/.gitignore", 0}, {"mkdir -p .git/info; echo out >.git/info/exclude", 1}, {"rm a/.gitignore", 2}} {
		p.sh(step.script)
		if got := p.begin("one", loses); len(got) != step.lacking {
			t.Fatalf("after %q the checkpoint lacks %v", step.script, got)
		}
	}
}

func TestAWorktreeInsideTheProjectIsAnothersWork(t *testing.T) {
	p := newProject(t, `echo a >a; repo; git worktree add -q trees/other`)
	p.turn(`echo x >a; echo theirs >trees/other/a`)
	p.undo(Request{})
	p.equal(p.sh(`cat a trees/other/a`), "a\ntheirs\n")
}

func TestTheStoreIsPrivateAndNeverHoldsItself(t *testing.T) {
	p := newProject(t, `echo a >a`)
	p.Store = Open(filepath.Join(p.Root, "state"), p.Root, p.Limits)
	p.turn(`rm a`)
	if plan, _ := p.undo(Request{}); len(plan.Steps) != 1 {
		t.Errorf("the steps are %v", plan.Steps)
	}
	p.equal(p.sh(`find state -perm -040 -o -perm -004`), "")
}

func TestAnUnchangedFileIsNotReadAgain(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this needs fine file times")
	}
	p := newProject(t, `seq 100000 >big; echo a >a; sleep 0.1`)
	p.turn(`echo b >a`)
	last, _ := p.lastWalk()
	last.child("big").Object = last.child("a").Object // shows if the cache is believed
	last.Object = Object{}
	p.must(p.saveWalk(last, 0))
	root, err := p.look(background, &Record{Time: time.Now()})
	p.must(err)
	if root.child("big").Object != last.child("a").Object || p.Size() > 700<<10 {
		t.Errorf("big was read again, or stored twice: %d bytes", p.Size())
	}
}
