package install

import (
	"errors"
	"os"
	"strings"
	"testing"

	"heeler/internal/fsys"
	"heeler/internal/settings"
)

// usersFiles conflicts with everything in each way that force can displace.
var usersFiles = tree{
	"AGENTS.md":                 "# Mine",
	".codex/":                   "",
	".codex/config.toml":        "default_permissions = 'mine'\n# loose\nsandbox_mode = 'x' # really\n\n[mcp_servers.docs]\ncommand = 'd'\n",
	".codex/hooks.json":         "{ }\n",
	".codex/rules/":             "",
	".codex/rules/heeler.rules": "mine\n",
}

// The fixture is what the first release wrote. It must never be regenerated.
func TestFormat1StaysReadable(t *testing.T) {
	old := newRepo(t, nil)
	for name, text := range repoIn(t, "testdata/format1", nil).tree() {
		// The names are disguised so that no client takes the files for its own.
		old.put(strings.NewReplacer("dot-", ".", "+", "/", ".txt", "").Replace(name), string(fsys.Normalize([]byte(text))))
	}
	fresh := newRepo(t, usersFiles)
	fresh.sync(forced(everything("1")))
	fresh.expect(old.tree())
	if version := old.sync(Want{}).Version; version != "0.1.0" {
		t.Errorf("written by %q", version)
	}
	old.expect(usersFiles)
}

func TestNewerFormatIsRefused(t *testing.T) {
	for _, text := range []string{
		`{"format": 2, "version": "9.0.0", "entries": {"new": "shape"}}`,
		"{\n<<<<<<< a\n\"format\": 1,\n=======\n\"format\": 2,\n>>>>>>> b\n\"version\": \"9.0.0\"\n}",
		"{\n\"format\": 2,\n\"version\": \"9.0.0\",\n",
	} {
		r := newRepo(t, tree{lockName: text})
		var format *FormatError
		if _, err := r.Plan(Want{}); !errors.As(err, &format) || format.Format != 2 || format.Version != "9.0.0" {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestLostLockIsRebuilt(t *testing.T) {
	files := tree{"AGENTS.md": "mine\n", ".codex/": "", ".codex/config.toml": "a = 1\n", ".codex/hooks.json": `{"hooks":{"Stop":[]}}`}
	for name, damage := range map[string]func(r repo){
		"missing":   func(r repo) { r.must(os.Remove(r.Lock)) },
		"empty":     func(r repo) { r.put(lockName, "") },
		"garbage":   func(r repo) { r.put(lockName, "[\x00") },
		"truncated": func(r repo) { r.put(lockName, r.get(lockName)[:900]) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, files)
			r.sync(everything("1"))
			synced := r.tree()
			damage(r)
			if r.sync(everything("1")).Recovered == "" {
				t.Error("the recovery was not reported")
			}
			r.expect(synced)
			damage(r)
			r.sync(Want{Former: everything("1").Entries})
			r.expect(files)
		})
	}
}

func TestMarkedEntriesAreUpdatedWithoutALock(t *testing.T) {
	generation := func(v string) Want {
		return wanting(blockEntry("A.md", v), commented(keyEntry("c.toml", "k", settings.String(v)), "Ours."), fileEntry("f", v), hookEntry("h.json", "heeler hook "+v))
	}
	r := newRepo(t, nil)
	r.sync(generation("1"))
	r.must(os.Remove(r.Lock))
	r.expectStates(r.sync(generation("2")), Stale, Stale, Stale, Stale)
	r.must(os.Remove(r.Lock))
	r.edit("h.json", `"hooks": [`, `"hooks": [{"command": "mine"},`)
	r.expectStates(r.plan(generation("2")), Current, Current, Current, Edited)
}

func TestBothSidesOfAConflictedLockCount(t *testing.T) {
	ours, theirs := newRepo(t, nil), newRepo(t, nil)
	ours.sync(everything("1"))
	newer := everything("2")
	newer.Version = "0.10.0"
	theirs.sync(newer)
	for _, name := range []string{".codex/config.toml", ".agents/skills/s2/SKILL.md", ".agents/skills/s2/scripts/run.sh"} {
		ours.put(name, theirs.get(name))
	}
	ours.edit("AGENTS.md", "Rules 1\n", "<<<<<<< HEAD\nRules 1\n=======\nRules 2\n>>>>>>> b\n")
	ours.put(lockName, "<<<<<<< HEAD\n"+ours.get(lockName)+"||||||| base\n{}\n=======\n"+theirs.get(lockName)+">>>>>>> b\n")
	if plan := ours.sync(everything("3")); plan.Recovered == "" || plan.Version != "0.10.0" {
		t.Errorf("recovered: %q; written by %q", plan.Recovered, plan.Version)
	}
	ours.sync(Want{})
	ours.expect(tree{})
}

func TestTamperedLockDeletesNoFileOfTheUsers(t *testing.T) {
	const text = "mine\n"
	outer := newRepo(t, tree{"outside": text, "empty/": ""})
	r := repoIn(t, outer.abs("repo"), tree{"main.go": text, ".git/config": text, ".heeler/policy.toml": text, "wanted.md": text, "blank": "", "A.md": text})
	r.link("link", outer.abs("outside"))
	r.link("up", outer.Root)
	before := outer.tree()
	r.sync(wanting(blockEntry("A.md", "x"), fileEntry(".heeler/README.md", "x")))

	l, _, err := decodeLock("", []byte(r.get(lockName)))
	r.must(err)
	for _, path := range []string{"main.go", ".git/config", ".heeler/policy.toml", "wanted.md", "blank", "A.md", "link", "up/outside", "../outside", outer.abs("outside")} {
		data, _ := os.ReadFile(r.abs(path))
		l.Entries = append(l.Entries, record{Path: path, Kind: settings.File, Hash: hashFile(path, data)})
		l.Folders = append(l.Folders, path)
	}
	l.Folders = append(l.Folders, "up/empty", "../empty", ".")
	r.put(lockName, string(l.encode()))

	if err := r.plan(wanting(fileEntry("wanted.md", "ours"))).Apply(); err == nil || !strings.Contains(err.Error(), "wanted.md") {
		t.Errorf("overwriting a claimed file: %v", err)
	}
	if notes := strings.Join(r.sync(Want{Force: true}).Notes, "\n"); !strings.Contains(notes, "main.go") || !strings.Contains(notes, "../outside") {
		t.Errorf("notes:\n%s", notes)
	}
	outer.expect(before)
}
