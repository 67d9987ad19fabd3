package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

const (
	codexConfig = "../home/.codex/config.toml"
	strictLevel = `sandbox.level = "strict"`
)

func TestTrustsAtOnceAllSucceed(t *testing.T) {
	r := testutil.NewRepo(t).Govern(strictLevel, "codex", "claude-code", "gemini")
	r.Must("trust", "--undo", "--yes")
	for i := range 8 {
		r.Git("clone", "--quiet", ".", fmt.Sprint("../clone", i))
	}
	atOnce := func(args ...string) {
		var runs sync.WaitGroup
		for i := range 8 {
			cmd := r.Command(testutil.Heeler(t), append([]string{"-C", fmt.Sprint("../clone", i)}, args...)...)
			runs.Go(func() {
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%v: %v\n%s", args, err, out)
				}
			})
		}
		runs.Wait()
	}
	atOnce("trust", "--yes")
	atOnce("doctor")
	atOnce("trust", "--yes", "--undo")
	if left := r.Read(codexConfig) + r.Read("../home/.claude/settings.json"); left != "" {
		t.Errorf("this was left:\n%s", left)
	}
}

func TestOneClientsBrokenSettingsStopNoOther(t *testing.T) {
	r := testutil.NewRepo(t).Govern("", "codex", "claude-code")
	sound := r.Read(codexConfig)
	r.Write(codexConfig, "[broken\n")
	out, code := r.Heeler("trust", "--undo", "--yes")
	if testutil.Holds(t, out, r.Path(codexConfig)+":1", "Done for claude-code"); code != 2 || r.Read("../home/.claude/settings.json") != "" {
		t.Errorf("undo: exit %d, and Claude Code's hook is %q", code, r.Read("../home/.claude/settings.json"))
	}
	out, code = r.Heeler("trust", "--yes", "--format", "json")
	if testutil.Holds(t, out, `"applied": false`, `"error": "codex: `); code != 2 || r.Read("../home/.claude/settings.json") == "" {
		t.Errorf("trust: exit %d, or Claude Code got nothing", code)
	}
	r.Write(codexConfig, sound)
	r.Must("trust", "--undo", "--yes")
}

func TestUndoMovesTheTrustOfTheUsersHooks(t *testing.T) {
	const mine = `{"hooks": [{"type": "command", "command": "mine"}]}`
	for _, undo := range [][]string{{"trust", "--undo", "--yes"}, {"uninstall", "--yes"}} {
		r := testutil.NewRepo(t).Govern("", "codex")
		state := func(file string, group int, hash string) string {
			return fmt.Sprintf("\n[hooks.state.%q] # mine\ntrusted_hash = %q\n", fmt.Sprintf("%s:pre_tool_use:%d:0", r.Path(file), group), hash)
		}
		var want string
		for _, file := range []string{"../home/.codex/hooks.json", ".codex/hooks.json"} {
			r.Write(file, strings.Replace(r.Read(file), "\n    ]", ", "+mine+", "+mine+"\n    ]", 1))
			r.Write(codexConfig, r.Read(codexConfig)+state(file, 1, "first")+state(file, 2, "second"))
			first := 0
			if file == ".codex/hooks.json" && undo[0] == "trust" {
				first = 1
			}
			want += state(file, first, "first") + state(file, first+1, "second")
		}
		testutil.Holds(t, r.Must(undo...), "moves with it")
		if got := r.Read(codexConfig); strings.TrimSpace(got) != strings.TrimSpace(want) {
			t.Errorf("%s left:\n%s\nwant:\n%s", undo, got, want)
		}
	}
}

func TestUndoLeavesTheSelectionThatAProfileNeeds(t *testing.T) {
	const profile = "\n[permissions.mine]\nextends = \":workspace\"\n"
	for _, undo := range [][]string{{"trust", "--undo", "--yes"}, {"uninstall", "--yes"}} {
		r := testutil.NewRepo(t).Govern(strictLevel, "codex")
		r.Write(codexConfig, r.Read(codexConfig)+profile)
		testutil.Holds(t, r.Must(undo...), "default_permissions stays", "!- default_permissions")
		if got := r.Read(codexConfig); got != "default_permissions = \":workspace\"\n"+profile {
			t.Errorf("%s left:\n%s", undo, got)
		}
	}
}

// A write that fails leaves the record as it was, and one that an earlier release had
// emptied still serves.
func TestTheTrustRecordSurvives(t *testing.T) {
	r := testutil.NewRepo(t).Govern("", "codex")
	notes, _ := filepath.Glob(filepath.Join(isolate.StateDir(r.Home), "trust", "codex.*", "folder"))
	if len(notes) != 1 {
		t.Fatalf("the records are %q", notes)
	}
	r.Git("clone", "--quiet", ".", "../second")
	if out, err := r.Command("sh", "-c", "ulimit -f 0; heeler -C ../second trust --yes").CombinedOutput(); err == nil && filepath.Separator == '/' {
		t.Fatalf("trust wrote without room:\n%s", out)
	}
	if dir, _ := os.ReadFile(notes[0]); string(dir) != filepath.Dir(r.Path(codexConfig)) {
		t.Errorf("the record names %q", dir)
	}
	if err := os.WriteFile(notes[0], nil, 0o600); err != nil {
		t.Fatal(err)
	}
	r.Must("-C", "../second", "trust", "--undo", "--yes")
	r.Must("uninstall", "--yes")
	if left := r.Read(codexConfig); left != "" {
		t.Errorf("this was left:\n%s", left)
	}
}
