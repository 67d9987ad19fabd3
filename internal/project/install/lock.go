package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"heeler/internal/settings"
	"heeler/internal/settings/splice"
)

// lockFormat is the newest format of lock file that this release understands.
const lockFormat = 1

// FormatError says that a lock file is in a format newer than this release.
type FormatError struct {
	Path   string
	Format int
	// Version is the release that wrote the file, if it says so.
	Version string
}

func (e *FormatError) Error() string {
	writer := "a newer Heeler"
	if e.Version != "" {
		writer = fmt.Sprintf("Heeler %q", e.Version)
	}
	return fmt.Sprintf("%s: written by %s in format %d, and this release reads format %d; upgrade Heeler",
		e.Path, writer, e.Format, lockFormat)
}

// lock is the content of a lock file.
type lock struct {
	Format  int    `json:"format"`
	Version string `json:"version"`
	Source  string `json:"source"`
	// Pending marks the lock that stands while files are being replaced. It has
	// the old and the new record of each entry, so either state is recognised.
	Pending bool        `json:"pending"`
	Entries []record    `json:"entries"`
	Files   []fileNotes `json:"files"`
	Folders []string    `json:"folders"`

	// others holds lines of further entries, which are written back unread.
	others [][]byte
}

// record is what the lock file keeps of one entry.
type record struct {
	Path       string        `json:"path"`
	Kind       settings.Kind `json:"kind"`
	Key        []string      `json:"key,omitempty"`
	Name       string        `json:"name,omitempty"`
	Sign       string        `json:"sign,omitempty"`
	Owners     []string      `json:"owners,omitempty"`
	Hash       string        `json:"hash,omitempty"`
	Meaning    string        `json:"meaning,omitempty"`
	Executable bool          `json:"executable,omitempty"`
	Seed       bool          `json:"seed,omitempty"`
	Comment    string        `json:"comment,omitempty"`
	Displaced  *displaced    `json:"displaced,omitempty"`

	// line is the record as encode has written it, for the pending lock to use again.
	line []byte
}

// displaced is what the user had in an entry's place.
type displaced struct {
	Hash string `json:"hash"`
	// Text is a value as it was written, or a text file; Data is any other file.
	Text string `json:"text,omitempty"`
	Data []byte `json:"data,omitempty"`
	// Executable says that the file was a program.
	Executable bool `json:"executable,omitempty"`
	// Cuts holds the text that was taken out, where the value could not simply be
	// swapped. Within a file, cuts are undone in falling Order.
	Cuts  []splice.Cut `json:"cuts,omitempty"`
	Order int          `json:"order,omitempty"`
}

type fileNotes struct {
	Path string `json:"path"`
	splice.Notes
}

func (r record) entry() settings.Entry {
	return settings.Entry{
		Path: r.Path, Kind: r.Kind, Key: r.Key, Name: r.Name, Sign: r.Sign,
		Owners: r.Owners, Executable: r.Executable, Seed: r.Seed, Comment: r.Comment,
	}
}

func (l *lock) add(other lock) {
	l.Entries = append(l.Entries, other.Entries...)
	l.Files = append(l.Files, other.Files...)
	l.Folders = append(l.Folders, other.Folders...)
}

// encode writes one sorted record a line, so that git merges changes to
// different entries and a damaged file can be read line by line.
func (l *lock) encode() []byte {
	slices.SortStableFunc(l.Entries, func(a, b record) int {
		if c := strings.Compare(a.Path, b.Path); c != 0 {
			return c
		}
		return cmp.Or(slices.Compare(a.Key, b.Key), cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(l.Files, func(a, b fileNotes) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(l.Folders)

	var b bytes.Buffer
	fmt.Fprintf(&b, "{\n  \"format\": %d,\n  \"version\": %s,\n  \"source\": %s",
		lockFormat, settings.JSON(settings.String(l.Version)), settings.JSON(settings.String(l.Source)))
	if l.Pending {
		b.WriteString(",\n  \"pending\": true")
	}
	entries := make([]*record, len(l.Entries))
	for i := range entries {
		entries[i] = &l.Entries[i]
	}
	_ = inParallel(entries, func(r *record) error { // it cannot fail
		if r.line == nil {
			r.line = encodeLine(r)
		}
		return nil
	})
	writeList(&b, "entries", entries, func(r *record) []byte { return r.line }, l.others...)
	writeList(&b, "files", l.Files, encodeLine)
	writeList(&b, "folders", slices.Compact(slices.Clone(l.Folders)), encodeLine)
	b.WriteString("\n}\n")
	return b.Bytes()
}

func encodeLine[T any](item T) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(item) // these types always encode
	return b.Bytes()[:b.Len()-1]
}

func writeList[T any](b *bytes.Buffer, name string, items []T, encode func(T) []byte, lines ...[]byte) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(b, ",\n  %q: [", name)
	const usualLine = 200
	size := 0
	for _, line := range lines {
		size += len(line) + 1
	}
	b.Grow(size + usualLine*len(items))
	for _, line := range lines {
		b.WriteByte('\n')
		b.Write(line)
	}
	for i := range items {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString("\n    ")
		b.Write(encode(items[i]))
	}
	b.WriteString("\n  ]")
}
