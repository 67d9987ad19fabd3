package confine

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"heeler/internal/fsys"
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
	self := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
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
