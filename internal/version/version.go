// Package version says which release this binary is. Teammates run different
// releases, so the policy and the lock file both compare against it.
package version

import (
	"strings"

	"golang.org/x/mod/semver"
)

// Current is this release. It is a variable so that the linker can set it.
var Current = "0.2.0"

// Valid reports whether v is a version such as "0.1.0".
func Valid(v string) bool { return semver.IsValid(prefixed(v)) }

// Compare returns -1, 0 or 1 as a is older than, the same as or newer than b.
func Compare(a, b string) int { return semver.Compare(prefixed(a), prefixed(b)) }

// Newer reports whether v is a later release than this one.
func Newer(v string) bool { return Compare(v, Current) > 0 }

// In returns the first version in what a program printed, or "".
func In(text string) string {
	for word := range strings.FieldsSeq(text) {
		if word = strings.Trim(word, "v(),."); strings.Count(word, ".") >= 2 && Valid(word) {
			return word
		}
	}
	return ""
}

func prefixed(v string) string { return "v" + strings.TrimPrefix(v, "v") }
