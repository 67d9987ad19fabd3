package main

import (
	"fmt"
	"path/filepath"

	"heeler/internal/client/codex"
	"heeler/internal/guard/confine"
)

// confine times what confinement adds to a call: the hook's part and the shell's.
func (b *bench) confine() {
	const files, command = 20_000, "sh show.sh"
	roots := map[string]string{}
	for _, level := range []string{"off", "standard"} {
		roots[level] = b.tree(level, files)
		b.write(level+"/show.sh", "cat .env; true\n")
		b.write(level+"/.env", "API_TOKEN=real-value-of-some-length\n")
		b.write(level+"/.heeler/policy.toml", fmt.Sprintf("version = 2\nclients = [\"codex\"]\nsandbox.level = %q\nundo.enabled = false\n", level))
		b.once(&subject{name: "sync", dir: roots[level], args: []string{"sh", "-c", "heeler sync && heeler trust --yes"}, want: "Done"})
	}
	hook := func(name, level string) *subject {
		return &subject{name: name, dir: roots[level], args: []string{b.heeler, "hook", "codex"}, stdin: envelope(roots[level], command)}
	}
	before, prepared := hook("The hook, with the level `off`", "off"), hook("The hook, with `standard`", "standard")
	b.once(prepared)
	script := confine.Store{State: filepath.Join(b.scratch, "home", ".local", "state", "heeler")}.Script(codex.Spec)
	plain := &subject{name: "The shell", dir: roots["off"], args: []string{"env", "bash", "-c", command}, want: "real-value"}
	confined := &subject{name: "The shell, confined", dir: roots["standard"], args: []string{"env", "BASH_ENV=" + script, "bash", "-c", command}, want: "heeler-decoy"}
	settings := b.write("srt.json", `{"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": {"denyRead": [".env"], "allowWrite": ["."], "denyWrite": []}}`)
	peer := &subject{name: "The shell, in sandbox-runtime", dir: roots["off"], args: []string{b.peer("srt"), "--settings", settings, "-c", command}, want: ".env"}
	b.measure(40, before, prepared, plain, confined, peer)

	added := prepared.ms - before.ms + confined.ms - plain.ms
	b.target("added to a call among 20,000 files", added, " ms", true, 15)
	b.target("sandbox-runtime against all of that, on the same command", peer.ms/(added+plain.ms), "x", false, 20)
}
