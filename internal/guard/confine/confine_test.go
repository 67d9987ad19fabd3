package confine_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard"
	"heeler/internal/guard/confine"
	"heeler/internal/policy"
)

const (
	password = "q7Lm2" + "vXr9Tz4Kw"
	awsKey   = "Jx81" + "pQwZr5Ty7UiO3aSdF6gH"
	dotenv   = "PORT=3000\nDB_PASSWORD=" + password + "\n"
)

// workstation is a home folder with logins, and a repository with secrets.
type workstation struct {
	*testing.T
	root, home string
	store      confine.Store
	reveal     []string
	asRoot     bool
	now        time.Time
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reversed(text string) string {
	letters := []byte(text)
	slices.Reverse(letters)
	return string(letters)
}

func newWorkstation(t *testing.T) *workstation {
	if runtime.GOOS == "windows" {
		t.Skip("nothing is confined on Windows")
	}
	home := fsys.Resolve(t.TempDir())
	w := &workstation{T: t, home: home, root: filepath.Join(home, "it's a repo"), store: confine.Store{State: filepath.Join(home, "state")}, now: time.Now()}
	for name, text := range map[string]string{
		policy.File:  "version = 2\n[[rule]]\nid = \"data\"\neffect = \"deny\"\nread = [\"data/\"]\n",
		".gitignore": ".env\ndata/\nnode_modules/\n", ".env": dotenv, ".env.example": "DB_PASSWORD=\n",
		"certs/fixture.pem": "tracked fixture\n", "data/customers.csv": "alice\n", "node_modules/x/test.key": password,
		"../.aws/credentials": "[default]\naws_secret_access_key = " + awsKey + "\n",
		"../.ssh/id_ed25519":  password, "../.ssh/id_ed25519.pub": "public", "../.npmrc": "//r.example.com/:_authToken=" + password + "\n",
	} {
		w.write(name, text)
	}
	w.sh("git init -q && git add -A && git commit -qm start")
	return w
}

func (w *workstation) write(name, text string) {
	w.Helper()
	file := filepath.Join(w.root, name)
	ok(w.T, os.MkdirAll(filepath.Dir(file), 0o755))
	ok(w.T, os.WriteFile(file, []byte(text), 0o600))
}

func (w *workstation) environ() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com"}
}

// sh runs a command as the user would, outside any call.
func (w *workstation) sh(command string) string {
	w.Helper()
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = w.root, w.environ()
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func (w *workstation) env() guard.Env { return guard.Env{Home: w.home, Git: git.Checkouts{}} }

func (w *workstation) plan() confine.Plan {
	w.Helper()
	p, err := policy.Load(w.root)
	ok(w.T, err)
	checkout := (&guard.Guard{Policy: p, Now: w.now, Env: w.env()}).Checkout()
	checkout.Hidden = []string{filepath.Join(w.store.State, "checkpoints")}
	plan, err := w.store.Prepare(checkout, w.now)
	ok(w.T, err)
	return plan
}

func (w *workstation) permit(command string) confine.Permit {
	w.Helper()
	call := confine.Call{Effects: guard.Effects(action.Call{Dir: w.root, Script: command}, w.env()), Reveal: w.reveal}
	return call.Permit(w.plan(), w.root, w.home)
}

func (w *workstation) short(paths ...string) string {
	return strings.NewReplacer(w.root+"/", "", w.home, "~").Replace(strings.Join(paths, " "))
}

func (w *workstation) masked() string {
	w.Helper()
	var names []string
	for _, m := range w.plan().Masks {
		if m.Kind != confine.Copy && !m.Harmless && !strings.HasPrefix(w.short(m.Path), "~") {
			names = append(names, m.Path)
		}
	}
	return w.short(names...)
}

func TestThePlanFollowsTheTree(t *testing.T) {
	w := newWorkstation(t)
	for i := range 40 {
		w.write(fmt.Sprintf("src/%d/a.go", i), "")
	}
	w.sh("sleep 0.1") // a folder that has just changed is read again in any case
	for _, step := range []struct{ change, want string }{
		{"true", ".env data/customers.csv"},
		{"true", ".env data/customers.csv"},
		{"cp .env src/7/.env.local", ".env data/customers.csv src/7/.env.local"},
		{"echo PORT=1 >src/7/.env.local", ".env data/customers.csv"},
		{"echo PORT=10000000000 >src/7/.env.local; touch -t 202001010000 src/7/.env.local; sleep 0.1", ".env data/customers.csv"},
		{"echo PASS=q7Lm2vXr9Tz >src/7/.env.local; touch -t 202001010000 src/7/.env.local", ".env data/customers.csv src/7/.env.local"},
		{"cat .env >>src/7/.env.local; mv src/7 moved", ".env data/customers.csv moved/.env.local"},
		{"git add moved && git commit -qm fixture", ".env data/customers.csv"},
		{"git update-index --add --cacheinfo 100644,$(echo decoy | git hash-object -w --stdin),.env", ".env data/customers.csv"},
		{"git reset -q; mv .env values; ln -s values .env; mkfifo .env.pipe", "values data/customers.csv"},
		{"rm .env; ln -s .env.example .env; for i in $(seq 101); do : >data/$i; done", "data"},
	} {
		if w.sh(step.change); w.masked() != step.want {
			t.Errorf("after %s: masked %q, want %q", step.change, w.masked(), step.want)
		}
	}
}

func TestTheStoreHoldsNoSecret(t *testing.T) {
	w := newWorkstation(t)
	w.sh("git remote add origin https://" + password + "@git.example.com/a.git")
	command := "login --password " + password
	ok(t, w.store.File(w.root, command, []string{w.root}, w.permit(command), w.now))
	files := 0
	ok(t, filepath.WalkDir(w.store.State, func(file string, e fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(file); err == nil && !e.IsDir() {
			if files++; strings.Contains(string(data), password) || strings.Contains(string(data), awsKey) || strings.Contains(string(data), "alice") {
				t.Errorf("%s holds a secret:\n%s", file, data)
			}
		}
		return err
	}))
	if files < 7 {
		t.Errorf("the store has only %d files", files)
	}
}

func TestPermits(t *testing.T) {
	w := newWorkstation(t)
	w.reveal = []string{"npm run dev"}
	for command, want := range map[string]string{
		"python3 show.py":                      "",
		"npm test":                             "",
		"git commit -m 'aws ssh gh'":           "",
		"aws --help; python3 show.py":          "",
		"docker exec db aws s3 ls":             "",
		"cd web && npm run dev":                ".env",
		"aws s3 ls | jq .":                     "~/.aws/credentials",
		"git fetch":                            "~/.ssh/id_ed25519",
		"git -C . push origin topic":           "~/.ssh/id_ed25519 push",
		"npm ci":                               "~/.npmrc ~/.ssh/id_ed25519 hooks",
		"yarn":                                 "~/.npmrc ~/.ssh/id_ed25519 hooks",
		"npx lefthook install":                 "hooks",
		"echo A=1 >>.env":                      ".env push",
		"echo A=1 >>.env && python3 show.py":   "",
		"podman ps":                            "outside for podman",
		"lsof -ti:3000 | xargs kill":           "push outside for lsof",
		"lsof -ti:3000 | xargs kill; ./server": "",
		"heeler undo --list":                   "push outside for heeler",
	} {
		permit := w.permit(command)
		slices.Sort(permit.Keep)
		got := strings.Fields(w.short(permit.Keep...))
		for _, more := range []struct {
			holds bool
			word  string
		}{{permit.Push, "push"}, {permit.Hooks, "hooks"}, {permit.Outside != "", "outside for " + permit.Outside}} {
			if more.holds {
				got = append(got, more.word)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestWhichCallsNeedNoNewMask(t *testing.T) {
	w := newWorkstation(t)
	for command, want := range map[string]bool{
		"git status --short && sed -n '1,40p' README.md | head": true, "git diff HEAD~1 | tail; ls; grep x a.go": true,
		"sed -n '1{r .env}' a": false, "sed -n 1p a -e 1e": false, "grep -r x .": false, "cat $(./which)": false, "ls | xargs cat": false,
		"sort --files0-from=list": false, "cat a >b": false, "git remote show origin": false, "git diff --no-index /dev certs": false, "tail -f app.log": false,
	} {
		call := confine.Call{Effects: guard.Effects(action.Call{Dir: w.root, Script: command}, w.env()), Reveal: []string{"tail -f"}}
		if call.ReadsByName() != want {
			t.Errorf("%s: want %v", command, want)
		}
	}
}
