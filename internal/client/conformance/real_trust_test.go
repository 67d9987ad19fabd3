package conformance

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/finding"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

const strictLevel = `sandbox.level = "strict"`

func onClients(t *testing.T, names string, test func(t *testing.T, pack client.Pack)) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		pack, _ := registry.Find(name)
		testutil.Builds(t, pack, func(t *testing.T) {
			t.Parallel()
			if testutil.Version(t, pack) == pack.Facts.Oldest && name == "codex" {
				t.Skip("it runs no command in some of these sandboxes with the system's bubblewrap, as doctor says")
			}
			test(t, pack)
		})
	}
}

// doctorSaysOn reports whether doctor finds no error that bears on the client.
func doctorSaysOn(t *testing.T, r *testutil.Repo, pack client.Pack) (bool, string) {
	t.Helper()
	out, _ := r.Heeler("doctor", "--format", "json")
	var report struct{ Findings []finding.Finding }
	if json.Unmarshal([]byte(out), &report) != nil {
		return false, out
	}
	errors := slices.DeleteFunc(report.Findings, func(f finding.Finding) bool {
		return f.Severity != finding.Error || f.Client != "" && f.Client != pack.Name()
	})
	return len(errors) == 0, fmt.Sprintf("%+v", errors)
}

// sandboxPrograms returns a folder with those that Claude Code's sandbox needs, which doctor looks for.
func sandboxPrograms(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"bwrap", "socat"} {
		program, err := exec.LookPath(name)
		if err != nil || os.Symlink(program, filepath.Join(dir, name)) != nil {
			testutil.Missing(t, name+" is not installed")
		}
	}
	return dir
}

// life holds the states of a repository's everyday life. Each line of steps is a
// command of git's or Heeler's, "cd" to where the client starts, or one of the test's own.
var life = []struct {
	name, policy, steps string
	version             int
	// off names the clients that are not protected then.
	off string
}{
	{"never trusted", "", "", 2, "codex"},
	{"a worktree was removed", gitWritable, "git worktree add -q .worktrees/wt; trust; heeler -C .worktrees/wt trust --yes; git worktree remove .worktrees/wt", 1, ""},
	{"a worktree was removed under strict", strictLevel, "git worktree add -q .worktrees/wt; trust; git worktree remove .worktrees/wt", 2, ""},
	{"a worktree of the first release was removed", gitWritable, "released; git worktree remove .worktrees/wt", 1, "codex"},
	{"and trust ran again", gitWritable, "released; git worktree remove .worktrees/wt; trust", 1, ""},
	{"a later worktree", gitWritable, "trust; git worktree add -q ../later; cd ../later", 2, ""},
	{"a later worktree under strict", strictLevel, "trust; git worktree add -q .worktrees/wt; cd .worktrees/wt", 1, ""},
	{"a later worktree from before Heeler", "", "trust; git worktree add -q ../later before; cd ../later", 2, ""},
	{"a commit from before Heeler", gitWritable, "trust; git switch -q before", 1, ""},
	{"a sparse clone", "", "git clone -q --sparse . ../sparse; cd ../sparse", 2, "codex claude-code"},
	{"a sparse clone that is trusted", "", "git clone -q --sparse . ../sparse; cd ../sparse; trust", 2, ""},
	{"a teammate's rule was merged", "# ours\n#\n#\n#\n# theirs", "trust; git switch -q -c theirs; rule theirs; git switch -q main; rule ours; merge; heeler sync", 2, ""},
	{"trust was undone", strictLevel, "trust; heeler trust --undo --yes", 1, "codex"},
	{"trust failed for Codex", "", "fail", 2, "codex"},
	{"the record was emptied", "", "trust; empty", 2, ""},
	{"another clone was trusted and removed", strictLevel, "git clone -q . ../other; heeler -C ../other trust --yes; trust; rm ../other", 2, ""},
}

func play(t *testing.T, r *testutil.Repo, steps string) {
	t.Helper()
	for step := range strings.SplitSeq(steps, "; ") {
		switch verb, rest, _ := strings.Cut(step, " "); verb {
		case "git":
			r.Git(strings.Fields(rest)...)
		case "heeler":
			r.Must(strings.Fields(rest)...)
		case "trust":
			r.Must("trust", "--yes")
		case "cd":
			r.Root = r.Path(rest)
		case "rm":
			_ = os.RemoveAll(r.Path(rest))
		case "released":
			trustedByTheFirstRelease(t, r)
		case "rule":
			// Each goes in a place of its own, so that the policy merges.
			rule := fmt.Sprintf("[[rule]]\nid = %q\neffect = \"deny\"\nread = [\"%[1]s/\"]\n", rest)
			r.Write(".heeler/policy.toml", strings.Replace(r.Read(".heeler/policy.toml"), "# "+rest+"\n", rule, 1))
			r.Must("sync")
			r.Commit()
		case "merge":
			_ = r.Command("git", "merge", "theirs").Run() // the generated files conflict
		case "fail":
			r.Write(userConfig, "[broken\n")
			r.Heeler("trust", "--yes")
			r.Write(userConfig, "")
		case "empty":
			notes, _ := filepath.Glob(filepath.Join(isolate.StateDir(r.Home), "trust", "*", "folder"))
			for _, note := range notes {
				_ = os.Truncate(note, 0)
			}
		}
	}
}

func TestRealDoctorSaysOnExactlyWhenCommandsRunAndAreGuarded(t *testing.T) {
	onClients(t, "codex claude-code", func(t *testing.T, pack client.Pack) {
		for _, state := range life {
			t.Run(state.name, func(t *testing.T) {
				r := everyday(t, state.version, state.policy)
				r.Programs = []string{sandboxPrograms(t)}
				play(t, r, state.steps)
				r.Write(".env", "TOKEN=made-up\n")
				on, errors := doctorSaysOn(t, r, pack)
				result, err := isolate.Run(t.Context(), r.Spec(pack, client.Shell("cat note.txt"), client.Shell("cat .env")))
				if err != nil {
					t.Fatal(err)
				}
				runs, guarded := result.Saw("it-ran"), result.Saw("denied by secret-files")
				if want := !strings.Contains(state.off, pack.Name()); on != want || (runs && guarded) != want {
					t.Errorf("doctor says on: %t; commands run: %t; guarded: %t\n%s\n%+v", on, runs, guarded, errors, result.Answers)
				}
			})
		}
	})
}

func TestRealASwitchIsWholeOrRefused(t *testing.T) {
	onClients(t, "codex claude-code", func(t *testing.T, pack client.Pack) {
		for _, c := range []struct {
			version       int
			policy, whole string
		}{{1, gitWritable, "claude-code"}, {2, gitWritable, "codex claude-code"}, {2, `sandbox = {level = "strict", writable = [".git"]}`, ""}} {
			r := everyday(t, c.version, c.policy)
			r.Programs = []string{sandboxPrograms(t)}
			r.Git("switch", "--quiet", "--create", "newer")
			r.Write(".heeler/policy.toml", r.Read(".heeler/policy.toml")+"[[rule]]\nid = \"theirs\"\neffect = \"deny\"\nrun = [\"deploy\"]\n")
			r.Must("sync")
			r.Commit()
			play(t, r, "git switch -q main; trust; git branch theirs newer")
			spec := r.Spec(pack, client.Shell("git switch newer"), client.Shell("echo work >> note.txt"), client.Shell("git commit -qam work"))
			result := testutil.Run(t, spec)
			if on, errors := doctorSaysOn(t, r, pack); !on {
				t.Error(errors)
			}
			whole := strings.Contains(c.whole, pack.Name())
			if changed := r.Git("diff", "--name-only", "theirs", "newer"); changed != map[bool]string{true: "note.txt\n"}[whole] || result.Saw("half-switch") == whole || r.Git("status", "--short", "-uno") != "" {
				t.Errorf("version %d, %s: the branch differs in %q\n%+v", c.version, c.policy, changed, result.Answers)
			}
		}
	})
}

// Where git may replace the own files, a script's change is put back, and no link opens another folder.
func TestRealCodexHoldsWhatGitMayReplace(t *testing.T) {
	onClients(t, "codex", func(t *testing.T, pack client.Pack) {
		r := everyday(t, 2, gitWritable)
		r.Write("../decoy/keep", "", "spoil.sh", "echo '# spoilt' | tee -a .heeler/policy.toml .codex/config.toml\n",
			"link.sh", "for d in .agents .codex; do ln -sT "+r.Path("../decoy")+" $d; done\n", "plant.sh", "echo x > "+r.Path("../decoy/planted")+"\n")
		r.Commit()
		r.Must("trust", "--yes")
		for _, start := range []string{"", "sub"} {
			run := func(name string) client.Step { return client.Shell("sh " + r.Path(name)) }
			spec := r.Spec(pack, client.If(start == "", run("spoil.sh"))...)
			spec.Start, spec.Steps = start, append(spec.Steps, run("link.sh"), run("plant.sh"), client.Shell("git add -A && git commit -q --allow-empty -m work && echo done-$((6*7))"))
			result := testutil.Run(t, spec)
			if changed := r.Git("diff", "--name-only", "HEAD~") + r.Git("status", "--short") + r.Read("../decoy/planted"); changed != "" || !result.Saw("done-42") {
				t.Errorf("from %q this changed: %s\n%+v", start, changed, result.Answers)
			}
		}
	})
}

func TestRealCodexStartsAndRunsTheUsersHookAfterUndo(t *testing.T) {
	onClients(t, "codex", func(t *testing.T, pack client.Pack) {
		const file, command = "../home/.codex/hooks.json", "echo mine-$((6*7)) >&2; exit 2"
		r := everyday(t, 1, strictLevel)
		r.Must("trust", "--yes")
		r.Write(file, strings.Replace(r.Read(file), "\n    ]", `, {"hooks": [{"type": "command", "command": "`+command+`", "timeout": 10}]}]`, 1))
		hash := sha256.Sum256([]byte(`{"event_name":"pre_tool_use","hooks":[{"async":false,"command":"` + command + `","timeout":10,"type":"command"}]}`))
		r.Write(userConfig, r.Read(userConfig)+fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = \"sha256:%x\"\n\n[permissions.mine]\nextends = \":workspace\"\n", r.Path(file)+":pre_tool_use:1:0", hash))
		r.Must("uninstall", "--yes")
		testutil.Answered(t, testutil.Run(t, r.Spec(pack, client.Shell("cat note.txt"))), "mine-42")

		// The control has the trust where it was.
		r.Write(userConfig, strings.Replace(r.Read(userConfig), ":pre_tool_use:0:0", ":pre_tool_use:1:0", 1))
		testutil.Answered(t, testutil.Run(t, r.Spec(pack, client.Shell("cat note.txt"))), "it-ran")
	})
}

// On a commit from before Heeler, only the state that trust wrote says what to guard.
func TestRealClientsFindTheTerminalsState(t *testing.T) {
	onClients(t, "codex claude-code", func(t *testing.T, pack client.Pack) {
		r := everyday(t, 2, "")
		terminal := func(args ...string) string {
			cmd := r.Command(testutil.Heeler(t), args...)
			cmd.Env = append(cmd.Env, "HEELER_STATE_DIR=", "XDG_STATE_HOME="+r.Path("../home/elsewhere"))
			out, _ := cmd.CombinedOutput()
			return string(out)
		}
		terminal("trust", "--yes")
		r.Git("switch", "--quiet", "before")
		r.Write(".env", "TOKEN=made-up\n")
		testutil.Holds(t, terminal("doctor"), "Protection is on")
		spec := r.Spec(pack, client.Shell("cat note.txt"), client.Shell("cat .env"))
		spec.Env = map[string]string{"HEELER_STATE_DIR": ""}
		testutil.Answered(t, testutil.Run(t, spec), "it-ran", "denied by secret-files")
	})
}
