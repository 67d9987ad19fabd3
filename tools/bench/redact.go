package main

import (
	"path/filepath"
	"strings"

	"heeler/internal/client"
	"heeler/internal/client/codex"
	"heeler/internal/guard/confine"
)

// redact times the hook after a call, and a confined call's filter on a long stream.
func (b *bench) redact() {
	const value, streamed = "plum7Tr33" + "harbour9Lantern", 100 << 20
	line := "2027-01-04T09:00:00Z INFO request 9fceb02d served /api/orders?page=2 in 14 ms\n"
	text := func(size int, last string) string { return strings.Repeat(line, size/len(line)) + last + "\n" }
	roots := map[string]string{}
	for name, files := range map[string]int{"small": 20, "large": 20_000} {
		roots[name] = b.tree(name, files)
		b.write(name+"/.env", "API_TOKEN="+value+"\nPORT=3000\n")
		b.write(name+"/.heeler/policy.toml", "version = 2\nclients = [\"codex\"]\nundo.enabled = false\nprivacy.terms = [\"Project Falcon\"]\n")
		b.once(&subject{name: "sync", dir: roots[name], args: []string{"sh", "-c", "heeler sync && heeler trust --yes"}, want: "Done"})
	}
	after := func(name, tree, output, want string) *subject {
		sample, _ := codex.Spec.SampleAfter(client.Shell("cat app.log"), client.Scene{Root: roots[tree], Dir: roots[tree]}, output, false)
		return &subject{name: name, dir: roots[tree], args: []string{b.heeler, "hook", "codex", "--event", sample.Event}, stdin: sample.Envelope, want: want}
	}
	const mark = "[heeler:redacted API_TOKEN]"
	before := &subject{name: "Before a call", dir: roots["small"], args: []string{b.heeler, "hook", "codex"}, stdin: envelope(roots["small"], plainCall)}
	plain := after("After it, with 10 KB of output", "small", text(10<<10, ""), "")
	inLarge := after("The same among 20,000 files", "large", text(10<<10, ""), "")
	b.measure(40, before, plain, inLarge, after("10 KB with a secret", "small", text(10<<10, value), mark), after("1 MB with a secret", "small", text(1<<20, value), mark))

	// The log lies outside the project, and only the stream's end is kept.
	command := "cat " + confine.Quote(b.write("app.log", text(streamed, value)))
	b.once(&subject{name: "The hook", dir: roots["small"], args: before.args, stdin: envelope(roots["small"], command)})
	script := confine.Store{State: filepath.Join(b.scratch, "home", ".local", "state", "heeler")}.Script(codex.Spec)
	stream := &subject{name: "100 MB through a confined call", dir: roots["small"], want: mark,
		args: []string{"sh", "-c", `BASH_ENV="$0" bash -c "$1" | tail -n 1`, script, command}}
	b.measure(3, stream)

	b.target("the hook after a call against the one before", plain.ms/before.ms, "x", true, 1.5)
	b.target("memory while 100 MB stream", stream.mb, " MB", true, 50)
}
