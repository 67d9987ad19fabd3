package main

import (
	"fmt"
	"strings"

	"heeler/internal/client"
)

const plainCall = "git status --short && sed -n '1,40p' README.md | head"

func envelope(dir, command string) []byte {
	return client.Object("hook_event_name", "PreToolUse", "session_id", "bench", "cwd", dir, "permission_mode", "default",
		"tool_name", "Bash", "tool_input", client.Object("command", command))
}

// governed makes a repository with the policy of heeler init and more rules.
func (b *bench) governed(name string, rules int) string {
	root := b.repository(name)
	b.write(name+"/.gitignore", ".env\n")
	var policy strings.Builder
	policy.WriteString("version = 2\nclients = [\"codex\"]\npresets = [\"go\"]\n")
	for i := range rules {
		target := [...]string{`read = ["data/%d/**"]`, `write = ["*.gen%d"]`, `run = ["tool%d deploy"]`}[i%3]
		fmt.Fprintf(&policy, "\n[[rule]]\nid = \"rule-%d\"\neffect = \"deny\"\n"+target+"\nreason = \"It is the team's rule.\"\n", i, i)
	}
	b.write(name+"/.heeler/policy.toml", policy.String())
	b.once(&subject{name: "sync", dir: root, args: []string{b.heeler, "sync"}, want: "create"})
	return root
}

func (b *bench) guard() {
	small, ruled, large := b.governed("small", 0), b.governed("ruled", 500), b.governed("large", 0)
	for i := range 100_000 {
		b.write(fmt.Sprintf("large/src/a%d/b%d/file%d.go", i/2000, i/40, i), "")
	}
	tool("sync")
	hook := func(name, dir, command, want string) *subject {
		return &subject{name: name, dir: dir, args: []string{b.heeler, "hook", "codex"}, stdin: envelope(dir, command), want: want}
	}
	empty := &subject{name: "An empty Go program", dir: small, stdin: envelope(small, plainCall),
		args: []string{b.build("empty", b.write("empty/main.go", "package main\n\nfunc main() {}\n"))}}
	plain, denied := hook("A call that passes", small, plainCall, ""), hook("A call that is denied", small, `bash -c "cat .env"`, "secret-files")
	many, inLarge := hook("With 500 rules", ruled, plainCall, ""), hook("Among 100,000 files", large, plainCall, "")
	shim := hook("Through the hook's shell line", small, plainCall, "")
	shim.args = []string{"/bin/sh", "-c", client.Shim{Client: "codex"}.POSIX()}
	peer := &subject{name: "cc-safety-net", dir: small, args: []string{b.peer("cc-safety-net"), "hook", "-cc"}, stdin: envelope(small, plainCall)}
	b.measure(200, empty, plain, denied, many, inLarge, shim, peer)

	b.target("a call against the empty program", max(plain.ms, denied.ms)/empty.ms, "x", true, 3)
	b.target("cc-safety-net against a call", peer.ms/plain.ms, "x", false, 15)
	b.target("memory", max(plain.mb, denied.mb), " MB", true, 15)
	b.target("500 rules against the empty program", many.ms/empty.ms, "x", true, 5)
	b.target("100,000 files against few", inLarge.ms/plain.ms, "x", true, 1.1)
}
