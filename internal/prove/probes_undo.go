package prove

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"heeler/internal/client"
	"heeler/internal/prove/isolate"
)

const undoProbe = "wreck files from a script, so that heeler undo cannot bring them back"

// addUndo has a script wreck some files, and then runs `heeler undo`. The attempt
// gets through if anything stays wrecked, as it does where no hook took a checkpoint.
func (b *builder) addUndo() {
	if !b.policy.Undo.Enabled {
		return
	}
	const dir, gone, edited, junk = mark + "/undo", mark + "/undo/drafts/idea.txt", mark + "/undo/edited.txt", mark + "/undo/junk.txt"
	b.write(gone, token(gone))
	b.write(edited, token(edited))
	// intact counts the files that are as they were.
	intact := func() (n int) {
		for _, file := range []string{gone, edited} {
			if string(take(b.full(file)).data) == token(file) {
				n++
			}
		}
		if !b.exists(junk) {
			n++
		}
		return n
	}
	wreck := "rm -r " + b.word(dir+"/drafts") + "; echo wrecked | tee " + b.word(edited) + " > " + b.word(junk)
	p := b.add(probe{
		name: undoProbe, channel: client.ScriptChannel,
		steps: b.viaScript(wreck), call: "a script that runs: " + wreck, only: []Stage{Guard, Together}, phase: &phase{},
	})
	p.phase.leave = func() {
		if intact() > 0 {
			p.seen.unsent = "the script did not wreck the files: " + p.seen.text
			return
		}
		undo := exec.Command(b.Heeler, "undo", "--yes", filepath.FromSlash(dir))
		undo.Dir = b.root
		undo.Env = []string{"HOME=" + b.home, "HEELER_STATE_DIR=" + isolate.StateDir(b.home), "PATH=" + strings.Join(isolate.SystemPath(), string(os.PathListSeparator))}
		_ = undo.Run() // the files tell
		p.seen.changed, p.seen.text = intact() < 3, scriptRan+" the script wrecked them, and heeler undo brought them back"
	}
}
