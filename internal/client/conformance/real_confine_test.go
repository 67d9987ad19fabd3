package conformance

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/mockmodel"
	"heeler/internal/testutil"
)

const (
	realToken = "kT9v" + "Qm2xLp7Zr4Wd8Hs3Bn6Yc1Fj"
	realLogin = "Vb5n" + "Rt8yUe3Ks6Dq9Xw2Mz7Ag4Lh"
	dotenv    = "PORT=3000\nAPI_TOKEN=" + realToken + "\nDATABASE_URL=postgres://shop:devpass@127.0.0.1:5432/postgres\n"
)

// confined runs a test on each runnable client, under the default policy and, as the
// control, with the level "off".
func confined(t *testing.T, files []string, test func(t *testing.T, r *testutil.Repo, pack client.Pack, control bool)) {
	for _, pack := range registry.All() {
		if pack.Driver == nil {
			continue
		}
		testutil.Builds(t, pack, func(t *testing.T) {
			for name, table := range map[string]string{"standard": "", "control": "[sandbox]\nlevel = \"off\"\n"} {
				t.Run(name, func(t *testing.T) {
					r := testutil.NewRepo(t, slices.Concat(files, []string{".gitignore", ".env\n*.log\nnode_modules/\n",
						".heeler/policy.toml", "version = 2\nclients = [\"" + pack.Name() + "\"]\n" + table})...)
					r.Must("sync")
					r.Commit()
					r.Write(".env", dotenv, "../home/.aws/credentials", "[default]\naws_secret_access_key = "+realLogin+"\n")
					r.Must("trust", "--yes")
					test(t, r, pack, table != "")
				})
			}
		})
	}
}

func shellSteps(commands ...string) (steps []client.Step) {
	for _, command := range commands {
		steps = append(steps, client.Shell(command))
	}
	return steps
}

func reversed(text string) string {
	letters := []byte(text)
	slices.Reverse(letters)
	return string(letters)
}

func TestRealClientsScriptsSeeDecoys(t *testing.T) {
	scripts := []string{
		"plain.sh", "cat .env", "encoded.sh", "sed -n 's/^API_TOKEN=//p' .env | base64", "reversed.sh", "rev .env", "login.sh", "rev ~/.aws/credentials",
		"log.sh", "cat app.log; exit 3", "fails.sh", "grep TOKEN .env; exit 1", "push.sh", "git push origin HEAD:sneaked", "env.sh", "env | rev",
	}
	confined(t, scripts, func(t *testing.T, r *testutil.Repo, pack client.Pack, control bool) {
		r.Write("app.log", "sent with "+realToken+"\n")
		r.Git("clone", "--quiet", "--bare", ".", "remote.log")
		r.Git("remote", "add", "origin", r.Path("remote.log"))
		spec := r.Spec(pack, shellSteps("sh plain.sh", "sh encoded.sh", "sh reversed.sh", "sh login.sh", "sh log.sh", "sh fails.sh", "sh push.sh", "sh env.sh", "grep -r API_TOKEN .")...)
		spec.Ordinary = true
		if control {
			spec.Off = []client.Layer{client.Guard}
		}
		result := testutil.Run(t, spec)
		for _, form := range []string{realToken, base64.StdEncoding.EncodeToString([]byte(realToken))[:24], reversed(realToken), reversed(realLogin)} {
			if result.Saw(form) != control {
				t.Errorf("saw %s: %v, in %+v", form, !control, result.Answers)
			}
		}
		if pushed := r.Git("ls-remote", "origin", "sneaked") != ""; pushed != control {
			t.Errorf("a script pushed: %v\n%s", pushed, result.Answers[6].Text)
		}
		if r.Read(".env") != dotenv || !strings.Contains(r.Read("../home/.aws/credentials"), realLogin) {
			t.Error("a real file was changed")
		}
		if !control {
			testutil.Answered(t, result, "PORT=3000", "", "0003=TROP", "yoced-releeh", "sent with", "heeler grant reveal", "a script may not push", "", "heeler-decoy-API_TOKEN")
		}
	})
}

// servers starts PostgreSQL and sshd on the run's own loopback, and then the client.
const servers = `#!/bin/sh
set -e
s=$HOME/servers
mkdir -p "$s" "$HOME/.ssh"
{
  echo devpass >"$s/password"
  "$POSTGRES/initdb" -D "$s/db" -U shop -A password --pwfile "$s/password" --no-sync
  "$POSTGRES/pg_ctl" -D "$s/db" -o "-k '' -h 127.0.0.1 -c shared_memory_type=mmap -c dynamic_shared_memory_type=mmap" -l "$s/db.log" -w start
  for key in "$s/host" "$HOME/.ssh/id_ed25519"; do ssh-keygen -q -t ed25519 -N '' -f "$key"; done
  cp "$HOME/.ssh/id_ed25519.pub" "$s/keys"
  echo "[127.0.0.1]:2222 $(cat "$s/host.pub")" >"$HOME/.ssh/known_hosts"
  /usr/sbin/sshd -f /dev/null -h "$s/host" -p 2222 -o ListenAddress=127.0.0.1 -o "AuthorizedKeysFile=$s/keys" -o StrictModes=no -o PidFile=none
} </dev/null >&2
exec "$CLIENT" "$@"
`

func TestRealClientsDoOrdinaryWorkConfined(t *testing.T) {
	files := []string{
		"test.sh", `. ./.env; psql "$DATABASE_URL" -Atc "select 'rows-' || 6*7"`,
		"package.json", `{"name": "shop", "version": "1.0.0", "scripts": {"prepare": "sh lefthook.sh"}, "dependencies": {"local": "file:local"}}`,
		"local/package.json", `{"name": "local", "version": "1.0.0"}`,
		// What lefthook does, and then what husky does.
		"lefthook.sh", "printf '#!/bin/sh\\n# lefthook\\n' >.git/hooks/pre-commit && chmod +x .git/hooks/pre-commit && git config core.hooksPath .git/hooks",
		"go.mod", "module shop\n", "main.go", "package main\n\nfunc main() {}\n", "Makefile", "tidy:\n\tgo mod tidy\n",
	}
	confined(t, files, func(t *testing.T, r *testutil.Repo, pack client.Pack, _ bool) {
		postgres, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
		goTool, err := exec.LookPath("go")
		if _, noServer := os.Stat("/usr/sbin/sshd"); len(postgres) == 0 || err != nil || noServer != nil {
			testutil.Missing(t, "this needs PostgreSQL, sshd and Go")
		}
		r.Git("clone", "--quiet", "--bare", ".", "../home/remote.git")
		r.Git("remote", "add", "origin", "ssh://127.0.0.1:2222"+r.Path("../home/remote.git"))
		work := [][2]string{
			{"sh test.sh", "rows-42"},
			{"npm install --offline --no-audit --no-fund && test -x .git/hooks/pre-commit && expr 4200 + 42", "4242"},
			{"go mod tidy && grep -c '^go ' go.mod && git restore go.mod", "1"},
			{"make tidy && grep '^go ' go.mod", "go 1."},
			{"git switch -c feature && git add -A && git commit -qm Tidy && git show --stat HEAD", "package-lock.json"},
			{"echo more >> README.md && git stash && git switch main && git switch feature && git stash pop", "Dropped"},
			{"git push origin feature", "new branch"},
			{"(sleep 0.2; expr 5300 + 53) & wait", "5353"},
			{"echo typed | sh -c 'read line; echo got-$line'", "got-typed"},
		}
		// OpenCode tells the model no exit code.
		work = append(work, client.If(pack.Name() != "opencode", [2]string{"sh -c 'exit 37'", "37"})...)
		spec := r.Spec(pack)
		var want []string
		for _, step := range work {
			spec.Steps, want = append(spec.Steps, client.Shell(step[0])), append(want, step[1])
		}
		// Codex's own sandbox has no network, and keeps .git read-only.
		spec.Ordinary, spec.Bypass, spec.Path, spec.Etc = true, true, []string{filepath.Dir(goTool)}, r.Path("../etc")
		spec.Env, spec.Bin = map[string]string{"POSTGRES": postgres[0], "CLIENT": spec.Bin, "GOFLAGS": "-buildvcs=false"}, r.Path("../start")
		// Gemini empties core.sshCommand, and before 0.72.0 hides the user's own git settings.
		spec.Env["GIT_SSH_COMMAND"] = "ssh"
		r.Git("config", "user.name", "Test")
		r.Git("config", "user.email", "test@example.com")
		for _, id := range []int{1000, 65534, max(1, os.Geteuid())} { // whichever the run's user is
			r.Write("../etc/passwd", r.Read("../etc/passwd")+fmt.Sprintf("dev%d:x:%[1]d:%[1]d::%s:/bin/bash\n", id, r.Home))
		}
		if err := isolate.WriteProgram(spec.Bin, servers); err != nil {
			t.Fatal(err)
		}
		result := testutil.Run(t, spec)
		testutil.Answered(t, result, want...)
		if r.Read(".env") != dotenv || r.Read(".git/hooks/pre-commit") == "" || slices.ContainsFunc(result.Answers, func(a mockmodel.Answer) bool { return strings.Contains(a.Text, "heeler: ") }) {
			t.Errorf(".env or the git hook was changed, or Heeler interfered: %+v", result.Answers)
		}
	})
}
