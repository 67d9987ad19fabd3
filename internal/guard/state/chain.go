package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
)

// headFile notes where the chain ends, since lines that are cut from the end or the
// start leave a chain that is whole in itself.
const headFile = "log.head"

// Link is a line's place in the chain. Its fields end the line, in this order.
type Link struct {
	// Seq counts a checkout's lines from 1, across rotations.
	Seq int64 `json:"seq,omitempty"`
	// Prev is the Hash of the line before.
	Prev string `json:"prev,omitempty"`
	// Hash is the SHA-256 of the line's bytes up to `,"hash"`.
	Hash string `json:"hash,omitempty"`
}

const (
	seqKey, hashKey = `,"seq":`, `,"hash":"`
	// maxLink is more than the bytes that a Link takes.
	maxLink = 256
)

// head is the content of headFile.
type head struct {
	Version int    `json:"version"`
	Seq     int64  `json:"seq"`
	Hash    string `json:"hash"`
	// Oldest is the Seq of the oldest line that rotation has kept, and Current that
	// of the first in the newest file. Zero means that it is not known.
	Oldest  int64 `json:"oldest"`
	Current int64 `json:"current"`
}

// seal turns an entry's JSON into the chain's next line.
func (h *head) seal(entry []byte) []byte {
	h.Seq++
	line := fmt.Appendf(bytes.Clone(entry[:len(entry)-1]), "%s%d", seqKey, h.Seq)
	if h.Hash != "" {
		line = fmt.Appendf(line, `,"prev":"%s"`, h.Hash)
	}
	h.Hash = hashOf(line)
	return fmt.Appendf(line, "%s%s\"}\n", hashKey, h.Hash)
}

func hashOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func isHash(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && len(text) == 2*sha256.Size
}

// linkOf reads the link from the end of a line, or of some lines.
func linkOf(text []byte) (link Link, ok bool) {
	text = text[max(0, len(text)-maxLink):]
	at := bytes.LastIndex(text, []byte(seqKey))
	if at < 0 || json.Unmarshal(append([]byte("{"), text[at+1:]...), &link) != nil {
		return Link{}, false
	}
	return link, link.Seq > 0 && isHash(link.Hash)
}

func parseHead(data []byte) (h head, ok bool) {
	if json.Unmarshal(data, &h) != nil || h.Seq < 1 || !isHash(h.Hash) {
		return head{}, false
	}
	return h, true
}

// chain is the log, open for adding lines. Its user holds the log's lock.
type chain struct {
	Store
	head
	// noted is headFile, or nil if that cannot be opened: the lines then chain by themselves.
	noted *os.File
}

// openChain finds the end of the chain. It goes on from the note even if lines have
// been cut, so that the gap stays, and from the last line if a crash left the note behind.
func (s Store) openChain() *chain {
	c := &chain{Store: s}
	c.noted, _ = os.OpenFile(s.path(headFile), os.O_RDWR|os.O_CREATE, 0o600)
	var note [maxLink]byte
	n, _ := c.noted.ReadAt(note[:], 0)
	var known bool
	if c.head, known = parseHead(note[:n]); !known {
		s.Remember()
		c.head = s.recoverHead()
	} else if last, ok := linkOf(tail(s.LogPath())); ok && last.Seq > c.Seq {
		c.Seq, c.Hash = last.Seq, last.Hash
	}
	return c
}

func tail(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil
	}
	end := make([]byte, maxLink)
	n, _ := f.ReadAt(end, max(0, info.Size()-maxLink))
	return end[:n]
}

// recoverHead reads the whole log, which happens once: for the first chained line, or
// when the note is lost.
func (s Store) recoverHead() (h head) {
	files, _ := s.logFiles()
	for _, file := range files {
		for line := range bytes.Lines(file.data) {
			if link, ok := linkOf(line); ok {
				h.Seq, h.Hash = link.Seq, link.Hash
			}
		}
	}
	if h.Seq == 0 {
		h.Oldest, h.Current = 1, 1
	}
	return h
}

// add appends an entry, and rotates the log if it is full.
func (c *chain) add(entry []byte) error {
	next := c.head
	line := next.seal(entry)
	size, err := appendLine(c.LogPath(), line, 2*c.logLimit)
	if err == errLogFull && c.rotate() { //nolint:errorlint // it is never wrapped
		next.Oldest, next.Current = c.Oldest, c.Current
		size, err = appendLine(c.LogPath(), line, 2*c.logLimit)
	}
	if err != nil {
		return err
	}
	if c.head = next; size >= c.logLimit {
		c.rotate()
	}
	return nil
}

// rotate fails on Windows while a reader has the file; the next line retries.
func (c *chain) rotate() bool {
	before := c.head
	// The note comes first, so that a crash in between never looks like a removal.
	c.Oldest, c.Current = c.Current, c.Seq+1
	c.saveHead()
	if os.Rename(c.LogPath(), c.path(oldLogFile)) != nil {
		c.head = before
		return false
	}
	return true
}

// saveHead writes in place, and always as many bytes: replacing the file would cost
// more than the line itself. A note that is stale or lost is recovered from the lines.
func (c *chain) saveHead() {
	c.Version = format
	if note, err := json.Marshal(c.head); err == nil && c.Seq > 0 {
		_, _ = c.noted.WriteAt(fmt.Appendf(nil, "%-*s\n", maxLink-1, note), 0)
	}
}

func (c *chain) close() {
	c.saveHead()
	_ = c.noted.Close()
}
