package confine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Nothing in this file has been run: it follows sysctl(3) and sandbox-exec(1).

const sandboxExec, allowAll = "/usr/bin/sandbox-exec", "(version 1)(allow default)"

// commandLine returns a process's program and arguments. The system lists their
// number, the program, some padding, and then the arguments.
func commandLine(pid int) (program string, args []string, err error) {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return "", nil, errors.Join(errors.New("cannot read the shell's command line"), err)
	}
	program, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	args = strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return program, args[:min(len(args), int(binary.NativeEndian.Uint32(raw)))], nil
}

// macOS has no signal for a parent's death. The client's signal to the group remains.
func onParentDeath(syscall.Signal) error   { return nil }
func diesWithParent() *syscall.SysProcAttr { return nil }

// startInside denies what Linux masks. The paths go in as parameters, so that
// none can be taken for part of the profile.
func startInside(plain *exec.Cmd, mounts []mount) (pid int, err error) {
	profile := allowAll
	var parameters []string
	for i, m := range mounts {
		denied := "file-read-data file-write*"
		if m.Source == m.Target {
			denied = "file-write*"
		}
		profile += fmt.Sprintf(`(deny %s (subpath (param "P%d")))`, denied, i)
		parameters = append(parameters, "-D", fmt.Sprintf("P%d=%s", i, m.Target))
	}
	cmd := exec.Command(sandboxExec, slices.Concat(parameters, []string{"-p", profile, plain.Path}, plain.Args[1:])...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = plain.Env, plain.Stdin, plain.Stdout, plain.Stderr
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("%w (%w)", errNoNamespace, err)
	}
	return cmd.Process.Pid, nil
}

// Try reports why this machine cannot confine a call, or nil.
func Try() error {
	if err := exec.Command(sandboxExec, "-p", allowAll, "/usr/bin/true").Run(); err != nil {
		return fmt.Errorf("sandbox-exec does not run (%w)", err)
	}
	return nil
}
