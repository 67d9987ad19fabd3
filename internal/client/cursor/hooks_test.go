package cursor

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

// How Cursor feeds the line is not documented, so every usual way must work.
func TestOneLineServesEveryShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for heeler is a shell script")
	}
	for name, c := range map[string]struct{ shell, before, after, stdin string }{
		"sh":            {shell: "sh", stdin: "envelope\n"},
		"zsh":           {shell: "zsh", stdin: "envelope\n"},
		"fish":          {shell: "fish", stdin: "envelope\n"},
		"csh":           {shell: "tcsh", stdin: "envelope\n"},
		"csh pipe":      {shell: "tcsh", before: "echo envelope | "},
		"pipe":          {shell: "bash", before: "echo envelope | "},
		"here-document": {shell: "bash", after: " <<'END'\nenvelope\nEND"},
		"pwsh":          {shell: "pwsh", stdin: "envelope\n"},
		"pwsh pipe":     {shell: "pwsh", before: "'envelope' | & { $input | ", after: " }"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell, err := exec.LookPath(c.shell)
			if err != nil {
				t.Skip(c.shell + " is not installed")
			}
			w := testutil.Workstation(testutil.Project(t, ""))
			bin := filepath.Join(w.Home, "go", "bin")
			hear := func(want action.Decision, says string) {
				t.Helper()
				cmd := exec.Command(shell, "-c", c.before+command(hooks.Shim)+c.after)
				if c.shell == "pwsh" {
					// Its launcher needs the usual PATH.
					cmd = exec.Command(shell, "-NoProfile", "-Command", "$env:PATH = '/none'; "+c.before+command(hooks.Shim)+c.after)
				}
				cmd.Dir, cmd.Stdin = w.Root, strings.NewReader(c.stdin)
				cmd.Env = []string{
					"PATH=/usr/bin:/bin", "HOME=" + w.Home,
					"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
				}
				var stderr strings.Builder
				cmd.Stderr = &stderr
				stdout, _ := cmd.Output()
				got := Spec.Hear(client.Reply{Stdout: stdout, Code: cmd.ProcessState.ExitCode()})
				if said := string(stdout) + stderr.String(); got != want || !strings.Contains(said, says) {
					t.Errorf("got %s with %q, want %s with %q", got, said, want, says)
				}
			}
			put := func(path, script string) {
				if err := isolate.WriteProgram(path, "#!/bin/sh\n"+script+"\n"); err != nil {
					t.Fatal(err)
				}
			}
			put(filepath.Join(bin, "other"), "")
			hear(action.Deny, "not installed")
			put(filepath.Join(w.Root, client.WarnMarker), "")
			hear(action.Pass, "not guarded")
			put(filepath.Join(bin, "heeler"), `read -r line; echo "{\"got\": \"$line $*\"}"`)
			hear(action.Pass, "envelope hook cursor")
			put(filepath.Join(bin, "heeler"), "echo refused >&2; exit 2")
			hear(action.Deny, "refused")
			put(filepath.Join(bin, "heeler"), "exit 1")
			hear(action.Deny, "the guard failed")
		})
	}
}
