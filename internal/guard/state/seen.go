package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	seenDir = "seen"
	// seenLife is how long a conversation's markers outlast its newest one.
	seenLife = 7 * 24 * time.Hour
)

// FirstTime reports whether key comes up for the first time in a conversation.
// Of several processes that ask at once, one is told yes. Where it cannot
// remember, it says yes: a rule supplied twice beats one never supplied.
func (s Store) FirstTime(conversation, key string) bool {
	if conversation == "" {
		return true
	}
	dir := s.conversationDir(conversation)
	marker := filepath.Join(dir, digest(key))
	err := mark(marker)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		err = mark(marker)
		pruneBeside(dir)
	}
	return !errors.Is(err, fs.ErrExist)
}

// Second reports whether another hook has just answered the same event, which key
// names without a secret. The next such event is new again.
func (s Store) Second(conversation, key, hook string) bool {
	if !s.FirstTime(conversation, key+"\x00"+hook) || s.FirstTime(conversation, key) {
		return false
	}
	for _, marker := range []string{key, key + "\x00" + ProjectHook, key + "\x00" + UserHook} {
		_ = os.Remove(filepath.Join(s.conversationDir(conversation), digest(marker))) // at worst both answer in full
	}
	return true
}

// The two hooks that may see one event.
const (
	ProjectHook = "project"
	UserHook    = "user"
)

// Seen reports whether key has come up in a conversation, and notes nothing.
func (s Store) Seen(conversation, key string) bool {
	_, err := os.Stat(filepath.Join(s.conversationDir(conversation), digest(key)))
	return err == nil
}

// Forget makes every key new again to a conversation, for when compaction has
// dropped what it was told.
func (s Store) Forget(conversation string) error {
	return os.RemoveAll(s.conversationDir(conversation))
}

func (s Store) conversationDir(conversation string) string {
	return filepath.Join(s.dir, seenDir, digest(conversation))
}

func mark(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// pruneBeside removes the conversations that are much older than a new one,
// a few at a time so that no hook is slow.
func pruneBeside(fresh string) {
	info, err := os.Stat(fresh)
	if err != nil {
		return
	}
	others, _ := os.ReadDir(filepath.Dir(fresh))
	budget := 16
	for _, other := range others {
		if old, err := other.Info(); err == nil && info.ModTime().Sub(old.ModTime()) > seenLife {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(fresh), other.Name()))
			if budget--; budget == 0 {
				return
			}
		}
	}
}
