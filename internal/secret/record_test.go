package secret

import (
	"strings"
	"testing"
)

func TestForRecord(t *testing.T) {
	var r Redactor
	r.AddFile(".env", []byte("DB_PASSWORD=blue-otter-77\n"))
	for text, want := range map[string]string{
		"go test ./... ... -v":                             "go test ./... ... -v",
		"mysql -pblue-otter-77":                            "mysql -p[heeler:redacted DB_PASSWORD]",
		"curl --token abc":                                 "curl --token [heeler:redacted value]",
		"`login blue-ott ...` would run":                   "`login [redacted] ...` would run",
		strings.Repeat("x", 32) + " blue-otter-77":         strings.Repeat("x", 32) + " [heeler ...",
		"x" + strings.Repeat("é", 1<<20) + "blue-otter-77": "x" + strings.Repeat("é", 19) + " ...",
	} {
		if got := r.ForRecord(text, 40); got != want {
			t.Errorf("%.50q: got %q", text, got)
		}
	}
}
