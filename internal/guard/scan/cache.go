package scan

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"heeler/internal/version"
)

// The cache is read on nearly every event, so its form is binary: a header, a checksum
// of the rest, then numbers as varints and texts after their lengths. Another version
// may match names otherwise, and so starts afresh.
func header() string { return "heeler scan 1 " + version.Current + "\n" }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func cacheFile(stateHome, root string) string {
	if stateHome == "" {
		return ""
	}
	return filepath.Join(stateHome, "scans", digest(root))
}

// Remove deletes what is kept of the tree.
func (t *Tree) Remove() error {
	if t.file == "" {
		return nil
	}
	return errors.Join(os.RemoveAll(t.file), os.RemoveAll(t.file+".lock"))
}

func (t *Tree) load() {
	data, err := os.ReadFile(t.file)
	if err != nil || t.decode(data) {
		return
	}
	// Another hook may be in the middle of writing it.
	if lock := flock.New(t.file + ".lock"); lock.Lock() == nil {
		defer lock.Close()
		data, _ = os.ReadFile(t.file) // without it every folder is read
		t.decode(data)
	}
}

// save writes in place, because replacing a file makes some file systems wait for the
// disk. Where it fails, or yields to another hook, the next scan is only slower.
func (t *Tree) save() {
	if t.file == "" || os.MkdirAll(filepath.Dir(t.file), 0o700) != nil {
		return
	}
	lock := flock.New(t.file + ".lock")
	if held, _ := lock.TryLock(); !held {
		return
	}
	defer lock.Close()
	if file, err := os.OpenFile(t.file, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		data := t.encode()
		_, _ = file.Write(data)
		_ = errors.Join(file.Truncate(int64(len(data))), file.Close())
	}
}

func (t *Tree) encode() []byte {
	start := len(header()) + crc32.Size
	data := make([]byte, start, start+64*len(t.folders))
	put := func(numbers []uint64, texts ...string) {
		for _, n := range numbers {
			data = binary.AppendUvarint(data, n)
		}
		for _, text := range texts {
			data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		}
	}
	put([]uint64{uint64(len(t.wants)), uint64(len(t.folders))})
	for _, w := range t.wants {
		put([]uint64{uint64(w.reach)}, w.name, w.key, w.patterns)
	}
	for _, f := range t.folders {
		put([]uint64{f.stamp, uint64(f.since), uint64(f.place)}, f.path, f.files, f.below)
	}
	binary.LittleEndian.PutUint32(data[copy(data, header()):], crc32.ChecksumIEEE(data[start:]))
	return data
}

func (t *Tree) decode(data []byte) (whole bool) {
	all, at := string(data), len(header())+crc32.Size
	if len(data) < at || !strings.HasPrefix(all, header()) || binary.LittleEndian.Uint32(data[at-crc32.Size:]) != crc32.ChecksumIEEE(data[at:]) {
		return false
	}
	number := func() uint64 {
		n, size := binary.Uvarint(data[at:])
		at += size
		return n
	}
	text := func() string {
		size := int(number())
		at += size
		return all[at-size : at]
	}
	t.wants, t.folders = make([]wanted, number()), make([]folder, number())
	for i := range t.wants {
		t.wants[i] = wanted{reach: Reach(number()), name: text(), key: text(), patterns: text()}
	}
	for i := range t.folders {
		t.folders[i] = folder{stamp: number(), since: int64(number()), place: place(number()), path: text(), files: text(), below: text()}
	}
	return true
}
