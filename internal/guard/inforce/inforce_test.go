package inforce

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/policy"
)

type machine struct {
	t   *testing.T
	dir string
	env map[string]string
}

func newMachine(t *testing.T) *machine {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux's machine folder can be moved")
	}
	m := &machine{t: t, dir: fsys.Resolve(t.TempDir())}
	m.env = map[string]string{"HOME": m.path("home")}
	usual := machineDir
	machineDir = m.path("etc")
	t.Cleanup(func() { machineDir = usual })
	m.write("home/notes", "")
	m.write("repo/.git/HEAD", "")
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.dir, name) }

func (m *machine) write(name, text string) {
	if err := fsys.WriteFile(m.path(name), []byte(text), 0o600); err != nil {
		m.t.Fatal(err)
	}
}

// policies writes the machine's, the personal and the repository's; "-" stands for none.
func (m *machine) policies(texts ...string) {
	for i, file := range []string{"etc/policy.toml", "home/.config/heeler/policy.toml", "repo/" + policy.File} {
		if text := texts[i]; strings.HasPrefix(text, "version") {
			m.write(file, text)
		} else if text != "-" {
			m.write(file, "version = 2\n"+text)
		}
	}
}

func (m *machine) at(dir string) *Set {
	in := At(m.path(dir), func(name string) string { return m.env[name] })
	if err := in.Err(); err != nil {
		m.t.Fatal(err)
	}
	return in
}

func (m *machine) trust(dir string) {
	in := m.at(dir)
	for _, source := range in.Sources() {
		if source.Kind != policy.Machine {
			if err := in.Trust(source); err != nil {
				m.t.Fatal(err)
			}
		}
	}
}

func (m *machine) judge(dir, script string) action.Decision {
	env, call := guard.Env{Home: m.env["HOME"]}, action.Call{Dir: m.path(dir), Script: script}
	var verdicts []action.Verdict
	for _, p := range m.at(dir).Policies() {
		verdicts = append(verdicts, (&guard.Guard{Policy: p, Env: env, Now: time.Now()}).Judge(call, guard.Effects(call, env)))
	}
	return guard.Strictest(verdicts...).Decision()
}

func except(rule, targets string) string {
	return "[[exception]]\nid = 'e'\nrule = '" + rule + "'\neffect = 'allow'\napproved_by = 'A'\nexpires = 2999-01-01\n" + targets + "\n"
}

func TestWhatALaterSourceLoosensCountsOnlyOnceTrusted(t *testing.T) {
	const lock, observe, edit = "lock = ['lockfiles']\n", "observe = true\n", "echo x > go.sum"
	lifted := except("lockfiles", "")
	for name, c := range map[string]struct {
		machine, personal, repository, script string
		before, after                         action.Decision
	}{
		"a later source tightens":             {"", "-", "[[rule]]\nid = 'x'\neffect = 'deny'\nrun = ['ls']", "ls", action.Deny, action.Deny},
		"version 1 keeps its rules":           {"version = 1", "-", "", "npm publish", action.Deny, action.Deny},
		"version 2 holds over version 1":      {"-", "", "version = 1", "dropdb shop", action.Ask, action.Ask},
		"an earlier exception lifts no later": {lifted, "-", "", edit, action.Deny, action.Deny},
		"an exception":                        {"", "", lifted, edit, action.Deny, action.Pass},
		"a personal exception":                {"", lifted, "-", edit, action.Deny, action.Pass},
		"a machine's lock":                    {lock, lifted, lifted, edit, action.Deny, action.Deny},
		"a personal lock":                     {"-", lock, observe + lifted, edit, action.Deny, action.Deny},
		"a lock beside its own exception":     {lock + lifted, "-", "-", edit, action.Pass, action.Pass},
		"observe":                             {"-", "", observe, edit, action.Deny, action.Pass},
		"observe for one rule":                {"-", "", "[[rule]]\nid = 'lockfiles'\n" + observe, edit, action.Deny, action.Pass},
		"observe, and the machine":            {"", "", observe, edit, action.Deny, action.Deny},
		"a personal observe, and a lock":      {lock, observe, "-", edit, action.Deny, action.Deny},
		"a machine that observes":             {observe + lock, "-", "-", edit, action.Pass, action.Pass},
		"hosts":                               {"version = 1", "-", "[network]\nallow = ['example.com']", "curl https://example.com", action.Deny, action.Pass},
		"hosts beyond an earlier list":        {"version = 1\nnetwork.allow = []", "-", "[network]\nallow = ['example.com']", "curl https://example.com", action.Deny, action.Deny},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.policies(c.machine, c.personal, c.repository)
			before := m.judge("repo", c.script)
			m.trust("repo")
			if after := m.judge("repo", c.script); before != c.before || after != c.after {
				t.Errorf("got %s, then %s; want %s, then %s", before, after, c.before, c.after)
			}
		})
	}
}

func TestABranchCannotWidenWhatWasTrusted(t *testing.T) {
	m := newMachine(t)
	m.policies("-", "", except("lockfiles", "write = ['/a/go.sum']"))
	m.trust("repo")
	m.policies("-", "-", except("lockfiles", "write = ['go.sum']"))
	m.at("repo").Keep()
	if got := m.judge("repo", "echo x > go.sum"); got != action.Deny || len(m.at("repo").Sources()[0].Waiting) != 1 {
		t.Errorf("got %s, %+v", got, m.at("repo").Sources()[0].Waiting)
	}
}

func TestAPackagesExceptionKeepsItsPlace(t *testing.T) {
	m := newMachine(t)
	m.policies("-", "", "-")
	m.write("repo/a/"+policy.File, "version = 2\n"+except("lockfiles", "write = ['/go.sum']"))
	m.trust("repo/a")
	if own, other := m.judge("repo/a", "echo x > go.sum"), m.judge("repo/a", "echo x > ../go.sum"); own != action.Pass || other != action.Deny {
		t.Errorf("got %s and %s", own, other)
	}
}

func TestSettingsAreLoosenedOnlyByTrust(t *testing.T) {
	const loose = "sandbox = {level = 'off', reveal = ['make dev']}\nundo = {enabled = false, keep_days = 1}"
	for personal, holds := range map[string]bool{"": false, "lock = ['secret-files']": true} {
		m := newMachine(t)
		m.policies("-", personal, loose)
		joined := func() *policy.Policy { return m.at("repo").Joined(func(*policy.Policy) bool { return true })[0] }
		if p := joined(); p.Sandbox.Level != policy.Standard || len(p.Sandbox.Reveal) > 0 || p.Undo != policy.DefaultUndo() {
			t.Errorf("before trust: %+v %+v", p.Sandbox, p.Undo)
		}
		m.trust("repo")
		if p := joined(); p.Confines("linux") != holds || slices.Contains(p.Sandbox.Reveal, "make dev") == holds || p.Undo.Enabled {
			t.Errorf("under %q: %+v %+v", personal, p.Sandbox, p.Undo)
		}
	}
}

func TestAJoinedExceptionLiftsOnlyItsOwnRule(t *testing.T) {
	m := newMachine(t)
	m.policies("-", "", except("secret-files", ""))
	m.write("repo/.env", "TOKEN=plum-harbour-lantern-9\n")
	hidden := func() bool {
		g := guard.Guard{Policy: m.at("repo").Joined(func(*policy.Policy) bool { return true })[0], Env: guard.Env{Home: m.env["HOME"]}, Now: time.Now()}
		_, hides := g.Checkout().Hides(m.path("repo/.env"))
		return hides
	}
	before := hidden()
	if m.trust("repo"); !before || hidden() {
		t.Errorf("hidden %t, then %t", before, hidden())
	}
}

func TestAHookAndATerminalFindTheSamePlaces(t *testing.T) {
	for _, first := range []string{"with", "without"} {
		m := newMachine(t)
		envs := map[string]map[string]string{
			"without": m.env, "with": {"HOME": m.env["HOME"], "XDG_STATE_HOME": m.path("state"), "XDG_CONFIG_HOME": m.path("config")},
		}
		m.env = envs[first]
		places := m.at("repo").Places
		file := places.PersonalFile()
		m.write(strings.TrimPrefix(file, m.dir), "version = 2\n")
		if err := places.TrustPersonal(file, nil, nil); err != nil {
			t.Fatal(err)
		}
		for _, m.env = range envs {
			if in := m.at("repo"); in.State != places.State || in.Personal != file || strings.Contains(in.State, "home") == (first == "with") {
				t.Errorf("first %s: found %s and %s", first, in.State, in.Personal)
			}
		}
		if err := os.Remove(file); err != nil || At(m.path("repo"), places.getenv).Err() == nil {
			t.Errorf("a recorded policy that is gone must count as broken: %v", err)
		}
	}
}

func TestStateOfAnEarlierReleaseIsFound(t *testing.T) {
	for spoken, logged := range map[string]string{"state/heeler": "home/.local/state/heeler", "home/.local/state/heeler": "state/heeler"} {
		m := newMachine(t)
		m.write(spoken+"/abc/mode.json", "{}")
		m.write(logged+"/abc/log.jsonl", "")
		for _, m.env["XDG_STATE_HOME"] = range []string{m.path("state"), ""} {
			if got := m.at("repo").State; got != m.path(spoken) {
				t.Errorf("got %s, want %s", got, spoken)
			}
		}
	}
}

// The record as this release writes it must open for good.
func TestARecordOfFormat1Opens(t *testing.T) {
	m := newMachine(t)
	record := m.at("repo").recordFile(m.path("repo"))
	m.write(strings.TrimPrefix(record, m.dir), `{"version": 1, "file": "x", "hash": "h", "texts": {".heeler/policy.toml": "version = 1\n"}}`)
	if got := m.judge("repo", "git push"); got != action.Deny {
		t.Errorf("got %s", got)
	}
	m.write(strings.TrimPrefix(record, m.dir), `{"vers`)
	if At(m.path("repo"), func(name string) string { return m.env[name] }).Err() == nil {
		t.Error("a damaged record must not leave the checkout unguarded")
	}
}

func TestAnEmptyGitFolderIsNoProject(t *testing.T) {
	m := newMachine(t)
	m.policies("-", "", "-")
	if err := os.MkdirAll(m.path("repo/src/.git"), 0o700); err != nil {
		t.Fatal(err)
	}
	if roots := m.at("repo/src").Roots; !slices.Equal(roots, []string{m.path("repo")}) {
		t.Errorf("got %v", roots)
	}
}
