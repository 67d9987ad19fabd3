// Package settings reads and writes what clients are configured with: values, the
// entries that Heeler wants in a file, and splices in JSON, TOML and text that
// leave the user's bytes as they were.
package settings

import (
	"fmt"

	"heeler/internal/settings/tomldoc"
	"heeler/internal/settings/value"
)

// Kind says which part of a file an entry is.
type Kind string

// The kinds of entry. For Key, Item and Unset the file's extension selects the
// syntax: TOML for ".toml", otherwise JSON, where comments are allowed.
const (
	// File is a whole file.
	File Kind = "file"
	// Block is the text between Heeler's two markers in a shared text file.
	Block Kind = "block"
	// Key is one value. In TOML a Table is written as a [table] of its own.
	Key Kind = "key"
	// Item is one element of a JSON array, appended after the user's.
	Item Kind = "item"
	// Unset is a key that must not be there.
	Unset Kind = "unset"
)

// Entry is one thing that Heeler wants in a file. Path, Kind, Key and Name
// together identify it.
type Entry struct {
	// Path is relative to the site's root, with forward slashes.
	Path string
	Kind Kind
	// Key leads to the value of a Key or Unset, or to the array of an Item.
	Key []string
	// Name tells the items of one array apart. It stays the same when the value
	// changes, so that the item keeps its index.
	Name string
	// Sign, if set, is text by which an Item is still known as Heeler's after a
	// hand edit or the loss of the lock file.
	Sign string
	// Text is the content of a File or Block. That of a File may be any bytes.
	Text string
	// Executable makes a File a program.
	Executable bool
	// Value is the content of a Key or Item.
	Value Value
	// Seed marks a Key that only has to be there. Any other value, set before or
	// after Heeler wrote it, is the user's and no conflict.
	Seed bool
	// Comment is written above a Key, where the syntax has comments.
	Comment string
	// Why says what a conflicting setting of the user's would cost.
	Why string
	// Owners names those who want the entry: clients in a repository, and
	// project roots in a user's own configuration.
	Owners []string
}

// Rename gives a key of the user's in a TOML file another last part.
type Rename struct {
	Path string
	Key  []string
	To   string
}

// Label names the entry within its file, for messages.
func (e Entry) Label() string {
	switch e.Kind {
	case File:
		return "the file"
	case Block:
		return "Heeler's block"
	case Item:
		return fmt.Sprintf("item %q of %s", e.Name, tomldoc.Dotted(e.Key))
	}
	return tomldoc.Dotted(e.Key)
}

type (
	// Value is a JSON or TOML value: String, Bool, Int, List, Table or Other.
	Value = value.Value
	// String is text. It is escaped on writing and never becomes syntax.
	String = value.String
	// Bool is true or false.
	Bool = value.Bool
	// Int is a whole number.
	Int = value.Int
	// List is an array.
	List = value.List
	// Table is an object whose fields are written in this order.
	Table = value.Table
	// Field is one key of a Table.
	Field = value.Field
	// Other is any other value as it was written: a float, a date, null.
	Other = value.Other
)
