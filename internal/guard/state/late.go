package state

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"heeler/internal/fsys"
)

// A line cannot be chained without the log's lock. One that does not get it in time
// waits in lateDir, as a file of its own, for whoever holds the lock next.
const (
	lateDir, lateExt = "late", ".json"
	maxLate          = 1000
)

func (s Store) lateFiles() (paths []string) {
	files, _ := os.ReadDir(s.path(lateDir)) // mostly there is none
	for _, file := range files {
		if strings.HasSuffix(file.Name(), lateExt) && file.Name()[0] != '.' {
			paths = append(paths, filepath.Join(s.path(lateDir), file.Name()))
		}
	}
	return paths
}

func (s Store) leaveLate(entry []byte, now time.Time) error {
	if len(s.lateFiles()) >= maxLate {
		return errors.New("its lock has been held for too long")
	}
	name := fmt.Sprintf("%020d-%s%s", now.UnixNano(), rand.Text(), lateExt)
	return fsys.WriteFile(filepath.Join(s.path(lateDir), name), entry, 0o600)
}

func readLate(path string) (entry []byte, ok bool) {
	entry, err := fsys.Read(path, maxFileSize)
	return entry, err == nil && json.Valid(entry) && bytes.HasSuffix(entry, []byte("}")) && !bytes.Contains(entry, []byte("\n"))
}

// takeLate chains the lines that are waiting.
func (c *chain) takeLate() {
	for _, path := range c.lateFiles() {
		if entry, ok := readLate(path); ok && c.add(entry) != nil {
			return
		}
		_ = os.Remove(path) // at worst it is logged twice
	}
}
