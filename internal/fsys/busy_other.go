//go:build !windows

package fsys

// Patiently replaces or deletes a file. Only Windows has to wait for those who read it.
func Patiently(change func() error) error { return change() }

// WriteAdvice says what to do about a file that cannot be written.
const WriteAdvice = "check its permissions and the free space"
