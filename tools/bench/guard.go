package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/client/claudecode"
	"heeler/internal/client/codex"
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
	policy.WriteString("version = 2\nclients = [\"claude-code\", \"codex\"]\npresets = [\"go\"]\n")
	for i := range rules {
		target := [...]string{`read = ["data/%d/**"]`, `write = ["*.gen%d"]`, `run = ["tool%d deploy"]`}[i%3]
		fmt.Fprintf(&policy, "\n[[rule]]\nid = \"rule-%d\"\neffect = \"deny\"\n"+target+"\nreason = \"It is the team's rule.\"\n", i, i)
	}
	b.write(name+"/.heeler/policy.toml", policy.String())
	b.once(&subject{name: "sync", dir: root, args: []string{b.heeler, "sync"}, want: "create"})
	return root
}

// guard times each hook of a reading call, in trusted repositories with every layer on.
func (b *bench) guard() {
	small, ruled, large := b.governed("small", 0), b.governed("ruled", 500), b.governed("large", 0)
	for i := range 100_000 {
		b.write(fmt.Sprintf("large/src/a%d/b%d/file%d.go", i/2000, i/40, i), "")
	}
	for _, root := range []string{small, ruled, large} {
		b.write(filepath.Base(root)+"/.env", "API_TOKEN="+turnSecret+"\n")
		b.once(&subject{name: "trust", dir: root, args: []string{b.heeler, "trust", "--yes"}, want: "Done."})
	}
	tool("sync")
	hook := func(name, dir, command, want string) *subject {
		return &subject{name: name, dir: dir, args: []string{b.heeler, "hook", "codex"}, stdin: envelope(dir, command), want: want}
	}
	// Redaction is on, or this would pass.
	b.once(b.afterCall("", small, codex.Spec, client.Shell("cat app.log"), turnSecret, "[heeler:redacted API_TOKEN]"))

	empty := &subject{name: "An empty Go program", dir: small, stdin: envelope(small, plainCall),
		args: []string{b.build("empty", b.write("empty/main.go", "package main\n\nfunc main() {}\n"))}}
	start := &subject{name: "Heeler, starting and doing nothing", dir: small, stdin: empty.stdin, args: []string{b.heeler, "hook", "none"}, want: "unknown client", code: 2}
	read := client.Step{Kind: client.ReadStep, Path: filepath.Join(small, "README.md")}
	reading := []*subject{
		{name: "Before a file tool reads", dir: small, args: []string{b.heeler, "hook", "claude-code"}, stdin: client.Object("hook_event_name", "PreToolUse",
			"session_id", "bench", "cwd", small, "permission_mode", "default", "tool_name", "Read", "tool_input", client.Object("file_path", read.Path))},
		b.afterCall("After it", small, claudecode.Spec, read, "# Bench\n", ""),
		hook("Before a shell call that reads", small, plainCall, ""),
		b.afterCall("After it", small, codex.Spec, client.Shell(plainCall), "# Bench\n", ""),
	}
	plain := reading[2]
	many := []*subject{hook("Before it, with 500 rules", ruled, plainCall, ""), b.afterCall("After it, with 500 rules", ruled, codex.Spec, client.Shell(plainCall), "# Bench\n", "")}
	inLarge, shim := hook("Before it, among 100,000 files", large, plainCall, ""), hook("Before it, through the hook's shell line", small, plainCall, "")
	shim.args = []string{"/bin/sh", "-c", client.Shim{Client: "codex"}.POSIX()}
	denied := hook("A call that is denied", small, `bash -c "cat .env"`, "secret-files")
	peers := []*subject{{name: "cc-safety-net", dir: small, args: []string{b.peer("cc-safety-net"), "hook", "-cc"}, stdin: envelope(small, plainCall)}}
	if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		b.install(tirith)
		program := filepath.Join(b.peers, "node_modules", "@sheeki03", "tirith-linux-x64", "bin", "tirith")
		peers = append(peers, &subject{name: "tirith", dir: small, args: []string{program, "check", "--offline", "--", plainCall}, want: "no issues"})
	}
	b.measure(200, slices.Concat([]*subject{empty, start}, reading, many, []*subject{inLarge, shim, denied}, peers)...)

	slowest := func(subjects []*subject) float64 {
		return slices.MaxFunc(subjects, func(a, b *subject) int { return cmp.Compare(a.ms, b.ms) }).ms
	}
	b.target("the slowest hook of a reading call against the empty program", slowest(reading)/empty.ms, "x", true, 2)
	b.target("the same with 500 rules", slowest(many)/empty.ms, "x", true, 3)
	b.target("cc-safety-net against a call", peers[0].ms/plain.ms, "x", false, 15)
	for _, peer := range peers[1:] {
		b.target(peer.name+" against a call", peer.ms/plain.ms, "x", false, 1)
	}
	b.target("memory", max(plain.mb, denied.mb), " MB", true, 15)
	b.target("100,000 files against few", inLarge.ms/plain.ms, "x", true, 1.1)
}

// afterCall is the hook that follows a step with this output.
func (b *bench) afterCall(name, root string, spec *client.Spec, step client.Step, output, want string) *subject {
	sample, _ := spec.SampleAfter(step, client.Scene{Root: root, Dir: root}, output, false)
	return &subject{name: name, dir: root, args: []string{b.heeler, "hook", spec.Name(), "--event", sample.Event}, stdin: sample.Envelope, want: want}
}
