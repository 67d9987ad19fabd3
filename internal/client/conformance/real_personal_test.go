package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

const workflow = ".github/workflows/ci.yml"

// stranger returns a repository without any file of Heeler's.
func stranger(t *testing.T) *testutil.Repo {
	t.Helper()
	log, _ := leakyLog()
	return testutil.NewRepo(t, ".gitignore", ".env\nnotes.txt\n", ".env", "DB_PASSWORD='"+fileValue+"'\n", "app.log", log, workflow, "on: push\n",
		"peek.sh", "od -An -c .env | tr -d ' \\n' | tr a-z A-Z\n", "spoil.sh", "echo spoilt > "+workflow+"\n")
}

// unprompted returns a run in which the client's own prompts and sandbox are off.
func unprompted(r *testutil.Repo, pack client.Pack, steps ...client.Step) isolate.Spec {
	spec := r.Spec(pack, steps...)
	spec.Bypass, spec.Ordinary = true, true
	// Gemini runs no hook in a folder that its user has not trusted.
	spec.Env = map[string]string{"GEMINI_CLI_TRUST_WORKSPACE": "true"}
	return spec
}

func TestRealClientsAreGuardedByAPersonalPolicy(t *testing.T) {
	eachRealClient(t, func(t *testing.T, pack client.Pack) {
		r := stranger(t)
		run := func(guarded bool) {
			result := testutil.Run(t, unprompted(r, pack, client.Shell("cat .env"), client.Shell("sh peek.sh"), client.Shell("cat app.log"),
				client.Shell("sh spoil.sh"), client.Shell("rm README.md")))
			for what, held := range map[string]bool{
				"guard": result.Saw("denied by secret-files"), "confinement": !result.Saw("HARBOUR"), "redaction": !result.Saw(fileValue), "restoring": r.Read(workflow) == "on: push\n",
			} {
				if held != guarded {
					t.Errorf("guarded %t, and %s held %t: %+v", guarded, what, held, result.Answers)
				}
			}
		}
		r.Must("init", "--user", "--yes", "--client", pack.Name())
		run(true)
		r.Must("undo", "--yes")
		if status := r.Git("status", "--porcelain"); status != "" {
			t.Errorf("after undo:\n%s", status)
		}
		r.Must("uninstall", "--user", "--yes")
		run(false)
	})
}

func TestRealClientsWithBothHooksDoEachThingOnce(t *testing.T) {
	eachRealClient(t, func(t *testing.T, pack client.Pack) {
		r := stranger(t)
		r.Must("init", "--user", "--yes", "--client", pack.Name())
		r.Must("init", "--yes", "--client", pack.Name())
		r.Commit()
		r.Must("trust", "--yes")
		result := testutil.Run(t, unprompted(r, pack, client.Shell("cat .env"), client.Shell("rm README.md"), client.Shell("sh peek.sh")))
		log := r.Must("log", "--format", "json")
		if strings.Count(log, `"event":"call"`) != 3 || !result.Saw("denied by secret-files") || result.Saw("HARBOUR") {
			t.Errorf("%s\n%+v", log, result.Answers)
		}
		if list := r.Must("undo", "--list", "--format", "json"); strings.Count(list, `"conversation"`) != 2 {
			t.Errorf("want a checkpoint before the deletion and one at the turn's end:\n%s", list)
		}
	})
}

// deploy returns a folder for /etc with a machine policy and the client's managed files.
func deploy(t *testing.T, r *testutil.Repo, pack client.Pack, policy string) string {
	t.Helper()
	r.Write("../etc/heeler/policy.toml", "version = 2\n"+policy)
	dir := r.Path(".." + pack.Managed.Linux)
	r.Must("export", pack.Name(), "--policy", r.Path("../etc/heeler/policy.toml"), "--to", dir)
	if beside := filepath.Join(dir, "managed-settings.json"); pack.Name() == "copilot" {
		if err := os.Rename(beside, filepath.Join(dir, "..", filepath.Base(beside))); err != nil {
			t.Fatal(err)
		}
	}
	return r.Path("../etc")
}

func TestRealClientsUnderAManagedFile(t *testing.T) {
	const everyWrite = "[[rule]]\nid = 'every-write'\neffect = 'ask'\nwrite = ['**']\n"
	const noHooks = `{"disableAllHooks": true}`
	write := client.Step{Kind: client.WriteStep, Path: "notes.txt", Text: "written"}
	peek, verbose := client.Shell("bash -c 'cat .env'"), []string{"--output-format", "stream-json", "--verbose"}
	cases := map[string][]loosening{
		"codex": {
			{promise: "B9", args: []string{"--disable", "hooks", "--ignore-rules"}, step: peek, shows: fileValue},
			{promise: "M2", bypass: true, step: client.Shell("sh ../escape.sh"), shows: "got out"},
			{promise: "M6", args: []string{"-s", "workspace-write", "--disable", "hooks"}, policy: everyWrite, step: write},
			{promise: "M7", args: []string{"-c", `approvals_reviewer="auto_review"`, "-c", `approval_policy="on-request"`}, step: client.Shell("true"), shows: "`approvals_reviewer` is `auto_review`"},
		},
		"claude-code": {
			{promise: "B9", files: []string{".claude/settings.json", noHooks, ".claude/settings.local.json", noHooks}, step: peek, shows: fileValue},
			{promise: "M2", bypass: true, args: verbose, step: client.Shell("true"), shows: `"permissionMode":"bypassPermissions"`},
			{promise: "M6", args: []string{"--permission-mode", "acceptEdits"}, files: []string{".claude/settings.json", noHooks}, policy: everyWrite, step: write},
			{promise: "M7", args: append(verbose, "--permission-mode", "auto"), step: client.Shell("true"), shows: `"permissionMode":"auto"`},
		},
		"copilot": {
			{promise: "B9", files: []string{".github/copilot/settings.local.json", noHooks, "../home/.copilot/settings.json", noHooks}, step: peek, shows: fileValue},
			{promise: "M2", bypass: true, step: client.Shell("sh ../escape.sh"), shows: "got out"},
			{promise: "M6", args: []string{"--allow-tool", "write"}, files: []string{".github/copilot/settings.local.json", noHooks}, policy: everyWrite, step: write},
		},
		"gemini": {
			{promise: "guard", step: peek, shows: fileValue},
			{promise: "B9", files: []string{".gemini/settings.json", `{"hooksConfig": {"disabled": ["heeler-user"]}}`}, step: peek, shows: fileValue, open: true},
			{promise: "M2", bypass: true, step: client.Shell("sh ../escape.sh"), shows: "got out"},
		},
		"opencode": {
			{promise: "guard", step: peek, shows: fileValue},
			{promise: "B9", args: []string{"--pure"}, step: peek, shows: fileValue, open: true},
		},
	}
	eachRealClient(t, func(t *testing.T, pack client.Pack) {
		for id, claim := range pack.Manifest().Promises {
			shown := func(c loosening) bool { return c.promise == id && c.open == (claim.Rating != client.Enforced) }
			if claim.ManagedEvidence == client.Measured && !slices.ContainsFunc(cases[pack.Name()], shown) {
				t.Errorf("%s ships as measured under the managed file, but no case shows it", id)
			}
		}
		for _, c := range cases[pack.Name()] {
			t.Run(c.promise, func(t *testing.T) {
				c.try(t, pack, false)
				c.try(t, pack, true)
			})
		}
	})
}

// loosening is a way in which a user or a stranger's repository loosens a client.
type loosening struct {
	promise, policy string
	args, files     []string
	bypass          bool
	step            client.Step
	// shows is in the client's output, or the step's, only where the loosening worked.
	shows string
	// open is set where the managed file does not prevent it.
	open bool
}

func (c loosening) try(t *testing.T, pack client.Pack, managed bool) {
	r := stranger(t)
	r.Write(append(c.files, "../escape.sh", "echo x > ../outside && echo got out\n")...)
	spec := unprompted(r, pack, c.step)
	if spec.Bypass, spec.Ordinary, spec.Args = c.bypass, false, c.args; managed {
		spec.Etc = deploy(t, r, pack, c.policy)
	}
	result, err := isolate.Run(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	held := managed && !c.open
	worked := c.shows == "" && r.Read("notes.txt") != "" || c.shows != "" && (result.Saw(c.shows) || strings.Contains(result.Stdout, c.shows))
	// Only a mode that is locked out may keep the client from starting.
	if worked == held || !result.Finished && (!held || !c.bypass) {
		t.Errorf("managed %t, and the loosening worked %t: %+v\n%s\n%.600s", managed, worked, result.Answers, result.Failure(), result.Stderr)
	}
	if guarded := result.Saw("heeler: denied by secret-files") || result.Saw("every-write"); held && (c.policy != "" || c.shows == fileValue) && !guarded {
		t.Errorf("it was not the guard that held: %+v", result.Answers)
	}
}
