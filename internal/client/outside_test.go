package client

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"heeler/internal/fsys"
	"heeler/internal/policy"
)

// The repository's own on_missing = "warn" must not open what a personal or machine policy closes.
func TestWithoutTheBinaryAnOuterPolicyBlocks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it runs the POSIX line")
	}
	for _, c := range []struct {
		outside Outside
		files   []string
		blocks  bool
	}{
		{PassOutside, []string{BlockMarker}, false},
		{BlockIfMarked, nil, false},
		{BlockIfMarked, []string{BlockMarker}, true},
		{BlockIfMarked, []string{BlockMarker, policy.File, WarnMarker}, true},
		{BlockOutside, nil, true},
	} {
		home := t.TempDir()
		for _, file := range c.files {
			if err := fsys.WriteFile(filepath.Join(home, file), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		cmd := exec.Command("/bin/sh", "-c", Shim{Client: "codex", User: true, Outside: c.outside}.POSIX())
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + home}
		if out, _ := cmd.CombinedOutput(); (cmd.ProcessState.ExitCode() == 2) != c.blocks {
			t.Errorf("%+v: %s", c, out)
		}
	}
}
