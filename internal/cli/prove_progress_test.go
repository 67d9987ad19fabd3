package cli

import (
	"strings"
	"testing"
	"time"

	"heeler/internal/prove"
)

func TestProgressOnATerminalAndInALog(t *testing.T) {
	var terminal, log strings.Builder
	live, end := liveProgress(&terminal)
	var clock time.Time
	plain := plainProgress(&log, func() time.Time { clock = clock.Add(6 * time.Second); return clock })
	for _, p := range []prove.Progress{{Client: "C", Runs: 2}, {Client: "C", Runs: 2, Percent: 25}, {Client: "C", Done: 1, Runs: 2, Percent: 60}} {
		live(p)
		plain(p)
	}
	end()
	const last = "Proving C [############........] 60%, 1 of 2 runs"
	if got := terminal.String(); !strings.HasSuffix(got, "\r"+last+"\r\r"+strings.Repeat(" ", len(last))+"\r") || !strings.Contains(got, "] 25%, 0 of 2") {
		t.Errorf("the terminal got %q", got)
	}
	if got := log.String(); got != "Proving C: 25%, 0 of 2 runs\n" {
		t.Errorf("the log got %q", got)
	}
}
