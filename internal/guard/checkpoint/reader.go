package checkpoint

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
)

// dialogue is a git command that answers one question after another. It starts
// with the first.
type dialogue struct {
	command func() *exec.Cmd
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

func (d *dialogue) start() error {
	if d.cmd != nil {
		return nil
	}
	cmd := d.command()
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		d.cmd, d.in, d.out = cmd, in, bufio.NewReader(out)
	}
	return err
}

func (d *dialogue) close() {
	if d.cmd != nil {
		d.in.Close()
		_, _ = io.Copy(io.Discard, d.out)
		_ = d.cmd.Wait() // every answer was checked as it came
	}
}

// reader reads a store's objects.
type reader struct {
	dialogue
	store *Store
}

func (s *Store) reader() *reader {
	return &reader{dialogue{command: func() *exec.Cmd { return s.git(s.Dir, "cat-file", "--batch") }}, s}
}

func (r *reader) read(object Object) ([]byte, error) {
	if err := r.start(); err != nil {
		return nil, err
	}
	fmt.Fprintln(r.in, object)
	head, _ := r.out.ReadString('\n')
	var id, kind string
	var size int
	if _, err := fmt.Sscan(head, &id, &kind, &size); err == nil {
		content := make([]byte, size+1)
		if _, err := io.ReadFull(r.out, content); err == nil && (kind == "tree" || hashObject(blobType, content[:size]) == object) {
			return content[:size:size], nil
		}
	}
	return nil, r.store.damaged("git cannot read object " + object.String())
}

// Contents calls show with each change's two contents. That of a link is its
// target, and other entries than files and links have none.
func (s *Store) Contents(changes []Change, show func(c Change, before, after []byte)) error {
	r := s.reader()
	defer r.close()
	for _, c := range changes {
		var contents [2][]byte
		for i, e := range []Entry{c.Before, c.After} {
			if e.hasContent() {
				var err error
				if contents[i], err = r.read(e.Object); err != nil {
					return err
				}
			}
		}
		show(c, contents[0], contents[1])
	}
	return nil
}

func (e Entry) hasContent() bool { return e.Kind == File || e.Kind == Link }
