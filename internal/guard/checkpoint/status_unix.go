//go:build unix

package checkpoint

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func readFolder(dir string, limit int) ([]status, error) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.EINTR) {
		return readFolder(dir, limit)
	} else if err != nil {
		return nil, err
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close()
	names, err := folder.Readdirnames(limit)
	entries := make([]status, 0, len(names))
	for _, name := range names {
		entry, err := statusAt(fd, name, unix.AT_SYMLINK_NOFOLLOW)
		if err == nil {
			entries = append(entries, entry)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return entries, err
		}
	}
	return entries, err
}

// statusOf follows a link.
func statusOf(path string) (status, error) { return statusAt(unix.AT_FDCWD, path, 0) }

func statusAt(folder int, name string, flags int) (status, error) {
	var s unix.Stat_t
	err := unix.Fstatat(folder, name, &s, flags)
	if err == unix.EINTR {
		return statusAt(folder, name, flags)
	}
	mode := fs.FileMode(s.Mode) & fs.ModePerm
	switch s.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if s.Mode&(unix.S_ISVTX<<i) != 0 {
			mode |= bit
		}
	}
	return status{name, mode, s.Size, s.Mtim.Nano(), s.Ctim.Nano(), s.Ino}, err
}

// statusesIn is statusOf for many paths below one folder, whose own path it spares the system.
func statusesIn(dir string, use func(statusOf func(rel string) (status, error))) {
	fd, _ := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0) // each question then fails
	defer unix.Close(fd)
	use(func(rel string) (status, error) { return statusAt(fd, rel, 0) })
}
