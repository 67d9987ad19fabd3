package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"heeler/internal/guard/state"
)

// tree makes a governed repository of committed files: 3 KB each, ten to a folder,
// beside an ignored node_modules and .env. Confinement is off, since its cost is not a checkpoint's.
func (b *bench) tree(name string, files int) string {
	root := b.repository(name)
	b.write(name+"/.gitignore", ".env\nnode_modules/\n")
	b.write(name+"/.env", "TOKEN=decoy\n")
	b.write(name+"/node_modules/left-pad/index.js", "")
	b.write(name+"/.heeler/policy.toml", "version = 2\nclients = [\"codex\"]\nsandbox.level = \"off\"\n")
	random := rand.New(rand.NewPCG(1, 1))
	for i := range files {
		var text strings.Builder
		for text.Len() < 3000 {
			fmt.Fprintf(&text, "\tvalue%d := compute(input%d)\n", random.IntN(1000), random.IntN(1000))
		}
		b.write(fmt.Sprintf("%s/src/a%d/b%d/file%d.go", name, i/1000, i/10, i), text.String())
	}
	b.once(&subject{name: "sync", dir: root, args: []string{b.heeler, "sync"}, want: "create"})
	// Git reads a file again that is as young as its index.
	time.Sleep(2 * time.Second)
	tool("git", "-C", root, "-c", "core.bigFileThreshold=1", "-c", "core.compression=1", "add", "--all")
	tool("git", "-C", root, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "--quiet", "--message", "Bench")
	tool("sync")
	return root
}

func (b *bench) undo() {
	for size := range strings.SplitSeq(b.files, ",") {
		b.checkpoints(must(strconv.Atoi(size)))
	}
}

func (b *bench) checkpoints(files int) {
	root, small := b.tree("tree", files), b.tree("small", 1)
	stateDir := must(state.Home(func(name string) string { return map[string]string{"HOME": filepath.Join(b.scratch, "home")}[name] }))
	stores := func() []string {
		return must(filepath.Glob(filepath.Join(stateDir, "checkpoints", "*", "records", "*")))
	}
	hook := func(name, dir, command string) *subject {
		return &subject{name: name, dir: dir, args: []string{b.heeler, "hook", "codex"}, stdin: envelope(dir, command)}
	}
	against := func(what string, s, status *subject, times float64) {
		what = fmt.Sprintf("%s against git status (%.0f and %.0f ms of processor time)", what, s.cpu, status.cpu)
		if files < 20_000 { // where starting a process outweighs the files
			fmt.Printf("%8s%s: %.1fx\n", "", what, s.cpu/status.cpu)
		} else {
			b.target(what, s.cpu/status.cpu, "x", true, times)
		}
	}
	status := &subject{name: "`git status`", dir: root, args: []string{"git", "status"}, want: "On branch"}
	first := &subject{name: "`trust`, with the first checkpoint", dir: root, args: []string{b.heeler, "trust", "--yes"}, want: "first checkpoint",
		prepare: func() { must(0, os.RemoveAll(filepath.Join(stateDir, "checkpoints"))) }}
	fmt.Printf("%d files\n\n", files)
	b.measure(5, status, first)
	against("the first checkpoint", first, status, 10)

	status = &subject{name: status.name, dir: root, args: status.args, want: status.want}
	later, turns := hook("A turn's first writing call, one file changed", root, ""), 0
	script := func(event string) []byte { return shellEvent(event, strconv.Itoa(turns), root, "./build.sh") }
	// Until a script returns, every event looks for what it changed, which is restoring's cost.
	returned := func() {
		b.once(&subject{name: "After the script", dir: root, args: later.args, stdin: script("PostToolUse")})
	}
	later.prepare = func() {
		returned()
		turns++
		b.write("tree/src/a0/b0/file0.go", strconv.Itoa(turns))
		later.stdin = script("PreToolUse")
	}
	reading, inSmall := hook("A reading call", root, plainCall), hook("A reading call among a few files", small, plainCall)
	reading.prepare, inSmall.prepare = returned, returned
	b.measure(15, status, later, reading, inSmall)
	// A checkpoint that failed would be quick too.
	if taken := len(stores()); taken != turns+1 {
		panic(fmt.Sprintf("%d checkpoints were taken in place of %d; is the machine quiet?", taken, turns+1))
	}
	against("a later checkpoint", later, status, 2)
	b.target("a reading call against one among a few files", reading.cpu/inSmall.cpu, "x", true, 1.2)
	fmt.Println()
	for _, dir := range []string{root, small, stateDir} {
		must(0, os.RemoveAll(dir))
	}
}
