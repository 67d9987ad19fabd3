package checkpoint

import (
	"io/fs"
	"syscall"
	"time"
)

// identity returns what shows a change even where the size and time were put back.
func identity(info fs.FileInfo) (changed time.Time, inode uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return time.Unix(stat.Ctimespec.Unix()), stat.Ino
}
