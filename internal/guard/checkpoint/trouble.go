package checkpoint

import (
	"cmp"
	"errors"
	"os"
	"syscall"
	"time"
)

// Trouble is the failure of the last checkpoint that a call needed.
type Trouble struct {
	Time  time.Time
	Cause string
}

// The two files are written in place, because an empty one can still be made on
// a full disk.
const (
	troubleFile = "trouble"
	toldFile    = "trouble-told"
)

// ErrTooSlow is the failure of a checkpoint that a call could not wait for.
var ErrTooSlow = errors.New("reading the working tree took too long; Heeler goes on with it in the background, and it helps to have git ignore generated folders")

const diskFull = "the disk is full; free some space"

// Explain words a failure for the user.
func Explain(err error) string {
	if errors.Is(err, syscall.ENOSPC) {
		return diskFull
	}
	return err.Error()
}

// tooSlowLately spares the calls of a turn from each waiting in vain.
func (s *Store) tooSlowLately(now time.Time) bool {
	t := s.Trouble()
	return t != nil && t.Cause == ErrTooSlow.Error() && now.Sub(t.Time) < time.Minute
}

// Trouble returns nil if the last checkpoint was taken.
func (s *Store) Trouble() *Trouble {
	info, err := os.Stat(s.path(troubleFile))
	if err != nil {
		return nil
	}
	cause, _ := os.ReadFile(s.path(troubleFile))
	return &Trouble{info.ModTime(), cmp.Or(string(cause), diskFull)}
}

// NoteTrouble remembers a failure, as far as the disk lets it.
func (s *Store) NoteTrouble(err error) {
	_ = os.MkdirAll(s.Dir, 0o700)
	_ = os.WriteFile(s.path(troubleFile), []byte(Explain(err)), 0o600)
}

// FirstTelling reports whether the user has yet to hear of the trouble, and
// takes it that they now do.
func (s *Store) FirstTelling() bool {
	file, err := os.OpenFile(s.path(toldFile), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		file.Close()
	}
	return !os.IsExist(err)
}

// ClearTrouble notes that checkpoints work again.
func (s *Store) ClearTrouble() {
	os.Remove(s.path(troubleFile))
	os.Remove(s.path(toldFile))
}
