package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// inside is the first process in the namespaces. Its arguments are the number of
// mounts, a source and a target for each, the program, and its arguments.
func inside(args []string) error {
	n, err := strconv.Atoi(append(args, "")[0])
	if err != nil || n < 0 || len(args) < 2*n+2 {
		return errors.New("this command is started by the entry script")
	}
	for i := range n {
		m := mount{args[1+2*i], args[2+2*i]}
		if err := m.apply(); err != nil && needsMask(m.Target) {
			return fmt.Errorf("cannot mount over %s: %w", m.Target, err)
		}
	}
	program, words := args[1+2*n], args[2+2*n:]
	if err := errors.Join(stayUnmapped(), dropPower()); err != nil || program == "" {
		return err
	}
	// The folder is entered again, since a mount may now lie over it.
	if dir, err := unix.Getwd(); err == nil {
		_ = unix.Chdir(dir)
	}
	return unix.Exec(program, words, os.Environ())
}

// needsMask is false of what is gone or out of reach, and of the empty, unlinked file
// that Codex's sandbox has put over one that it hides.
func needsMask(path string) bool {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission)
	}
	return info.Nlink > 0 || info.Size > 0
}

func (m mount) apply() error {
	if m.Source == "" {
		return unix.Mount("tmpfs", m.Target, "tmpfs", unix.MS_RDONLY, "mode=0700")
	}
	if err := unix.Mount(m.Source, m.Target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	// A writable decoy would lose a write silently. The flags that the mount has
	// are locked, and statfs numbers these as mount does.
	var has unix.Statfs_t
	if err := unix.Statfs(m.Target, &has); err != nil {
		return err
	}
	locked := uintptr(has.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	return unix.Mount("", m.Target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY|locked, "")
}

// dropPower leaves the command no way to unmount. Root would regain the
// capability from its bounding set, and anyone from the inheritable one.
func dropPower() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := errors.Join(unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_SYS_ADMIN, 0, 0, 0), unix.Capget(&header, &sets[0])); err != nil {
		return err
	}
	sets[0].Inheritable, sets[1].Inheritable = 0, 0
	return errors.Join(unix.Capset(&header, &sets[0]), onParentDeath(unix.SIGKILL))
}
