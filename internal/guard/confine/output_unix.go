//go:build linux || darwin

package confine

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"heeler/internal/secret"
)

// maxPipe is the most that a pipe can be made to hold without privilege.
const maxPipe = 1 << 20

// output redacts what a command prints, while it runs.
type output struct {
	// stdout and stderr are the command's. They are one pipe if the call's own are
	// one file, which keeps the order of their lines.
	stdout, stderr *os.File
	redaction      Redaction
	filters        []*filter
	running        sync.WaitGroup
}

type filter struct {
	from, to *os.File
	// open says that a background job still held the pipe when the command ended.
	open    bool
	watcher *watcher
}

func newOutput(j job) (*output, error) {
	o := &output{redaction: j.Redaction}
	pipe := func(to *os.File) (*os.File, error) {
		from, in, err := os.Pipe()
		o.filters = append(o.filters, &filter{from: from, to: to, watcher: newWatcher(j.Mounts)})
		return in, err
	}
	var err error
	if o.stdout, err = pipe(os.Stdout); err != nil {
		return nil, err
	}
	first, _ := os.Stdout.Stat()
	second, _ := os.Stderr.Stat()
	if o.stderr = o.stdout; !os.SameFile(first, second) {
		o.stderr, err = pipe(os.Stderr)
	}
	return o, err
}

// start follows the start of the command, so that the two get ready side by side.
func (o *output) start() {
	o.stdout.Close()
	o.stderr.Close()
	// A reader that has gone is the command's to notice, by its own pipe closing.
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE)
	redactor := o.redaction.Redactor()
	for _, f := range o.filters {
		o.running.Go(func() { f.run(redactor) })
	}
}

func (f *filter) run(redactor *secret.Redactor) {
	stream := redactor.Stream(f.to)
	defer stream.Close()
	if _, err := io.Copy(io.MultiWriter(f.watcher, stream), f.from); errors.Is(err, os.ErrDeadlineExceeded) {
		f.open = f.drain(io.MultiWriter(f.watcher, stream))
	}
	if !f.open {
		f.from.Close()
	}
}

// drain passes on what is in the pipe, without waiting for more, and reports
// whether more may come.
func (f *filter) drain(to io.Writer) (open bool) {
	conn, err := f.from.SyscallConn()
	if err != nil {
		return false
	}
	buffer := make([]byte, 64<<10)
	_ = conn.Control(func(fd uintptr) {
		for total := 0; total <= maxPipe; {
			n, err := unix.Read(int(fd), buffer)
			if open = n != 0; err != nil || !open {
				return
			}
			_, _ = to.Write(buffer[:n])
			total += n
		}
	})
	return open
}

// finish passes on all that the command printed. A pipe that a background job
// still holds goes to a process of its own, so that the call can end.
func (o *output) finish() {
	for _, f := range o.filters {
		_ = f.from.SetReadDeadline(time.Now())
	}
	o.running.Wait()
	redaction, _ := json.Marshal(o.redaction)
	binary, _ := os.Executable()
	for _, f := range o.filters {
		if f.open {
			follower := exec.Command(binary, Command, followStep, string(redaction))
			follower.Stdin, follower.Stdout = f.from, f.to
			_ = follower.Start() // else the job's later output is lost, never shown unredacted
		}
	}
}

// advise tells the agent why a call may have failed, if confinement is why.
func (o *output) advise() {
	for _, f := range o.filters {
		if f.watcher.advice != "" {
			_, _ = os.Stderr.WriteString("heeler: " + f.watcher.advice + "\n")
			return
		}
	}
}

// follow redacts stdin until the last background job has closed it.
func follow(encoded string) error {
	var r Redaction
	if err := errors.Join(json.Unmarshal([]byte(encoded), &r), unix.SetNonblock(0, false)); err != nil {
		return err
	}
	// Whether a signal to the group ends the job is for the job to decide.
	signal.Ignore(unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP)
	stream := r.Redactor().Stream(os.Stdout)
	_, err := io.Copy(stream, os.Stdin)
	return errors.Join(err, stream.Close())
}
