// Package splice holds what the editors of JSON, TOML and text files share: a
// view of a file as lines, and the notes that make an edit reversible. The
// notes are stored in lock files, so their JSON form must stay readable.
package splice

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// MaxDepth is the deepest nesting of a settings file that is read.
const MaxDepth = 200

// Error is a fault at one line of a file.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// TooDeep is the error for nesting beyond MaxDepth.
func TooDeep(line int) *Error {
	return &Error{Line: line, Cause: fmt.Sprintf("nested more than %d levels deep", MaxDepth)}
}

// Notes is what was added to a file around the entries themselves, and goes
// again with the last of them.
type Notes struct {
	// Created says that the file was not there.
	Created bool `json:"created,omitempty"`
	// Unended is the hash of a last line that had no line ending.
	Unended string `json:"unended,omitempty"`
	// Spacer says that a blank line was put below the top-level TOML keys.
	Spacer bool `json:"spacer,omitempty"`
	// Containers lists the tables and arrays that were created.
	Containers [][]string `json:"containers,omitempty"`
	// Blanks lists the white space of JSON containers that were empty.
	Blanks []Blank `json:"blanks,omitempty"`
}

// Blank is the white space before the closing bracket of an empty container.
type Blank struct {
	Key  []string `json:"key"`
	Text string   `json:"text"`
}

// IsZero reports whether there is nothing to remember.
func (n Notes) IsZero() bool {
	return !n.Created && n.Unended == "" && !n.Spacer && len(n.Containers)+len(n.Blanks) == 0
}

// Clone returns a copy that can be changed on its own.
func (n Notes) Clone() Notes {
	n.Containers, n.Blanks = slices.Clone(n.Containers), slices.Clone(n.Blanks)
	return n
}

// Merge adds what other knows.
func (n *Notes) Merge(other Notes) {
	n.Created = n.Created || other.Created
	n.Spacer = n.Spacer || other.Spacer
	if n.Unended == "" {
		n.Unended = other.Unended
	}
	n.Containers = append(n.Containers, other.Containers...)
	n.Sort()
	for _, b := range other.Blanks {
		n.KeepBlank(b.Key, b.Text)
	}
}

// AddContainer notes that the container at key was created.
func (n *Notes) AddContainer(key []string) {
	n.Containers = append(n.Containers, append([]string{}, key...))
}

// Sort lists each container once, and before those inside it, as a lock file has them.
func (n *Notes) Sort() {
	slices.SortFunc(n.Containers, slices.Compare)
	n.Containers = slices.CompactFunc(n.Containers, slices.Equal)
}

// Prune offers each created container to remove, innermost first, and forgets
// those for which it answers true.
func (n *Notes) Prune(remove func(key []string) bool) {
	n.Sort()
	slices.Reverse(n.Containers)
	n.Containers = slices.DeleteFunc(n.Containers, remove)
	slices.Reverse(n.Containers)
}

// KeepBlank notes the white space of the empty container at key.
func (n *Notes) KeepBlank(key []string, text string) {
	if n.TakeBlank(key); text != "" {
		n.Blanks = append(n.Blanks, Blank{Key: append([]string{}, key...), Text: text})
	}
}

// TakeBlank returns and forgets the white space noted for key.
func (n *Notes) TakeBlank(key []string) string {
	for i, b := range n.Blanks {
		if slices.Equal(b.Key, key) {
			n.Blanks = slices.Delete(n.Blanks, i, i+1)
			return b.Text
		}
	}
	return ""
}

// Cut is a piece of the user's text that was taken out, and where it stood.
type Cut struct {
	Text string `json:"text"`
	// Index is the position among the members of an object or inline table.
	Index int `json:"index,omitempty"`
	// Comma and Closing say how the JSON object ended: with a comma or not, and
	// with what white space.
	Comma   bool   `json:"comma,omitempty"`
	Closing string `json:"closing,omitempty"`
	// After is the key of the TOML statement before it, and Nth tells statements
	// with that key apart.
	After []string `json:"after,omitempty"`
	Nth   int      `json:"nth,omitempty"`
	// Gap holds the comments and white space after what came before it.
	Gap string `json:"gap,omitempty"`
}

// Hash returns the first 128 bits of the SHA-256 of data, in hex.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// HasPrefix reports whether key is prefix or lies inside it.
func HasPrefix(key, prefix []string) bool {
	return len(key) >= len(prefix) && slices.Equal(key[:len(prefix)], prefix)
}
