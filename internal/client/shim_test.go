package client

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

type shimCase struct {
	name string
	user bool
	// files are made below the scratch folder; a heeler among them runs script.
	files  []string
	script string
	// want is in the output, and blocked says that the call must not run.
	want    string
	blocked bool
}

func shimCases() []shimCase {
	const policy, marker, works = "my repo/.heeler/policy.toml", "my repo/" + WarnMarker, `read -r line; echo "$* $line"`
	return []shimCase{
		{"on PATH", false, []string{policy, "path/heeler"}, works, "hook x envelope", false},
		{"in GOBIN", true, []string{"gobin/heeler"}, works, "hook x --user envelope", false},
		{"in GOPATH", false, []string{"gopath/bin/heeler"}, works, "hook x envelope", false},
		{"in Go's default folder", false, []string{"home/go/bin/heeler"}, works, "hook x envelope", false},
		{"in the local folder", false, []string{"home/.local/bin/heeler"}, works, "hook x envelope", false},
		{"not from the working folder", false, []string{policy, "my repo/sub/heeler"}, works, "not installed", true},
		{"missing without a policy", false, nil, "", "go install", true},
		{"missing, to be warned of", false, []string{policy, marker}, "", "not guarded", false},
		{"missing, with a stricter policy above", false, []string{policy, marker, ".heeler/policy.toml"}, "", "not installed", true},
		{"crashed", false, []string{policy, marker, "path/heeler"}, "kill -9 $$", "the guard failed", true},
		{"missing for the user, in a project", true, []string{policy}, "", "not installed", true},
		{"missing for the user, elsewhere", true, nil, "", "", false},
		{"crashed for the user, elsewhere", true, []string{"path/heeler"}, "exit 1", "", false},
	}
}

// Clients hand the hook to the user's login shell, or to PowerShell.
func TestShims(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for heeler is a shell script")
	}
	for _, name := range []string{"sh", "bash", "zsh", "fish", "tcsh", "pwsh"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell, err := exec.LookPath(name)
			if err != nil {
				t.Skip(name + " is not installed")
			}
			for _, c := range shimCases() {
				if out, blocked := runShim(t, shell, c); blocked != c.blocked || !strings.Contains(out, c.want) || c.want == "" && out != "" {
					t.Errorf("%s: blocked is %t, with %q", c.name, blocked, out)
				}
			}
		})
	}
}

func runShim(t *testing.T, shell string, c shimCase) (string, bool) {
	t.Helper()
	dir := t.TempDir()
	for _, file := range append(c.files, "my repo/sub/.keep", "home/.keep") {
		write(t, filepath.Join(dir, file), "#!/bin/sh\n"+c.script+"\n")
	}
	s := Shim{Client: "x", User: c.user, Deny: SpecificDeny}
	cmd, path := exec.Command(shell, "-c", s.POSIX()), dir+"/path"
	if filepath.Base(shell) == "pwsh" {
		// Its launcher needs the usual PATH, so the test's own is set inside.
		cmd, path = exec.Command(shell, "-NoProfile", "-Command", "$env:PATH = '"+path+"'; "+s.PowerShell()), os.Getenv("PATH")
	}
	cmd.Dir, cmd.Stdin = filepath.Join(dir, "my repo", "sub"), strings.NewReader("envelope\n")
	cmd.Env = []string{
		"PATH=" + path, "HOME=" + dir + "/home", "GOBIN=" + dir + "/gobin", "GOPATH=" + dir + "/gopath:/other",
		"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, _ := cmd.Output()
	var reply HookOutput
	code := cmd.ProcessState.ExitCode()
	if code != 0 && code != 2 {
		t.Errorf("%s: exit %d", c.name, code)
	}
	return string(stdout) + stderr.String(), code == 2 && stderr.Len() > 0 || json.Unmarshal(stdout, &reply) == nil && reply.Specific.Decision == "deny"
}
