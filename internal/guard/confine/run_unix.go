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
	"slices"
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
	// A parent-death signal belongs to a thread.
	runtime.LockOSThread()
	code, err := 0, errors.New("this command is started by the entry script")
	switch {
	case len(args) == 3 && args[0] == shellStep:
		code, err = Store{args[1]}.run(args[2])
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
	for _, sig := range stopSignals() {
		signal.Notify(signals, sig)
	}
	if err := onParentDeath(parentGone); err != nil {
		return 0, err
	}
	out, err := newOutput(job)
	if err != nil {
		return 0, err
	}
	command, err := job.start(&exec.Cmd{Path: shell, Args: args, Env: append(env, job.Env...), Stdin: os.Stdin, Stdout: out.stdout, Stderr: out.stderr})
	if err != nil {
		return 0, err
	}
	go endWithParent(signals, command)
	out.start()
	code := wait(command)
	if out.finish(); code != 0 {
		out.advise()
	}
	return code, nil
}

// stopSignals returns those that end a call, unless the client has it ignore them.
func stopSignals() []syscall.Signal {
	return slices.DeleteFunc([]syscall.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP}, func(sig syscall.Signal) bool { return signal.Ignored(sig) })
}

// wait returns how a child has ended, as a shell would say it.
func wait(pid int) (code int) {
	var status unix.WaitStatus
	if _, err := ignoringEINTR(func() (int, error) { return unix.Wait4(pid, &status, 0, nil) }); err != nil {
		return cannotRun
	}
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

func ignoringEINTR(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

func endWithParent(signals <-chan os.Signal, command int) {
	told := false
	for sig := range signals {
		if sig != parentGone {
			told = true
			continue
		}
		if !told {
			_ = unix.Kill(command, unix.SIGTERM)
		}
		time.AfterFunc(grace, func() { _ = unix.Kill(command, unix.SIGKILL) })
	}
}

// errNoNamespace wraps the reason why no process could be started in one.
var errNoNamespace = errors.New("this system allows no user namespace")

// start runs the command in a namespace, or else as it is: where none can be
// had, the hook has told the user, or has refused the call.
func (j job) start(plain *exec.Cmd) (pid int, err error) {
	if len(j.Mounts) > 0 {
		if pid, err := startInside(plain, j.Mounts); !errors.Is(err, errNoNamespace) {
			return pid, err
		}
	}
	plain.SysProcAttr = diesWithParent()
	if err := plain.Start(); err != nil {
		return 0, err
	}
	return plain.Process.Pid, nil
}
