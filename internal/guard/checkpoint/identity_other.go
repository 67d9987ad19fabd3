//go:build !linux && !darwin

package checkpoint

import (
	"io/fs"
	"time"
)

// identity has only the time of the last write to go by.
func identity(info fs.FileInfo) (changed time.Time, inode uint64) { return info.ModTime(), 0 }
