package confine

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"heeler/internal/match"
)

// Named returns the paths from the root of the files whose names the patterns may
// cover. It remembers its scan apart from the plan, which a checkout that is not
// confined must not have.
func (s Store) Named(root string, patterns []string, now time.Time) []string {
	apart := Store{State: filepath.Join(s.State, "redaction")}
	if s.State == "" {
		apart.State = os.DevNull // nothing can be stored below it
	}
	return apart.scan(root, digest(strings.Join(patterns, "\x00")), match.NewSieve(patterns), now)
}
