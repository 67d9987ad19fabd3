package checkpoint

import (
	"reflect"
	"testing"
	"time"
)

func TestGitIsAskedAgainOnceItsAnswerMayDiffer(t *testing.T) {
	p := newProject(t, "git init -q; echo dist >.gitignore; mkdir dist; echo 1 >dist/a; echo 1 >a; git add -A; git commit -qm a;"+
		"for n in 2 3; do echo $n >a; git stash -q; done")
	for _, step := range []struct {
		script string
		dist   Kind
	}{
		{"true", LeftOut}, {"true", LeftOut}, {"git stash drop -q 'stash@{1}'", LeftOut}, {"git add -f dist/a", Folder}, {"git commit -qm b", Folder},
		{"git branch deep/er; git pack-refs --all", Folder}, {"git reset -q --soft HEAD~", Folder}, {"git reset -q", LeftOut}, {"git switch -q --detach", LeftOut},
	} {
		p.sh(step.script + "; sleep 0.06") // what has just changed is asked about in any case
		r, err := p.Take(t.Context(), Record{Time: time.Now()})
		p.must(err)
		root, _ := p.lastWalk()
		if want := readGitState(p.Root, gitState{}); want.Head == "" || !reflect.DeepEqual(r.Git, want) || root.child("dist").Kind != step.dist {
			t.Errorf("after %s: dist is %v, and git\n%+v, want\n%+v", step.script, root.child("dist").Kind, r.Git, want)
		}
	}
}
