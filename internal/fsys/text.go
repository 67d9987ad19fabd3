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
)

// BOM is the byte order mark in UTF-8.
const BOM = "\xef\xbb\xbf"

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
		return nil, &fs.PathError{Op: "read", Path: name, Err: fmt.Errorf("it is larger than the limit of %d KB", limit>>10)}
	}
	return os.ReadFile(name)
}

// Normalize drops a UTF-8 byte order mark and turns CRLF into LF, as it does CR
// in a file that has no other line ending.
func Normalize(text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte(BOM))
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	if bytes.IndexByte(text, '\n') < 0 {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// IsUTF16 reports whether the text starts as Windows PowerShell writes files.
func IsUTF16(text []byte) bool {
	return bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff"))
}

// Cause returns an error's cause without the path that the system put in it.
func Cause(err error) string {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err.Error()
	}
	return err.Error()
}
