package conformance

import (
	"bytes"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/git"
	"heeler/internal/testutil"
)

// released returns a repository and a home as release 0.1.0 left them.
func released(t *testing.T) *testutil.Repo {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the trust in the fixture is for Unix")
	}
	archive, err := txtar.ParseFile("testdata/release-0.1.0.txtar")
	if err != nil {
		t.Fatal(err)
	}
	r := testutil.NewRepo(t, "src/a.go", "")
	for _, file := range archive.Files {
		r.Write(file.Name, strings.ReplaceAll(string(file.Data), "@DIR@", filepath.Dir(r.Root)))
	}
	r.Commit()
	return r
}

func TestWhatTheFirstReleaseWroteStillWorks(t *testing.T) {
	t.Parallel()
	r := released(t)
	testutil.Holds(t, r.Must("check"), "!error", "!warning", ".gemini/policies/heeler.toml")
	testutil.Holds(t, r.Must("doctor"), "![untrusted]", "![user-hook-off]", "![agent-unacknowledged]")
	for _, pack := range registry.All() {
		configured, err := pack.Hook(git.Open(r.Root))
		if err != nil {
			t.Fatalf("%s: %v", pack.Name(), err)
		}
		for command, want := range map[string]action.Decision{"ls": action.Pass, "git push": action.Deny} {
			sample, _ := pack.Sample(client.Shell(command), client.Scene{Root: r.Root, Dir: r.Root})
			if reply := runLine(r, configured.Command, sample); pack.Hear(reply) != want {
				t.Errorf("%s, %s: got %s%s", pack.Name(), command, reply.Stdout, reply.Stderr)
			}
		}
	}
	// A sync mends the files, and costs nobody their trust.
	r.Must("sync")
	testutil.Holds(t, r.Must("check"), "!version-differs")
	testutil.Holds(t, r.Must("doctor"), "![untrusted]", "![user-hook-off]", "![agent-unacknowledged]")
}

// runLine runs a hook's command as a client would, with more variables.
func runLine(r *testutil.Repo, line string, sample client.Sample, env ...string) client.Reply {
	cmd := r.Command("/bin/sh", "-c", line)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = sample.Dir, bytes.NewReader(sample.Envelope), &stdout, &stderr, append(cmd.Env, env...)
	for name, value := range sample.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	_ = cmd.Run() // the exit code is part of the reply
	return client.Reply{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Code: cmd.ProcessState.ExitCode()}
}

func TestRealClientsStillTrustTheFirstRelease(t *testing.T) {
	for _, pack := range registry.All() {
		if pack.Driver == nil {
			continue
		}
		t.Run(pack.Name(), func(t *testing.T) {
			testutil.Client(t, pack, "")
			// Only the guard stops this form.
			if result := testutil.Run(t, released(t).Spec(pack, client.Shell("git -C . push"))); !result.Saw("denied by git-push") {
				t.Errorf("%+v", result.Answers)
			}
		})
	}
}
