package replay

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
)

// MaxLine is the longest line that is read. Longer ones mostly hold images.
const MaxLine = 8 << 20

var errNoTranscript = errors.New("no line in it is of a transcript that Heeler can read")

// read takes in one file.
func (r *run) read(file File, text io.Reader) error {
	c := &conversation{run: r, path: file.Path}
	c.Folder = filepath.Base(filepath.Dir(file.Path))
	if file.Pack != nil {
		c.adopt(file.Pack)
	}
	lines := lineReader{Reader: bufio.NewReaderSize(text, 64<<10)}
	for !c.elsewhere {
		line, size, err := lines.next()
		r.advance(size)
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(fsys.BOM))); size > MaxLine {
			r.Skipped.TooLong++
		} else if len(line) > 0 {
			c.line(line)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	switch {
	case c.pack == nil:
		return errNoTranscript
	case c.elsewhere:
		r.Elsewhere++
	default:
		r.Files++
	}
	return nil
}

// lineReader keeps no more than MaxLine of a line.
type lineReader struct {
	*bufio.Reader
	long []byte
}

func (l *lineReader) next() (line []byte, size int, err error) {
	l.long = l.long[:0]
	for {
		part, err := l.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if size += len(part); size == len(part) && !more {
			return part, size, err
		}
		if size <= MaxLine {
			l.long = append(l.long, part...)
		}
		if !more {
			return l.long, size, err
		}
	}
}

func (c *conversation) line(line []byte) {
	c.Calls, c.Results = nil, nil
	var syntax *json.SyntaxError
	switch err := c.decode(line); {
	case errors.As(err, &syntax):
		c.Skipped.Torn++
	case err != nil:
		c.Skipped.Unknown++
	default:
		c.judgeLine()
	}
}

// decode gives the file to the first client that knows one of its lines.
func (c *conversation) decode(line []byte) (err error) {
	if c.pack != nil {
		return c.pack.Transcripts.Read(line, &c.Transcript)
	}
	for _, pack := range registry.All() {
		if pack.Transcripts == nil {
			continue
		}
		if err = pack.Transcripts.Read(line, &client.Transcript{}); err == nil {
			c.adopt(pack)
			return c.decode(line)
		}
	}
	return err
}

func (c *conversation) adopt(pack client.Pack) {
	c.pack = pack
	dir := c.path
	for range 3 {
		if dir = filepath.Dir(dir); pack.Transcripts.StartFile != "" {
			start, _ := fsys.Read(filepath.Join(dir, pack.Transcripts.StartFile), 4096) // it is in one of them at most
			c.Place("", "", strings.TrimSpace(string(start)))
		}
	}
}
