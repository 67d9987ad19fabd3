package fsys

import (
	"strings"
	"syscall"
)

// TrueName implements speller.
func (OS) TrueName(path string) string {
	name, err := syscall.UTF16PtrFromString(path)
	// The system would take these for wildcards.
	if err != nil || strings.ContainsAny(path, `*?<>"`) {
		return ""
	}
	var found syscall.Win32finddata
	search, err := syscall.FindFirstFile(name, &found)
	if err != nil {
		return ""
	}
	_ = syscall.FindClose(search)
	return syscall.UTF16ToString(found.FileName[:])
}
