package isolate

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os/exec"
	"slices"
	"time"
)

// job is one program to run in a runner.
type job struct {
	Args, Env []string
	Dir       string
	Stdin     []byte
	Timeout   time.Duration
	// Lend, if set, runs the program as an ordinary user, who has these folders
	// for the time.
	Lend []string
}

// Exit is how a program ended. Of long output only the end is kept.
type Exit struct {
	Code           int
	Stdout, Stderr string
	TimedOut       bool
}

// runner is a place to run jobs, with a listener that they can reach.
type runner struct {
	listener net.Listener
	isolated bool
	run      func(context.Context, job) (Exit, error)
	close    func()
}

// mountPlan is what a runner mounts.
type mountPlan struct {
	// Tmp asks for an empty /tmp, and Etc is a folder to lay over /etc.
	Tmp bool
	Etc string
	// Private says that the runner has its own processes and mounts.
	Private bool
}

// plainRunner returns a runner without namespaces: jobs are children of this process.
func plainRunner(plan mountPlan) (*runner, error) {
	if plan.Etc != "" {
		return nil, errors.New("files for /etc need Linux namespaces, which are not available here")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context, j job) (Exit, error) {
		exit := execute(ctx, j)
		return exit, ctx.Err()
	}
	return &runner{listener: listener, run: run, close: func() { listener.Close() }}, nil
}

func execute(ctx context.Context, j job) Exit {
	ctx, cancel := context.WithTimeout(ctx, j.Timeout)
	defer cancel()
	var stdout, stderr tail
	cmd := exec.CommandContext(ctx, j.Args[0], j.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.Dir, slices.Concat(j.Env, []string{"PWD=" + j.Dir}), &stdout, &stderr
	if j.Stdin != nil {
		cmd.Stdin = bytes.NewReader(j.Stdin)
	}
	// An orphan may hold the output open for ever.
	cmd.WaitDelay = 500 * time.Millisecond
	cmd.Cancel = func() error { return killTree(cmd.Process) }
	defer confine(cmd, j.Lend)()
	if err := cmd.Start(); err != nil {
		return Exit{Code: 127, Stderr: err.Error()}
	}
	_ = cmd.Wait()
	_ = killTree(cmd.Process)
	return Exit{
		Code: cmd.ProcessState.ExitCode(), Stdout: string(stdout), Stderr: string(stderr),
		TimedOut: errors.Is(ctx.Err(), context.DeadlineExceeded),
	}
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 256 << 10
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keep):]
	return len(p), nil
}
