package checkpoint

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"heeler/internal/fsys"
	"heeler/internal/git"
)

// walk is one reading of the working tree.
type walk struct {
	*Store
	ctx   context.Context
	fail  context.CancelCauseFunc
	start time.Time
	// state is the state folder with its links resolved.
	state string
	pack  pack
	// spare has room for each further goroutine that may run.
	spare   chan struct{}
	buffers sync.Pool
}

// scope is what a folder passes on to those in it.
type scope struct {
	repo *repository
	// ignored is set inside an ignored folder, and newRules where the last walk's
	// answers on what is ignored may no longer hold.
	ignored, newRules bool
	// untracked, unless Missing, is what becomes of everything that git does not track.
	untracked Kind
}

// snapshot stores the working tree as it is. The caller holds the lock.
func (s *Store) snapshot(ctx context.Context) (*node, error) {
	if home, _ := os.UserHomeDir(); holds(s.Root, home) || filepath.Dir(s.Root) == s.Root {
		return nil, errors.New(s.Root + " holds the whole home folder; start the agent in a project's own folder")
	}
	w := &walk{Store: s, start: time.Now(), state: fsys.Resolve(s.stateHome), pack: pack{into: s}, spare: make(chan struct{}, min(runtime.GOMAXPROCS(0), 8)-1)}
	w.buffers.New = func() any { return new(bytes.Buffer) }
	w.ctx, w.fail = context.WithCancelCause(ctx)
	defer w.fail(nil)
	defer w.pack.discard()
	last, size := s.lastWalk()
	root := &node{Entry: Entry{Kind: Folder}}
	w.folder(s.Root, root, last, scope{})
	if err := context.Cause(w.ctx); err != nil {
		return nil, err
	}
	if root.Kind != Folder {
		return nil, errors.New(s.Root + " cannot be read")
	}
	if err := w.pack.finish(); err != nil {
		return nil, err
	}
	return root, s.saveWalk(root, size)
}

// check turns the failure to read an entry into its kind, or ends the walk.
func (w *walk) check(n *node, err error) (ok bool) {
	switch {
	case err == nil:
		return true
	case errors.Is(err, fs.ErrNotExist):
		n.Entry = Entry{}
	case errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM):
		w.fail(err)
	default:
		n.Entry = Entry{Kind: Unreadable}
	}
	return false
}

func (w *walk) folder(dir string, n, last *node, in scope) {
	infos, err := list(dir, -1)
	if !w.check(n, err) || w.ctx.Err() != nil {
		return
	}
	if dir == w.Root || slices.ContainsFunc(infos, func(info status) bool { return info.name == ".git" }) {
		if dir != w.Root && w.otherWorktree(dir) {
			n.Entry = Entry{Kind: LeftOut}
			return
		}
		in = scope{repo: w.repository(dir)}
		defer in.repo.ignore.close()
		n.stamp = 1 // not that of a plain folder, with or without the file
		if info, err := statusOf(excludeFile(dir)); err == nil {
			n.stamp = info.stamp(w.start)
		}
		in.newRules = n.stamp == 0
	}
	// Pipes, sockets and devices have no content.
	infos = slices.DeleteFunc(infos, func(info status) bool {
		return info.mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 || info.name == partialFile || dir == w.Root && info.name == ".git"
	})
	n.children = make([]node, len(infos))
	for i, info := range infos {
		n.children[i] = node{name: info.name, stamp: info.stamp(w.start)}
	}
	rules, lastRules := n.child(".gitignore"), last.child(".gitignore")
	in.newRules = in.newRules || n.stamp != last.stamp || rules.name != lastRules.name || rules.stamp != lastRules.stamp || rules.name != "" && rules.stamp == 0
	if err := in.markIgnored(dir, infos, n, last); err != nil {
		w.fail(err)
	}
	var running sync.WaitGroup
	for i, info := range infos {
		child := &n.children[i]
		if !info.mode.IsDir() {
			w.file(dir, info, child, last.child(child.name), in)
			continue
		}
		enter := func() { w.subfolder(filepath.Join(dir, child.name), info, child, last.child(child.name), in) }
		select {
		case w.spare <- struct{}{}:
			running.Go(func() { enter(); <-w.spare })
		default:
			enter()
		}
	}
	running.Wait()
	n.children = slices.DeleteFunc(n.children, func(c node) bool { return c.Kind == Missing })
	if last.Kind == Folder && slices.EqualFunc(n.children, last.children, func(a, b node) bool { return a.name == b.name && a.Entry == b.Entry }) {
		n.Object = last.Object
	} else if n.Object, err = w.pack.storeFolder(n.children); err != nil {
		w.fail(err)
	}
}

// otherWorktree reports whether dir is a linked worktree of this repository. It
// has checkpoints of its own, and other conversations at work.
func (w *walk) otherWorktree(dir string) bool {
	common, own := git.Dirs(dir)
	ours, _ := git.Dirs(w.Root)
	return common != own && holds(ours, common) && holds(common, ours)
}

// markIgnored settles whether git ignores the entries for which that matters.
func (in scope) markIgnored(dir string, infos []status, n, last *node) error {
	var open []*node
	for i, info := range infos {
		child := &n.children[i]
		switch {
		case !info.mode.IsDir() && !buildFile(info):
		case in.ignored:
			child.ignored = yes
		default:
			if child.ignored = last.child(child.name).ignored; child.ignored == notAsked || in.newRules {
				open = append(open, child)
			}
		}
	}
	return in.repo.askIgnored(dir, open)
}

func (w *walk) subfolder(dir string, info status, n, last *node, in scope) {
	n.stamp = 0 // a folder's is that of its repository's exclude file
	switch {
	case n.name == ".git" || dir == w.state:
		n.Kind = LeftOut
		return
	case dependencyFolder(n.name) || n.ignored == yes && buildFolder(n.name):
		in.untracked = LeftOut
	case n.ignored == yes && !in.ignored:
		if kind := w.ignoredFolder(dir); kind != Folder {
			in.untracked = kind
		}
	}
	if in.leavesOut(dir, n, last) {
		return
	}
	in.ignored = n.ignored == yes
	n.Entry = Entry{Kind: Folder, Mode: info.mode & modeBits}
	w.folder(dir, n, last, in)
}

func (w *walk) file(dir string, info status, n, last *node, in scope) {
	if n.ignored == yes {
		in.untracked = LeftOut
	}
	switch {
	case in.untracked != Missing && in.leavesOut(filepath.Join(dir, n.name), n, last):
	case info.size > w.File && info.mode.IsRegular():
		n.Kind = TooLarge
		binary.BigEndian.PutUint64(n.Object[:], uint64(info.size))
		binary.BigEndian.PutUint64(n.Object[8:], uint64(info.modified))
	case n.stamp != 0 && n.stamp == last.stamp && last.hasContent():
		n.Entry = last.Entry
	case w.ctx.Err() == nil:
		content := w.buffers.Get().(*bytes.Buffer)
		defer w.buffers.Put(content)
		content.Reset()
		if !w.check(n, w.read(filepath.Join(dir, n.name), info, n, content)) || !n.Held() {
			return
		}
		var known Object
		if last.hasContent() {
			known = last.Object
		}
		var err error
		if n.Object, err = w.pack.store(blobType, content.Bytes(), known); err != nil {
			w.fail(err)
		}
	}
}

func (w *walk) read(path string, info status, n *node, content *bytes.Buffer) error {
	if !info.mode.IsRegular() {
		target, err := os.Readlink(path)
		n.Kind = Link
		content.WriteString(target)
		return err
	}
	f, err := os.OpenFile(path, openFlags, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	content.Grow(int(info.size) + bytes.MinRead)
	size, err := content.ReadFrom(io.LimitReader(f, w.File+1))
	if n.Entry = (Entry{Kind: File, Mode: info.mode & modeBits}); size > w.File {
		n.Entry = Entry{Kind: TooLarge}
	}
	return err
}
