package restore

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"

	"heeler/internal/fsys"
	"heeler/internal/guard/checkpoint"
)

// file is the state of one path. The zero value is a missing one.
type file struct {
	// Sum identifies the content, which for a link is its target.
	Sum   string      `json:"sum,omitempty"`
	Mode  fs.FileMode `json:"mode,omitempty"`
	Stamp uint64      `json:"stamp,omitempty"`
	// Secret is set for a secret file with something in it.
	Secret bool `json:"secret,omitempty"`
	// Unheld says that there is no copy.
	Unheld bool `json:"unheld,omitempty"`
}

func (f file) missing() bool { return f.Sum == "" }

func (f file) isLink() bool { return f.Mode&fs.ModeSymlink != 0 }

func (f file) same(other file) bool { return f.Sum == other.Sum && f.Mode == other.Mode }

// table holds files by their paths from the root.
type table map[string]file

// row is stored in place of a key, because JSON would mend a name that is not UTF-8.
type row struct {
	Path []byte `json:"path"`
	file
}

func (t table) MarshalJSON() ([]byte, error) {
	rows := make([]row, 0, len(t))
	for name, f := range t {
		rows = append(rows, row{[]byte(name), f})
	}
	return json.Marshal(rows)
}

func (t *table) UnmarshalJSON(data []byte) error {
	var rows []row
	err := json.Unmarshal(data, &rows)
	*t = make(table, len(rows))
	for _, r := range rows {
		(*t)[string(r.Path)] = r.file
	}
	return err
}

func (t *table) set(name string, f file) {
	if *t == nil {
		*t = table{}
	}
	(*t)[name] = f
}

func sum(content []byte) string {
	digest := sha256.Sum256(content)
	return hex.EncodeToString(digest[:16])
}

// look returns a path's present state and, unless last vouches for it, its content.
func (s *session) look(rel string, last file) (now file, content []byte, err error) {
	info, err := os.Lstat(s.abs(rel))
	// A client's sandbox keeps the place of a missing file with an empty, read-only one.
	if err != nil || info.IsDir() || info.Size() == 0 && info.Mode() == 0o444 && last.missing() {
		return file{}, nil, nil //nolint:nilerr // what cannot be reached is missing
	}
	if now.Mode = info.Mode(); now.isLink() {
		now.Mode = fs.ModeSymlink
	} else {
		now.Stamp = checkpoint.Stamp(s.abs(rel), s.now)
	}
	if now.Stamp != 0 && now.Stamp == last.Stamp {
		return last, nil, nil
	}
	p, err := s.stored()
	if err != nil {
		return now, nil, err
	}
	if now.isLink() {
		var target string
		target, err = os.Readlink(s.abs(rel))
		content = []byte(target)
	} else {
		content, err = fsys.Read(s.abs(rel), bounds(p).File)
	}
	if now.Sum = sum(content); err != nil {
		now.Sum, now.Unheld = sum(fmt.Append(nil, info.Size(), info.ModTime().UnixNano())), true
	}
	return now, content, nil
}

// direct reports whether a folder and those above it are real ones. A script may
// have swapped one for a link.
func (s *session) direct(dir string, known map[string]bool) bool {
	if dir == "." {
		return true
	}
	is, seen := known[dir]
	if !seen {
		info, err := os.Lstat(s.abs(dir))
		is = err == nil && info.IsDir() && s.direct(path.Dir(dir), known)
		known[dir] = is
	}
	return is
}

// hold stores a copy of a file's content.
func (s *session) hold(f file, content []byte) error {
	if name := s.path(copiesDir, f.Sum); !f.Unheld && !fsys.Exists(name) {
		return fsys.WriteFile(name, content, 0o600)
	}
	return nil
}

func (s *session) copyOf(f file) ([]byte, error) {
	content, err := os.ReadFile(s.path(copiesDir, f.Sum))
	if err != nil || sum(content) != f.Sum {
		return nil, errNoCopy
	}
	return content, nil
}

// dropCopies deletes the copies that nothing refers to.
func (s *session) dropCopies() {
	tables, needed := []table{s.ledger.Files}, map[string]bool{}
	for _, c := range s.Calls {
		tables = append(tables, c.Doubts, c.Undone)
	}
	for _, t := range tables {
		for _, f := range t {
			needed[f.Sum] = needed[f.Sum] || !f.Unheld
		}
	}
	copies, _ := os.ReadDir(s.path(copiesDir)) // no folder, no copies
	for _, entry := range copies {
		if !needed[entry.Name()] {
			_ = os.Remove(s.path(copiesDir, entry.Name())) // the next change tries again
		}
	}
}
