package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"heeler/internal/testutil"
)

func TestAReadOnlyFileIsLeftToTheUser(t *testing.T) {
	r := testutil.NewRepo(t).Govern(strictLevel, "codex", "claude-code", "gemini")
	r.Must("trust", "--undo", "--yes")
	r.Write(codexConfig, "# mine\n")
	if err := os.Chmod(r.Path(codexConfig), 0o444); err != nil {
		t.Fatal(err)
	}
	trust := func() (string, int) {
		cmd := r.Command(testutil.Heeler(t), "trust", "--yes")
		if os.Getuid() == 0 { // root may write to any file
			ordinary := []syscall.SysProcIDMap{{ContainerID: 1000, HostID: 0, Size: 1}}
			cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ordinary, GidMappings: ordinary}
		}
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil {
			testutil.Missing(t, "no user namespace: "+err.Error())
		}
		return string(out), cmd.ProcessState.ExitCode()
	}
	out, code := trust()
	testutil.Holds(t, out, "codex: "+r.Path(codexConfig)+": cannot be written", "Done for claude-code, gemini")
	_, byHand, told := strings.Cut(out, "Add this to it by hand:\n")
	if code != 2 || !told || r.Read("../home/.claude/settings.json") == "" || r.Read("../home/.gemini/trustedFolders.json") == "" {
		t.Fatalf("exit %d:\n%s", code, out)
	}

	// What it says to add is enough.
	if err := os.Remove(r.Path(codexConfig)); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(r.Path(codexConfig), []byte(byHand), 0o444); err != nil {
		t.Fatal(err)
	}
	if out, code := trust(); code != 0 {
		t.Fatalf("exit %d:\n%s", code, out)
	}
	r.Must("doctor")
}
