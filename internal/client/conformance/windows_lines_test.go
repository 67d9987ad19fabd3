package conformance

import (
	"bytes"
	"cmp"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/settings"
	"heeler/internal/testutil"
)

// windowsLine returns the guard's hook as a client on Windows reads it from its settings.
func windowsLine(pack client.Pack, user bool) string {
	h := pack.Hooks.Guard(user)
	if pack.Hooks.Define == nil {
		return h.Shim.PowerShell()
	}
	var hook settings.Value = pack.Hooks.Define(h)
	if inner, ok := client.Field(hook, "hooks").(settings.List); ok {
		hook = inner[0]
	} else if inner := client.Field(hook, "action"); inner != nil {
		hook = inner
	}
	return cmp.Or(client.TextOf(hook, "commandWindows"), client.TextOf(hook, "powershell"), client.TextOf(hook, "command"))
}

// shell is what a client hands its hook to.
type shell struct {
	// command gets a folder to add to the PATH.
	command func(r *testutil.Repo, line, path string) *exec.Cmd
	// unconditional is set for wine's cmd, which runs what follows && and || whatever came
	// before. It can show only that the guard is found and gets the call.
	unconditional bool
}

// tryLine runs a hook on a call that passes and one that is denied, and without the binary.
func tryLine(t *testing.T, pack client.Pack, user bool, sh shell) {
	t.Helper()
	r := testutil.NewRepo(t, ".heeler/policy.toml", "version = 1\n[[rule]]\nid = \"cafe\"\neffect = \"deny\"\nread = [\"café/\"]\n", "../elsewhere/a", "")
	bin := filepath.Dir(testutil.Heeler(t))
	outside := map[bool]action.Decision{true: action.Pass, false: action.Deny}[user]
	for _, c := range []struct {
		name, command, dir, path, says string
		want                           action.Decision
	}{
		{"harmless", "ls", r.Root, bin, "!heeler:", action.Pass},
		// Only a guard that got the whole envelope, in its encoding, names this rule.
		{"forbidden", "cat café/menu", r.Root, bin, "denied by cafe", action.Deny},
		{"no binary", "ls", r.Root, r.Home, ".heeler/README.md", action.Deny},
		{"no binary and no policy", "ls", r.Path("../elsewhere"), r.Home, "", outside},
	} {
		if sh.unconditional && c.path != bin {
			continue
		}
		sample, _ := pack.Sample(client.Shell(c.command), client.Scene{Root: c.dir, Dir: c.dir})
		var stdout, stderr bytes.Buffer
		cmd := sh.command(r, windowsLine(pack, user), c.path)
		cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = sample.Dir, bytes.NewReader(sample.Envelope), &stdout, &stderr
		for name, value := range sample.Env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		_ = cmd.Run() // the exit code is part of the reply
		reply := client.Reply{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Code: cmd.ProcessState.ExitCode()}
		if got := pack.Hear(reply); !sh.unconditional && got != c.want || reply.Code != 0 && (reply.Code != 2 || c.want == action.Pass) {
			t.Errorf("user-level %t, %s: got %s with exit code %d\n%s%s", user, c.name, got, reply.Code, &stdout, &stderr)
		}
		testutil.Holds(t, stdout.String()+stderr.String(), c.says)
	}
}

// Kiro hands its line to cmd.exe, which TestCmdRunsKirosHook has.
func TestEachClientsWindowsLine(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it takes a minute, and sets up a Unix PATH")
	}
	pwsh, err := exec.LookPath("pwsh")
	if err != nil {
		testutil.Missing(t, "PowerShell is not installed")
	}
	inPowerShell := func(r *testutil.Repo, line, path string) *exec.Cmd {
		// Windows has no such programs.
		line = strings.NewReplacer("/bin/sh", "/absent/sh", "/usr/bin/env", "/absent/env").Replace(line)
		cmd := r.Command(pwsh, "-NoProfile", "-NonInteractive", "-Command", line)
		cmd.Env = append(cmd.Env, "PATH=/usr/bin:/bin:"+path, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
		return cmd
	}
	inGitBash := func(r *testutil.Repo, line, path string) *exec.Cmd {
		cmd := r.Command("/bin/bash", "-c", line)
		cmd.Env = append(cmd.Env, "PATH="+path+":"+testutil.Tools())
		return cmd
	}
	eachPack(t, func(t *testing.T, pack client.Pack) {
		for _, user := range []bool{false, true} {
			switch name := pack.Name(); {
			case name == "kiro":
			case name == "devin", name == client.ClaudeHost && user:
				tryLine(t, pack, user, shell{command: inGitBash})
			default:
				tryLine(t, pack, user, shell{command: inPowerShell})
			}
		}
	})
}
