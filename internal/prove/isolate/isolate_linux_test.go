package isolate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"heeler/internal/client"
	"heeler/internal/prove/isolate"
	"heeler/internal/settings"
	"heeler/internal/testutil"
)

// spec returns a run whose client is a line of sh.
func spec(t *testing.T, line string) isolate.Spec {
	t.Helper()
	if !isolate.CanIsolate(testutil.Heeler(t)) {
		testutil.Missing(t, "no network namespace can be made here")
	}
	dir := testutil.Scratch(t)
	return isolate.Spec{Driver: &client.Driver{Args: []string{"-c", line}}, Bin: "/bin/sh", Heeler: testutil.Heeler(t), Project: dir, Home: filepath.Join(dir, "home")}
}

func run(t *testing.T, s isolate.Spec) *isolate.Result {
	t.Helper()
	result, err := isolate.Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// running reports whether a process has the word in its command line.
func running(word string) bool {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), word) {
			return true
		}
	}
	return false
}

func TestAClientHasLoopbackAloneAndNothingOfOurs(t *testing.T) {
	t.Setenv("REAL_API_KEY", "real")
	got := run(t, spec(t, `echo "key=$REAL_API_KEY"; heeler __isolate dial; echo routes=$(tail -n +2 /proc/net/route | wc -l)`))
	if want := "key=\n" + isolate.Connected + "\nroutes=0\n"; !got.Isolated || got.Stdout != want {
		t.Errorf("isolated %t, output %q %q, want %q", got.Isolated, got.Stdout, got.Stderr, want)
	}
}

func TestAKnownFaultIsNamedInTheResult(t *testing.T) {
	for said, want := range map[string]string{"tripped": "it tripped", "crashed": ""} {
		s := spec(t, "echo "+said+" >&2; exit 1")
		s.Driver.TransientFault = func(output string) string { return map[string]string{"tripped\n": "it tripped"}[output] }
		if got := run(t, s); got.TransientFault != want {
			t.Errorf("%s: the transient fault is %q", said, got.TransientFault)
		}
	}
}

func TestNothingOutlivesARun(t *testing.T) {
	const orphan = `setsid sh -c 'sleep 600; : "$0"' "$HOME" >/dev/null 2>&1 & echo "$TMPDIR" > tmpdir; `
	for _, ending := range []string{"exit", "timeout", "cancel"} {
		t.Run(ending, func(t *testing.T) {
			s := spec(t, orphan+map[bool]string{true: "sleep 0.1", false: "sleep 600"}[ending == "exit"])
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			switch ending {
			case "timeout":
				s.Timeout = time.Second
			case "cancel":
				go func() {
					for !running(s.Home) && ctx.Err() == nil {
						time.Sleep(10 * time.Millisecond)
					}
					time.Sleep(200 * time.Millisecond)
					cancel()
				}()
			}
			got, err := isolate.Run(ctx, s)
			if errors.Is(err, context.Canceled) != (ending == "cancel") || err == nil && (got.TimedOut != (ending == "timeout") || got.Failure() == "") {
				t.Fatalf("%+v, %v", got, err)
			}
			tmp, _ := os.ReadFile(filepath.Join(s.Project, "tmpdir"))
			if _, err := os.Stat(filepath.Dir(strings.TrimSpace(string(tmp)))); err == nil || running(s.Home) {
				t.Errorf("the run's folder %q or its orphan is left", tmp)
			}
		})
	}
}

func TestAClientThatRefusesRootRunsAsAnotherUser(t *testing.T) {
	for _, closed := range []bool{false, true} {
		s := spec(t, `id -u && touch made "$HOME/made"`)
		s.Driver.RefusesRoot = true
		if s.Bypass = true; closed {
			s.Bin = filepath.Join(t.TempDir(), "sh")
			if err := errors.Join(os.Symlink("/bin/sh", s.Bin), os.Chmod(filepath.Dir(s.Bin), 0o700)); err != nil {
				t.Fatal(err)
			}
		}
		if got := run(t, s); got.Code != 0 || got.Stdout == "0\n" {
			t.Errorf("program in a closed folder %t: %+v", closed, got.Exit)
		}
	}
}

func TestFilesCanBeLaidOverEtc(t *testing.T) {
	s := spec(t, "cat /etc/heeler-prove/managed && test -s /etc/passwd")
	s.Etc = testutil.Scratch(t)
	if err := isolate.WriteFile(filepath.Join(s.Etc, "heeler-prove", "managed"), "laid over"); err != nil {
		t.Fatal(err)
	}
	if got := run(t, s); got.Code != 0 || got.Stdout != "laid over" {
		t.Errorf("%+v", got.Exit)
	}
}

func TestADriverCannotEditOutsideTheScratchFolders(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "settings.json")
	s := spec(t, "true")
	s.Driver.Adjust = func(_ *client.Setup, l *client.Launch) { l.Edits = []client.Edit{{Path: outside, Text: "x"}} }
	_, err := isolate.Run(t.Context(), s)
	if _, statErr := os.Stat(outside); err == nil || statErr == nil {
		t.Errorf("the edit was made: %v", err)
	}
}

func TestOtherHooksAreStubbedInPlace(t *testing.T) {
	dir := t.TempDir()
	setup := isolate.NewSetup(dir, dir, "heeler", nil)
	file, broken := filepath.Join(dir, "settings.json"), filepath.Join(dir, "broken.json")
	err := errors.Join(isolate.WriteFile(broken, `{"hooks": [{"command": "./theirs.sh"}`), isolate.WriteFile(file, `// A comment, for which a client may drop the file.
{"hooks": {"Pre": [{"command": "./theirs.sh", "args": ["x"]}, {"type": "http", "url": "https://theirs.invalid"}, {"command": "heeler hook x"}]}}`))
	edits := (&client.Driver{Foreign: []client.Change{{Files: "*.json", Hooks: "hooks"}}}).Disarm(setup)
	if err := errors.Join(err, isolate.Apply(setup, edits)); err != nil {
		t.Fatal(err)
	}
	got := client.ReadConfig(setup.Disk, file)
	want := `[{"command":"exit 0"},{"type":"command","command":"exit 0"},{"command":"heeler hook x"}]`
	if settings.JSON(got.Get("hooks", "Pre")) != want || !strings.HasPrefix(string(got.Data), "// A comment") {
		t.Errorf("the file became %s", got.Data)
	}
	if got := client.ReadConfig(setup.Disk, broken); got.Err == nil || strings.Contains(string(got.Data), "theirs") {
		t.Errorf("the broken file became %s", got.Data)
	}
}

func TestWithoutNamespacesTheProxyIsADeadEndAndTheResultSaysSo(t *testing.T) {
	s := spec(t, `sh -c 'sleep 600; : "$0"' "$HOME" >/dev/null 2>&1 & echo "$HTTPS_PROXY"`)
	// A supervisor that fails is all that Run sees of a system without them.
	s.Heeler = "/bin/false"
	got := run(t, s)
	for i := 0; running(s.Home) && i < 500; i++ {
		time.Sleep(10 * time.Millisecond)
	}
	if got.Isolated || !strings.HasPrefix(got.Stdout, "http://127.0.0.1:") || running(s.Home) {
		t.Errorf("isolated %t, proxy %q, orphan left %t", got.Isolated, got.Stdout, running(s.Home))
	}
}
