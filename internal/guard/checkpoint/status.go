package checkpoint

import (
	"io/fs"
	"slices"
	"strings"
	"time"
)

// status is what the system says of a file. A walk needs one of every file, and
// an fs.FileInfo is four times the size.
type status struct {
	name string
	mode fs.FileMode
	size int64
	// The times are in nanoseconds. Changed and inode show a change even where the
	// size and the time were put back.
	modified, changed int64
	inode             uint64
}

// list returns up to limit entries of a folder, or all for -1, sorted by name.
func list(dir string, limit int) ([]status, error) {
	entries, err := readFolder(dir, limit)
	slices.SortFunc(entries, func(a, b status) int { return strings.Compare(a.name, b.name) })
	return entries, err
}

// stamp sums up a status. A file that changed around the start of the walk gets
// none: it could change again within the clock's tick.
func (s status) stamp(start time.Time) uint64 {
	tick := 50 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	if start.UnixNano()-s.changed < int64(tick) {
		return 0
	}
	var sum uint64
	for _, part := range [...]uint64{uint64(s.size), uint64(s.modified), uint64(s.changed), s.inode, uint64(s.mode)} {
		sum = (sum ^ part) * 0x9e3779b97f4a7c15
		sum ^= sum >> 29
	}
	return sum
}
