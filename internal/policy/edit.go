package policy

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"heeler/internal/fsys"
)

// AddNames returns the text of a valid policy with names appended to a
// top-level list, such as "clients". Every other byte stays.
func AddNames(text []byte, key string, names []string) []byte {
	if len(names) == 0 {
		return text
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	added := strings.Join(quoted, ", ")
	mark, body := fsys.CutBOM(text)
	insert := func(at int, s string) []byte {
		return slices.Concat([]byte(mark), body[:at], []byte(s), body[at:])
	}

	var parser unstable.Parser
	parser.Reset(body)
	end := 0
	for parser.NextExpression() && parser.Expression().Kind == unstable.KeyValue {
		name, offset := keyOf(parser.Expression())
		if name == "version" {
			end = offset + bytes.IndexAny(append(slices.Clip(body[offset:]), '\n'), "\r\n")
		}
		if name != key {
			continue
		}
		at, lead := offset+bytes.IndexByte(body[offset:], '[')+1, ""
		for it := parser.Expression().Value().Children(); it.Next(); {
			at, lead = int(it.Node().Raw.Offset+it.Node().Raw.Length), ", "
		}
		return insert(at, lead+added)
	}
	return insert(end, fmt.Sprintf("%s%s = [%s]", newlineOf(body), key, added))
}

func newlineOf(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
