package install

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/settings"
)

const lockName = ".heeler/lock.json"

// reporter is what testing.T and rapid.T have in common.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// tree is the content of a folder. A name that ends in a slash is a folder.
type tree map[string]string

// repo is a site in a scratch folder.
type repo struct {
	Site
	t reporter
}

func newRepo(t testing.TB, files tree) repo { return repoIn(t, t.TempDir(), files) }

func repoIn(t reporter, root string, files tree) repo {
	r := repo{Site{Root: root, Lock: filepath.Join(root, lockName)}, t}
	for name, text := range files {
		r.put(name, text)
	}
	return r
}

func (r repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%v", err)
	}
}

func (r repo) abs(name string) string { return filepath.Join(r.Root, name) }

func (r repo) put(name, text string) {
	r.t.Helper()
	if strings.HasSuffix(name, "/") {
		r.must(os.MkdirAll(r.abs(name), 0o755))
		return
	}
	r.must(os.MkdirAll(filepath.Dir(r.abs(name)), 0o755))
	r.must(os.WriteFile(r.abs(name), []byte(text), 0o644))
}

func (r repo) get(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(r.abs(name))
	r.must(err)
	return string(data)
}

func (r repo) edit(name, old, replacement string) {
	r.t.Helper()
	text := r.get(name)
	if !strings.Contains(text, old) {
		r.t.Fatalf("%s has no %q:\n%s", name, old, text)
	}
	r.put(name, strings.Replace(text, old, replacement, 1))
}

func (r repo) tree() tree {
	r.t.Helper()
	files := tree{}
	r.must(fs.WalkDir(os.DirFS(r.Root), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case d.IsDir():
			files[name+"/"] = ""
		case d.Type()&fs.ModeSymlink != 0:
			files[name], err = os.Readlink(r.abs(name))
		default:
			files[name] = r.get(name)
		}
		return err
	}))
	return files
}

func (r repo) expect(want tree) {
	r.t.Helper()
	got := r.tree()
	for _, name := range union(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		g, has := got[name]
		if w, wanted := want[name]; has != wanted || g != w {
			r.t.Fatalf("%s (there: %v, wanted: %v)\n got %q\nwant %q", name, has, wanted, g, w)
		}
	}
}

func (r repo) expectFile(name, want string) {
	r.t.Helper()
	if got := r.get(name); got != want {
		r.t.Fatalf("%s\n got %q\nwant %q", name, got, want)
	}
}

func (r repo) plan(want Want) *Plan {
	r.t.Helper()
	plan, err := r.Plan(want)
	r.must(err)
	return plan
}

// sync applies want, and checks that doing so again would change nothing.
func (r repo) sync(want Want) *Plan {
	r.t.Helper()
	plan := r.plan(want)
	r.must(plan.Apply())
	if again := r.plan(want); len(again.Changes) > 0 || again.Recovered != "" {
		r.t.Fatalf("a second sync is not idle (%s):\n%s", again.Recovered, again.Diff())
	}
	return plan
}

func (r repo) expectStates(plan *Plan, want ...State) {
	r.t.Helper()
	var got []State
	for _, s := range plan.Statuses {
		got = append(got, s.State)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("states %v, want %v", got, want)
	}
}

func wanting(entries ...settings.Entry) Want {
	return Want{Entries: entries, Version: "0.1.0", Source: "abc"}
}

func forced(want Want) Want {
	want.Force = true
	return want
}

func table(pairs ...any) settings.Table {
	t := settings.Table{}
	for pair := range slices.Chunk(pairs, 2) {
		t = append(t, settings.Field{Name: pair[0].(string), Value: pair[1].(settings.Value)})
	}
	return t
}

func keyEntry(path, key string, v settings.Value) settings.Entry {
	return settings.Entry{Path: path, Kind: settings.Key, Key: strings.Split(key, "."), Value: v}
}

func unsetEntry(path, key string) settings.Entry {
	return settings.Entry{Path: path, Kind: settings.Unset, Key: strings.Split(key, ".")}
}

func itemEntry(path, key, name string, v settings.Value) settings.Entry {
	return settings.Entry{Path: path, Kind: settings.Item, Key: strings.Split(key, "."), Name: name, Value: v}
}

func blockEntry(path, text string) settings.Entry {
	return settings.Entry{Path: path, Kind: settings.Block, Text: text}
}

func fileEntry(path, text string) settings.Entry {
	return settings.Entry{Path: path, Kind: settings.File, Text: "# " + Header + "\n" + text}
}

func hookEntry(path, command string) settings.Entry {
	e := itemEntry(path, "hooks.PreToolUse", "guard", table(
		"matcher", settings.String("*"), "hooks", settings.List{table("type", settings.String("command"), "command", settings.String(command))}))
	e.Sign = "heeler hook"
	return e
}

func commented(e settings.Entry, comment string) settings.Entry {
	e.Comment = comment
	return e
}

// everything wants each kind of entry in the files of three clients. Its values
// differ from one generation to the next.
func everything(generation string) Want {
	const config = ".codex/config.toml"
	want := wanting(
		blockEntry("AGENTS.md", "Rules "+generation+"\n\n```sh\ngo test\n```\n"),
		commented(keyEntry(config, "default_permissions", settings.String("heeler"+generation)), "Needs trust.\nSee .heeler/README.md."),
		unsetEntry(config, "sandbox_mode"),
		keyEntry(config, "features.hooks", settings.Bool(true)),
		commented(keyEntry(config, "permissions.heeler", table(
			"extends", settings.String(":workspace"), "filesystem", table("**/.env"+generation, settings.String("deny")))), "The profile."),
		hookEntry(".codex/hooks.json", "heeler hook codex"+generation),
		fileEntry(".codex/rules/heeler.rules", "rule"+generation+"\n"),
		hookEntry(".claude/settings.json", "heeler hook claude-code"+generation),
		itemEntry(".claude/settings.json", "permissions.deny", "env", settings.String("Read(.env"+generation+")")),
		keyEntry(".claude/settings.json", "disableAllHooks", settings.Bool(false)),
		keyEntry(".cursor/hooks.json", "version", settings.Int(1)),
		hookEntry(".cursor/hooks.json", "heeler hook cursor"+generation),
		fileEntry(".agents/skills/s"+generation+"/SKILL.md", "A skill.\n"),
		settings.Entry{Path: ".agents/skills/s" + generation + "/scripts/run.sh", Kind: settings.File, Text: "#!/bin/sh\n", Executable: true},
	)
	for i := range want.Entries {
		want.Entries[i].Owners = []string{"codex"}
	}
	return want
}

func TestRealConfigsComeBackUnchanged(t *testing.T) {
	cases, _ := filepath.Glob("../../../../shared/cases/configs/*")
	if len(cases) == 0 {
		t.Skip("../shared/cases/configs is not beside the checkout")
	}
	variants := map[string]func(name, text string) string{
		"as it is": func(_, text string) string { return text },
		"BOM":      func(_, text string) string { return "\ufeff" + text },
		"CRLF":     func(_, text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"unended":  func(_, text string) string { return strings.TrimRight(text, "\n") },
		"servers": func(name, text string) string {
			if settings.IsTOML(name) {
				text += "\n[mcp_servers]\n\n[mcp_servers.docs] # ours\ncommand = 'npx'\nargs = [\n  \"-y\", # yes\n]\n"
			}
			return text
		},
	}
	for _, dir := range cases {
		for variant, change := range variants {
			t.Run(filepath.Base(dir)+"/"+variant, func(t *testing.T) {
				t.Parallel()
				files := repoIn(t, dir, nil).tree()
				for name, text := range files {
					if !strings.HasSuffix(name, "/") {
						files[name] = change(name, text)
					}
				}
				r := newRepo(t, files)
				r.sync(everything("1"))
				for name, text := range files {
					if text != "" && !isSubsequence(text, r.get(name)) {
						t.Fatalf("%s lost bytes:\n%s", name, r.get(name))
					}
				}
				r.sync(forced(everything("2")))
				r.sync(Want{})
				r.expect(files)
			})
		}
	}
}

func isSubsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		if whole[i] == part[0] {
			part = part[1:]
		}
	}
	return part == ""
}

func TestEmptyRepositoryIsEmptyAgain(t *testing.T) {
	r := newRepo(t, nil)
	r.sync(everything("1"))
	r.sync(everything("2"))
	r.sync(Want{})
	r.expect(tree{})
}
