package state

import (
	"os"
	"strconv"
	"testing"
)

func TestProofsAreStoredReplacedAndBounded(t *testing.T) {
	stored, err := Store{dir: "testdata/v1"}.Proofs()
	if err != nil || len(stored) != 1 || !stored[0].Passed {
		t.Fatalf("the fixture gives %+v, %v", stored, err)
	}
	s, p := Open(t.TempDir(), t.TempDir()), stored[0]
	p.Passed = false
	ok(t, s.RememberProof(p))
	ok(t, s.RememberProof(stored[0]))
	if got := text(t, s.path(proofsFile)); got != fixture(t, proofsFile) {
		t.Errorf("the second proof did not replace the first:\n%s", got)
	}

	full := storedProofs{Version: format}
	for i := range maxProofs {
		full.Proofs = append(full.Proofs, Proof{Version: strconv.Itoa(i)})
	}
	ok(t, s.write(proofsFile, full))
	ok(t, s.RememberProof(p))
	if all, _ := s.Proofs(); len(all) != maxProofs || all[0].Version != "1" || all[maxProofs-1] != p {
		t.Errorf("%d proofs, the first %+v", len(all), all[0])
	}

	for content, replaced := range map[string]bool{"{": true, `{"version": 2}`: false} {
		ok(t, os.WriteFile(s.path(proofsFile), []byte(content), 0o600))
		if err := s.RememberProof(p); (err == nil) != replaced || (text(t, s.path(proofsFile)) != content) != replaced {
			t.Errorf("over %s: %v", content, err)
		}
	}
}
