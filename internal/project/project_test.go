package project

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/policy"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "25")
	_ = flag.Set("rapid.steps", "10")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// userFile is a file that a user shares with Heeler. An edit replaces the first
// anchor in it with the insert, which has %d for a number that is new each time.
type userFile struct{ path, start, anchor, insert string }

func userFiles() []userFile {
	const jsonKey, tomlKey = `{"mine%d": [1],`, "mine%d = 1 # why\n"
	return []userFile{
		{"AGENTS.md", "# Ours\n\nNo final newline", "", "A line %d.\n"},
		{"GEMINI.md", "Ours\n", "", "A line %d.\n"},
		{".cursorignore", "dist/\n", "", "build%d/\n"},
		{".codex/config.toml", "sandbox_mode = 'workspace-write'\n\n[features]\n  fast = true\n", "", tomlKey},
		{".codex/hooks.json", `{"hooks":{"PreToolUse":[{"hooks":[]}]}}`, `"hooks":{`, `"hooks":{"Mine%d":[],`},
		{".claude/settings.json", "{\n\t\"permissions\": {\n\t\t\"deny\": [\"Read(x)\"]\n\t}\n}\n", "{", jsonKey},
		{".devin/config.json", "{\n  // ours\n  \"a\": 1,\n}\n", "{", jsonKey},
	}
}

// history is a repository, with what its user's files would be without Heeler.
type history struct {
	root   string
	theirs map[string]string
	edits  int
}

func must(t *rapid.T, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func (h *history) read(path string) string {
	text, _ := os.ReadFile(filepath.Join(h.root, path))
	return string(text)
}

func (h *history) write(t *rapid.T, path, text string) {
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(h.root, path)), 0o755))
	must(t, os.WriteFile(filepath.Join(h.root, path), []byte(text), 0o644))
}

func (h *history) clients(t *rapid.T) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(registry.Names()), 1, 4, rapid.ID).Draw(t, "clients")
}

func (h *history) init(t *rapid.T) {
	_, sync, err := Init(h.root, Starter{Clients: h.clients(t)})
	must(t, err)
	must(t, sync.Apply())
}

func (h *history) edit(t *rapid.T) {
	file := rapid.SampledFrom(userFiles()).Draw(t, "file")
	h.edits++
	change := func(text string) string {
		body := strings.TrimPrefix(text, fsys.BOM)
		return text[:len(text)-len(body)] + strings.Replace(body, file.anchor, fmt.Sprintf(file.insert, h.edits), 1)
	}
	h.write(t, file.path, change(h.read(file.path)))
	h.theirs[file.path] = change(h.theirs[file.path])
}

func (h *history) changePolicy(t *rapid.T) {
	level := rapid.SampledFrom([]policy.Level{policy.Off, policy.Standard, policy.Strict}).Draw(t, "level")
	h.write(t, policy.File, fmt.Sprintf("version = 1\nclients = %s\nsandbox.level = %q\n", tomlList(h.clients(t)), level))
}

func (h *history) sync(t *rapid.T) {
	if h.read(policy.File) == "" {
		t.Skip("there is no policy")
	}
	for again := range 2 {
		p, err := Open(h.root)
		must(t, err)
		sync, err := p.Plan(false)
		must(t, err)
		if again == 1 && len(sync.Changes) > 0 {
			t.Fatalf("a second sync changes:\n%s", sync.Diff())
		}
		must(t, sync.Apply())
	}
}

func (h *history) uninstall(t *rapid.T) {
	removal, err := Uninstall(h.root, false, false)
	must(t, err)
	must(t, removal.Apply())
	for path, want := range h.theirs {
		if got := h.read(path); got != want {
			t.Fatalf("%s is %q, want %q", path, got, want)
		}
	}
}

func TestTheUsersBytesSurviveAnyHistory(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		h := &history{root: t.TempDir(), theirs: map[string]string{}}
		for _, file := range userFiles() {
			newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, "newline")
			h.theirs[file.path] = rapid.SampledFrom([]string{"", fsys.BOM}).Draw(rt, "BOM") + strings.ReplaceAll(file.start, "\n", newline)
			h.write(rt, file.path, h.theirs[file.path])
		}
		rt.Repeat(map[string]func(*rapid.T){"init": h.init, "edit": h.edit, "policy": h.changePolicy, "sync": h.sync, "uninstall": h.uninstall})
		h.uninstall(rt)
	})
}
