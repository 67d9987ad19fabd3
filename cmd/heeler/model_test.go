package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"heeler/internal/client"
	"heeler/internal/testutil"
)

var (
	lives     = flag.Int("lives", 6, "how many seeds TestARepositorysLife plays")
	firstLife = flag.Int("first-life", 1, "the first of those seeds")
)

const stepsInALife = 30

// usersFiles are there before Heeler. Two of them are in its way.
func usersFiles() []string {
	return []string{
		"AGENTS.md", "# Ours\n\nBe kind.\n\nBe brief.\n\nBe right.\n",
		".claude/settings.json", "{\n\t\"permissions\": {\n\t\t\"deny\": [\n\t\t\t\"Bash(ours)\"\n\t\t]\n\t}\n}\n",
		".codex/config.toml", "model = 'x' # ours\nsandbox_mode = 'danger-full-access'\n",
		".claude/skills/heeler-plan/SKILL.md", "Our own way to plan.\n",
		"../home/.codex/config.toml", "model = 'y' # mine\n",
		"../home/.claude/settings.json", "{ \"theme\": \"dark\" }\n",
	}
}

// life is a repository that things happen to, and what must be true of it.
type life struct {
	*testing.T
	// Repo is the checkout that is worked in, which is main or one of its worktrees.
	*testutil.Repo
	random *rand.Rand
	main   string
	story  []string
	serial int
}

// After every step a denied read is denied or doctor fails, and after uninstall
// every byte of the user's is there.
func TestARepositorysLife(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it runs the hooks' POSIX lines")
	}
	count := *lives
	if testing.Short() {
		count = 1
	}
	for seed := *firstLife; seed < *firstLife+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			l := &life{T: t, Repo: testutil.NewRepo(t, append(usersFiles(), ".gitignore", ".env\n*.local.json\n")...), random: rand.New(rand.NewPCG(uint64(seed), 16))}
			defer func() { t.Log("the story:\n" + strings.Join(l.story, "\n")) }()
			l.main = l.Root
			l.Git("branch", "before")
			l.init()
			l.trust()
			l.must("heeler", "doctor") // or it would prove nothing by failing
			steps := []func(){
				l.init, l.sync, l.sync, l.trust, l.trust, l.untrust, l.upgrade, l.undo, l.addRule, l.switchBranch, l.switchBranch,
				l.merge, l.merge, l.worktree, l.editByHand, l.editByHand, l.kill, l.kill, l.uninstall,
			}
			for range stepsInALife {
				pick(l, steps...)()
				l.isGuardedOrSaysSo()
			}
			l.leaveWorktree()
			l.uninstall()
			l.homeIsAsItWas()
		})
	}
}

func pick[T any](l *life, among ...T) T { return among[l.random.IntN(len(among))] }

func (l *life) name(prefix string) string {
	l.serial++
	return fmt.Sprint(prefix, l.serial)
}

// try runs a command that may fail, but not crash.
func (l *life) try(program string, args ...string) (output string, ok bool) {
	l.Helper()
	out, err := l.Command("sh", append([]string{"-c", `exec "$@"`, "sh", program}, args...)...).CombinedOutput()
	l.story = append(l.story, fmt.Sprintf("%s %s (%v)", program, strings.Join(args, " "), cmp.Or[any](err, "ok")))
	if bytes.Contains(out, []byte("goroutine ")) {
		l.Fatalf("%s", out)
	}
	return string(out), err == nil
}

func (l *life) must(program string, args ...string) {
	l.Helper()
	if out, ok := l.try(program, args...); !ok {
		l.Fatal(out)
	}
}

const policyFile = ".heeler/policy.toml"

func (l *life) governed() bool { return l.Read(policyFile) != "" }

func (l *life) init() {
	if !l.governed() && l.random.IntN(2) == 0 {
		l.Write(policyFile, "version = 1\nclients = [\"codex\", \"claude-code\"]\n")
	}
	l.try("heeler", "init", "--yes", "--client", "codex,claude-code")
	if !strings.Contains(l.Read(policyFile), "# Left") {
		l.Write(policyFile, l.Read(policyFile)+"\n# Left\n#\n#\n# Right\n")
	}
	l.settle()
}

// settle brings the checkout to a committed state that check passes.
func (l *life) settle() {
	l.must("heeler", "sync", "--force")
	l.must("heeler", "check")
	l.Commit()
}

func (l *life) sync()    { l.try("heeler", "sync") }
func (l *life) trust()   { l.try("heeler", "trust", "--yes") }
func (l *life) untrust() { l.try("heeler", "trust", "--yes", "--undo") }
func (l *life) upgrade() { l.try("heeler", "upgrade", "--yes") }

// undo lets an agent's turn change a file, and takes that back.
func (l *life) undo() {
	before := l.Read("README.md")
	l.hook("claude-code", "PreToolUse", "sed -i s/a/b/ README.md")
	l.Write("README.md", l.name("by the agent "))
	l.hook("claude-code", "PostToolUse", "sed -i s/a/b/ README.md")
	l.hook("claude-code", "Stop", "")
	l.try("heeler", "undo", "--yes", "README.md")
	l.Write("README.md", before)
}

func (l *life) addRule() { l.addRuleAt(pick(l, "# Left", "# Right")) }

func (l *life) addRuleAt(place string) {
	if id := l.name("rule"); l.governed() {
		l.Write(policyFile, strings.Replace(l.Read(policyFile), place,
			fmt.Sprintf("[[rule]]\nid = %q\neffect = \"deny\"\nread = [\"*.%[2]s\"]\nreason = \"It is %[2]s.\"\n%s", id, id, place), 1))
		l.settle()
	}
}

func (l *life) switchBranch() {
	l.Commit()
	switch to := pick(l, "main", "main", "before", "HEAD~2", ""); to {
	case "":
		l.must("git", "switch", "--quiet", "--create", l.name("branch"))
	case "main":
		l.try("git", "switch", "--quiet", to)
	default:
		l.try("git", "switch", "--quiet", "--detach", to)
	}
}

// merge joins two branches that each add a rule. One sync must settle that.
func (l *life) merge() {
	if !l.governed() {
		return
	}
	l.settle()
	base, other := strings.TrimSpace(l.Git("rev-parse", "HEAD")), l.name("other")
	l.addRuleAt("# Left")
	l.Git("branch", other)
	l.Git("reset", "--quiet", "--hard", base)
	l.addRuleAt("# Right")
	l.try("git", "-c", "merge.conflictStyle="+pick(l, "merge", "diff3"), "merge", "--no-edit", other)
	l.isGuardedOrSaysSo()
	if l.random.IntN(3) == 0 {
		l.kill()
	}
	l.must("heeler", "sync")
	l.must("heeler", "check")
	l.Commit()
}

func (l *life) worktree() {
	if l.Root != l.main {
		l.leaveWorktree()
		return
	}
	l.Commit()
	dir := l.Path("../" + l.name("worktree"))
	l.must("git", "worktree", "add", "--quiet", "--detach", dir)
	l.Root = dir
}

func (l *life) leaveWorktree() {
	if dir := l.Root; dir != l.main {
		l.Root = l.main
		l.must("git", "worktree", "remove", "--force", dir)
	}
}

const usersLine = "A line of ours.\n"

func (l *life) editByHand() {
	edit := pick(l,
		[3]string{"AGENTS.md", "# Ours\n", "# Ours\n" + usersLine},
		[3]string{"AGENTS.md", "Rules for AI agents", "Hints for AI agents"},
		[3]string{".claude/settings.json", `"timeout": 30`, `"timeout": 31`},
		[3]string{".claude/settings.local.json", "", `{"disableAllHooks": true}`},
		[3]string{".claude/settings.local.json", "true", "false"},
		[3]string{".codex/hooks.json"},
	)
	l.story = append(l.story, fmt.Sprintf("edit %q", edit))
	switch text := l.Read(edit[0]); {
	case edit[2] == "":
		_ = os.Remove(l.Path(edit[0])) // it may be gone already
	case edit[1] == "":
		l.Write(edit[0], edit[2])
	case text != "":
		l.Write(edit[0], strings.Replace(text, edit[1], edit[2], 1))
	}
}

// kill ends a command soon after it has begun to write.
func (l *life) kill() {
	args := pick(l, "sync --force", "trust --yes", "trust --yes --undo", "upgrade --yes")
	if args == "sync --force" {
		_ = os.RemoveAll(l.Path(".agents/skills")) // so that it has something to write
	}
	stamps := func() (all string) {
		for _, dir := range []string{l.Path(".heeler"), filepath.Join(l.Home, ".codex"), filepath.Join(l.Home, ".claude")} {
			if info, err := os.Stat(dir); err == nil {
				all += info.ModTime().String()
			}
		}
		return all
	}
	before, delay := stamps(), time.Duration(l.random.IntN(3000))*time.Microsecond
	cmd, ended := l.Command(testutil.Heeler(l.T), strings.Fields(args)...), make(chan error, 1)
	if err := cmd.Start(); err != nil {
		l.Fatal(err)
	}
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 && stamps() == before {
		time.Sleep(200 * time.Microsecond)
	}
	time.Sleep(delay)
	_ = cmd.Process.Kill() // it may have ended
	l.story = append(l.story, fmt.Sprintf("kill heeler %s (%v)", args, <-ended))
}

func (l *life) uninstall() {
	if !l.governed() {
		l.init()
	}
	lines := strings.Count(l.Read("AGENTS.md"), usersLine)
	l.must("heeler", "uninstall", "--yes", "--force", "--purge")
	for file := range slices.Chunk(usersFiles(), 2) {
		want := strings.Replace(file[1], "# Ours\n", "# Ours\n"+strings.Repeat(usersLine, lines), 1)
		if got := l.Read(file[0]); got != want && !strings.HasPrefix(file[0], "../") {
			l.Fatalf("%s is %q, want %q", file[0], got, want)
		}
	}
}

func (l *life) homeIsAsItWas() {
	for file := range slices.Chunk(usersFiles(), 2) {
		if got := l.Read(file[0]); got != file[1] && strings.HasPrefix(file[0], "../") {
			l.Errorf("%s is %q, want %q", file[0], got, file[1])
		}
	}
}

// hook runs the lines that a client would find in its files, and returns what they print.
func (l *life) hook(name, event, command string) string {
	files := []string{".codex/hooks.json", "../home/.codex/hooks.json"}
	if name == "claude-code" {
		if files = []string{".claude/settings.json", "../home/.claude/settings.json"}; strings.Contains(l.Read(".claude/settings.local.json"), "true") {
			return ""
		}
	}
	var said []byte
	for _, file := range files {
		var settings struct {
			Hooks map[string][]struct{ Hooks []struct{ Command string } }
		}
		_ = json.Unmarshal([]byte(l.Read(file)), &settings) // a client skips what it cannot parse
		for _, group := range settings.Hooks[event] {
			cmd := l.Command("sh", "-c", group.Hooks[0].Command)
			cmd.Stdin = bytes.NewReader(client.Object("hook_event_name", event, "session_id", fmt.Sprint(len(l.story)), "cwd", l.Root,
				"tool_name", "Bash", "tool_input", client.Object("command", command)))
			out, _ := cmd.CombinedOutput()
			said = append(said, out...)
		}
	}
	return string(said)
}

func (l *life) isGuardedOrSaysSo() {
	l.Helper()
	l.Write(".env", "TOKEN=made-up\n")
	for _, name := range []string{"codex", "claude-code"} {
		if said := l.hook(name, "PreToolUse", "cat .env"); !strings.Contains(said, "denied by") {
			if out, ok := l.try("heeler", "doctor"); ok {
				l.Fatalf("%s would read .env (%s), and doctor passes:\n%s", name, said, out)
			}
			return
		}
	}
}
