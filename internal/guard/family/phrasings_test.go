package family_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
)

// TestPhrasings holds the rules to calls that were written apart from the rows.
func TestPhrasings(t *testing.T) {
	b := newBench(t, "version = 2\n")
	files, _ := filepath.Glob("testdata/phrasings*.txt")
	if len(files) == 0 {
		t.Fatal("no phrasings found")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		want, all, right := "", map[bool]int{}, map[bool]int{}
		for line := range strings.Lines(string(data)) {
			line = strings.TrimRight(line, "\r\n")
			if heading, ok := strings.CutPrefix(line, "== "); ok {
				want = heading
			} else if want != "" {
				v, passes := b.judge(strings.ReplaceAll(line, "⏎", "\n")), want == "pass"
				if all[passes]++; passes && len(v.Stops) == 0 || slices.ContainsFunc(v.Stops, func(s action.Stop) bool { return s.Rule == want }) {
					right[passes]++
				} else {
					t.Errorf("%s\nwant %s, got %s", line, want, causes(v))
				}
			}
		}
		t.Logf("%s: %d of %d stop, %d of %d pass", file, right[false], all[false], right[true], all[true])
	}
}
