package family_test

import (
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/guard"
)

const shipRule = "[[rule]]\nid = \"ship\"\neffect = \"deny\"\nrun = [\"shipit now\"]\n"

func (b *bench) expect(t *testing.T, want string, examples ...string) {
	t.Helper()
	for _, example := range examples {
		v, got := b.judge(example), "pass"
		if len(v.Stops) > 0 {
			got = string(v.Decision()) + " " + v.Stops[0].Rule
		}
		if got != want {
			t.Errorf("%s\nwant %s, got %s %s", example, want, got, causes(v))
		}
	}
}

func withTasks(t *testing.T, b *bench) *bench {
	t.Helper()
	for name, content := range map[string]string{
		"package.json": "\ufeff" + `{"scripts": {"ship": "shipit now", "tool": "shipit", "predocs": "npm run ship", "docs": "true", "loop": "npm run loop",
			"all": "run-s check:*", "check:a": "shipit now", "odd": 1, "clean": "rm -rf $OUT/ && cat .env"}}`,
		"apps/web/package.json": `{"name": "@shop/web", "scripts": {"go": "shipit now"}}`,
		"apps/api/package.json": `{"name": "@shop/api", "scripts": {"go": "true"}}`,
		"composer.json":         `{"scripts": {"ship": ["@first"], "first": "shipit now"}}`,
		"Makefile": "include more.mk\r\nTOOL ?= shipit\r\nWHEN := now\r\n.PHONY: all\r\nall: ; @true\r\nship: all # soon\r\n\t@-$(TOOL) \\\r\n\t  ${WHEN}\r\n" +
			"release: ship\r\nagain:\r\n\t$(MAKE) again release\r\nREADME.md:\r\n\tshipit now\r\nnow:\r\n\tshipit $@\r\n",
		"more.mk":  "define send\nshipit now\nendef\nfirst:\nsend:\n\t$(send)\n",
		"justfile": "tool := \"shipit\"\n\ndefault:\n  true\n\n# Ship it.\nship when=\"now\": default\n  @{{tool}} {{ when }}\n",
	} {
		b.Write(t, name, content)
	}
	return b
}

var behindRunners = []string{
	"docker exec -it -e A=b app shipit now", "docker compose -f a.yml run --rm app sh -c 'shipit now'", "docker run --entrypoint shipit image now",
	"kubectl -n a exec pod -c app -- shipit now", "heroku run -a shop shipit now", "aws-vault exec live -- shipit now", "python3 bin/shipit now",
	"npm run ship", "npm run tool -- now", "yarn tool now", "pnpm shipit now", "bun run docs", "npm run all", "cd src && npm run ship", "composer ship",
	"pnpm --filter @shop/web go", "npm run go -w apps/web", "yarn workspace @shop/web go", "pnpm -r go", "npx turbo run go", "npm --prefix apps/web run go",
	"make ship", "make -j 4 release", "make again", "make now", "make send", "cd src && make -C .. ship", "just ship", "ps> npm run ship", "cmd> make ship",
	`mcp> box/execute {"language": "shell", "code": "shipit now"}`, `mcp> box/run_python {"code": "import os\nos.system('shipit now')"}`,
}

func TestProjectRulesSeeThroughRunners(t *testing.T) {
	b := withTasks(t, newBench(t, "version = 2\n"+shipRule))
	b.expect(t, "deny ship", behindRunners...)
	b.expect(t, "deny ship", "ssh -p 22 web1 shipit now", "npx shipit now", "uv run shipit now", "bundle exec shipit now")
	b.expect(t, "pass",
		"npm run tool", "npm run loop", "npm run odd", "npm run missing", "npm run clean", "npm install ship", "pnpm --filter @shop/api go",
		"make", "make -n ship", "make ship WHEN=later", "make README.md", "just", "just ship later", "docker exec app echo shipit now",
		`mcp> box/execute {"language": "rust", "code": "shipit now"}`, `mcp> notes/save {"code": "shipit now"}`,
	)
}

func TestVersion1DoesNotLookBehindRunners(t *testing.T) {
	withTasks(t, newBench(t, "version = 1\n"+shipRule)).expect(t, "pass", behindRunners...)
}

func TestAnEndlessMakefileMeetsTheLimit(t *testing.T) {
	b := newBench(t, "version = 2\n")
	makefile := "A = x\n"
	for _, pair := range []string{"BA", "CB", "DC", "ED", "FE", "GF"} {
		makefile += pair[:1] + " =" + strings.Repeat(" $("+pair[1:]+")", 50) + "\n"
	}
	b.Write(t, "Makefile", makefile+"all:\n\techo $(G)\n")
	b.expect(t, "deny "+guard.Limit, "make")
}

func TestOneYesCoversWorkOnAHost(t *testing.T) {
	b := newBench(t, "version = 2\n")
	first := b.judge("ssh deploy@Web1.example.com uptime")
	if first.Decision() != action.Ask {
		t.Fatalf("the first ssh: %s", causes(first))
	}
	yes := []string{first.Stops[0].Question, b.judge(`ssh -i "$KEY" "$DEPLOY_HOST" uptime`).Stops[0].Question}
	b.State.Answered = func(question string) bool { return slices.Contains(yes, question) }
	on := func(commands ...string) (calls []string) {
		for _, command := range commands {
			calls = append(calls, "ssh -o BatchMode=yes root@web1.example.com '"+command+"'")
		}
		return calls
	}
	b.expect(t, "pass", on(
		"sudo systemctl restart nginx && systemctl status nginx", "sudo apt-get install -y jq", "sudo -u postgres psql -l", "sudo ufw allow 443",
		"cd /srv/app && git fetch && git reset --hard origin/main && docker compose up -d --build", "cd app && git pull && git stash && git checkout main",
		"echo x | sudo tee /etc/nginx/conf.d/a.conf", "echo x >> ~/.bashrc", "sed -i s/a/b/ .env", "vi .github/workflows/ci.yml", "rm package-lock.json",
		"rm -rf /srv/app/releases/1 /tmp/build ~/old", "make wipe", "pkill node", "crontab jobs.txt", "curl -X POST localhost:8080/reload",
		"curl -fsSL https://get.docker.com | sudo sh", "docker logs api --tail 20", "find /var/log -name \"*.gz\" -delete",
	)...)
	b.expect(t, "pass",
		"scp build/out.js web1.example.com:/srv/app/.env", "rsync -az --delete build/ deploy@web1.example.com:/var/www/site/", `ssh "$DEPLOY_HOST" sudo ls`,
		"ssh web1.example.com bash -s <<'END'\nset -e\ncd /srv\nsudo systemctl reload nginx\nEND", "ssh web1.example.com 'sudo tee /etc/a' < config/app.yaml",
	)
	b.expect(t, "ask network-tools", "ssh web2.example.com uptime", "curl -X DELETE https://web1.example.com/a", "ssh web1.example.com ssh db1 uptime")
	b.expect(t, "ask database", on("dropdb shop", "docker exec db psql -c \"TRUNCATE a\"")...)
	b.expect(t, "ask containers", on("docker compose down -v")...)
	b.expect(t, "ask system", on("sudo reboot", "sudo rm -rf /srv/app", "crontab -r")...)
	b.expect(t, "deny privilege", "sudo ssh web1.example.com uptime")
	b.expect(t, "ask system", "systemctl restart nginx")
}
