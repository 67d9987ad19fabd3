// Package fsys is Heeler's dealings with files: reading text as people save it,
// replacing a file in one step, finding the user's folders, and the guard's view
// of paths in any system's spelling.
package fsys

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\ufeff"

// ErrTooLarge is the cause of a Read that passed its limit.
var ErrTooLarge = errors.New("it is larger than the limit")

// Read returns the content of a regular file of at most limit bytes. Anything
// else is refused without being opened: a pipe would never end.
func Read(name string, limit int64) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("it is not a regular file")}
	case info.Size() > limit:
		return nil, &fs.PathError{Op: "read", Path: name, Err: fmt.Errorf("%w of %d KB", ErrTooLarge, limit>>10)}
	}
	return os.ReadFile(name)
}

// WriteFile replaces a file in one step, so that a reader or a kill finds the
// old content or the new. Missing folders are made as private as the file.
func WriteFile(name string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), mode|mode&0o444>>2); err != nil {
		return err
	}
	return Patiently(func() error { return atomicwriter.WriteFile(name, data, mode) })
}

// CutBOM decodes a file by its byte order mark. An editor of the text puts mark,
// which is empty or UTF-8's, in front again.
func CutBOM(data []byte) (mark string, text []byte) {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	if !bytes.Equal(text, data) {
		mark = BOM
	}
	return mark, text
}

// Normalize decodes a file for reading. It turns CRLF into LF, as it does CR in
// a file that has no other line ending.
func Normalize(data []byte) []byte {
	_, text := CutBOM(data)
	if bytes.IndexByte(text, '\n') < 0 {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// Cause returns an error's cause without the path that the system put in it.
func Cause(err error) string {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Err
	} else if fault, ok := errors.AsType[*os.LinkError](err); ok {
		err = fault.Err
	}
	return err.Error()
}
