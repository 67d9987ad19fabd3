//go:build unix && !linux

package isolate

import "syscall"

func mapUser(*syscall.SysProcAttr) bool { return false }
