//go:build unix

package isolate

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// nobody is the ordinary user that root lends a run to.
const nobody = 65534

func scratchBases() []string { return []string{"/var/tmp", os.TempDir()} }

// confine gives a command a session of its own, so that it has no terminal and
// can be ended with its children, and with lent folders an ordinary user.
func confine(cmd *exec.Cmd, lend []string) (undo func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if len(lend) == 0 {
		return func() {}
	}
	// Scratch folders are private until another user has to get through them.
	for _, path := range lend {
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if strings.HasPrefix(filepath.Base(dir), scratchPrefix) {
				_ = os.Chmod(dir, 0o755)
			}
		}
	}
	if slices.ContainsFunc(append([]string{cmd.Path}, lend...), closedToOthers) && mapUser(cmd.SysProcAttr) {
		return func() {}
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	chown(lend, nobody, nobody)
	return func() { chown(lend, os.Geteuid(), os.Getegid()) }
}

// closedToOthers reports whether a folder above the path keeps other users out.
func closedToOthers(path string) bool {
	resolved, _ := filepath.EvalSymlinks(path)
	for _, p := range []string{path, resolved} {
		for dir := filepath.Dir(p); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if info, err := os.Stat(dir); err != nil || info.Mode()&0o005 != 0o005 {
				return true
			}
		}
	}
	return false
}

func chown(dirs []string, uid, gid int) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			_ = os.Lchown(path, uid, gid)
			return nil
		})
	}
}

func killTree(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }
