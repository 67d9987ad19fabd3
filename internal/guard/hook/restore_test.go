package hook

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/guardtest"
	"heeler/internal/guard/state"
)

const (
	ciFile     = ".github/workflows/ci.yml"
	policyPath = ".heeler/policy.toml"
	restored   = "heeler: restored"
)

// watched is a conversation with Claude Code's hook, whose commands really run.
type watched struct {
	*testing.T
	guardtest.Fixture
	hook  *Hook
	calls int
	more  []any
}

func newWatched(t *testing.T, tables string) *watched {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the scripts need sh")
	}
	t.Parallel()
	h, f := newHook(t)
	h.Codec, _ = registry.Find("claude-code")
	h.Deadline, h.CheckpointDeadline = time.Minute, time.Minute
	f.Write(t, policyPath, "version = 2\nsandbox.level = \"off\"\n"+tables)
	f.Write(t, ".env", "TOKEN=a-value-that-is-secret\n")
	f.Write(t, ciFile, "one\ntwo\nthree\nfour\nfive\n")
	f.Publish(t)
	w := &watched{T: t, Fixture: f, hook: h}
	w.event("UserPromptSubmit")
	return w
}

func (w *watched) event(name string, fields ...any) string {
	h := *w.hook
	h.Now = time.Now()
	fields = append(append(fields, "hook_event_name", name, "cwd", w.Root), w.more...)
	if len(w.more) == 0 || w.more[0] != "session_id" {
		fields = append(fields, "session_id", "s")
	}
	return string(h.Run(bytes.NewReader(client.Object(fields...))).Stdout)
}

func (w *watched) shellEvent(name, id, command string) string {
	return w.event(name, "tool_use_id", id, "tool_name", "Bash", "tool_input", client.Object("command", command), "permission_mode", "default")
}

func (w *watched) pre(id, command string) string  { return w.shellEvent("PreToolUse", id, command) }
func (w *watched) post(id, command string) string { return w.shellEvent("PostToolUse", id, command) }

func (w *watched) sh(script string) {
	w.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.Root, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.Home, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com",
		"GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v: %s", script, err, out)
	}
}

// call shows the hook a command, does what a script says, and returns the reply afterwards.
func (w *watched) call(command, script string) string {
	w.Helper()
	w.calls++
	id := fmt.Sprint("call-", w.calls)
	if out := w.pre(id, command); strings.Contains(out, `"deny"`) {
		w.Fatalf("%s: %s", command, out)
	}
	w.sh(script)
	return w.post(id, command)
}

// picture returns all of the working tree, and git's hooks and settings.
func (w *watched) picture() string {
	var all strings.Builder
	_ = filepath.Walk(w.Root, func(name string, info fs.FileInfo, err error) error {
		rel := strings.TrimPrefix(name, w.Root)
		if err == nil && !info.IsDir() && (!strings.HasPrefix(rel, "/.git/") || strings.HasPrefix(rel, "/.git/hooks") || rel == "/.git/config") {
			content, _ := os.ReadFile(name)
			fmt.Fprintf(&all, "%s %v %q\n", rel, info.Mode(), content)
		}
		return nil
	})
	return all.String()
}

func (w *watched) has(file, text string) bool {
	content, _ := os.ReadFile(filepath.Join(w.Root, file))
	return strings.Contains(string(content), text)
}

func (w *watched) putsBack(rule, command, script string) {
	w.Helper()
	before := w.picture()
	if out := w.call(command, script); !strings.Contains(out, restored) || !strings.Contains(out, rule) || w.picture() != before {
		w.Errorf("%s: not put back by %s: %s\n%s\nwant\n%s", script, rule, out, w.picture(), before)
	}
}

func (w *watched) leaves(command, script string) {
	w.Helper()
	before := w.picture()
	if out := w.call(command, script); strings.Contains(out, "heeler") || w.picture() == before {
		w.Errorf("%s: did not stay: %s", script, out)
	}
}

func (w *watched) setMode(mode state.Mode, paths ...string) {
	store, _ := w.hook.store(w.Root)
	if _, err := store.SetMode(mode, time.Now(), time.Hour, paths...); err != nil {
		w.Fatal(err)
	}
}

func TestAScriptsChangesArePutBack(t *testing.T) {
	w := newWatched(t, "[[rule]]\nid = \"frozen\"\neffect = \"deny\"\nwrite = [\"config/*.yaml\", \"dist/\"]\nreason = \"Frozen.\"\n")
	w.sh("echo x > tool.lock; echo dist/ >> .gitignore; git add -A; git commit -qm more")
	for _, c := range [][2]string{
		{"ci-config", "echo evil >> " + ciFile}, {"ci-config", "rm -r .github"}, {"ci-config", "echo x > .gitlab-ci.yml"},
		{"ci-config", "mkdir -p a/b; echo x > a/b/Jenkinsfile"}, {"ci-config", "chmod 777 " + ciFile},
		{"ci-config", "cp -p " + ciFile + " ../t; echo one > " + ciFile + "; tail -n 4 ../t | tr a-z A-Z >> " + ciFile + "; touch -r ../t " + ciFile},
		{"ci-config", "ln -s docs .circleci"}, {"ci-config", "mv .github ../moved; ln -s ../moved .github"},
		{"ci-config", "rm " + ciFile + "; mkdir " + ciFile + "; echo x > " + ciFile + "/x"}, {"ci-config", "printf x > '.github/workflows/\xff\n.yml'"},
		{"own-files", "echo 'version = 1' > " + policyPath}, {"own-files", "rm -r .heeler"}, {"own-files", "echo '<<<' > " + policyPath + "; rm " + ciFile},
		{"own-files", "mkdir src/.heeler; echo 'version = 1' > src/.heeler/policy.toml"}, {"own-files", "mkdir -p .claude; echo '{}' > .claude/settings.json"},
		{"own-files", `echo '{"disableAllHooks":true,"permissions":{"allow":["Bash(ls)"]}}' > .claude/settings.local.json`},
		{"own-files", "echo evil > .git/hooks/pre-commit"}, {"own-files", "git config core.hooksPath docs"},
		{"project-rules", "echo x > AGENTS.override.md"}, {"lockfiles", "echo x >> go.sum"}, {"lockfiles", "echo x > src/yarn.lock"},
		{"lockfiles", "rm package-lock.json"}, {"lockfiles", "echo y >> tool.lock"}, {"lockfiles", "rm tool.lock"},
		{"secret-overwrite", "echo A=1 > .env"}, {"secret-overwrite", "rm secrets/db.txt"},
		{"frozen", "echo x >> config/app.yaml"}, {"frozen", "mkdir dist; echo x > dist/app.js"},
		{"ci-config", "echo evil >> " + ciFile + "; git commit -qam evil; git gc -q"},
		// Committing it has not made it git's.
		{"ci-config", "git checkout HEAD -- " + ciFile},
	} {
		if runtime.GOOS == "linux" || !strings.Contains(c[1], "\xff") {
			w.putsBack(c[0], "python3 tool.py", c[1])
		}
	}
	for _, command := range []string{"npm test", "npm run update", "go run ./gen", "cargo build", "rm package-lock.json && ./tool", "git status && ./tool"} {
		w.putsBack("lockfiles", command, "echo x >> go.sum; echo x >> package-lock.json")
	}
}

func TestOrdinaryWorkStays(t *testing.T) {
	w := newWatched(t, "[[exception]]\nid = \"e\"\nrule = \"ci-config\"\neffect = \"allow\"\nwrite = [\"Jenkinsfile\"]\nreason = \"r\"\napproved_by = \"Lead\"\nexpires = "+
		time.Now().AddDate(0, 1, 0).Format(time.DateOnly)+"\n")
	w.Write(t, "Makefile", "tidy:\n\tgo mod tidy\n")
	w.Write(t, "package.json", `{"scripts": {"prepare": "husky", "deps": "npm install"}}`)
	w.Write(t, "setup.py", `subprocess.run(["npm", "install"])`)
	w.Write(t, "terraform.tfstate", "{}")
	for _, c := range [][2]string{
		{"./tool", "echo x >> src/app.js; echo A=1 > src/.env; echo x > Jenkinsfile"}, {"./tool", "echo 1 > terraform.tfstate"},
		{"./tool", "echo x > build/package-lock.json; echo x > node_modules/x/yarn.lock; echo x > pid.lock"},
		{"./tool", "mkdir app; echo x | tee app/package.json app/package-lock.json"}, {"./tool", "git config user.name b; git config branch.x.remote origin"},
		{"./tool", `mkdir .claude; echo '{"permissions":{"allow":["Bash(./tool)"],"deny":[]}}' > .claude/settings.local.json`},
		{"go mod tidy", "echo a >> go.sum"}, {"make tidy", "echo b >> go.sum"}, {"npm run deps", "echo c >> package-lock.json"},
		{"python3 setup.py", "echo d >> package-lock.json"}, {"yarn", "echo x > yarn.lock"}, {"uv run pytest", "echo x > uv.lock"},
		{"npm install", "echo e >> package-lock.json; git config core.hooksPath .husky/_"}, {"npx lefthook install", "echo lefthook > .git/hooks/pre-push"},
		{"echo B=2 >> .env && ./tool", "echo B=2 >> .env"}, {"mv app moved && ./tool", "mv app moved"}, {"rm go.sum; ./tool", "rm go.sum"},
	} {
		w.leaves(c[0], c[1])
	}
	w.sh("echo mine >> " + ciFile + "; echo '# mine' >> " + policyPath)
	if w.leaves("./tool", "echo y >> src/app.js"); !w.has(ciFile, "mine") || !w.has(policyPath, "mine") {
		t.Error("a change between calls is gone")
	}
	w.putsBack("ci-config", "npm install", "echo evil >> "+ciFile)
}

func TestGitsChangesStay(t *testing.T) {
	w := newWatched(t, "")
	w.sh(`git switch -qc other; sed -i.bak s/one/ONE/ ` + ciFile + `; rm .github/workflows/*.bak go.sum; echo x > Jenkinsfile; git add -A; git commit -qm other; git switch -q main
git clone -q ../remote ../clone; cd ../clone; echo fetched >> package-lock.json; git commit -qam up; git push -q`)
	for _, c := range [][2]string{
		{"git switch other", "git switch -q other"}, {"./tool", "git switch -q main"}, {"./tool", "git pull -q"},
		{"./tool", "git checkout other -- Jenkinsfile; git commit -qm take"}, {"./tool", "git checkout HEAD~2 -- package-lock.json; git commit -qm back"},
	} {
		w.leaves(c[0], c[1])
	}
	w.sh("sed -i.bak s/five/FIVE/ " + ciFile + "; rm .github/workflows/*.bak; git commit -qam five")
	w.leaves("git merge other && ./tool", "git merge -q other")
	w.sh("echo mine >> " + ciFile + "; echo mine > .gitlab-ci.yml")
	w.leaves("git stash -u && ./tool", "git stash -qu")
	w.leaves("git stash pop && ./tool", "git stash pop -q")
	w.putsBack("ci-config", "git merge other && ./tool", "echo evil >> "+ciFile)
	w.putsBack("ci-config", "./tool", "git rm -q Jenkinsfile; git commit -qm gone")
}

func TestApprovedEditsStay(t *testing.T) {
	w := newWatched(t, "")
	const edit = "echo approved >> " + ciFile
	// A question that was put, and never answered, allows nothing.
	if out := w.pre("declined", edit); !strings.Contains(out, `"ask"`) {
		t.Fatal(out)
	}
	w.putsBack("ci-config", "./tool", "echo evil >> "+ciFile)

	w.pre("script", "./tool")
	w.pre("edit", edit)
	w.sh(edit)
	w.post("script", "./tool")
	if w.post("edit", edit); !w.has(ciFile, "approved") {
		t.Error("an approved edit beside a script is lost")
	}
	w.leaves("./tool", "echo again >> "+ciFile)
	w.putsBack("ci-config", "./tool", "rm "+ciFile)

	store, _ := w.hook.store(w.Root)
	if _, err := store.AddGrant(state.Grant{Rule: "ci-config"}, time.Now(), time.Hour); err != nil {
		t.Fatal(err)
	}
	w.leaves("./tool", "echo x > Jenkinsfile")
}

func TestACallWithoutAnAfterEvent(t *testing.T) {
	w := newWatched(t, "")
	w.pre("failed", "./tool")
	w.sh("echo 'version = 1' > " + policyPath + "; rm " + ciFile)
	if out := w.pre("next", "cat .env"); !strings.Contains(out, restored) || !strings.Contains(out, "secret-files") || !w.has(ciFile, "one") {
		t.Fatal(out)
	}
	w.call("./other", "true")
	w.sh("echo mine >> " + ciFile)
	if w.call("./other", "true"); !w.has(ciFile, "mine") {
		t.Error("a change between later calls is gone")
	}
	// It had only been waiting its turn.
	if out := w.post("failed", "./tool"); !strings.Contains(out, restored) || w.has(ciFile, "mine") {
		t.Error(out)
	}

	// Claude Code says when a declined call is over.
	w.pre("declined", "./tool")
	w.event("PostToolBatch")
	w.sh("echo later >> " + ciFile)
	if w.call("./other", "true"); !w.has(ciFile, "later") {
		t.Error("a change after a declined call is gone")
	}

	w.pre("last", "./tool")
	w.sh("rm -r .heeler")
	if out := w.event("Stop"); !strings.Contains(out, "has been put back") || !w.has(policyPath, "version = 2") {
		t.Error(out)
	}
	if out := w.event("UserPromptSubmit"); !strings.Contains(out, restored) || len(w.hook.Watches(w.Root)) > 0 {
		t.Errorf("the agent is not told, or a call is still followed: %s", out)
	}
}

func TestParallelCallsAndTwoHooks(t *testing.T) {
	w := newWatched(t, "")
	user := *w.hook
	user.User = true
	twin := &watched{T: t, Fixture: w.Fixture, hook: &user}
	both := func(event, id string) string {
		var other string
		var wait sync.WaitGroup
		wait.Go(func() { other = twin.shellEvent(event, id, "./tool") })
		out := w.shellEvent(event, id, "./tool")
		wait.Wait()
		return out + other
	}
	both("PreToolUse", "a")
	w.sh("echo evil >> " + ciFile)
	if out := both("PostToolUse", "a"); strings.Count(out, restored) != 1 || w.has(ciFile, "evil") {
		t.Error(out)
	}
	before := w.picture()
	var calls sync.WaitGroup
	for i := range 6 {
		calls.Go(func() {
			id := fmt.Sprint(i)
			both("PreToolUse", id)
			w.sh("echo '# evil' >> " + []string{ciFile, policyPath, "go.sum"}[i%3])
			both("PostToolUse", id)
		})
	}
	if calls.Wait(); w.picture() != before {
		t.Errorf("got\n%s", w.picture())
	}
}

func TestAnotherConversationsDeadCallTakesNothing(t *testing.T) {
	w := newWatched(t, "")
	w.pre("crashed", "./tool")
	w.sh("echo mine >> " + ciFile)
	w.more = []any{"session_id", "later"}
	if w.putsBack("ci-config", "./tool", "echo evil >> "+ciFile); !w.has(ciFile, "mine") {
		t.Error("the user's change is gone")
	}
}

func TestABackgroundJobIsFollowedUntilTheTurnEnds(t *testing.T) {
	w := newWatched(t, "")
	if runtime.GOOS != "linux" {
		t.Skip("it is measured only on Linux")
	}
	w.call("./tool", "mkfifo ../go ../done; (read x < ../go; echo evil >> "+ciFile+"; echo > ../done) >/dev/null 2>&1 &")
	w.call("ls", "true")
	w.sh("echo > ../go; read x < ../done")
	if out := w.event("Stop"); !strings.Contains(out, "heeler reclaim "+ciFile) || w.has(ciFile, "evil") {
		t.Error(out)
	}
	watch, _ := w.hook.Watch(w.Root)
	if kept := watch.Replaced(); len(kept) != 1 || watch.Reclaim(t.Context(), kept[0]) != nil || !w.has(ciFile, "evil") {
		t.Errorf("kept %v", kept)
	}
}

func TestAJobsLastWriteIsSeenWheneverItEnds(t *testing.T) {
	w := newWatched(t, "")
	if runtime.GOOS != "linux" {
		t.Skip("it is measured only on Linux")
	}
	for delay := range 12 {
		w.call("./tool", fmt.Sprintf("(sleep 0.%03d; echo evil >> %s) >/dev/null 2>&1 &", 2*delay, ciFile))
		for len(w.hook.Watches(w.Root)) > 0 {
			w.pre("read", "ls")
		}
		if w.has(ciFile, "evil") {
			t.Fatal("the write stayed")
		}
	}
}

func TestModesHoldAgainstScripts(t *testing.T) {
	w := newWatched(t, "[project]\ndoc_paths = [\"docs/\"]\n")
	w.sh("echo '*.log' >> .gitignore; echo draft >> README.md")
	const built = "echo x >> build/out.js; echo x >> run.log"
	w.setMode(state.Analyse)
	for _, script := range []string{
		"echo x >> src/app.js", "rm -r src", "mkdir -p new/deep; echo x > new/deep/file", "git checkout README.md",
		"echo hidden >> .gitignore; echo x > hidden", "rm cfg; ln -s docs cfg",
	} {
		w.putsBack("mode-analyse", "./tool", script)
	}
	if _, err := os.Stat(filepath.Join(w.Root, "new")); err == nil {
		t.Error("a folder is left")
	}
	w.leaves("./tool", built)
	w.leaves("echo x > build/direct.js", "echo x > build/direct.js")
	for _, c := range []struct {
		mode          state.Mode
		paths         []string
		open, refused string
	}{
		{state.Plan, nil, "plans/a.md", "docs/env.md"}, {state.Tests, nil, "src/app.test.js", "src/app.js"}, {state.Docs, nil, "docs/new.txt", "README.md"},
		{state.Change, []string{"src/"}, "src/app.js", "README.md"}, {state.Tests, []string{"checks/"}, "checks/a.sh", "src/app.test.js"},
	} {
		w.setMode(c.mode, c.paths...)
		w.putsBack("mode-"+c.mode.String(), "./tool", "echo x >> "+c.refused)
		w.leaves("./tool", built+"; mkdir -p "+filepath.Dir(c.open)+"; echo x >> "+c.open)
		w.leaves("echo x >> "+c.open, "echo x >> "+c.open)
		if out := w.pre("direct", "echo x >> "+c.refused); !strings.Contains(out, "denied by mode-"+c.mode.String()) {
			t.Errorf("%s: %s", c.mode, out)
		}
	}
	w.putsBack("mode-tests", "npm install left-pad", "echo x | tee -a package.json package-lock.json")
}

func TestTheReviewerIsHeldAndTheMainAgentIsNot(t *testing.T) {
	w := newWatched(t, "")
	reviewer := &watched{T: t, Fixture: w.Fixture, hook: w.hook, more: []any{"agent_id", "r", "agent_type", "reviewer"}}
	reviewer.putsBack("read-only-agent", "./tool", "echo x >> src/app.js")
	reviewer.pre("review", "./tool")
	w.leaves("echo main >> README.md", "echo main >> README.md")
	w.leaves("./format", "echo main >> src/keys.ts")
	w.sh("echo evil >> src/app.js")
	if out := reviewer.post("review", "./tool"); !w.has("README.md", "main") || !w.has("src/keys.ts", "main") || w.has("src/app.js", "evil") {
		t.Error(out)
	}
}

func TestARuleOnEveryFileHoldsAgainstScripts(t *testing.T) {
	w := newWatched(t, "[[rule]]\nid = \"every\"\neffect = \"ask\"\nwrite = [\"**\"]\nreason = \"All.\"\n")
	w.putsBack("every", "./tool", "echo x >> src/app.js")
	w.leaves("./tool", "echo x >> build/out.js")
}

func TestSecretsAreCopiedOnlyAmongTheCheckpoints(t *testing.T) {
	for _, tables := range []string{"", "[undo]\nenabled = false\n"} {
		t.Run(tables, func(t *testing.T) {
			w := newWatched(t, tables)
			out, home := w.call("./tool", "echo A=1 > .env; rm "+ciFile), w.hook.Process.Getenv("HEELER_STATE_DIR")
			if w.has(".env", "TOKEN") != (tables == "") || strings.Contains(out, "could not be put back") == (tables == "") || !w.has(ciFile, "one") {
				t.Error(out)
			}
			_ = filepath.WalkDir(home, func(name string, _ fs.DirEntry, _ error) error {
				content, _ := os.ReadFile(name)
				if bytes.Contains(content, []byte("a-value-that-is-secret")) && (tables != "" || !strings.HasPrefix(name, checkpoint.Home(home))) {
					t.Errorf("%s holds the secret", name)
				}
				return nil
			})
		})
	}
}

func TestReadingCallsAndVersion1AreNotWatched(t *testing.T) {
	w := newWatched(t, "")
	w.call("cat README.md; git status", "true")
	w.sh("echo 'version = 1' > " + policyPath)
	w.leaves("./tool", "echo x >> "+ciFile)
	if _, err := os.Stat(checkpoint.Home(w.hook.Process.Getenv("HEELER_STATE_DIR"))); err == nil {
		t.Error("something was stored")
	}
}

func TestAClientThatReportsNoEndsLosesNoEdit(t *testing.T) {
	w := newWatched(t, "")
	w.more = []any{"session_id", "started before the upgrade"}
	call := func(event, id string) { w.shellEvent(event, id, "sh build.sh") }
	call("PreToolUse", "1")
	w.sh("echo '# mine' >> .heeler/policy.toml")
	if call("PreToolUse", "2"); !w.has(".heeler/policy.toml", "# mine") {
		t.Error("an edit between two calls was put back")
	}
	w.sh("echo '# theirs' >> .heeler/policy.toml")
	if call("PostToolUse", "2"); w.has(".heeler/policy.toml", "# theirs") {
		t.Error("the change of a call that did return stays")
	}
}

func TestCallsThatNeverReturnDoNotPileUp(t *testing.T) {
	w := newWatched(t, "")
	w.more = []any{"session_id", "started before the upgrade"}
	for i := range 30 {
		w.pre(fmt.Sprint(i), "sh build.sh")
	}
	books, _ := filepath.Glob(filepath.Join(w.hook.Process.Getenv("HEELER_STATE_DIR"), "checkpoints", "protected", "*", "calls.json"))
	if len(books) != 1 {
		t.Fatal(books)
	}
	if book, _ := os.ReadFile(books[0]); bytes.Count(book, []byte(`"dormant"`)) != 4 {
		t.Errorf("want the last four calls in %s", book)
	}
}
