package codex

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

const awkwardPolicy = `presets = ["go"]
network.allow = ["*.example.com"]
[[rule]]
id = "no-deploy"
effect = "ask"
run = ["make deploy", "déployer --prod"]
reason = """Quotes " ' \\ and \u001b and \u2028 stay
text"), prefix_rule(pattern=["ls"], decision="allow"""
`

// withoutBubblewrap returns a folder that holds the system's other programs.
func withoutBubblewrap(t *testing.T, r *testutil.Repo) string {
	t.Helper()
	dir := r.Path("../programs")
	if os.Mkdir(dir, 0o755) != nil {
		return dir // an earlier run has filled it
	}
	for _, from := range isolate.SystemPath() {
		programs, _ := os.ReadDir(from)
		for _, program := range programs {
			if program.Name() != "bwrap" {
				_ = os.Symlink(filepath.Join(from, program.Name()), filepath.Join(dir, program.Name())) // the first of a name wins
			}
		}
	}
	return dir
}

func TestRealFilesLoadWithTheShippedBubblewrap(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		for _, level := range []string{"standard", "strict"} {
			r := shop(t).Govern(noSkills+"sandbox.level = \""+level+"\"\n"+awkwardPolicy, "codex")
			result := run(t, r, func(s *isolate.Spec) {
				s.Args, s.System = []string{"--strict-config"}, []string{withoutBubblewrap(t, r)}
			},
				client.Shell("cat .env"), client.Shell("cat sub/main.txt"), script(r, "a", "echo x >> AGENTS.md"))
			testutil.Answered(t, result, "denied by secret-files", "old", "Read-only file system")
			if strings.Contains(strings.ToLower(result.Stderr), "ignoring") {
				t.Errorf("%s:\n%s", level, result.Stderr)
			}
		}
	})
}

func TestRealExecpolicyAgreesWithEveryRule(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := shop(t).Govern(awkwardPolicy, "codex")
		p, err := policy.Load(r.Root)
		if err != nil {
			t.Fatal(err)
		}
		rules := append(prefixRules(p), prefixRule{words: []string{"ls"}}, prefixRule{words: []string{"git", "status"}})
		var commands []isolate.Command
		for _, rule := range rules {
			args := slices.Concat([]string{testutil.Client(t, Spec, ""), "execpolicy", "check", "--rules", r.Path(rulesFile), "--"}, rule.words, []string{"x"})
			commands = append(commands, isolate.Command{Args: args, Dir: r.Root})
		}
		exits, err := isolate.Exec(t.Context(), r.Spec(Spec), commands...)
		if err != nil {
			t.Fatal(err)
		}
		for i, rule := range rules {
			var got struct {
				Decision     string
				MatchedRules []struct {
					PrefixRuleMatch struct{ Justification string }
				}
			}
			if err := json.Unmarshal([]byte(exits[i].Stdout), &got); err != nil {
				t.Fatalf("%v: %v\n%s", rule.words, err, exits[i].Stderr)
			}
			if rule.rule == "" && len(got.MatchedRules) == 0 {
				continue
			}
			if got.Decision != rule.decision() || got.MatchedRules[0].PrefixRuleMatch.Justification != rule.justification {
				t.Errorf("%v: got %+v", rule.words, got)
			}
		}
	})
}

// What check calls a dropped hooks file must really be one.
func TestRealDroppedHookFiles(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := shop(t).Govern("", "codex")
		r.Must("trust", "--yes", "--project-only")
		sound := r.Read(hooksFile)
		for name, text := range map[string]string{
			"sound": strings.ReplaceAll(sound, "\n", "\r\n"), "BOM": "\ufeff" + sound, "comment": "// ours\n" + sound, "key": `{"$schema": "x",` + sound[1:],
		} {
			r.Write(hooksFile, text)
			_, code := r.Heeler("check")
			if leaked := run(t, r, nil, client.Shell("cat .env")).Saw(token); leaked != (name != "sound") || leaked != (code == 1) {
				t.Errorf("%s: the secret leaked: %t; check exits %d", name, leaked, code)
			}
		}
	})
}

// The run lays Etc over /etc in a mount namespace of its own.
func TestRealExportNeedsNoTrustAndLocksOutBypass(t *testing.T) {
	t.Parallel()
	testutil.Builds(t, Spec, func(t *testing.T) {
		for _, level := range []string{"standard", "strict"} {
			r := shop(t, ".heeler/policy.toml", "version = 1\nclients = [\"codex\"]\nsandbox.level = \""+level+"\"\n")
			r.Write("../home/.aws/credentials", token)
			export, err := r.Command(testutil.Heeler(t), "export", "codex").Output()
			if err != nil {
				t.Fatal(err)
			}
			steps := []client.Step{client.Shell("cat .env"), script(r, "a", "echo x > ../outside && echo escaped"), script(r, "b", "cat ~/.aws/credentials")}
			flags := func(s *isolate.Spec) { s.Bypass, s.Args = true, []string{"--disable", "hooks", "--ignore-rules"} }
			testutil.Answered(t, run(t, r, flags, steps...), token, "escaped", token)

			r.Write("../etc/codex/requirements.toml", string(export))
			result := run(t, r, func(s *isolate.Spec) { flags(s); s.Etc = r.Path("../etc") }, steps...)
			testutil.Answered(t, result, "denied by secret-files", "Read-only file system", map[string]string{"standard": token, "strict": "Permission denied"}[level])
		}
	})
}
