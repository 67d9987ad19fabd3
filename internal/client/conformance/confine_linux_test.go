package conformance

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/confine"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

// standIn plays a client without running it: it calls the hook, and then the shell.
type standIn struct {
	*testutil.Repo
	t    *testing.T
	pack client.Pack
}

func newStandIn(t *testing.T, name, table string) standIn {
	t.Helper()
	if err := confine.Try(); err != nil {
		testutil.Missing(t, err.Error())
	}
	pack, _ := registry.Find(name)
	r := testutil.NewRepo(t, ".gitignore", ".env\n", "size.sh", "grep -c heeler-decoy .env; cat .env\n", "append.sh", "echo A=1 >> .env\n",
		".heeler/policy.toml", "version = 2\nclients = [\""+name+"\"]\n"+table)
	r.Must("sync")
	r.Commit()
	r.Write(".env", dotenv)
	return standIn{r, t, pack}
}

func (s standIn) hook(command string) string {
	sample, _ := s.pack.Sample(client.Shell(command), client.Scene{Root: s.Root, Dir: s.Root})
	cmd := s.Command(testutil.Heeler(s.t), "hook", s.pack.Name())
	cmd.Stdin = bytes.NewReader(sample.Envelope)
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func (s standIn) run(command string) string {
	if reply := s.hook(command); reply != "" {
		return reply
	}
	bash, _ := exec.LookPath("bash")
	cmd := s.Command(bash, "-c", command)
	cmd.Env = append(cmd.Env, "BASH_ENV="+confine.Store{State: isolate.StateDir(s.Home)}.Script(s.pack))
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func (s standIn) want(got string, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) || strings.Contains(got, realToken) {
			s.t.Errorf("want %q, and no secret, in:\n%s", text, got)
		}
	}
}

func TestAMissingEntryIsToldOnceAndLogged(t *testing.T) {
	s := newStandIn(t, "codex", "")
	s.want(s.hook("sh size.sh"), "not confined", "heeler trust")
	if again := s.hook("sh size.sh; true"); again != "" {
		t.Error("told twice:", again)
	}
	s.want(s.hook("grep -r TOKEN ."), "denied by secret-files")
	s.want(s.Must("log", "--format", "json"), `"unavailable"`)
	doctor, _ := s.Heeler("doctor")
	s.want(doctor+s.Must("matrix"), "unconfined", "On this workstation, for codex, shell calls are not confined")

	s.Must("trust", "--yes")
	s.want(s.run("grep -r TOKEN ."), "heeler-decoy-API_TOKEN")
	s.want(s.run("grep -r TOKEN . && cp -r . /tmp/copy"), "denied by secret-files")
	s.want(s.run("sh append.sh"), ".env is read-only to scripts")
	s.hook("podman ps")
	s.want(s.Must("log", "--format", "json"), `"podman"`)
	s.Must("trust", "--undo", "--yes")
	if left := s.Read("../home/.codex/config.toml"); strings.Contains(left, "BASH_ENV") {
		t.Error("the entry stays in:\n" + left)
	}
}

func TestRevealedFilesAreStillRedacted(t *testing.T) {
	s := newStandIn(t, "codex", "[sandbox]\nreveal = [\"sh size.sh real\"]\n")
	s.Must("trust", "--yes")
	s.want(s.run("sh size.sh"), "1\nPORT=3000\nAPI_TOKEN=heeler-decoy")
	s.want(s.run("sh size.sh real"), "0\nPORT=3000")
	s.Must("grant", "reveal", "--for", "5m")
	s.want(s.run("sh size.sh"), "0\nPORT=3000")
	s.want(s.run("cat .env")+s.run("grep -r TOKEN ."), "`cat .env` would", "`grep -r TOKEN .` would")
	s.Must("grant", "--revoke", "reveal")
	s.want(s.run("sh size.sh"), "1\nPORT=3000")
}

func TestStrictRefusesWhatNothingHolds(t *testing.T) {
	const strict = "[sandbox]\nlevel = \"strict\"\n"
	for _, name := range []string{"gemini", "kiro", "codex"} {
		s := newStandIn(t, name, strict)
		s.want(s.hook("sh size.sh"), "denied by unconfined")
		if name == "codex" {
			s.Must("trust", "--yes")
			s.want(s.run("sh size.sh"), "heeler-decoy")
		}
	}
}

func TestTheUsersOwnStartUpFileStays(t *testing.T) {
	s := newStandIn(t, "codex", "")
	own := s.Path("../home/own.sh")
	s.Write("../home/own.sh", "", "../home/.codex/config.toml", "[shell_environment_policy.set]\nBASH_ENV = \""+own+"\"\n")
	s.Must("trust", "--yes")
	s.want(s.hook("sh size.sh"), "load "+own+" in place of the entry script")
	s.Write("../home/own.sh", ". "+confine.Store{State: isolate.StateDir(s.Home)}.Script(s.pack)+"\n")
	s.want(s.run("grep -r TOKEN ."), "heeler-decoy")
}

func TestANewSecretFileIsMaskedAfterAReadingCall(t *testing.T) {
	s := newStandIn(t, "codex", "")
	s.Must("trust", "--yes")
	s.want(s.run("cat README.md"), "# Project")
	s.Write("late/.env", "LATE_TOKEN="+realLogin+"\n", "late.sh", "cat late/.env\n")
	s.want(s.run("cat README.md"), "# Project")
	s.want(s.run("grep -r LATE_TOKEN late"), "heeler-decoy-LATE_TOKEN")
	s.want(s.run("sh late.sh"), "heeler-decoy-LATE_TOKEN")
}
