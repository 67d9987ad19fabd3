package main

import (
	"fmt"
	"time"

	"heeler/internal/client"
)

// shellEvent is Codex's event before or after a shell call.
func shellEvent(event, session, dir, command string) []byte {
	return client.Object("hook_event_name", event, "session_id", session, "cwd", dir, "tool_name", "Bash", "tool_input", client.Object("command", command))
}

// restore times a script's two events against a reading call's, which restoring leaves alone.
func (b *bench) restore() {
	root := b.tree("tree", 20_000)
	b.once(&subject{name: "trust", dir: root, args: []string{b.heeler, "trust", "--yes"}, want: "first checkpoint"})
	event := func(name, event, command string) *subject {
		return &subject{name: name, dir: root, args: []string{b.heeler, "hook", "codex"}, stdin: shellEvent(event, "s", root, command)}
	}
	pair := func(what, command string) (before, after *subject) {
		before, after = event("Before "+what, "PreToolUse", command), event("After "+what, "PostToolUse", command)
		before.prepare = func() { b.once(event("close", "PostToolUse", "./build.sh")) }
		after.prepare = func() {
			before.prepare()
			b.once(event("open", "PreToolUse", command))
		}
		return before, after
	}
	for _, mode := range []string{"none", "tests"} {
		b.once(&subject{name: "mode", dir: root, args: []string{b.heeler, "mode", mode}, want: "Mode " + mode})
		readBefore, readAfter := pair("a reading call", plainCall)
		before, after := pair("a script", "./build.sh")
		time.Sleep(time.Second) // a file that has just changed is read again
		fmt.Printf("20000 files, mode %s\n\n", mode)
		b.measure(15, readBefore, readAfter, before, after)
		if mode == "none" {
			b.target("what restoring adds before a script", before.cpu-readBefore.cpu, "ms", true, 10)
			b.target("what restoring adds after a script", after.cpu-readAfter.cpu, "ms", true, 10)
		} else {
			fmt.Printf("The whole tree adds %.0f ms of processor time before a script, and %.0f ms after it.\n", before.cpu-readBefore.cpu, after.cpu-readAfter.cpu)
		}
		fmt.Println()
	}
}
