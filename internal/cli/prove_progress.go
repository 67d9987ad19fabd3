package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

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

// plainProgress writes a line every ten seconds or so, for a log.
func plainProgress(w io.Writer, now func() time.Time) func(prove.Progress) {
	last := now()
	return func(p prove.Progress) {
		if at := now(); at.Sub(last) >= 10*time.Second {
			fmt.Fprintf(w, "Proving %s: %d%%, %d of %d runs\n", p.Client, p.Percent, p.Done, p.Runs)
			last = at
		}
	}
}
