package confine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// commandLine returns a process's program and arguments.
func commandLine(pid int) (program string, args []string, err error) {
	line, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	if err != nil {
		return "", nil, err
	}
	program, err = os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return program, strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00"), err
}

// onParentDeath asks for a signal when the process that started this one ends.
func onParentDeath(sig syscall.Signal) error {
	return unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(sig), 0, 0, 0)
}

func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL} }

// startInside starts the command in new namespaces, over the mounts. Without a program it only mounts.
func startInside(plain *exec.Cmd, mounts []mount) (pid int, err error) {
	for _, id := range identities() {
		pid, err = fork(func(c *child, signalMask uintptr) {
			for _, m := range mounts {
				c.mount(m)
			}
			if id == (identity{}) {
				c.stayUnmapped()
			}
			// Starting a program takes every capability, but root regains those of its bounding set.
			c.add("give up the right to unmount", unix.SYS_PRCTL, unix.PR_CAPBSET_DROP, unix.CAP_SYS_ADMIN)
			if plain.Path != "" {
				c.become(plain, signalMask)
			}
		}, id.give)
		if !errors.Is(err, errNoNamespace) {
			break
		}
	}
	return pid, err
}

// become starts the command as the shell that started Heeler would have. Its outputs are files.
func (c *child) become(cmd *exec.Cmd, signalMask uintptr) {
	for i, output := range []io.Writer{cmd.Stdout, cmd.Stderr} {
		file, _ := output.(*os.File)
		c.add("pass on its output", unix.SYS_DUP3, file.Fd(), uintptr(i+1)).gives = uintptr(i + 1)
	}
	// The folder is entered again, since a mount may now lie over it.
	if dir, err := unix.Getwd(); err == nil {
		c.add("enter "+dir, unix.SYS_CHDIR, c.text(dir)).optional = true
	}
	// Go has raised this limit for itself.
	if limit := new(unix.Rlimit); unix.Prlimit(os.Getppid(), unix.RLIMIT_NOFILE, nil, limit) == nil {
		c.add("limit open files", unix.SYS_PRLIMIT64, 0, unix.RLIMIT_NOFILE, address(c, limit)).optional = true
	}
	defaultAction := address(c, new([4]uint64))
	for _, sig := range stopSignals() {
		c.add("reset a signal", unix.SYS_RT_SIGACTION, uintptr(sig), defaultAction, 0, signalSetSize)
	}
	c.add("unblock signals", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, signalMask, 0, signalSetSize)
	c.add("run "+cmd.Path, unix.SYS_EXECVE, c.text(cmd.Path), c.texts(cmd.Args), c.texts(cmd.Environ()))
}

// identity is what is written to a process's uid_map, setgroups and gid_map.
type identity struct{ users, setgroups, groups string }

// identities lists the ways to stay the same user in the namespace, the best
// first. Root keeps its hold on others' files where it may map them all. Inside
// Codex's sandbox it may map nobody, itself included.
func identities() []identity {
	alone := identity{fmt.Sprintf("%d %[1]d 1\n", os.Geteuid()), "deny", fmt.Sprintf("%d %[1]d 1\n", os.Getegid())}
	if os.Geteuid() != 0 {
		return []identity{alone}
	}
	return []identity{{everyone("uid_map"), "allow", everyone("gid_map")}, alone, {}}
}

func everyone(file string) (ranges string) {
	text, _ := os.ReadFile("/proc/self/" + file) // an empty map is refused, and the next way tried
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) == 3 {
			ranges += words[0] + " " + words[0] + " " + words[2] + "\n"
		}
	}
	return ranges
}

func (id identity) give(pid int) error {
	if id == (identity{}) {
		return nil
	}
	for _, file := range [][2]string{{"uid_map", id.users}, {"setgroups", id.setgroups}, {"gid_map", id.groups}} {
		fd, err := unix.Open(fmt.Sprintf("/proc/%d/%s", pid, file[0]), unix.O_WRONLY|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		_, err = unix.Write(fd, []byte(file[1]))
		if unix.Close(fd); err != nil {
			return err
		}
	}
	return nil
}

// Try reports why this machine cannot confine a call, or nil.
func Try() error {
	pid, err := startInside(&exec.Cmd{}, []mount{{Target: os.TempDir()}})
	if err == nil {
		if status := wait(pid); status != 0 {
			return fmt.Errorf("%w (its first process ended with %d)", errNoNamespace, status)
		}
	} else if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("%w (%w)", errNoNamespace, errno)
	}
	return err
}
