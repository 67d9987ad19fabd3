package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"heeler/internal/fsys"
)

func TestGlob(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{".a": {}, "b": {}, "d/x": {}, "e/y": {}, "[c]": {}}); err != nil {
		t.Fatal(err)
	}
	view := fsys.NewView(nil, dir, filepath.Separator == '\\')
	for pattern, want := range map[string]string{"*": "[c] b d e", ".*": ".a", "*/": "d/ e/", "*/x": "d/x", "./[de]/?": "./d/x ./e/y", `\[*`: "[c]", "z*": ""} {
		budget := fsys.MaxEntries
		if got := strings.Join(glob(view, view.Home, pattern, false, &budget), " "); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}
