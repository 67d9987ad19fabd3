package guard_test

import (
	"slices"
	"testing"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// What `heeler upgrade` announces is what happens.
func TestEachAnnouncedChangeHappens(t *testing.T) {
	now := newBench2(t)
	now.Write(t, "terraform.tfstate", `{"password": "decoy"}`)
	before := *now
	before.Policy = parsePolicy(t, now.Root, "")
	rank := func(b *bench, script string) int {
		return slices.Index([]action.Decision{action.Pass, action.Ask, action.Deny}, b.shell(script).Decision())
	}
	for _, c := range now.Policy.Changes(before.Policy) {
		if moved := rank(now, c.Example) - rank(&before, c.Example); c.Example != "" && (moved == 0 || moved < 0 != c.Looser) {
			t.Errorf("%s: %s\nwas %s, is %s", c.Rule, c.Example, summary(before.shell(c.Example)), summary(now.shell(c.Example)))
		}
	}
}

func TestPresetsUnderVersion2(t *testing.T) {
	b := newBench2(t)
	for presets, cases := range map[string]map[string]string{
		`"regulated"`: {
			"git push origin HEAD:feature": "deny git-push", "git push": "deny git-push", "git push --dry-run": "pass",
			"curl https://example.com": "deny network-tools", "ssh example.com": "deny network-tools", "curl localhost:3000": "pass",
			"echo x >> .github/workflows/ci.yml": "deny ci-config", "echo x >> src/app.js": "ask every-write", "rm README.md": "ask every-write",
			"env": "deny environment-dump", "docker compose down -v": "ask containers",
		},
		`"regulated", "pull-requests"`: {"git push origin HEAD:feature": "pass", "git push origin main": "deny git-push"},
		`"pull-requests"`:              {"git push origin HEAD:feature": "pass", "git push origin main": "ask git-push"},
		`"infrastructure", "go"`: {
			"pulumi destroy": "ask cloud", "cdk deploy": "ask cloud", "helmfile apply": "ask cloud", "argocd app delete a": "ask cloud",
			"aws cloudformation deploy": "ask cloud", "echo x > Chart.lock": "deny lockfiles", "git restore Chart.lock": "pass",
			"echo x > .golangci.yml": "ask ci-config", "cat .vault_pass": "deny secret-files",
		},
	} {
		var err error
		if b.Policy, err = policy.Parse(b.Root, []byte("version = 2\npresets = ["+presets+"]")); err != nil {
			t.Fatal(err)
		}
		t.Run(presets, func(t *testing.T) { b.expect(t, cases) })
	}
}
