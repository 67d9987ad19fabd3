package match

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the valid name that is closest to the one given, and whether
// it is close enough to be a slip.
func Nearest(name string, valid []string) (string, bool) {
	name = strings.ToLower(name[:min(len(name), 64)])
	best, least := "", 0
	for _, v := range valid {
		d := levenshtein.ComputeDistance(name, v)
		if len(name) > 2 && (strings.HasPrefix(v, name) || strings.HasPrefix(name, v)) {
			d = min(d, 1)
		}
		if best == "" || d < least {
			best, least = v, d
		}
	}
	return best, best != "" && least <= max(2, utf8.RuneCountInString(name)/3)
}

// Hint returns `did you mean "x"?`, or the valid names where none is close.
func Hint(name string, valid []string) string {
	if best, near := Nearest(name, valid); near {
		return fmt.Sprintf("did you mean %q?", best)
	}
	if len(valid) > 20 {
		valid = append(valid[:20:20], "...")
	}
	return "use one of " + strings.Join(valid, ", ")
}
