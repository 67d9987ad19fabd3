package install

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the plan's changes as a unified diff. It quotes the files as they
// are, control characters included.
func (p *Plan) Diff() string {
	var b strings.Builder
	for _, c := range p.Changes {
		b.WriteString(FileDiff(c.Path, c.Before, c.After))
	}
	return b.String()
}

// FileDiff returns one file's part of a diff. Nil is a missing file.
func FileDiff(path string, before, after []byte) string {
	from, to := "a/"+path, "b/"+path
	if before == nil {
		from = "/dev/null"
	}
	if after == nil {
		to = "/dev/null"
	}
	switch {
	case sameContent(before, after):
		return fmt.Sprintf("Mode of %s changes\n", path)
	case isBinary(before) || isBinary(after):
		return fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	case bytes.Equal(before, after):
		return fmt.Sprintf("--- %s\n+++ %s\n", from, to)
	}
	return udiff.Unified(from, to, string(before), string(after))
}
