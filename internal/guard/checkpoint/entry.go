package checkpoint

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// Kind says what a checkpoint found at a path. The numbers are stored.
type Kind uint8

// The kinds of entry. Of the last three, a checkpoint knows only that they were
// there, so that an undo never takes them for something that a turn made.
const (
	Missing Kind = iota
	File
	Link
	Folder
	TooLarge
	LeftOut
	Unreadable
)

// Object is the id of a git object.
type Object [20]byte

func (o Object) String() string { return hex.EncodeToString(o[:]) }

// MarshalText writes the id as git does.
func (o Object) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads the id.
func (o *Object) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(o)) {
		return fmt.Errorf("%q is not an object id", text)
	}
	_, err := hex.Decode(o[:], text)
	return err
}

// Entry is the state of one path. The zero value is a missing one.
type Entry struct {
	Kind Kind
	Mode fs.FileMode
	// Object is the content. For a file that is too large it stands for the size
	// and the time, which show that it changed.
	Object Object
}

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Held reports whether the checkpoint has all that it takes to put the entry back.
func (e Entry) Held() bool { return e.Kind <= Folder }

// same leaves what is in a folder out of the comparison.
func (e Entry) same(other Entry) bool {
	return e == other || e.Kind == Folder && other.Kind == Folder && e.Mode == other.Mode
}

// gitMode returns the nearest mode that a git tree can hold, and what that
// stands for.
func (e Entry) gitMode() (string, fs.FileMode) {
	switch {
	case e.Kind == Folder:
		return "40000", 0o755
	case e.Kind == Link:
		return "120000", 0
	case e.Mode&0o100 != 0:
		return "100755", 0o755
	}
	return "100644", 0o644
}

// notesName is the file in a stored tree that lists what git's format cannot:
// other modes, and entries that are not held. A real name that starts like it is
// stored with one more "+".
const notesName = ".heeler-notes"

// storeFolder adds a folder's tree to the pack.
func (p *pack) storeFolder(children []node) (Object, error) {
	type row struct {
		mode, name, order string
		object            Object
	}
	rows := make([]row, 0, len(children)+1)
	var notes, tree []byte
	for _, n := range children {
		mode, implied := n.gitMode()
		if !n.Held() || n.Mode != implied {
			notes = fmt.Appendf(notes, "%d %o %s %s\x00", n.Kind, uint32(n.Mode), n.Object, n.name)
		}
		name := n.name
		if strings.HasPrefix(name, notesName) {
			name += "+"
		}
		if n.Kind == Folder {
			rows = append(rows, row{mode, name, name + "/", n.Object})
		} else if n.Held() {
			rows = append(rows, row{mode, name, name, n.Object})
		}
	}
	if notes != nil {
		object, err := p.store(blobType, notes, Object{})
		if err != nil {
			return object, err
		}
		rows = append(rows, row{"100644", notesName, notesName, object})
	}
	slices.SortFunc(rows, func(a, b row) int { return strings.Compare(a.order, b.order) })
	for _, r := range rows {
		tree = append(append(tree, r.mode+" "+r.name+"\x00"...), r.object[:]...)
	}
	return p.store(treeType, tree, Object{})
}

// folder returns what is in a stored folder, by name, and nil for any other entry.
func (r *reader) folder(e Entry) (map[string]Entry, error) {
	if e.Kind != Folder {
		return nil, nil
	}
	tree, err := r.read(e.Object)
	entries := map[string]Entry{}
	var notes []byte
	for len(tree) > 0 && err == nil {
		head, rest, _ := bytes.Cut(tree, []byte{0})
		if len(rest) < len(Object{}) {
			return nil, r.store.damaged("a tree is cut short")
		}
		mode, name, _ := strings.Cut(string(head), " ")
		child := Entry{File, 0o644, Object(rest)}
		tree = rest[len(child.Object):]
		switch mode {
		case "40000":
			child.Kind, child.Mode = Folder, 0o755
		case "120000":
			child.Kind, child.Mode = Link, 0
		case "100755":
			child.Mode = 0o755
		}
		switch {
		case name == notesName:
			notes, err = r.read(child.Object)
		case strings.HasPrefix(name, notesName):
			entries[name[:len(name)-1]] = child
		default:
			entries[name] = child
		}
	}
	for note := range strings.SplitSeq(string(notes), "\x00") {
		if fields := strings.SplitN(note, " ", 4); len(fields) == 4 {
			kind, badKind := strconv.ParseUint(fields[0], 10, 8)
			mode, badMode := strconv.ParseUint(fields[1], 8, 32)
			child := Entry{Kind: Kind(kind), Mode: fs.FileMode(mode)}
			if err := errors.Join(badKind, badMode, child.Object.UnmarshalText([]byte(fields[2]))); err != nil {
				return nil, r.store.damaged(err)
			}
			entries[fields[3]] = child
		}
	}
	return entries, err
}
