package state

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"heeler/internal/action"
)

// Claims lie in a fixed number of files, so that a hook without a twin leaves no
// litter. They are a cache: losing one costs a second judgement.
const (
	claimsDir = "claims"
	// claimLife is how long an answer waits for the other hook.
	claimLife = 2 * time.Second
)

// Answer is what one hook leaves for the other.
type Answer struct {
	Decision action.Decision
	Message  string
}

type claimed struct {
	Key    string
	User   bool
	Time   time.Time
	Answer *Answer
}

// Claim is one hook's hold on a call.
type Claim struct {
	// Shared is the other hook's answer, if it has just given one to this call.
	Shared *Answer

	own  claimed
	file string
	lock *flock.Flock
}

// Claim takes hold of the call that key names, after waiting for the other hook if
// that has it. An answer is handed over once, and never to the hook that gave it, so
// at least one of them judges every call.
func (s Store) Claim(key string, user bool) *Claim {
	c := &Claim{own: claimed{Key: digest(key), User: user}}
	c.file = s.path(filepath.Join(claimsDir, c.own.Key[:1]))
	twin := func(other claimed) bool { return other.Key == c.own.Key && other.User != user }
	lock := flock.New(c.file + ".lock")
	held, err := lock.TryLock()
	if os.IsNotExist(err) && os.MkdirAll(filepath.Dir(c.file), 0o700) == nil {
		held, err = lock.TryLock()
	}
	// The holder may not have named its call yet. The hook's deadline ends the wait for a twin.
	for try := 0; err == nil && !held && (try < 5 || twin(c.read())); try++ {
		time.Sleep(time.Millisecond)
		held, err = lock.TryLock()
	}
	if !held {
		return c
	}
	c.lock = lock
	if other := c.read(); twin(other) && time.Since(other.Time).Abs() < claimLife {
		c.Shared = other.Answer
	}
	c.write()
	return c
}

// Share leaves the answer for the other hook.
func (c *Claim) Share(a Answer) {
	if c.lock != nil {
		c.own.Answer, c.own.Time = &a, time.Now()
		c.write()
	}
}

// Release lets the other hook go on.
func (c *Claim) Release() {
	if c.lock != nil {
		_ = c.lock.Close()
	}
}

func (c *Claim) read() (other claimed) {
	text, _ := os.ReadFile(c.file)
	fields := strings.SplitN(string(text), "\x00", claimFields+1)
	if len(fields) <= claimFields {
		return claimed{}
	}
	other.Key, other.User = fields[0], fields[1] == "true"
	at, _ := strconv.ParseInt(fields[2], 10, 64)
	if message, err := strconv.Unquote(fields[4]); err == nil && fields[3] != "" {
		other.Time, other.Answer = time.Unix(0, at), &Answer{Decision: action.Decision(fields[3]), Message: message}
	}
	return other
}

// claimFields is the number of fields in a claim's file. Each ends in a zero byte.
const claimFields = 5

// write works in place, and leaves the end of a longer claim behind its own: replacing
// or shortening a file makes some file systems wait for the disk.
func (c *Claim) write() {
	a := cmp.Or(c.own.Answer, &Answer{})
	fields := [claimFields]string{c.own.Key, strconv.FormatBool(c.own.User), strconv.FormatInt(c.own.Time.UnixNano(), 10), string(a.Decision), strconv.Quote(a.Message)}
	if f, err := os.OpenFile(c.file, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = f.WriteString(strings.Join(fields[:], "\x00") + "\x00")
		_ = f.Close()
	}
}
