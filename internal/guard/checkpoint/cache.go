package checkpoint

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// node is an entry as a walk found it.
type node struct {
	name string
	Entry
	// stamp changes whenever the file does. Zero vouches for nothing.
	stamp   uint64
	ignored answer
	// children are sorted by name.
	children []node
}

type answer uint8

const (
	notAsked answer = iota
	yes
	no
)

func (n *node) child(name string) *node {
	if i, ok := slices.BinarySearchFunc(n.children, name, func(c node, name string) int { return strings.Compare(c.name, name) }); ok {
		return &n.children[i]
	}
	return &node{}
}

// cacheFile holds the last walk, so that the next reads only what has changed.
// It lies among the objects that it vouches for, and losing it costs only time.
const (
	cacheFile   = "objects/last-walk"
	cacheHeader = "heeler walk 1\n"
	nodeSize    = 42
)

func (n *node) encode(data []byte) []byte {
	order := binary.LittleEndian
	data = append(append(data, byte(n.Kind), byte(n.ignored)), n.Object[:]...)
	data = order.AppendUint64(order.AppendUint32(data, uint32(n.Mode)), n.stamp)
	data = order.AppendUint32(order.AppendUint32(data, uint32(len(n.name))), uint32(len(n.children)))
	data = append(data, n.name...)
	for i := range n.children {
		data = n.children[i].encode(data)
	}
	return data
}

func (n *node) decode(data []byte) (rest []byte) {
	order := binary.LittleEndian
	n.Entry = Entry{Kind(data[0]), fs.FileMode(order.Uint32(data[22:])), Object(data[2:])}
	n.ignored, n.stamp = answer(data[1]), order.Uint64(data[26:])
	end := nodeSize + order.Uint32(data[34:])
	n.name, n.children, rest = string(data[nodeSize:end]), make([]node, order.Uint32(data[38:])), data[end:]
	for i := range n.children {
		rest = n.children[i].decode(rest)
	}
	return rest
}

// lastWalk returns the cache and its size, or an empty node.
func (s *Store) lastWalk() (root *node, size int) {
	root = &node{}
	data, _ := os.ReadFile(s.path(cacheFile))
	body, ours := bytes.CutPrefix(data, []byte(cacheHeader))
	if ours && len(body) > 4 && crc32.ChecksumIEEE(body[4:]) == binary.LittleEndian.Uint32(body) && len(s.packs()) > 0 {
		root.decode(body[4:])
	}
	return root, len(data)
}

// saveWalk writes in place: the checksum shows a write that was cut short.
func (s *Store) saveWalk(root *node, sizeHint int) error {
	start := len(cacheHeader) + 4
	data := root.encode(make([]byte, start, start+sizeHint+4096))
	binary.LittleEndian.PutUint32(data[copy(data, cacheHeader):], crc32.ChecksumIEEE(data[start:]))
	file, err := os.OpenFile(s.path(cacheFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Truncate(int64(len(data)))
}
