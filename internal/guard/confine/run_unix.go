//go:build linux || darwin

package confine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// cannotRun is what a shell reports for a command that it found but could not run.
const cannotRun = 126

// parentGone is the signal that the system sends when the client's shell has died.
const parentGone = unix.SIGUSR2

// grace is how long a command may clean up after that.
const grace = 2 * time.Second

// Main runs one of the hidden commands that follow [Command], and returns its exit code.
func Main(args []string) int {
	// A parent-death signal belongs to a thread, as capabilities do.
	runtime.LockOSThread()
	code, err := 0, errors.New("this command is started by the entry script")
	switch {
	case len(args) == 3 && args[0] == shellStep:
		code, err = Store{args[1]}.run(args[2])
	case len(args) > 0 && args[0] == insideStep:
		err = inside(args[1:])
	case len(args) == 2 && args[0] == followStep:
		err = follow(args[1])
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "heeler: the call did not run, because it could not be confined: %v\nTry once more; then ask the user to run `heeler doctor`.\n", err)
		return cannotRun
	}
	return code
}

// run starts the command line of the shell with that process id again.
func (s Store) run(pid string) (int, error) {
	id, err := strconv.Atoi(pid)
	if err != nil {
		return 0, err
	}
	shell, args, err := commandLine(id)
	if err != nil {
		return 0, err
	}
	env := append(os.Environ(), Marker+"=1")
	dir, _ := unix.Getwd() // a folder that is gone has no permits
	job, governed := s.job(s.permit(dir, args))
	if !governed {
		return 0, cmp.Or(onParentDeath(unix.SIGKILL), unix.Exec(shell, args, env))
	}

	// The client signals the whole group, so a signal passed on would arrive twice.
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, parentGone)
	for _, sig := range []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	if err := onParentDeath(parentGone); err != nil {
		return 0, err
	}
	out, err := newOutput(job)
	if err != nil {
		return 0, err
	}
	cmd, err := job.start(&exec.Cmd{Path: shell, Args: args, Env: append(env, job.Env...), Stdin: os.Stdin, Stdout: out.stdout, Stderr: out.stderr})
	if err != nil {
		return 0, err
	}
	go endWithParent(signals, cmd.Process)
	out.start()
	_ = cmd.Wait() // its status says it all
	if out.finish(); !cmd.ProcessState.Success() {
		out.advise()
	}
	if status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

func endWithParent(signals <-chan os.Signal, command *os.Process) {
	told := false
	for sig := range signals {
		if sig != parentGone {
			told = true
			continue
		}
		if !told {
			_ = command.Signal(unix.SIGTERM)
		}
		time.AfterFunc(grace, func() { _ = command.Kill() })
	}
}

// start runs the command in a namespace, or else as it is: where none can be
// had, the hook has told the user, or has refused the call.
func (j job) start(plain *exec.Cmd) (*exec.Cmd, error) {
	if len(j.Mounts) > 0 {
		if cmd, err := startInside(plain, j.Mounts); err == nil {
			return cmd, nil
		}
	}
	plain.SysProcAttr = diesWithParent()
	return plain, plain.Start()
}
