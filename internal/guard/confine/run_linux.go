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
	"strings"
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
	line, err := os.ReadFile("/proc/" + pid + "/cmdline")
	if err != nil {
		return 0, err
	}
	shell, err := os.Readlink("/proc/" + pid + "/exe")
	if err != nil {
		return 0, err
	}
	args := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	env := append(os.Environ(), Marker+"=1")
	dir, _ := unix.Getwd() // a folder that is gone has no permits
	job, governed := s.job(s.permit(dir, args))
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
		return 0, err
	}
	if !governed {
		return 0, unix.Exec(shell, args, env)
	}

	// The client signals the whole group, so a signal passed on would arrive twice.
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, parentGone)
	for _, sig := range []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(parentGone), 0, 0, 0); err != nil {
		return 0, err
	}
	out, err := newOutput(job.Redaction)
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
	out.finish()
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
	plain.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
	return plain, plain.Start()
}

// startInside starts Heeler again in new namespaces, to mount and then become the command.
func startInside(plain *exec.Cmd, mounts []mount) (cmd *exec.Cmd, err error) {
	args := []string{"heeler", Command, insideStep, strconv.Itoa(len(mounts))}
	for _, m := range mounts {
		args = append(args, m.Source, m.Target)
	}
	for _, attr := range identities() {
		attr.Cloneflags, attr.Pdeathsig = unix.CLONE_NEWUSER|unix.CLONE_NEWNS, unix.SIGKILL
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP}
		cmd = &exec.Cmd{
			Path: "/proc/self/exe", Args: slices.Concat(args, []string{plain.Path}, plain.Args), SysProcAttr: attr,
			Env: plain.Env, Stdin: plain.Stdin, Stdout: plain.Stdout, Stderr: plain.Stderr,
		}
		if err = cmd.Start(); err == nil {
			break
		}
	}
	return cmd, err
}

// identities lists the ways to stay the same user in the namespace, the best
// first. Root keeps its hold on others' files where it may map them all. Inside
// Codex's sandbox it may map nobody, itself included.
func identities() []*syscall.SysProcAttr {
	self := func(id int) []syscall.SysProcIDMap { return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}} }
	alone := &syscall.SysProcAttr{UidMappings: self(os.Geteuid()), GidMappings: self(os.Getegid())}
	if os.Geteuid() != 0 {
		return []*syscall.SysProcAttr{alone}
	}
	return []*syscall.SysProcAttr{{UidMappings: everyone("uid_map"), GidMappings: everyone("gid_map"), GidMappingsEnableSetgroups: true}, alone, {}}
}

func everyone(file string) []syscall.SysProcIDMap {
	text, _ := os.ReadFile("/proc/self/" + file) // an empty map is refused, and the next way tried
	ranges := []syscall.SysProcIDMap{}
	for line := range strings.Lines(string(text)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ranges
}

// Try reports why this machine cannot confine a call, or nil.
func Try() error {
	var complaint strings.Builder
	cmd, err := startInside(&exec.Cmd{Stderr: &complaint}, []mount{{Target: os.TempDir()}})
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		first, _, _ := strings.Cut(complaint.String(), "\n")
		return fmt.Errorf("this system allows no user namespace (%s)", cmp.Or(strings.TrimSpace(first[strings.LastIndex(first, ":")+1:]), fsys.Cause(err)))
	}
	return nil
}
