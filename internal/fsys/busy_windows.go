package fsys

import (
	"errors"
	"time"

	"golang.org/x/sys/windows"
)

// Patiently replaces or deletes a file. Windows refuses to while another program has it
// open, as a hook, a virus scanner or an indexer does for a moment, so it tries for a second.
func Patiently(change func() error) error {
	err := change()
	for wait := time.Millisecond; wait < time.Second && busy(err); wait *= 2 {
		time.Sleep(wait)
		err = change()
	}
	return err
}

func busy(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}

// WriteAdvice says what to do about a file that cannot be written.
const WriteAdvice = "close any program that has it open, and check its permissions and the free space"
