package fsys

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFileIsReplacedOnceItsReaderLetsGo(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a")
	if err := WriteFile(name, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	tries := 0
	err = Patiently(func() error {
		if tries++; tries == 3 {
			_ = reader.Close()
		}
		return os.Remove(name)
	})
	if err != nil || tries != 3 {
		t.Errorf("after %d tries: %v", tries, err)
	}
}
