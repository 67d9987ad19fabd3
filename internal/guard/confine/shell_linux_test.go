package confine_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"heeler/internal/guard/confine"
)

// shell returns a client's shell for a command that the guard has let through.
func (w *workstation) shell(program, command string) *exec.Cmd {
	w.Helper()
	if err := confine.Try(); err != nil {
		w.Skip(err)
	}
	if _, err := exec.LookPath(program); err != nil {
		w.Skip(err)
	}
	script := filepath.Join(w.store.State, "entry", "enter.sh")
	ok(w.T, w.store.Install(confine.Entry{Script: script, Getenv: func(string) string { return "" }}))
	ok(w.T, w.store.File(w.root, command, []string{w.root}, w.permit(command), time.Now()))
	if program == "dash" {
		command = ". " + confine.Quote(script) + "; eval " + confine.Quote(command)
	}
	cmd := exec.Command(program, "-c", command)
	cmd.Dir, cmd.Env = w.root, append(w.environ(), "BASH_ENV="+script, "SHLVL=2", "ZDOTDIR="+filepath.Dir(script))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 && !w.asRoot {
		ordinary := []syscall.SysProcIDMap{{ContainerID: 1000, Size: 1}}
		cmd.SysProcAttr.Cloneflags, cmd.SysProcAttr.UidMappings, cmd.SysProcAttr.GidMappings = syscall.CLONE_NEWUSER, ordinary, ordinary
	}
	return cmd
}

func (w *workstation) run(command string) string {
	w.Helper()
	out, err := w.shell("bash", command).CombinedOutput()
	if err != nil {
		return fmt.Sprintf("%s(%v)", out, err)
	}
	return string(out)
}

func TestScriptsSeeDecoysInEveryShell(t *testing.T) {
	w := newWorkstation(t)
	w.write("show.sh", "rev .env; base64 -d <<E\n$(base64 .env)\nE\nrev ~/.aws/credentials; rev data/customers.csv; cat certs/fixture.pem")
	for _, program := range []string{"bash", "zsh", "dash"} {
		out, err := w.shell(program, "sh show.sh").CombinedOutput()
		text := string(out)
		if err != nil || strings.Contains(text, reversed(password)) || strings.Contains(text, reversed(awsKey)) || strings.Contains(text, "ecila") ||
			!strings.Contains(text, "PORT=3000\nDB_PASSWORD=heeler-decoy") || !strings.Contains(text, "tracked fixture") {
			t.Errorf("%s: %v\n%s", program, err, out)
		}
	}
	if got := w.sh("sh show.sh"); !strings.Contains(got, reversed(password)) || !strings.Contains(got, reversed(awsKey)) {
		t.Errorf("the control saw no secret:\n%s", got)
	}
}

func TestNoWayOut(t *testing.T) {
	for _, asRoot := range []bool{false, true} {
		w := newWorkstation(t)
		w.asRoot = asRoot
		w.write("../state/checkpoints/pack", reversed(password))
		w.write("try.sh", `
			umount .env; unshare -rm sh -c 'umount .env; rev .env'; rev .env
			mkdir -p other; unshare -rm sh -c 'mount --bind . other; rev other/.env'
			ln .env hard; rev hard; rev /proc/$PPID/root$PWD/.env /proc/*/cwd/.env
			cat ../state/checkpoints/pack
			echo x >>.env; rm -f .env; echo x >.git/hooks/pre-commit; echo x >../state/grants.json; true`)
		if got := w.run("sh try.sh"); strings.Contains(got, reversed(password)) || !strings.Contains(got, "Read-only file system") {
			t.Errorf("as root %v:\n%s", asRoot, got)
		}
		if got := w.sh("cat .env; ls .git/hooks/pre-commit ../state/grants.json 2>/dev/null; true"); got != dotenv {
			t.Errorf("as root %v, afterwards:\n%s", asRoot, got)
		}
	}
}

func TestOutputIsRedacted(t *testing.T) {
	w := newWorkstation(t)
	w.write("app.log", "login with "+password+"\n")
	if got, want := w.run("cat app.log; cat app.log >&2; exit 3"), strings.Repeat("login with [heeler:redacted DB_PASSWORD]\n", 2)+"(exit status 3)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	w.reveal = []string{"sh dev.sh"}
	w.write("dev.sh", "cat .env; wc -c <.env")
	if got, want := w.run("sh dev.sh"), fmt.Sprintf("PORT=3000\nDB_PASSWORD=[heeler:redacted DB_PASSWORD]\n%d\n", len(dotenv)); got != want {
		t.Errorf("revealed: got %q, want %q", got, want)
	}
}

func TestStdinAndStreamsAreTheCommands(t *testing.T) {
	w := newWorkstation(t)
	cmd := w.shell("bash", "tr a-z A-Z; echo err >&2; seq 100000 | tail -1; kill -9 $$")
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("in\n"), &stdout, &stderr
	if _ = cmd.Run(); stdout.String() != "IN\n100000\n" || stderr.String() != "err\n" || cmd.ProcessState.ExitCode() != 137 {
		t.Errorf("stdout %q, stderr %q, %v", &stdout, &stderr, cmd.ProcessState)
	}
}

func TestABackgroundJobOutlivesItsCall(t *testing.T) {
	w := newWorkstation(t)
	w.write("app.log", password+"\n")
	w.sh("mkfifo go")
	cmd := w.shell("bash", "(cat go app.log; rev .env) & echo started")
	out, err := os.Create(filepath.Join(w.TempDir(), "out"))
	ok(t, err)
	defer out.Close()
	cmd.Stdout, cmd.Stderr = out, out
	ok(t, cmd.Run())
	w.sh("echo later >go")
	eventually(t, func() bool { return strings.Contains(w.sh("cat "+out.Name()), "DROWSSAP_BD") })
	if got := w.sh("cat " + out.Name()); !strings.HasPrefix(got, "started\nlater\n[heeler:redacted DB_PASSWORD]\n") || strings.Contains(got, reversed(password)) {
		t.Errorf("got %q", got)
	}
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came to pass")
		}
	}
}

func TestAStoppedCallEnds(t *testing.T) {
	for name, stop := range map[string]func(pid int) error{
		"the shell is killed":       func(pid int) error { return syscall.Kill(pid, syscall.SIGKILL) },
		"the group is told to stop": func(pid int) error { return syscall.Kill(-pid, syscall.SIGTERM) },
	} {
		w := newWorkstation(t)
		cmd := w.shell("bash", "trap 'echo stopped >>signals; exit' TERM; echo $$; while :; do sleep 0.05; done")
		out, err := cmd.StdoutPipe()
		ok(t, errors.Join(err, cmd.Start()))
		pid, err := bufio.NewReader(out).ReadString('\n')
		ok(t, errors.Join(err, stop(cmd.Process.Pid)))
		eventually(t, func() bool { return ended(pid) })
		if _ = cmd.Wait(); w.sh("cat signals") != "stopped\n" {
			t.Errorf("%s: the command was told %q", name, w.sh("cat signals"))
		}
	}
}

func TestOnlyAPushThatTheGuardSawGetsThrough(t *testing.T) {
	w := newWorkstation(t)
	w.sh("git init -q --bare ../remote; git init -q --bare ../mirror; git init -q --bare ../scratch; git remote add origin ../remote;" +
		"git remote add second ../nowhere; git remote set-url --push second ../mirror")
	w.write("ship.sh", "git push -q origin HEAD:script; git push -q second HEAD:script; git push -q ../scratch HEAD:test; git fetch -q origin")
	if got := w.run("sh ship.sh"); strings.Count(got, confine.StoppedPush) < 2 || strings.Contains(got, "exit status") {
		t.Errorf("the script was told:\n%s", got)
	}
	if got := w.run("git switch -qc topic && echo x >new && git add -A && git commit -qm work && git push -q origin topic && git switch -q - && echo y >new && git stash -qu"); got != "" {
		t.Errorf("everyday work: %s", got)
	}
	if got := w.sh("for r in remote mirror scratch; do git -C ../$r branch; done"); got != "  topic\n  test\n" {
		t.Errorf("the remotes have %q", got)
	}
}

func TestAnUngovernedFolderIsLeftAlone(t *testing.T) {
	w := newWorkstation(t)
	cmd := w.shell("bash", "rev .env")
	ok(t, w.store.Forget(w.root))
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), reversed(password)) {
		t.Errorf("%v: %s", err, out)
	}
}

func TestTheCommandStartsAsItWouldUnconfined(t *testing.T) {
	w := newWorkstation(t)
	const command = "ulimit -Sn; ls /proc/$$/fd; id -u; grep -E '^(SigBlk|SigIgn|CapEff|CapAmb)' /proc/self/status"
	var outputs [2]string
	for i, marker := range []string{"1", ""} {
		cmd := w.shell("bash", command)
		cmd.Args = []string{"bash", "-c", `ulimit -Sn 500; trap '' HUP; ` + confine.Marker + `=` + marker + ` exec bash -c "$0"`, command}
		cmd.Env = append(cmd.Env, confine.Marker+"=1")
		out, err := cmd.CombinedOutput()
		ok(t, err)
		outputs[i] = string(out)
	}
	if !strings.HasPrefix(outputs[0], "500\n") || outputs[0] != outputs[1] {
		t.Errorf("unconfined:\n%s\nconfined:\n%s", outputs[0], outputs[1])
	}
}

func TestOnlyAFileThatIsGoneMayLackItsDecoy(t *testing.T) {
	w := newWorkstation(t)
	first, second := w.shell("bash", "rev .env"), w.shell("bash", "rev ~/.npmrc")
	w.sh("rm -r data ../.aws")
	if out, err := first.CombinedOutput(); err != nil || !strings.Contains(string(out), reversed("heeler-decoy")) {
		t.Errorf("%v: %s", err, out)
	}
	w.sh("rm ../state/confine/checkouts/*/decoys/*")
	if out, _ := second.CombinedOutput(); second.ProcessState.ExitCode() != 126 || !strings.Contains(string(out), "cannot mount over "+w.root+"/.env: no such file") {
		t.Errorf("%v: %s", second.ProcessState, out)
	}
}

func TestTheCommandDiesWithHeeler(t *testing.T) {
	for _, asRoot := range []bool{false, true} {
		w := newWorkstation(t)
		w.asRoot = asRoot
		w.run("echo $$ >pid; kill -9 $PPID; for i in $(seq 2000); do sleep 0.05; done")
		eventually(t, func() bool { return ended(w.sh("cat pid")) })
	}
}

func ended(pid string) bool {
	stat, err := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/stat")
	return err != nil || strings.Contains(string(stat), ") Z ")
}
