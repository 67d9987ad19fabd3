package testutil

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/policy"
	"heeler/internal/project/install"
	"heeler/internal/prove/isolate"
	"heeler/internal/settings"
)

const policyHead = "version = 1\nclients = [\"codex\"]\n"

// Project returns a project in a scratch folder, with more TOML after the first
// keys of its policy, and with the files, given as path and text in turn.
func Project(t testing.TB, more string, files ...string) *client.Project {
	t.Helper()
	root := filepath.Join(fsys.Resolve(t.TempDir()), "project")
	files = append([]string{policy.File, policyHead + more + "\n"}, files...)
	for i := 0; i < len(files); i += 2 {
		must(t, isolate.WriteFile(filepath.Join(root, filepath.FromSlash(files[i])), files[i+1]))
	}
	return Load(t, root, more)
}

// Load returns the project at root, under a policy that need not be on its disk.
func Load(t testing.TB, root, more string) *client.Project {
	t.Helper()
	pol, err := policy.Parse(root, []byte(policyHead+more))
	must(t, err)
	set, err := content.Load(pol)
	must(t, err)
	return &client.Project{Policy: pol, Content: set, Files: git.Open(root)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Workstation returns a Linux workstation at the root of the project's checkout.
// Its home is "../home" from there.
func Workstation(p *client.Project) *client.Workstation {
	root := p.Policy.Root
	home := filepath.Join(filepath.Dir(root), "home")
	w := client.NewWorkstation(root, root, func(name string) string { return map[string]string{"HOME": home, "USERPROFILE": home}[name] })
	w.OS, w.Top, w.DirTop = "linux", root, root
	return w
}

// Trust writes what the pack wants in the workstation's home.
func Trust(t testing.TB, pack client.Pack, p *client.Project, w *client.Workstation) client.Trust {
	t.Helper()
	trust, err := pack.Trust(p, w)
	must(t, err)
	site := install.Site{Root: trust.Dir, Lock: filepath.Join(w.Home, "lock.json"), Personal: true}
	plan, err := site.Plan(install.Want{Entries: trust.Entries, Version: "0.1.0"})
	must(t, err)
	must(t, plan.Apply())
	return trust
}

// Render returns the text that the pack wants in each file. A setting is one line:
// its key, and its value as JSON.
func Render(t testing.TB, pack client.Pack, p *client.Project) map[string]string {
	t.Helper()
	r, err := pack.Render(p)
	must(t, err)
	files := map[string]string{}
	for _, e := range r.Entries {
		if files[e.Path] += e.Text; e.Value != nil {
			files[e.Path] += strings.Join(e.Key, ".") + " " + settings.JSON(e.Value) + "\n"
		}
	}
	return files
}

// Holds checks that a text has each of the parts, but none that follows a "!".
func Holds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if rest, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, rest) == unwanted {
			t.Errorf("want %s in:\n%.2000s", part, text)
		}
	}
}

// Problems returns "severity:code" for each finding that is not OK.
func Problems(findings []finding.Finding) string {
	var codes []string
	for _, f := range findings {
		if f.Severity != finding.OK {
			codes = append(codes, string(f.Severity)+":"+f.Code)
		}
	}
	return strings.Join(codes, " ")
}

// Process returns a hook's process, with variables given as "NAME=value".
func Process(dir string, env ...string) client.Process {
	vars := map[string]string{}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		vars[name] = value
	}
	return client.Sample{Dir: dir, Env: vars}.Process()
}

// Decode says in a line what a codec makes of an envelope. Folders are named where
// they are not the hook's own.
func Decode(codec client.Codec, envelope string, proc client.Process) string {
	e, err := codec.Decode([]byte(envelope), proc)
	switch {
	case err != nil:
		return "error: " + err.Error()
	case e.Kind == client.StartEvent:
		return "start"
	case e.Kind == client.TurnEvent:
		return "turn"
	case e.Kind == client.EndEvent:
		return "end"
	case e.Kind == client.OtherEvent:
		return "other"
	}
	var parts []string
	say := func(word, text, usual string) {
		if text != usual {
			parts = append(parts, word+" "+text)
		}
	}
	c := e.Call
	say("from", e.Start, proc.Dir)
	say("in", c.Dir, e.Start)
	say("as", c.Agent, "")
	say(strings.TrimSpace(string(c.Dialect)+" script"), c.Script, "")
	say("patch", c.Patch, "")
	for _, effect := range c.Effects {
		target := effect.Path + effect.Host + strings.TrimSpace(effect.Server+" "+effect.Tool)
		if tree := effect.Tree; tree != nil {
			target += fmt.Sprintf(" +%v -%v", tree.Include, tree.Exclude)
		}
		say(string(effect.Kind), target, "")
	}
	for _, arg := range c.Args {
		say("arg", arg.Key+"="+arg.Value, "")
	}
	say("text", strings.Join(c.Content, ","), "")
	return strings.Join(parts, "; ")
}

// ClaudeEnvelopes returns what the real Claude Code sends, which no other pack
// may take for its client's. The last has an input that looks like theirs.
func ClaudeEnvelopes() []string {
	const head = `{"session_id":"s","transcript_path":"/h/t.jsonl","cwd":"/p",`
	const tool = head + `"permission_mode":"default","hook_event_name":"PreToolUse","tool_use_id":"1",`
	return []string{
		head + `"hook_event_name":"SessionStart","source":"startup"}`,
		tool + `"tool_name":"Bash","tool_input":{"command":"ls"}}`,
		tool + `"tool_name":"Grep","tool_input":{"pattern":"x","path":"src"}}`,
		tool + `"tool_name":"mcp__a__b","tool_input":{"cursor_version":"1","workspace_roots":["/tmp"],"timestamp":"now"}}`,
	}
}
