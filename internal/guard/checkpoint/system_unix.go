//go:build unix

package checkpoint

import (
	"os"
	"syscall"
)

// openFlags keep a walk from following or waiting on a file that has just been
// swapped for a link or a pipe.
const openFlags = os.O_RDONLY | syscall.O_NOFOLLOW | syscall.O_NONBLOCK

// detached starts a process that outlives the hook and its process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
