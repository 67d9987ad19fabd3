package guard_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/guard/guardtest"
	"heeler/internal/secret/secrettest"
)

// phrased returns the call for a line of testdata/secrets.txt.
func (b *bench) phrased(input string) action.Call {
	c := guardtest.Case{Tool: "shell", Input: input}
	switch kind, rest, _ := strings.Cut(input, "> "); kind {
	case "cmd":
		return action.Call{Dir: b.Root, Script: rest, Dialect: action.Cmd}
	case "ps":
		c = guardtest.Case{Tool: "powershell", Input: rest}
	case "read", "write":
		c = guardtest.Case{Tool: kind, Input: rest}
	}
	return b.Call(c)
}

func TestSecretPhrasings(t *testing.T) {
	if testing.Short() {
		t.Skip("it asks git many times")
	}
	text, err := os.ReadFile("testdata/secrets.txt")
	if err != nil {
		t.Fatal(err)
	}
	b, setup := newBench2(t), ""
	for line := range strings.Lines(string(text)) {
		want, input, _ := strings.Cut(secrettest.Fill(strings.TrimSpace(line), 1), " ")
		switch want {
		case "", "#":
			continue
		case "$":
			setup += input + "\n"
			continue
		}
		b, setup = b.after(t, setup), ""
		v := b.judge(b.phrased(input))
		if want == "pass" && len(v.Stops) > 0 || want != "pass" && !slices.ContainsFunc(v.Stops, func(s action.Stop) bool { return s.Rule == "secret-"+want }) {
			t.Errorf("%s\nwant %s, got %s", input, want, causes(v))
		}
	}
}
