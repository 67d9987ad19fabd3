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
		from, to := "a/"+c.Path, "b/"+c.Path
		if c.Before == nil {
			from = "/dev/null"
		}
		if c.After == nil {
			to = "/dev/null"
		}
		switch {
		case sameContent(c.Before, c.After):
			fmt.Fprintf(&b, "Mode of %s changes\n", c.Path)
		case isBinary(c.Before) || isBinary(c.After):
			fmt.Fprintf(&b, "Binary files %s and %s differ\n", from, to)
		case bytes.Equal(c.Before, c.After):
			fmt.Fprintf(&b, "--- %s\n+++ %s\n", from, to)
		default:
			b.WriteString(udiff.Unified(from, to, string(c.Before), string(c.After)))
		}
	}
	return b.String()
}
