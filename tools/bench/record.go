package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard/state"
)

// fleet returns status over checkouts that one user has trusted, each with a log of 500 lines.
func (b *bench) fleet(size int) *subject {
	home := filepath.Join(b.scratch, fmt.Sprint("home", size))
	heeler := func(args ...string) []string { return append([]string{"env", "HOME=" + home, b.heeler}, args...) }
	must(0, os.MkdirAll(home, 0o755))
	for i := range size {
		name := fmt.Sprintf("fleet%d/repo%d", size, i)
		b.write(name+"/.heeler/policy.toml", "version = 2\nclients = [\"claude-code\", \"codex\"]\n[undo]\nenabled = false\n")
		root := b.repository(name)
		b.once(&subject{name: "sync", dir: root, args: heeler("sync"), want: "create"})
		b.once(&subject{name: "trust", dir: root, args: heeler("trust", "--yes"), want: "Done"})
		store := state.Open(filepath.Join(home, ".local/state/heeler"), root)
		for n := range 500 {
			e := state.Entry{Time: time.Now().Add(-time.Duration(n) * time.Hour), Client: "codex", Tool: "Bash", Verdict: action.Pass}
			if n%25 == 0 {
				e.Verdict, e.Rule = action.Deny, "git-push"
			}
			must(0, store.LogCall(e, state.Call{}))
		}
	}
	return &subject{name: fmt.Sprintf("`status`, %d repositories", size), dir: home, args: heeler("status", "--all", "--format", "json"), want: fmt.Sprintf(`"deny": %d,`, 20*size)}
}

func (b *bench) status() {
	few, many := b.fleet(20), b.fleet(200)
	b.measure(5, few, many)
	b.target("status over 200 repositories against 20", many.ms/few.ms, "x", true, 12)
	b.target("the same in processor time, which other work disturbs less", many.cpu/few.cpu, "x", true, 12)
}

// pastCall returns a call and its output as Claude Code writes them, or else as Codex does.
func pastCall(claude bool, conversation int, root, command, output string) string {
	const when = "2027-01-04T09:00:00.000Z"
	if claude {
		line := func(kind string, block ...any) string {
			return string(client.Object("message", client.Object("role", kind, "content", []any{client.Object(block...)}),
				"type", kind, "timestamp", when, "cwd", root, "sessionId", fmt.Sprint(conversation))) + "\n"
		}
		return line("assistant", "type", "tool_use", "id", "1", "name", "Bash", "input", client.Object("command", command)) +
			line("user", "type", "tool_result", "tool_use_id", "1", "content", output)
	}
	line := func(kind string, payload ...any) string {
		return string(client.Object("timestamp", when, "type", kind, "payload", client.Object(payload...))) + "\n"
	}
	return line("turn_context", "cwd", root) +
		line("response_item", "type", "function_call", "name", "exec_command", "arguments", string(client.Object("cmd", command)), "call_id", "1") +
		line("response_item", "type", "function_call_output", "call_id", "1", "output", output)
}

// replay writes 1 GB of transcripts: one of 300 MB and 140 of 5 MB, with outputs of 10 KB, and
// here and there one just below the limit of a line, and one far above it.
func (b *bench) replay() {
	b.write("shop/.heeler/policy.toml", "version = 2\n")
	b.write("shop/.env", "API_TOKEN=real-value-of-some-length\n")
	root := b.repository("shop")
	commands := []string{"go test ./...", "git status --short && git diff", "sed -n 1,200p src/main.go", "rg -n TODO src | head", "ls -la", "cat .env"}
	text := func(size int) string {
		const line = "func handle(w http.ResponseWriter, r *http.Request) { reply(w, \"ok\") }\n"
		return strings.Repeat(line, size/len(line))
	}
	var calls int
	for n := range 141 {
		size, path := 5<<20, fmt.Sprintf("home/.codex/sessions/2027/01/04/rollout-%d.jsonl", n)
		if n%2 == 0 {
			path = fmt.Sprintf("home/.claude/projects/shop/%d.jsonl", n)
		}
		if n == 0 {
			size = 324 << 20
		}
		f := must(os.Create(b.write(path, "")))
		w := bufio.NewWriter(f)
		for written := 0; written < size; calls++ {
			output := 10 << 10
			if calls%5000 == 1000 {
				output = 7 << 20
			} else if calls == 2000 {
				output = 120 << 20
			}
			written += must(w.WriteString(pastCall(n%2 == 0, n, root, fmt.Sprint(commands[calls%len(commands)], " # ", calls), text(output))))
		}
		must(must(0, w.Flush()), f.Close())
	}
	s := &subject{name: fmt.Sprintf("`replay`, 1 GB with %d calls", calls), dir: root, args: []string{b.heeler, "replay"}, want: fmt.Sprint(calls, " calls in 141 conversations"), code: 1}
	b.measure(1, s)
	b.target("memory for 1 GB of transcripts", s.mb, " MB", true, 100)
}
