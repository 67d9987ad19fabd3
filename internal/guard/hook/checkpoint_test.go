package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/guardtest"
	"heeler/internal/policy"
)

// withCheckpoints returns a hook on a committed project with one uncommitted file.
func withCheckpoints(t *testing.T, table string) (*Hook, guardtest.Fixture, *checkpoint.Store) {
	t.Helper()
	h, f := newHook(t)
	f.Write(t, ".heeler/policy.toml", "version = 2\nsandbox.level = \"off\"\n[undo]\n"+table)
	f.Publish(t)
	f.Write(t, "drafts/idea.txt", "idea\n")
	h.Deadline, h.CheckpointDeadline = time.Minute, time.Minute
	store, err := checkpoint.Of(h.Process.Getenv, f.Root, policy.DefaultUndo())
	if err != nil {
		t.Fatal(err)
	}
	return h, f, store
}

func shell(h *Hook, command string) string {
	h.Now = time.Now()
	return string(h.Run(envelope("Bash", command)).Stdout)
}

func count(t *testing.T, store *checkpoint.Store) int {
	t.Helper()
	records, err := store.Records()
	if err != nil {
		t.Fatal(err)
	}
	return len(records)
}

func TestWhichCallsTakeACheckpoint(t *testing.T) {
	h, _, store := withCheckpoints(t, "")
	for _, c := range []struct {
		command string
		total   int
	}{
		{"git status; cat README.md 2>/dev/null", 0}, {"echo x > /dev/null", 0}, {"cat .env; make", 0}, // the last is denied
		{"make", 1}, {"make test", 1}, {"echo x > new.txt", 1}, {"rm -r drafts", 2}, {"git checkout .", 2}, {"git clean -fd", 3},
	} {
		if out := shell(h, c.command); count(t, store) != c.total {
			t.Fatalf("after %s there are %d checkpoints: %s", c.command, count(t, store), out)
		}
	}
}

func TestVersion1TakesNoCheckpoint(t *testing.T) {
	h, f := newHook(t)
	if out := shell(h, "git reset --hard; make"); strings.Contains(out, "checkpoint") {
		t.Errorf("got %s", out)
	}
	shell(h, "rm README.md")
	if _, err := os.Stat(filepath.Join(f.Home, "state", "checkpoints")); err == nil {
		t.Error("there is a store")
	}
}

func TestAStopSaysWhatACheckpointWouldBringBack(t *testing.T) {
	h, f, _ := withCheckpoints(t, "max_file_mb = 1\n")
	says := func(command, want string) {
		t.Helper()
		if out := shell(h, command); !strings.Contains(out, want) || want == "" && out != "" {
			t.Errorf("%s: got %s, want %q", command, out, want)
		}
	}
	says("git clean -fd", "A checkpoint would bring the files back")
	says("rm -r drafts", "")
	says("rm -rf ~/photos", "photos is not inside the project")
	says("rm -rf *", "A checkpoint would bring the files back, with `heeler undo`, but nothing in .git")
	says("rm -rf $SOMEWHERE/*", "only what lies in the project")
	says("echo x >> .github/workflows/ci.yml; git clean -fd", "A checkpoint would bring the files back")
	says("git stash -u && git stash clear", "A checkpoint would not bring")
	f.Write(t, "drafts/film.bin", strings.Repeat("x", 1<<20+1))
	says("git clean -fd", "would not bring everything back: drafts/film.bin is over the size limit")
	says("rm -r drafts", "git-destructive needs a human's approval")
	says("rm drafts/idea.txt", "")
}

func TestWithoutACheckpointDiscardingAsks(t *testing.T) {
	for cause, fault := range map[string]func(*Hook, *checkpoint.Store){
		"switched checkpoints off": nil,
		"took too long":            func(h *Hook, _ *checkpoint.Store) { h.CheckpointDeadline = time.Nanosecond },
		"not a directory": func(_ *Hook, store *checkpoint.Store) {
			if os.MkdirAll(store.Dir, 0o700) != nil || os.WriteFile(filepath.Join(store.Dir, "objects"), nil, 0o600) != nil {
				t.Fatal("cannot break the store")
			}
		},
	} {
		h, _, store := withCheckpoints(t, map[bool]string{true: "enabled = false"}[fault == nil])
		if fault != nil {
			fault(h, store)
		}
		told := 0
		for _, command := range []string{"make", "make", "rm README.md"} {
			reply := h.Run(envelope("Bash", command))
			if told += strings.Count(string(reply.Stdout), "no checkpoint could be taken"); h.Codec.(*client.Spec).Hear(reply) != action.Pass {
				t.Errorf("%s: %s is stopped: %s", cause, command, reply.Stdout)
			}
		}
		if out := shell(h, "rm -r drafts"); !strings.Contains(out, "git-destructive") || !strings.Contains(out, cause) {
			t.Errorf("%s: got %s", cause, out)
		}
		if fault != nil && (told != 1 || !strings.Contains(store.Trouble().Cause, cause)) {
			t.Errorf("%s: told %d times, and doctor has %v", cause, told, store.Trouble())
		}
	}
}
