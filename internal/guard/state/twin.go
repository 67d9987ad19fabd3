package state

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"os"
	"strings"
	"time"
)

// Call identifies a tool call to the log, so that two hooks that both see it
// write one line. The zero value is always written.
type Call struct {
	// Key is the client's id for the call or, if it gives none, any text that is
	// the same in both hooks. It is kept only as a digest, outside the log.
	Key string
	// Digest says that Key comes from the call's input, so that a later, equal
	// call has it too. It then counts only for a moment.
	Digest bool
	// Hook optionally names the hook that reports, such as "codex --user". With
	// Digest, a key that comes again from the same hook is a new call.
	Hook string
}

// The calls logged last are kept in a table of fixed size. It is a cache:
// losing it costs at most a double line.
const (
	recentFile  = "recent"
	recentSlots = 256
	slotSize    = 24 // digest of the call, digest of the hook, Unix milliseconds

	idWindow     = time.Minute
	digestWindow = 2 * time.Second
)

// repeats reports whether the entry's twin was just logged, and else remembers
// the entry. The caller holds the log's lock.
func (s Store) repeats(e Entry, call Call) bool {
	if call.Key == "" {
		return false
	}
	f, err := os.OpenFile(s.path(recentFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return false
	}
	defer f.Close()
	var table [recentSlots * slotSize]byte
	_, _ = f.ReadAt(table[:], 0) // What a short file lacks is empty slots.

	// The client is left out because some run another client's hooks as well.
	key, hook := fingerprint(call.Key, e.Conversation, string(e.Verdict), e.Rule), fingerprint(call.Hook)
	now, order := e.Time.UnixMilli(), binary.LittleEndian
	free, freeAge := 0, int64(-1)
	for at := 0; at < len(table); at += slotSize {
		age := distance(now, int64(order.Uint64(table[at+16:])))
		if order.Uint64(table[at:]) == key {
			if call.twinOf(order.Uint64(table[at+8:]) == hook, age) {
				return true
			}
			free = at
			break
		}
		if age > freeAge {
			free, freeAge = at, age
		}
	}
	slot := order.AppendUint64(order.AppendUint64(order.AppendUint64(nil, key), hook), uint64(now))
	_, _ = f.WriteAt(slot, int64(free))
	return false
}

func (c Call) twinOf(sameHook bool, ageMillis int64) bool {
	if !c.Digest {
		return ageMillis <= idWindow.Milliseconds()
	}
	return ageMillis <= digestWindow.Milliseconds() && (c.Hook == "" || !sameHook)
}

// distance has no sign, because concurrent hooks read the clock in one order
// and get the lock in another.
func distance(a, b int64) int64 {
	if d := max(a, b) - min(a, b); d >= 0 {
		return d
	}
	return math.MaxInt64
}

func fingerprint(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.LittleEndian.Uint64(sum[:])
}
