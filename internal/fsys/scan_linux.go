package fsys

import (
	"encoding/binary"
	"errors"
	"strings"
	"syscall"
)

// The places of a linux_dirent64's fields.
const (
	direntSize = 16
	direntType = 18
	direntName = 19
)

// scanOS reads the kernel's records itself. Among many small folders, the objects
// and further system calls of os.ReadDir add half as much time again.
func scanOS(dir string, keep func(name string) bool) (l Listing) {
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if errors.Is(err, syscall.EINTR) {
		return scan(OS{}, dir, keep)
	} else if err != nil {
		return Listing{Err: err}
	}
	defer syscall.Close(fd)
	var buffer [8 << 10]byte
	for {
		n, err := syscall.ReadDirent(fd, buffer[:])
		if errors.Is(err, syscall.EINTR) {
			continue
		} else if l.Err = err; n <= 0 {
			return l
		}
		records := string(buffer[:n])
		for at := 0; at < n; at += int(binary.NativeEndian.Uint16(buffer[at+direntSize:])) {
			name, _, _ := strings.Cut(records[at+direntName:], "\x00")
			switch kind := records[at+direntType]; {
			case kind == syscall.DT_UNKNOWN: // some file systems tell only when asked
				return scan(OS{}, dir, keep)
			case name != "." && name != "..":
				l.add(Entry{name, kind == syscall.DT_DIR, kind == syscall.DT_LNK}, keep)
			}
		}
	}
}
