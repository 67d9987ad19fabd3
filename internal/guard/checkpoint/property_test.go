package checkpoint

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// operate does a few things to a small set of paths, so that they often meet.
// What the system refuses is simply not done.
func operate(t *rapid.T, root *os.Root) {
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a.b", "x.db", "x.db-wal", notesName, ".gitignore"}), 1, 3),
		func(parts []string) string { return strings.Join(parts, "/") })
	for range rapid.IntRange(1, 14).Draw(t, "operations") {
		path := name.Draw(t, "path")
		_ = root.MkdirAll(filepath.Dir(path), 0o755)
		switch rapid.SampledFrom([]string{"write", "write", "remove", "folder", "link", "hard link", "move", "mode", "replace"}).Draw(t, "operation") {
		case "replace":
			_ = root.RemoveAll(path)
			fallthrough
		case "write":
			_ = root.WriteFile(path, []byte(rapid.SampledFrom([]string{"", "a", "b", "a\r\nb\n", "*\n", "\x00\xff"}).Draw(t, "content")), 0o644)
		case "remove":
			_ = root.RemoveAll(path)
		case "folder":
			_ = root.RemoveAll(path)
			_ = root.Mkdir(path, 0o755)
		case "link":
			_ = root.RemoveAll(path)
			_ = root.Symlink(rapid.OneOf(name, rapid.Just("../outside")).Draw(t, "target"), path)
		case "hard link":
			_ = root.Link(name.Draw(t, "target"), path)
		case "move":
			_ = root.Rename(name.Draw(t, "from"), path)
		case "mode":
			mode := rapid.SampledFrom([]fs.FileMode{0o600, 0o400, 0o755, 0o664, 0o750 | fs.ModeSetgid}).Draw(t, "mode")
			if info, err := root.Stat(path); err == nil && info.IsDir() {
				mode |= 0o700
			}
			_ = root.Chmod(path, mode)
		}
	}
}

func forAnyTree(t *testing.T, check func(p *project, operate func())) {
	if testing.Short() {
		t.Skip("short")
	}
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		p := projectIn(rt, t.TempDir())
		root, err := os.OpenRoot(p.Root)
		p.must(err)
		defer root.Close()
		operate(rt, root)
		check(p, func() { operate(rt, root) })
	})
}

func TestAnyTurnIsUndoneExactlyAndSoIsTheUndo(t *testing.T) {
	forAnyTree(t, func(p *project, operate func()) {
		first := p.picture()
		p.begin("one", Call{})
		operate()
		p.end("one")
		second := p.picture()
		_, redo := p.undo(Request{})
		p.is(first)
		if redo != 0 {
			p.undo(Request{To: redo})
			p.is(second)
			p.undo(Request{})
			p.is(first)
		}
	})
}

func TestNoLaterWorkIsTouchedWithoutForce(t *testing.T) {
	forAnyTree(t, func(p *project, operate func()) {
		first := p.picture()
		p.begin("one", Call{})
		operate()
		p.end("one")
		second := p.picture()
		operate()
		third := p.picture()
		p.undo(Request{})
		now := p.picture()
		for path, text := range third {
			if text != second[path] && now[path] != text {
				p.t.Fatalf("the user made %s %s, and now it is %s", path, text, now[path])
			}
		}
		p.undo(Request{To: 1, Force: true})
		p.is(first)
	})
}
