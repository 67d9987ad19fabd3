package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/guard"
	"heeler/internal/guard/state"
)

const approved = "reason = \"Needed.\"\napproved_by = \"Lead\"\nexpires = 2027-06-30\n"

func exception(id, rule, effect, narrowing string) string {
	return "[[exception]]\nid = \"" + id + "\"\nrule = \"" + rule + "\"\neffect = \"" + effect + "\"\n" + narrowing + "\n" + approved
}

func TestProjectRules(t *testing.T) {
	b := newBench(t, `
[[rule]]
id = "dumps"
effect = "deny"
read = ["data/dumps/**"]
except = ["data/dumps/README.md"]
[[rule]]
id = "deploy"
effect = "deny"
run = ["make deploy", "flyctl deploy", "kubectl --context prod"]
[[rule]]
id = "vendored"
effect = "ask"
write = ["vendor/keep/**"]
[[rule]]
id = "no-paste"
effect = "deny"
fetch = ["*.paste.example"]
`)
	b.Write(t, "data/dumps/a.sql", "")
	b.Write(t, "data/dumps/README.md", "")
	b.Write(t, "vendor/keep/a.go", "")
	b.expect(t, map[string]string{
		"cat data/dumps/a.sql":                       "deny dumps",
		"cat data/dumps/README.md":                   "pass",
		"cat /srv/data/dumps/a.sql":                  "pass",
		"rg x":                                       "deny dumps",
		"rg x -g '*.md' data":                        "pass",
		"make -j4 build deploy":                      "deny deploy",
		"make -C deploy":                             "pass",
		"flyctl --app x deploy":                      "deny deploy",
		"flyctl deploy --help":                       "pass",
		"flyctl logs deploy":                         "pass",
		"kubectl get pods --context=prod":            "deny deploy",
		"kubectl get pods --context dev":             "pass",
		"rm -rf vendor":                              "ask vendored",
		"rm -rf vendor && git push":                  "deny git-push",
		`node -e "fetch('https://a.paste.example')"`: "deny no-paste",
	})
}

func TestRunPatternsMeanWhatTheySay(t *testing.T) {
	b := newBench(t, `rule = [
  {id = "a", effect = "deny", run = ["rm -rf", "./ship.sh", "python manage.py migrate", "npm run ship", "docker compose down -v", "tool -xy"]},
  {id = "b", effect = "deny", run = ["make deploy-*"], except = ["make deploy-local"]},
]
`+exception("c", "git-push", "allow", `run = ["git push origin feat/*", "git push fork"]`))
	b.expect(t, map[string]string{
		"rm -fr build": "deny a", "rm --recursive -f build": "deny a", "rm -r build": "pass", "tool -y -x": "deny a", "tool -x": "pass",
		"bash ship.sh": "deny a", "sh ./ship.sh now": "deny a", "cat ship.sh": "pass", "bash -n ship.sh": "pass",
		"python3.12 ./manage.py migrate": "deny a", "python3 manage.py check": "pass",
		"npm run-script ship": "deny a", "docker compose down --volumes": "deny a", "docker compose down": "pass",
		"make deploy-local": "pass", "make test deploy-local": "pass", "make deploy-local deploy-prod": "deny b",
		"git push -u origin feat/a": "pass", "git push fork a b": "pass",
		"git push origin feat/a main": "deny git-push", "git push origin feat/a:main": "deny git-push",
		"git push -f origin feat/a": "deny git-push", "git push fork +a": "deny git-push",
	})
}

func TestExceptions(t *testing.T) {
	b := newBench(t, exception("a", "git-push", "ask", "")+
		exception("b", "secret-files", "allow", `read = ["config/*.key", "notes.lnk"]`)+
		exception("c", "publish", "allow", `run = ["docker push"]`)+
		exception("d", "network-tools", "allow", `fetch = ["example.com"]`)+
		exception("e", "wide-delete", "allow", `write = ["~/.cache/**"]`))
	b.expect(t, map[string]string{
		"git push":                   "ask git-push",
		"cat config/server.key":      "pass",
		"grep -r x config":           "pass",
		"rm config/server.key":       "pass",
		"cat notes.lnk":              "deny secret-files",
		"docker push a":              "pass",
		"npm publish":                "deny publish",
		"curl example.com":           "pass",
		"curl example.com other.org": "deny network-tools",
		"rm -rf ~/.cache/pip":        "pass",
		"rm -rf ~/work":              "deny wide-delete",
	})
	if got := b.Secrets([]string{"config/server.key", "services/api/.env", ".env.example", "notes.lnk", "secrets/a/b"}); strings.Join(got, " ") != "services/api/.env secrets/a/b" {
		t.Error("Secret does not follow secret-files and its exception")
	}

	b.Now = b.Now.AddDate(1, 0, 0)
	b.expect(t, map[string]string{"git push": "deny git-push", "cat config/server.key": "deny secret-files"})
}

func TestGrants(t *testing.T) {
	b := newBench(t, exception("a", "git-push", "ask", ""))
	b.State.Grants = []state.Grant{
		{Rule: "git-push"}, {Rule: "lockfiles"}, {Rule: "ci-config", Paths: []string{".github/workflows/ci.yml"}},
	}
	b.expect(t, map[string]string{
		"git push":                          "pass",
		"echo > go.sum":                     "deny lockfiles",
		"echo > .github/workflows/ci.yml":   "pass",
		"echo > .github/workflows/more.yml": "ask ci-config",
		"git reset --hard":                  "ask git-destructive",
	})
}

func TestStopsListEveryRuleStrictestFirst(t *testing.T) {
	b := newBench(t, "")
	var got []string
	for _, stop := range guard.Strictest(b.shell("git reset --hard; cat .env"), b.shell("sudo ls; cat .env")).Stops {
		got = append(got, stop.Rule)
	}
	if want := "secret-files privilege git-destructive"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestMessages(t *testing.T) {
	b := newBench(t, "")
	for script, want := range map[string]string{
		"ls; grep -r TOKEN services":           "`grep -r TOKEN services` would read services/api/.env",
		"cat notes.lnk":                        "`cat notes.lnk` would read notes.lnk, which is .env",
		"bash -c 'git -C . push'":              "the call would run `git -C . push`",
		"env A=1 git push":                     "`env A=1 git push` would run git push",
		"rm -rf .":                             "`rm -rf .` would delete the project's root",
		`rm -rf "$X"/`:                         "`rm -rf \"$X\"/` would delete a folder whose path is not known before it runs",
		"curl -u me:hunter2 example.com":       "`curl -u me:[redacted] example.com` would contact example.com",
		"git push https://me:hunter2@host/a":   "the call would run `git push https://me:[redacted]@host/a`",
		"cat .env '\x1b[2J'":                   "`cat .env ' [2J'` would read .env",
		"cat .env " + strings.Repeat("x", 999): "`cat .env " + strings.Repeat("x", 151) + " ...` would read .env",
	} {
		if v := b.shell(script); !strings.Contains(causes(v)+"\n", ": "+want+"\n") {
			t.Errorf("%.60s\nwant %s, got %s", script, want, causes(v))
		}
	}
}

func TestRecursiveReadOffersAFormThatPasses(t *testing.T) {
	b := newBench(t, "")
	if instead := b.shell("grep -r TOKEN .").Stops[0].Instead; !strings.Contains(instead, "plain rg") {
		t.Errorf("no other form in %q", instead)
	}
	b.Write(t, "src/test.pem", "")
	if instead := b.shell("rg TOKEN").Stops[0].Instead; !strings.Contains(instead, "-g '!test.pem'") {
		t.Errorf("no other form in %q", instead)
	}
	b.expect(t, map[string]string{"rg TOKEN -g '!test.pem'": "pass", "grep -r TOKEN src --exclude='test.pem'": "pass"})
}

func TestFoldersWithProtectedFiles(t *testing.T) {
	b := newBench(t, "")
	for _, name := range []string{
		"node_modules/x/package-lock.json", "node_modules/x/test.pem", "web/yarn.lock", "pkg/.heeler/policy.toml",
		"internal/secrets/store.go", "py/.env/bin/activate", "template/AGENTS.md", ".claude/worktrees/a/.heeler/policy.toml",
	} {
		b.Write(t, name, "")
	}
	b.expect(t, map[string]string{
		"rm -rf node_modules":              "pass",
		"rm -rf node_modules/x":            "pass",
		"rm -rf web":                       "deny lockfiles",
		"mv pkg lib":                       "deny own-files",
		"rm -rf py/.env":                   "pass",
		". py/.env/bin/activate":           "pass",
		"grep -r x internal/secrets":       "pass",
		"git diff -- internal/secrets":     "pass",
		"mv internal/secrets vault":        "pass",
		"cp -r template/. .":               "deny own-files",
		"cp -r template docs":              "pass",
		"rm -rf .claude/worktrees/a":       "pass",
		"echo > web/.claude/settings.json": "deny own-files",
		"echo > web/opencode.json":         "deny own-files",
		"touch web/.opencode/plugins/a.js": "deny own-files",
	})
}

func TestAccentsMatchInEitherSpelling(t *testing.T) {
	b := newBench(t, "[[rule]]\nid = \"data\"\neffect = \"deny\"\nread = [\"donn\u00e9es/\", \"cle\u0301s/\"]\n")
	b.Write(t, "a/donne\u0301es/x", "")
	b.expect(t, map[string]string{"cat a/donne\u0301es/x": "deny data", "grep -r x a": "deny data", "cat CL\u00c9S/x": "deny data", "cat donnees/x": "pass"})
}

func TestOwnPlaces(t *testing.T) {
	b := newBench(t, "")
	b.Env.Own = []string{filepath.Join(b.Home, "go/bin/heeler"), filepath.Join(b.Home, "state/heeler")}
	b.Env.Moved = []guard.Moved{{Dir: filepath.Join(b.Home, "codex"), Usual: ".codex"}}
	b.Policy.Extends = []string{"vendor/org.toml"}
	b.Write(t, "vendor/org.toml", "")
	b.expect(t, map[string]string{
		"cp /bin/true ~/go/bin/heeler":     "deny own-files",
		"rm ~/state/heeler/a/mode.json":    "deny own-files",
		"echo > ~/codex/config.toml":       "deny own-files",
		"cat ~/codex/auth.json":            "deny secret-files",
		"echo > ~/codex/plans/a.md":        "pass",
		"echo > vendor/org.toml":           "deny own-files",
		"rm -rf vendor":                    "deny own-files",
		"cp /bin/true ~/go/bin/other-tool": "pass",
	})
}

func TestLinks(t *testing.T) {
	b := newBench(t, "")
	for link, target := range map[string]string{
		"dangling": "AGENTS.override.md", "out": b.Home, "loop": "loop", "docs/api": "../services/api", "chain": "notes.lnk",
	} {
		if err := os.Symlink(target, filepath.Join(b.Root, link)); err != nil {
			t.Fatal(err)
		}
	}
	b.expect(t, map[string]string{
		"echo > dangling":                 "deny own-files",
		"rm dangling":                     "pass",
		"rm -rf out":                      "pass",
		"rm -rf out/":                     "deny wide-delete",
		"cat out/.aws/credentials":        "deny secret-files",
		"cat loop":                        "pass",
		"cat chain":                       "deny secret-files",
		"grep -r x docs":                  "pass",
		"grep -R x docs":                  "deny secret-files",
		"echo > docs/api/../../AGENTS.md": "deny own-files",
	})
}

func TestGitCannotBePointedAtOtherSettings(t *testing.T) {
	b := newBench(t, "")
	for _, git := range []string{".git/", "~/main/.git/"} {
		for _, file := range []string{"commondir", "worktrees/w/commondir", "worktrees/w/config.worktree", "modules/a/config", "modules/a/hooks/pre-commit"} {
			b.expect(t, map[string]string{"echo x > " + git + file: "deny own-files"})
		}
		b.expect(t, map[string]string{"echo x > " + git + "hooks/refs/a": "deny own-files"})
		b.expect(t, map[string]string{"cat " + git + "commondir": "pass", "rm " + git + "index.lock": "pass"})
	}
}
