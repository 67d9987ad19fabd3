package fsys

import "golang.org/x/sys/unix"

// linkless reports whether an absolute path is known to hold no link, as far as it
// exists. A hook resolves dozens of paths, and this is one question to the system
// where following a path takes one for each folder.
func linkless(path string) bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil {
		_ = unix.Close(fd)
	}
	return err == nil || err == unix.ENOENT
}
