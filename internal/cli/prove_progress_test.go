package cli

import (
	"strings"
	"testing"

	"heeler/internal/prove"
)

func TestProgressOnATerminalAndInALog(t *testing.T) {
	var terminal, log strings.Builder
	live, end := liveProgress(&terminal)
	plain := plainProgress(&log)
	for _, p := range []prove.Progress{{Client: "C", Runs: 2}, {Client: "C", Runs: 2, Percent: 25}, {Client: "C", Done: 1, Runs: 2, Percent: 60}} {
		live(p)
		plain(p)
	}
	end()
	const last = "Proving C [############........] 60%, 1 of 2 runs"
	if got := terminal.String(); !strings.HasSuffix(got, "\r"+last+"\r\r"+strings.Repeat(" ", len(last))+"\r") || !strings.Contains(got, "] 25%, 0 of 2") {
		t.Errorf("the terminal got %q", got)
	}
	if got := log.String(); got != "Proving C: 0 of 2 runs done\nProving C: 1 of 2 runs done\n" {
		t.Errorf("the log got %q", got)
	}
}
