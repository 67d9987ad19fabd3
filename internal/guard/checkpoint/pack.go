package checkpoint

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/rand"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync"

	"heeler/internal/fsys"
)

const (
	packDir = "objects/pack"
	// partialPack is the pack being written. One that a dead process left is overwritten.
	partialPack = "objects/partial"
)

// objectType is an object's type, by its number in a pack.
type objectType byte

const (
	treeType objectType = 2
	blobType objectType = 3
)

func hashObject(t objectType, content []byte) (o Object) {
	head := "blob "
	if t == treeType {
		head = "tree "
	}
	h := sha1.New()
	h.Write([]byte(head + strconv.Itoa(len(content)) + "\x00"))
	h.Write(content)
	h.Sum(o[:0])
	return o
}

// pack writes new objects in git's pack format, version 2 (gitformat-pack(5)),
// uncompressed. `git fast-import` takes thirty times as long as `git status` for
// the same job, and a call is waiting.
type pack struct {
	into    *Store
	mu      sync.Mutex
	file    *os.File
	out     *bufio.Writer
	zlib    *zlib.Writer
	encoded bytes.Buffer
	size    int64
	places  map[Object]packPlace
}

type packPlace struct {
	offset int64
	crc    uint32
}

const packHeaderSize = 12

// store adds an object, unless it turns out to be the one that is known to be stored.
func (p *pack) store(t objectType, content []byte, known Object) (Object, error) {
	object := hashObject(t, content)
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, twice := p.places[object]; twice || object == known {
		return object, nil
	}
	if p.file == nil {
		if err := p.begin(); err != nil {
			return object, err
		}
	}
	head := []byte{byte(t)<<4 | byte(len(content)&15)}
	if rest := len(content) >> 4; rest > 0 {
		head[0] |= 0x80
		head = binary.AppendUvarint(head, uint64(rest))
	}
	p.encoded.Reset()
	p.encoded.Write(head)
	p.zlib.Reset(&p.encoded)
	_, _ = p.zlib.Write(content) // a buffer takes everything
	_ = p.zlib.Close()
	p.places[object] = packPlace{p.size, crc32.ChecksumIEEE(p.encoded.Bytes())}
	if p.size += int64(p.encoded.Len()); p.size > p.into.Total {
		return object, fmt.Errorf("the files come to more than %d MB; have git ignore what can be made again, or raise undo.max_total_mb", p.into.Total>>20)
	}
	_, err := p.out.Write(p.encoded.Bytes())
	return object, err
}

func (p *pack) begin() error {
	file, err := os.OpenFile(p.into.path(partialPack), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	p.file, p.out, p.size, p.places = file, bufio.NewWriterSize(file, 256<<10), packHeaderSize, map[Object]packPlace{}
	p.zlib, _ = zlib.NewWriterLevel(nil, zlib.NoCompression) // the level is valid
	_, err = p.out.Write(make([]byte, packHeaderSize))
	return err
}

// discard gives back the space of a pack that was not finished.
func (p *pack) discard() {
	if p.file != nil {
		p.file.Close()
		os.Remove(p.file.Name())
	}
}

// finish makes the objects durable, and then visible: git sees a pack by its index.
func (p *pack) finish() error {
	if p.file == nil {
		return nil
	}
	if err := p.out.Flush(); err != nil {
		return err
	}
	if _, err := p.file.WriteAt(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(p.places))), 0); err != nil {
		return err
	}
	h := sha1.New()
	if _, err := io.Copy(h, io.NewSectionReader(p.file, 0, p.size)); err != nil {
		return err
	}
	sum := h.Sum(nil)
	if _, err := p.file.WriteAt(sum, p.size); err != nil {
		return err
	}
	if err := p.file.Sync(); err != nil {
		return err
	}
	p.file.Close()
	// The same objects may come again while a pruning is about to delete their
	// earlier pack, so the name does not follow from them.
	name := p.into.newPackName()
	if err := fsys.Patiently(func() error { return os.Rename(p.file.Name(), name+".pack") }); err != nil {
		return err
	}
	err := fsys.WriteFile(name+".idx", p.index(sum), 0o600)
	if err != nil {
		os.Remove(name + ".pack")
	}
	return err
}

func (p *pack) index(packSum []byte) []byte {
	objects := slices.SortedFunc(maps.Keys(p.places), func(a, b Object) int { return bytes.Compare(a[:], b[:]) })
	order := binary.BigEndian
	var fanout, names, crcs, offsets, farOffsets []byte
	for first, count := 0, 0; first < 256; first++ {
		for count < len(objects) && int(objects[count][0]) == first {
			count++
		}
		fanout = order.AppendUint32(fanout, uint32(count))
	}
	for _, object := range objects {
		place := p.places[object]
		names, crcs = append(names, object[:]...), order.AppendUint32(crcs, place.crc)
		if place.offset < 1<<31 {
			offsets = order.AppendUint32(offsets, uint32(place.offset))
		} else {
			offsets = order.AppendUint32(offsets, 1<<31|uint32(len(farOffsets)/8))
			farOffsets = order.AppendUint64(farOffsets, uint64(place.offset))
		}
	}
	index := slices.Concat([]byte("\xfftOc\x00\x00\x00\x02"), fanout, names, crcs, offsets, farOffsets, packSum)
	sum := sha1.Sum(index)
	return append(index, sum[:]...)
}

func (s *Store) newPackName() string { return s.path(packDir, "pack-"+rand.Text()) }
