package settings

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"heeler/internal/settings/jsondoc"
	"heeler/internal/settings/splice"
	"heeler/internal/settings/tomldoc"
	"heeler/internal/settings/value"
)

// The largest files that are read, in bytes.
const (
	MaxFileSize = 128 << 20
	MaxTOMLSize = 4 << 20
)

// FileError says why a file cannot be read or written, and what to do.
type FileError struct {
	Path string
	// Line counts from 1; 0 means the whole file.
	Line       int
	Cause, Fix string
	// Err is the underlying error, if there is one.
	Err error
}

func (e *FileError) Error() string {
	place := e.Path
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", e.Path, e.Line)
	}
	return fmt.Sprintf("%s: %s; %s", place, e.Cause, e.Fix)
}

func (e *FileError) Unwrap() error { return e.Err }

// Unparsable words a parser's error as a FileError.
func Unparsable(path string, err error) error {
	out := &FileError{Path: path, Cause: err.Error(), Fix: "repair the file, then try again", Err: err}
	if fault := (*splice.Error)(nil); errors.As(err, &fault) {
		out.Line, out.Cause = fault.Line, fault.Cause
	}
	return out
}

// TooLarge returns the error for a file past a limit.
func TooLarge(path string, limit int) error {
	return &FileError{Path: path, Cause: fmt.Sprintf("larger than the limit of %d MiB", limit>>20), Fix: "shorten it or move it away"}
}

// Document is a JSON or TOML file that can be edited in place.
type Document interface {
	Get(key []string) (Value, bool)
	Raw(key []string) (string, bool)
	Line(key []string) int
	Obstacle(key []string) []string
	HasComment(key []string, comment string) bool

	Add(key []string, v Value, comment string)
	Replace(key []string, v Value, oldComment, comment string)
	Remove(key []string, comment string)
	Cut(key []string) []splice.Cut
	Paste(key []string, cuts []splice.Cut) bool
	Prune(needed func(key []string) bool)
	Bytes() ([]byte, error)
}

// IsTOML reports whether a file's name says that it is TOML.
func IsTOML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }

// Parse reads data for editing, in the syntax that the path selects.
func Parse(path string, data []byte, notes *splice.Notes) (doc Document, err error) {
	switch {
	case len(data) > MaxFileSize:
		return nil, TooLarge(path, MaxFileSize)
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return nil, &FileError{Path: path, Line: 1, Cause: "the file is UTF-16", Fix: "save it as UTF-8"}
	case !IsTOML(path):
		doc, err = jsondoc.Parse(data, notes)
	case len(data) > MaxTOMLSize:
		return nil, TooLarge(path, MaxTOMLSize)
	default:
		doc, err = tomldoc.Parse(data, notes)
	}
	if err == nil {
		return doc, nil
	}
	if at := bytes.Index(data, []byte("\n<<<<<<< ")); at >= 0 {
		return nil, &FileError{
			Path: path, Line: bytes.Count(data[:at], []byte("\n")) + 2, Cause: "a merge conflict is not resolved", Err: err,
			Fix: "keep what you want of your own settings and either side of Heeler's, then run `heeler sync`, which writes Heeler's anew",
		}
	}
	return nil, Unparsable(path, err)
}

// Settings is a read-only view of a TOML or JSON file. A nil *Settings is empty.
type Settings struct{ doc Document }

// ReadSettings parses data as TOML if path ends in ".toml", and otherwise as
// JSON with comments. Empty data has no settings. An error is a *FileError.
func ReadSettings(path string, data []byte) (*Settings, error) {
	doc, err := Parse(path, data, &splice.Notes{})
	if err != nil {
		return nil, err
	}
	return &Settings{doc}, nil
}

// Get returns the value at key; without a key, the whole file as a Table. Tables
// are in file order, and an array of tables is a List.
func (s *Settings) Get(key ...string) (Value, bool) {
	if s == nil {
		return nil, false
	}
	return s.doc.Get(key)
}

// Line returns the line of key, from 1, or 0 if it is not there.
func (s *Settings) Line(key ...string) int {
	if s == nil {
		return 0
	}
	return s.doc.Line(key)
}

// Strings returns items as a List.
func Strings(items ...string) List {
	list := make(List, len(items))
	for i, item := range items {
		list[i] = String(item)
	}
	return list
}

// JSON returns v as compact JSON, in the given order and without HTML escapes.
func JSON(v Value) string { return value.JSON(v) }

// Canonical returns v as JSON that is the same for equal values.
func Canonical(v Value) []byte { return value.Canonical(v) }

// TOML returns table as a whole document.
func TOML(table Table) string { return tomldoc.Document(table) }
