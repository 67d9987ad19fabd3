package cli

import (
	"fmt"
	"io"
	"strings"

	"heeler/internal/prove"
)

// liveProgress keeps one line of a terminal up to date, until end wipes it.
func liveProgress(w io.Writer) (tell func(prove.Progress), end func()) {
	const barWidth = 20
	width := 0
	show := func(text string) {
		if width+len(text) > 0 {
			fmt.Fprintf(w, "\r%-*s\r", width, text)
		}
		width = len(text)
	}
	return func(p prove.Progress) {
		filled := p.Percent * barWidth / 100
		show(fmt.Sprintf("Proving %s [%s%s] %d%%, %d of %d runs", p.Client, strings.Repeat("#", filled), strings.Repeat(".", barWidth-filled), p.Percent, p.Done, p.Runs))
	}, func() { show("") }
}

// plainProgress writes a line as a client's proof starts and as each run ends, for a log.
func plainProgress(w io.Writer) func(prove.Progress) {
	var last prove.Progress
	return func(p prove.Progress) {
		if p.Percent = 0; p != last {
			fmt.Fprintf(w, "Proving %s: %d of %d runs done\n", p.Client, p.Done, p.Runs)
		}
		last = p
	}
}
