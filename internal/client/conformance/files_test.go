package conformance

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/policy"
	"heeler/internal/testutil"
)

// teamFiles is a project with content of every kind, whose text would break a
// careless writer of JSON, TOML, YAML or Markdown.
func teamFiles() []string {
	const awkward = `a: "b" 'c' \d """ # <e> & é`
	return []string{
		".gitignore", ".env\n", "go.mod", "module x\n", "go.sum", "", "src/a.go", "", ".github/workflows/ci.yml", "",
		".heeler/rules/always.md", "ALWAYS-RULE " + awkward + "\n",
		".heeler/rules/bound.md", "---\npaths: [\"src/**\"]\n---\nBOUND-RULE " + awkward + "\n",
		".heeler/skills/release/SKILL.md", "---\nname: release\ndescription: >\n  " + awkward + "\nwrites: true\n---\nRelease.\n",
		".heeler/skills/release/scripts/run.sh", "#!/bin/sh\n",
		".heeler/agents/tester.md", "---\nname: tester\ndescription: >\n  " + awkward + "\n---\n" + awkward + "\n",
	}
}

const teamPolicy = `presets = ["go"]
sandbox.level = "strict"
network.allow = ["example.com"]
mcp.allow = ["docs"]
rule = [
  {id = "data", effect = "deny", read = ["data/**", "my (old) data/"], reason = "a \"b\" \\ \n c"},
  {id = "deploy", effect = "deny", run = ["make deploy"]},
  {id = "docs", effect = "ask", write = ["docs/"], except = ["docs/drafts/"]},
]`

func differences(a, b map[string]string) []string {
	var paths []string
	for _, path := range slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b))) {
		textA, inA := a[path]
		if textB, inB := b[path]; textA != textB || inA != inB {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func same(t *testing.T, what string, a, b map[string]string) {
	t.Helper()
	if paths := differences(a, b); len(paths) > 0 {
		t.Errorf("%s: %v differ", what, paths)
	}
}

func policyFor(clients ...string) string {
	return "version = 1\nclients = [\"" + strings.Join(clients, `", "`) + "\"]\n" + teamPolicy + "\n"
}

// lifeCycle takes a repository through sync, trust and uninstall.
func lifeCycle(t *testing.T, clients ...string) {
	t.Helper()
	r := testutil.NewRepo(t, append(teamFiles(), ".heeler/policy.toml", policyFor(clients...))...)
	before := r.Snapshot()
	r.Must("sync")
	synced := r.Snapshot()
	r.Write("unrelated.txt", "")
	r.Commit()
	if out := r.Must("check"); strings.Contains(out, "warning") {
		t.Errorf("check is not clean:\n%s", out)
	}
	r.Git("rm", "--quiet", "unrelated.txt")
	r.Must("sync")
	same(t, "a second sync", synced, r.Snapshot())

	var generated []string
	for _, path := range differences(before, synced) {
		if strings.Contains(synced[path], filepath.Dir(r.Root)) {
			t.Errorf("%s holds a path of this machine", path)
		}
		if synced[path] != "" {
			generated = append(generated, path)
		}
	}
	for _, path := range generated {
		if out, _ := r.Heeler("explain", "--write", path); !strings.HasPrefix(out, "deny  own-files") {
			t.Errorf("an agent may change %s:\n%s", path, out)
		}
	}

	r.Must("trust", "--yes")
	r.Must("doctor")
	if out := r.Must("trust"); !strings.Contains(out, "Nothing to change") {
		t.Errorf("a second trust:\n%s", out)
	}
	r.Must("uninstall", "--yes")
	same(t, "uninstall", before, r.Snapshot())
	if left, _ := filepath.Glob(filepath.Join(r.Home, ".[a-z]*")); slices.ContainsFunc(left, func(dir string) bool { return mentions(dir, r.Root, "heeler hook") }) {
		t.Errorf("trust is left in %v", left)
	}
}

func mentions(dir string, texts ...string) (found bool) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		found = found || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(string(content), text) })
		return err
	})
	return found
}

func TestLifeCycle(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) { lifeCycle(t, pack.Name()) })
	t.Run("all", func(t *testing.T) { lifeCycle(t, registry.Names()...) })
}

func TestAddingOrDroppingAClientLeavesNoTrace(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		others := slices.DeleteFunc(registry.Names(), func(name string) bool { return name == pack.Name() })
		r := testutil.NewRepo(t, teamFiles()...)
		state := func(clients []string) map[string]string {
			r.Write(".heeler/policy.toml", policyFor(clients...))
			r.Must("sync")
			r.Must("check")
			return r.Snapshot()
		}
		without, with := state(others), state(registry.Names())
		if len(differences(without, with)) < 3 {
			t.Error("adding the client added nothing")
		}
		after := state(others)
		// Which of several clients first made a folder is history, not policy.
		delete(without, ".heeler/lock.json")
		delete(after, ".heeler/lock.json")
		same(t, "dropping the client", without, after)
	})
}

// The files hold live hook commands, so no client is ever started on them.
func TestRealProjectsFilesSurvive(t *testing.T) {
	projects, _ := filepath.Glob(filepath.Join(testutil.Root(), "..", "shared", "cases", "configs", "*"))
	if len(projects) == 0 {
		t.Skip("../shared/cases/configs is not there")
	}
	for _, dir := range projects {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			for _, newline := range []string{"\n", "\r\n"} {
				r := testutil.NewRepo(t, "AGENTS.md", "\ufeff# Ours"+newline+"No final newline", "CLAUDE.md", "Ours too"+newline)
				files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
				for _, file := range files {
					text, err := os.ReadFile(file)
					if err != nil {
						t.Fatal(err)
					}
					r.Write(strings.TrimPrefix(file, dir), strings.ReplaceAll(string(text), "\n", newline))
				}
				before := r.Snapshot()
				r.Must("init", "--yes", "--client", strings.Join(registry.Names(), ","))
				r.Must("sync")
				r.Must("uninstall", "--yes")
				same(t, "init, sync and uninstall", before, r.Snapshot())
			}
		})
	}
}

func TestManifests(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		m := pack.Manifest()
		if m.Name != pack.Name() {
			t.Errorf("the manifest of %s says %s", pack.Name(), m.Name)
		}
		if _, err := os.Stat(filepath.Join(testutil.Root(), "docs", "clients", m.Name+".md")); err != nil {
			t.Error(err)
		}
		// What a pack generates shows the next init that the client is in use.
		r := testutil.NewRepo(t).Govern("", pack.Name())
		if err := os.Remove(r.Path(".heeler/policy.toml")); err != nil {
			t.Fatal(err)
		}
		if out := r.Must("init", "--yes"); !strings.Contains(out, "governs "+pack.Name()+".") {
			t.Errorf("detection: %s", out)
		}
	})
}

func TestSpecsAreWhole(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		if first := pack.Hooks.Events[0]; first.Kind != client.ToolEvent || pack.Hooks.Shim.Client != pack.Name() || pack.Folders == "" {
			t.Error("the first event is not the guard's, the shim is another client's, or it has no folder")
		}
		for _, e := range pack.Hooks.Events {
			for _, form := range []string{e.Deny, e.Ask, e.Note, e.Notice, e.Replace} {
				if form != "" && form != client.PlainText && !json.Valid([]byte(form)) {
					t.Errorf("%s has the form %s", e.Name, form)
				}
			}
		}
		var names []string
		for _, tool := range pack.Tools {
			names = append(names, strings.Fields(tool.Names)...)
		}
		if len(policy.Unique(names)) != len(names) {
			t.Errorf("a tool has two rows: %v", names)
		}
	})
}

func TestEveryFileOfASpecIsAnOwnFile(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		f := fixture(t, "")
		for pattern := range strings.FieldsSeq(pack.Own) {
			step := client.Step{Kind: client.WriteStep, Path: strings.TrimPrefix(pattern, "/")}
			if strings.HasSuffix(pattern, "/") {
				step.Path += "a.md"
			}
			sample, _ := pack.Sample(step, client.Scene{Root: f.Root, Dir: f.Root})
			if reply := send(pack, f, sample); !strings.Contains(string(reply.Stdout)+string(reply.Stderr), "own-files") {
				t.Errorf("an agent may change %s", pattern)
			}
		}
	})
}
